_target_: annealbench.solvers.command.Command
summary: Any program, which reads the model from a file and prints solutions
