# @package _global_
title: Success and time to solution against anneal time, on an emulated annealer
tasks:
  - {name: spin_glass, graph: pegasus, size: 3, instances: 5}
solvers:
  - {name: qpu_emulator, num_reads: 256, annealing_time: [0.5, 2, 8, 32, 128, 512]}
  - {name: sa, num_reads: 256, formulation: qubo}
  - {name: random, num_reads: 500}
