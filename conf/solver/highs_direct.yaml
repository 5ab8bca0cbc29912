_target_: annealbench.solvers.milp.highs.HighsDirect
summary: HiGHS without Pyomo, which starts sooner; what `solve` uses
