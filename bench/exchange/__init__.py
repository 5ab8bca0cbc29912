"""Instances out, other people's results in, and one store against another."""
