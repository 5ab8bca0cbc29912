# @package _global_
title: Does a QUBO pick better features than greedy selection? The toy signals, and Adult
tasks:
  - {name: feature_selection, k: 2, instances: 20}
  - {name: feature_selection, dataset: adult, k: 4, instances: 5}
solvers:
  - {name: sa, num_reads: 256}
  - baseline
  - {name: qpu_emulator, num_reads: 100}
