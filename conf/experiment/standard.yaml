# @package _global_
title: The standard problems, on classical solvers and an emulated annealer
time_limit: 2
reference_limit: 5
tasks:
  # Sizes that fit on an annealer.
  - name: independent_set
    size: [20, 40]
    instances: 2
    solvers: &all
      - baseline
      - highs
      - constrained_sa
      - sa
      - &emulator {name: qpu_emulator, num_reads: 100}
  - {name: assignment, size: [4, 7], instances: 2, solvers: *all}
  - {name: tsp, size: [4, 6], instances: 2, solvers: *all}
  - {name: knapsack, size: [10, 20], limits: 2, instances: 2, solvers: *all}
  - {name: labs, size: [6, 9], solvers: *all}
  - {name: maxsat, size: [5, 10], instances: 2, solvers: *all}
  - name: spin_glass
    planted: [wishart, xorsat]
    size: [16, 40]
    instances: 2
    solvers: [exact, sa, tempering, tabu, *emulator]

  # Sizes that strain a classical solver. The search for an embedding alone could take minutes.
  - name: independent_set
    size: 180
    instances: 2
    solvers: &classical [baseline, highs, constrained_sa, sa]
  - {name: assignment, size: 16, instances: 2, solvers: *classical}
  - {name: tsp, size: 16, instances: 2, solvers: *classical}
  - {name: knapsack, size: 60, limits: 2, instances: 2, solvers: *classical}
  - {name: labs, size: 32, solvers: *classical}
  - {name: maxsat, size: 80, instances: 2, solvers: *classical}
  - name: spin_glass
    planted: [wishart, xorsat]
    size: 144
    instances: 2
    solvers: [sa, tempering, tabu]
