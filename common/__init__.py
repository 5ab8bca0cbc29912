"""General helpers that know nothing of optimisation: errors, files, settings and Numba's set-up."""
