"""Simulated annealing, parallel tempering and simulated quantum annealing, as dimod samplers."""
