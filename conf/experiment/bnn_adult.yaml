# @package _global_
title: Training binary networks on Adult, by branch and bound, simulated and quantum annealing
time_limit: 0.3
solvers:
  - &highs {name: highs, formulation: qcbo}
  - exact
  - constrained_sa
  - sa
  - random
tasks:
  # A 7-3-1 network on more and more rows. The emulator is slow on the larger ones, so it gets only
  # the first three sizes. So does neal, which fails on the third.
  - name: bnn
    features: 7
    samples: [4, 8, 16]
    instances: 3
    solvers: [*highs, exact, constrained_sa, sa, neal, random, &emulator {name: qpu_emulator, num_reads: 128}]
  - {name: bnn, features: 7, samples: [60, 250], instances: 3}
  - {name: bnn, features: 7, samples: all}  # one instance, whatever the seed
  # The thesis's 3-3-1 network, with branch and bound on all three formulations.
  - name: bnn
    features: 3
    samples: [4, 15]
    instances: 6
    solvers: [{name: highs, formulation: [qcbo, qubo, equbo]}, exact, constrained_sa, sa, neal, random, *emulator]
