# @package _global_
title: Does QBoost beat AdaBoost? Wisconsin breast cancer, on shared splits
tasks:
  - {name: qboost, test: 190, instances: 20}
  # The slides' formula: the vote is not divided by the size of the pool.
  - {name: qboost, test: 190, instances: 20, scaled: false, regularisation: 1, unit_rows: true, solvers: [{name: sa, num_reads: 256}]}
solvers:
  - {name: sa, num_reads: 256}
  - baseline
  - {name: qpu_emulator, num_reads: 50, formulation: equbo}
