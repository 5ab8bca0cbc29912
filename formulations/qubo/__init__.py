"""From a constrained model to a QUBO: integers become bits, and constraints become penalties."""
