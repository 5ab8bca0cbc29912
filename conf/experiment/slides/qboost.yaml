# @package _global_
title: QBoost on Wisconsin breast cancer, by the slides' formula and by ours (emulated)
reference_limit: 0
tasks:
  - {name: qboost, test: 190, instances: 20, scaled: false, regularisation: 1, unit_rows: true}
  - {name: qboost, test: 190, instances: 20, regularisation: 1, unit_rows: true, solvers: [{name: sa, num_reads: 256}]}
solvers:
  - {name: qpu_emulator, num_reads: 100, formulation: {name: equbo, chain_strength: torque}}
