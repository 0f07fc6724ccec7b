"""The Steel engine. Every call to the experimental `newton.solvers.SolverSteel` is in this folder."""
