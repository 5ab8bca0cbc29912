_target_: annealbench.solvers.exact.Exact
summary: Proven optima by enumeration, tree decomposition, branch and bound or the task's own method
