# @package _global_
title: MNIST 6 against 7 from 4 and 8 pixels, over 20 draws
tasks:
  - {name: qnn, dataset: mnist, activation: sign, grid: [[2, 2], [4, 2]], samples: [10, 20], instances: 20}
  # Every training image, and one hidden neuron so that enumeration stays quick.
  - {name: qnn, dataset: mnist, activation: sign, grid: [4, 2], samples: all, hidden: 1, instances: 20}
solvers: [{name: sa, num_reads: 256}, exact, baseline, {name: random, num_reads: 500}]
