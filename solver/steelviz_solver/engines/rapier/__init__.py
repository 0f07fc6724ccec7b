"""Rapier, through its makers' Python package."""
