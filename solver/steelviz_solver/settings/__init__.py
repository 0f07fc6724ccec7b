"""Solver settings: one declaration a key, from which everything else about the key follows."""

from steelviz_solver.settings.steel import Settings

__all__ = ["Settings"]
