# @package _global_
title: Why map colouring fails on an annealer, and which preprocessing cures it (emulated)
tasks:
  # The slides' cell for each region, with their chains (0.5) and with firm ones.
  - name: colouring
    map: [canada, india, india_2000_2014]
    solvers:
      - {name: sa, num_reads: 256}
      - baseline
      - name: qpu_emulator
        system: 2000q
        num_reads: 200
        formulation: {name: equbo, embedder: task, chain_strength: [0.5, 2]}

  # A newer chip and the automatic embedding, with and without each kind of preprocessing.
  - &usual_anneal
    name: colouring
    map: india
    encoding: [one_hot, domain_wall]
    break_symmetry: [false, true]
    solvers:
      - &newer
        name: qpu_emulator
        system: advantage2
        num_reads: 128
        formulation: {name: equbo, chain_strength: [1, 2]}
  - {<<: *usual_anneal, peel: true, peel_degree: [1, 2]}
  - {name: colouring, map: india, peel: true, solvers: [*newer]}

  # The same at the longest anneal, with random guessing to show that work is left to do.
  - &longest_anneal
    name: colouring
    map: india
    break_symmetry: [false, true]
    solvers:
      - {name: random, num_reads: 500}
      - {<<: *newer, annealing_time: 2000, formulation: {name: equbo, chain_strength: 1}}
  - {<<: *longest_anneal, peel: true, peel_degree: [1, 2]}

  # Our best settings, chosen on today's India, on the slides' map; and them without preprocessing.
  - {<<: *longest_anneal, map: india_2000_2014, break_symmetry: true, peel: true, peel_degree: 1}
  - {<<: *longest_anneal, map: india_2000_2014, break_symmetry: false}
