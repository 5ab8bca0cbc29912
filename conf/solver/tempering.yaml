_target_: annealbench.solvers.annealing.adapters.Tempering
summary: Parallel tempering, for rugged and penalty-heavy models
