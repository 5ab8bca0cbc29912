# @package _global_
title: Weak chains break and strong ones drown the problem, on an emulated annealer
tasks:
  - {name: spin_glass, graph: complete, size: 20, instances: 5}
solvers:
  - name: qpu_emulator
    formulation: {name: equbo, chain_strength: [0.5, 1, 2, 3, 4, 8, 16, 32, torque, safe]}
  - {name: sa, num_reads: 500, formulation: qubo}
  - {name: random, num_reads: 500}
