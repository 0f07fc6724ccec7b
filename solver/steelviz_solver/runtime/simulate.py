"""`simulate` and `compare`."""

import logging
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.engines.registry import find_engine
from steelviz_solver.plan.request import Request
from steelviz_solver.results.memory import say_if_large
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.engine_choice import SettingsLike
from steelviz_solver.runtime.requests import SceneLike, make_request, opened
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Controller, RunInProgress, checked_controller
from steelviz_solver.runtime.simulation import Simulation, warn_of_overflow

DEFAULT_SECONDS = 2.0
_log = logging.getLogger("steelviz")


def simulate(
    scene: SceneLike,
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    controller: Controller | None = None,
    engine: str | None = None,
    device: str | None = None,
    keep_every: int = 1,
    **values: Any,
) -> Run:
    """Run a scene, and return its steps.

    Args:
        scene: A `Scene`; a scene, MJCF, URDF or USD file; a `newton.ModelBuilder`; or a function of named
            parameters that returns one of these.
        settings: A `Settings`, a dict or a settings file. Its keys override the scene's own.
        seconds: Simulated time, rounded to whole steps.
        controller: Called with the `Simulation` before each step, to read its state and command it.
        engine: "steel", "rapier", "jolt" or "mujoco". The default is the engine that `settings` are for, or Steel.
            Another engine takes its own settings, and translates Steel's.
        device: "cpu", "cuda" or "cuda:N". The default is Warp's: CUDA if there is one.
        keep_every: For a long run: keep only every so many steps, and the last. The motion is the same.
        **values: Settings, which override `settings`, and arguments for a scene function.
    """
    request = make_request(scene, settings, values, _naming(engine)).keeping(keep_every)
    return _run_all({"": request}, seconds, controller, device)[""]


def compare(
    scene: SceneLike,
    variants: Mapping[str, SettingsLike],
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    controller: Controller | None = None,
    engine: str | None = None,
    device: str | None = None,
    keep_every: int = 1,
    **values: Any,
) -> Comparison:
    """Run a scene once for each variant, and return the runs by label.

    `variants` maps a label to that variant's settings, scene arguments and "engine". These override `settings`,
    `values` and `engine`, which all variants share. The other arguments are those of `simulate`.
    """
    if not (isinstance(variants, Mapping) and variants and all(isinstance(label, str) for label in variants)):
        raise SteelvizError(
            'compare takes labelled variants, such as {"default": {}, "gentle": {"baumgarte": 0.05}}; '
            f"got {shown(variants)}."
        )
    scene = opened(scene)
    requests = {}
    for label, own in variants.items():
        try:
            request = make_request(scene, settings, values, _naming(engine), own)
        except SteelvizError as error:
            raise type(error)(f"Variant {shown(label)}: {error}" if len(variants) > 1 else str(error)) from None
        requests[label] = request.keeping(keep_every)
    return Comparison(_run_all(requests, seconds, controller, device))


def build(
    scene: SceneLike,
    settings: SettingsLike,
    *,
    engine: str,
    device: str | None,
    keep_every: int,
    values: Mapping[str, Any],
) -> Simulation:
    request = make_request(scene, settings, values, engine=engine).keeping(keep_every).with_worlds_apart()
    find_engine(request.engine).check(request, device)
    session = find_engine(request.engine).start(request, device, expected_steps=0)
    for note in (*request.notes, *session.notes):
        _log.warning("%s", note)
    return Simulation(request, session)


def builder_of(scene: SceneLike, settings: SettingsLike, values: Mapping[str, Any]) -> Any:
    from steelviz_solver.engines.steel.export.builder import whole_builder

    builder, notes = whole_builder(make_request(scene, settings, values))
    for note in notes:
        _log.warning("%s", note)
    return builder


def _naming(engine: str | None) -> dict[str, str]:
    return {} if engine is None else {"engine": engine}


def _run_all(
    requests: Mapping[str, Request], seconds: float, controller: Controller | None, device: str | None
) -> dict[str, Run]:
    checked_controller(controller)
    steps = {}
    for label, request in requests.items():  # Refuse a bad last variant before the first has taken its time.
        steps[label] = request.steps_for(seconds)
        find_engine(request.engine).check(request, device)
    say_if_large(sum(request.bytes_for(steps[label]) for label, request in requests.items()))
    runs, said = {}, set()
    for label, request in requests.items():
        session = find_engine(request.engine).start(request, device, expected_steps=steps[label])
        run = runs[label] = RunInProgress(request, session, steps[label], controller).finish()
        prefix = f"{label}: " if len(requests) > 1 else ""
        for note in record_of(run).notes:
            if note.kind != "overflow" and note not in said:
                _log.warning("%s%s", prefix, note)
        warn_of_overflow(run, prefix, stacklevel=3)
        said.update(request.contents.notes)  # What an import lost is the same for every variant.
    return runs
