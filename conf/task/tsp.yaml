_target_: annealbench.tasks.standard.tsp.TravellingSalesman
summary: Shortest tour of random cities, or of a TSPLIB file
