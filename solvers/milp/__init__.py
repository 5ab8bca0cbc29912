"""Branch and bound by mixed-integer solvers: HiGHS, SCIP and CP-SAT."""
