_target_: annealbench.solvers.milp.scip.Scip
summary: Branch and cut by SCIP
requires: {pyscipopt: scip}
