_target_: annealbench.tasks.standard.knapsack.Knapsack
summary: Knapsack with several limits, at random or from an OR-Library file
