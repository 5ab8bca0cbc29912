"""`tune=true`: choosing solvers' parameters on instances that are not timed. See docs/tuning.md."""
