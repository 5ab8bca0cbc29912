_target_: annealbench.tasks.standard.assignment.Assignment
summary: Quadratic assignment, at random or from a QAPLIB file
