# @package _global_
title: Activations compared on the four-quadrant data set, over 10 draws
tasks:
  - {name: qnn, dataset: 4, activation: [sign, abs, relu, exp_relu], hidden: 2, instances: 10}
  # x₁x₂ is a sum of four squared ReLUs, so two are too few.
  - {name: qnn, dataset: 4, activation: exp_relu, hidden: 3, instances: 10}
  - {name: qnn, dataset: 4, activation: exp_relu, hidden: 4, instances: 10}
solvers:
  - {name: sa, num_reads: 256, num_sweeps: [10, 100, 1000]}
  - exact
  - baseline
  - {name: random, num_reads: 500}
