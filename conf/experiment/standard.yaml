# @package _global_
title: The standard problems, on classical solvers and an emulated annealer
time_limit: 2
reference_limit: 5
# The smallest size of each family suits an annealer, and the largest strains a classical solver.
tasks:
  - name: independent_set
    size: [20, 60, 180]
    instances: 2
    solvers: &with_constraints
      - baseline
      - highs
      - constrained_sa
      - &annealing sa
      - &emulator {name: qpu_emulator, num_reads: 100, formulation: {name: equbo, embedder: clique}}
  - {name: assignment, size: [4, 8, 16], instances: 2, solvers: *with_constraints}
  - {name: tsp, size: [4, 8, 16], instances: 2, solvers: *with_constraints}
  - {name: knapsack, size: [10, 30, 60], limits: 2, instances: 2, solvers: *with_constraints}
  - {name: labs, size: [8, 16, 32], solvers: *with_constraints}
  - {name: maxsat, size: [5, 20, 80], instances: 2, solvers: *with_constraints}
  - name: spin_glass
    planted: [wishart, xorsat]
    size: [16, 48, 144]
    instances: 2
    solvers: [exact, *annealing, tempering, tabu, *emulator]
