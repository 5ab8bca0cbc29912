_target_: annealbench.tasks.standard.maxsat.MaxSat
summary: Maximum satisfiability of random clauses, or of a CNF or WCNF file
