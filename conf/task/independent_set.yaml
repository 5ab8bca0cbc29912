_target_: annealbench.tasks.standard.independent_set.IndependentSet
summary: Largest independent set of a random graph, or of a DIMACS file
