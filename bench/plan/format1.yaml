# How store format 1 identified each built-in task and solver: by its class's path at the time, and
# by these parameters. Cell ids and the keys of paid problems are hashes of both, so never edit this.
task:
  bnn:
    path: annealbench.tasks.bnn.BNN
    parameters: [seed, instances, dataset, samples, hidden, features, path, label, test, grid,
      digits, image_file, label_file, encoding]
  colouring:
    path: annealbench.tasks.colouring.task.Colouring
    parameters: [seed, instances, map, regions, path, format, colours, encoding, break_symmetry,
      peel, peel_degree]
  feature_selection:
    path: annealbench.tasks.feature_selection.task.FeatureSelection
    parameters: [k, bins, binning, seed, instances, path, label, test, dataset, centred]
  file:
    path: annealbench.tasks.file.File
    parameters: [seed, instances, path, format, instance, maximise, best_known]
  maxcut:
    path: annealbench.tasks.maxcut.MaxCut
    parameters: [seed, instances, graph, size, degree, weights, precision]
  qboost:
    path: annealbench.tasks.qboost.task.QBoost
    parameters: [learners, depth, bits, norm, regularisation, keep, scaled, fit_threshold, seed,
      instances, path, label, test, unit_rows]
  qboost_iterated:
    path: annealbench.tasks.qboost.task.IteratedQBoost
    parameters: [learners, depth, bits, norm, regularisation, keep, scaled, fit_threshold, seed,
      instances, path, label, test, unit_rows, rounds]
  qnn:
    path: annealbench.tasks.qnn.task.QNN
    parameters: [seed, instances, dataset, samples, hidden, features, path, label, test, grid,
      digits, image_file, label_file, activation, weight_range, bias_range, loss, scale, encoding,
      max_input]
  rbm:
    path: annealbench.tasks.rbm.task.BoltzmannMachine
    parameters: [steps, learning_rate, weight_decay, seed, instances, dataset, side, hidden,
      machine, transverse_field, slices, beta, cd_sweeps, cd_chains, cd_persistent]
  spin_glass:
    path: annealbench.tasks.spin_glass.SpinGlass
    parameters: [seed, instances, graph, size, degree, weights, precision, planted, loops]
  worked_example:
    path: annealbench.tasks.worked_example.WorkedExample
    parameters: [seed, instances, example, strength]
solver:
  adiabatic:
    path: annealbench.solvers.quantum.adiabatic.Adiabatic
    parameters: [num_reads, annealing_time, auto_scale]
  baseline:
    path: annealbench.solvers.baseline.Baseline
    parameters: []
  constrained_sa:
    path: annealbench.solvers.constrained.ConstrainedAnnealing
    parameters: [num_reads, num_sweeps, fill_time]
  cpsat:
    path: annealbench.solvers.cpsat.CpSat
    parameters: []
  dimod:
    path: annealbench.solvers.any_sampler.AnySampler
    parameters: [sampler]
  exact:
    path: annealbench.solvers.exact.Exact
    parameters: []
  highs:
    path: annealbench.solvers.highs.Highs
    parameters: []
  highs_direct:
    path: annealbench.solvers.highs.HighsDirect
    parameters: []
  hybrid_bqm:
    path: annealbench.solvers.quantum.cloud.hybrid.HybridBqm
    parameters: [system, run_time]
  hybrid_cqm:
    path: annealbench.solvers.quantum.cloud.hybrid.HybridCqm
    parameters: [system, run_time]
  hybrid_dqm:
    path: annealbench.solvers.quantum.cloud.hybrid.HybridDqm
    parameters: [system, run_time]
  neal:
    path: annealbench.solvers.neal.Neal
    parameters: [num_reads, num_sweeps, beta_range, beta_schedule_type]
  qpu:
    path: annealbench.solvers.quantum.cloud.qpu.Qpu
    parameters: [system, num_reads, annealing_time, anneal_schedule, gauges, auto_scale]
  qpu_emulator:
    path: annealbench.solvers.quantum.emulator.QpuEmulator
    parameters: [num_reads, annealing_time, anneal_schedule, gauges, auto_scale, system,
      control_noise]
  random:
    path: annealbench.solvers.random.Random
    parameters: [num_reads]
  sa:
    path: annealbench.solvers.sa.SimulatedAnnealing
    parameters: [num_reads, num_sweeps, beta_range, fill_time, beta_schedule_type]
  scip:
    path: annealbench.solvers.scip.Scip
    parameters: []
  sqa:
    path: annealbench.solvers.sqa.SimulatedQuantumAnnealing
    parameters: [num_reads, num_sweeps, beta_range, num_slices]
  tabu:
    path: annealbench.solvers.tabu.Tabu
    parameters: [num_reads, num_restarts, tenure]
  tempering:
    path: annealbench.solvers.tempering.Tempering
    parameters: [num_reads, num_sweeps, beta_range, fill_time, num_temperatures]
