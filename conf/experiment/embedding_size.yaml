# @package _global_
title: Qubits against problem size on Pegasus, Zephyr and Chimera, with emulated reads
reference_limit: 2
tasks:
  - {name: spin_glass, graph: complete, size: [8, 16, 32, 48, 64]}
  - {name: bnn, samples: [2, 4, 8], encoding: [textbook, compact]}
solvers:
  - {name: qpu_emulator, num_reads: 64, system: [advantage, advantage2, 2000q]}
  - {name: sa, num_reads: 256, formulation: qubo}
