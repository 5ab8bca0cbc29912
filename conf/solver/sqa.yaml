_target_: annealbench.solvers.annealing.adapters.SimulatedQuantumAnnealing
summary: Simulated quantum annealing by path-integral Monte Carlo
