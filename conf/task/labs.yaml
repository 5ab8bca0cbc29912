_target_: annealbench.tasks.standard.labs.Labs
summary: Low-autocorrelation binary sequence of a given length
