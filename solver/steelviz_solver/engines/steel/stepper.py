"""Steel's step as a captured Warp graph, which spares nearly all of the cost of launching kernels."""

from typing import Any

import newton
import warp as wp

from steelviz_solver.engines.steel.recording import Recording
from steelviz_solver.settings import Settings
from steelviz_solver.settings.to_newton import pipeline_arguments, solver_arguments
from steelviz_solver.trajectory import Trajectory


class Stepper:
    """A solver on `model`, with room to record `steps` steps."""

    def __init__(self, model: Any, settings: Settings, steps: int) -> None:
        self.settings = settings
        self.steps_done = 0
        # Overflow is found through the watermarks and told by us, so Newton's kernels need not print it.
        watch = {"row_watermark": True, "warn_constraint_overflow": False}
        self._pipeline = newton.CollisionPipeline(
            model, verify_buffers=False, **_with_warp_enums(pipeline_arguments(settings))
        )
        self.contacts = self._pipeline.contacts()
        self.solver = newton.solvers.SolverSteel(model, **_with_warp_enums(solver_arguments(settings) | watch))
        kinds = {"contact_f", "body_awake"} if settings.enable_sleeping else {"contact_f"}
        self._observed = self.solver.observables(kinds, contacts=self.contacts)
        self._states = (model.state(), model.state())
        self._recording = Recording(model, self.contacts, self._observed, steps)
        self._recording.bodies(self._states[0])
        # The two states swap roles at each step, so even and odd steps have a graph each.
        self._graphs = [self._capture(*self._states), self._capture(*reversed(self._states))]

    def _capture(self, before: Any, after: Any) -> Any:
        with wp.ScopedCapture() as capture:
            self._pipeline.collide(before, self.contacts)
            self._recording.overlaps(before)
            self.solver.step(before, after, None, self.contacts, self.settings.dt, observables=self._observed)
            self._recording.forces()
            self._recording.bodies(after)
        return capture.graph

    def advance(self, steps: int) -> None:
        for _ in range(steps):
            wp.capture_launch(self._graphs[self.steps_done % 2])
            self.steps_done += 1

    def finish(self) -> Trajectory:
        """The trajectory, once all steps are done."""
        last = self._states[self.steps_done % 2]
        self._pipeline.collide(last, self.contacts)  # No step follows that would measure the last overlaps.
        self._recording.overlaps(last)
        return self._recording.trajectory()


def _with_warp_enums(arguments: dict[str, Any]) -> dict[str, Any]:
    mode = arguments.get("deterministic")
    return arguments | {"deterministic": wp.DeterministicMode[mode.upper()]} if mode else arguments
