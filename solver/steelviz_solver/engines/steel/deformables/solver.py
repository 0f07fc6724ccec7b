"""What the solvers of points have in common."""

from typing import Any

import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.deformables.probe import Probe


class DeformableSolver:
    """A solver with its own model, in which the rigid bodies are obstacles. `rigid`, `before` and `after` are
    states of Steel's model."""

    state: Any
    probe: Probe

    def before_step(self, before: Any, dt: float) -> None:
        """Inside Steel's graph."""

    def after_step(self, before: Any, after: Any, dt: float) -> None:
        """Inside Steel's graph."""

    def catch_up(self, rigid: Any, time: float) -> None:
        """After each step, outside the graph."""

    def place_bodies(self, rigid: Any) -> None:
        """At the start, and when bodies have been put elsewhere."""
        self.probe.forget_sides()
        self._follow(rigid)

    def points(self) -> Array:
        """NaN for those that do not exist yet."""
        return self.state.particle_q.numpy()  # type: ignore[no-any-return]

    def reactions(self) -> Array | float:
        """The force on each body in the last step."""
        return 0.0

    def _follow(self, rigid: Any) -> None:
        wp.copy(self.state.body_q, rigid.body_q)
        self.probe.measure(self.state)
