"""The Steel engine. Every call to the experimental `newton.solvers.SolverSteel` is in this folder."""

from steelviz_solver.engines.steel.engine import check, run

__all__ = ["check", "run"]
