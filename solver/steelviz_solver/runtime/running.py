"""A run on its way, and running one scene again and again."""

import copy
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.engines.engine import Session
from steelviz_solver.engines.registry import DEFAULT_ENGINE, find_engine
from steelviz_solver.plan.request import Request
from steelviz_solver.runtime.engine_choice import choose
from steelviz_solver.runtime.requests import (
    SceneLike,
    arguments_for,
    built_by,
    opened,
    parameters_of,
    request_for,
)
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.simulation import Simulation, raise_if_strict, run_so_far
from steelviz_solver.scene.editable import EditableScene

Controller = Callable[[Simulation], object]
_BLOWN_UP = 1e6  # m/s and rad/s


def checked_controller(controller: Controller | None) -> Controller | None:
    if not (controller is None or callable(controller)):
        raise SteelvizError(f"controller must be a function that takes the simulation; got {shown(controller)}.")
    return controller


class RunInProgress:
    """It leaves it to the caller to show the run's notes."""

    def __init__(self, request: Request, session: Session, steps: int, controller: Controller | None) -> None:
        self.request, self.session, self.steps, self._controller = request, session, steps, controller
        self._simulation = Simulation(request, session, steps)

    @property
    def steps_left(self) -> int:
        return self.steps - self.session.steps_done

    def advance(self, steps: int) -> None:
        steps = min(steps, self.steps_left)
        if self._controller is None:
            self._simulation.step(steps=steps)
            return
        for step in range(self.session.steps_done, self.session.steps_done + steps):
            try:
                self._controller(self._simulation)
            except SteelvizError:
                # Once the run has blown up, a controller's commands are no numbers either. The run is what tells why.
                if (np.abs(self.session.latest().twists) < _BLOWN_UP).all():
                    raise
            if self.session.steps_done != step:
                raise SteelvizError(
                    "A controller must not step or reset, except by reset(world=). To do that, use scene.build()."
                )
            self._simulation.step()

    def advance_until(self, deadline: float) -> None:
        """At least a step, and then on until `time.monotonic()` is about at `deadline`."""
        steps = 1
        while self.steps_left:
            started = time.monotonic()
            self.advance(steps)
            now = time.monotonic()
            steps = min(8 * steps, int(steps * (deadline - now) / max(now - started, 1e-6)))
            if steps < 1:
                return

    def so_far(self) -> Run:
        return run_so_far(self._simulation)

    def finish(self) -> Run:
        self.advance(self.steps_left)
        return raise_if_strict(self.so_far())


class Rerunner:
    """Runs a scene, as it is now, under one set of values after another.

    The model, the solver and the graph are kept wherever a change allows it. Starting a run ends the one before.
    """

    def __init__(
        self, scene: SceneLike, seconds: float, controller: Controller | None, engine: str, device: str | None
    ) -> None:
        self.scene = copy.deepcopy(scene) if isinstance(scene, EditableScene) else opened(scene)
        self.seconds, self.controller, self.engine, self.device = (
            seconds,
            checked_controller(controller),
            engine,
            device,
        )
        self._arguments: dict[str, Any] | None = None
        self._built: SceneLike = None
        self._session: Session | None = None
        self.uses_gpu = False  # For any of its runs so far.

    def request(self, values: Mapping[str, Any]) -> Request:
        """Raises if `values`, settings and the scene's arguments, cannot be run."""
        return self._checked(values)[0]

    def built_for(self, values: Mapping[str, Any]) -> Any:
        """The Scene or the newton.ModelBuilder that is run for `values`."""
        self._checked(values)
        return self._built

    def with_scene(self, built: EditableScene) -> "Rerunner":
        """Another, which runs `built` in place of what the scene gave for its last arguments."""
        other = copy.copy(self)
        other._built, other._session = built, None
        return other

    def _checked(self, values: Mapping[str, Any]) -> tuple[Request, int]:
        """With its number of steps."""
        choice = choose([values], self.engine, list(parameters_of(self.scene)))
        if find_engine(self.engine).name not in (DEFAULT_ENGINE, choice.engine.name):
            raise SteelvizError(
                f"The settings are for {choice.engine.name}, and the engine is {self.engine}. Choose one."
            )
        arguments = arguments_for(self.scene, choice.steels | choice.own, choice.engine)
        if not _is_same(arguments, self._arguments):
            self._built, self._arguments, self._session = built_by(self.scene, arguments), arguments, None
        request = request_for(self._built, arguments, choice)
        steps = request.steps_for(self.seconds)
        choice.engine.check(request, self.device)
        self.uses_gpu |= choice.engine.uses_gpu(self.device)
        return request, steps

    def start(self, values: Mapping[str, Any]) -> RunInProgress:
        request, steps = self._checked(values)
        session, self._session = self._session, None
        if session is None or session.settings.engine != request.engine:
            session = find_engine(request.engine).start(request, self.device, expected_steps=steps)
        else:
            session.restart(request, steps)
        self._session = session
        return RunInProgress(request, session, steps, self.controller)

    def forget(self) -> None:
        """After an error in a step, nothing is used again."""
        self._session = None

    def run(self, values: Mapping[str, Any]) -> Run:
        running = self.start(values)
        try:
            return running.finish()
        except BaseException:
            self.forget()
            raise


def _is_same(new: Mapping[str, Any], old: Mapping[str, Any] | None) -> bool:
    def same(a: Any, b: Any) -> bool:
        return a is b or (type(a) is type(b) and isinstance(a, int | float | str) and a == b)

    return old is not None and new.keys() == old.keys() and all(same(new[key], old[key]) for key in new)
