_target_: annealbench.solvers.milp.highs.Highs
summary: Branch and bound by HiGHS, through Pyomo
