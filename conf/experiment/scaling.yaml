# @package _global_
title: How time to solution grows with training rows, network width and spins
time_limit: 3
tasks:
  - {name: bnn, samples: [4, 15, 60, 250, 1000], hidden: 3, instances: 6}
  - {name: bnn, samples: 15, hidden: 1, instances: 6}
  - {name: bnn, samples: 15, hidden: 5, instances: 6}
  - {name: bnn, samples: 15, hidden: 7, instances: 6}
  - {name: spin_glass, size: [16, 32, 48, 64, 80, 96], instances: 6}
solvers:
  - highs
  - exact
  # Efforts on both sides of the best one, without which no law is claimed.
  - {name: sa, num_reads: 2048, num_sweeps: [2, 16, 128, 1024]}
  - name: qpu_emulator
    num_reads: 100
    annealing_time: [10, 100, 1000]
    formulation: equbo
  - {name: random, num_reads: 500}
