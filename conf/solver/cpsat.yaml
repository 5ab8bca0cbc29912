_target_: annealbench.solvers.milp.cpsat.CpSat
summary: Google's CP-SAT, for integer models
requires: {ortools: cpsat}
