"""Scenes: plain data that no engine owns."""

from steelviz_solver.scene.scene import Scene

__all__ = ["Scene"]
