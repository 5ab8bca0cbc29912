"""The problems on which papers usually compare quantum and classical solvers."""
