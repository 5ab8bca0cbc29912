_target_: annealbench.solvers.annealing.adapters.SimulatedAnnealing
summary: Simulated annealing, 64 reads at a time in vector lanes
