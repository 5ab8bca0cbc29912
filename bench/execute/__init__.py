"""Running cells: worker processes, one attempt, and the verification of its answers."""
