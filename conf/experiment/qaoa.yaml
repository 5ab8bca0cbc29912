# @package _global_
title: QAOA, ideal annealing, the emulated annealer and classical solvers, side by side
time_limit: 5
tasks:
  # Networks on Adult whose QUBOs have 9 to 11 variables, and 17 to 25. The ideal annealer takes
  # up to 16, so it is skipped on the larger network and the largest graph.
  - {name: bnn, features: 3, hidden: 1, samples: 15, instances: 6}
  - {name: bnn, features: 3, hidden: 3, samples: 4, instances: 6}
  - {name: maxcut, size: [8, 12, 16, 20], instances: 6}
solvers:
  - {name: qaoa, depth: [2, 8, 16]}
  - {name: qaoa, depth: 2, optimise: true}
  - adiabatic
  - {name: qpu_emulator, num_reads: 256}
  - exact
  - highs
  - sa
  - neal
  - random
