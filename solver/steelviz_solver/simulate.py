"""`simulate` and `compare`."""

import logging
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.comparison import Comparison
from steelviz_solver.engines import find_engine
from steelviz_solver.errors import OverflowWarning
from steelviz_solver.request import Request, SceneLike, SettingsLike, make_request, values_of
from steelviz_solver.run import Run
from steelviz_solver.settings import Settings
from steelviz_solver.trajectory import Outcome

DEFAULT_SECONDS = 2.0
_log = logging.getLogger("steelviz")


def simulate(
    scene: SceneLike,
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> Run:
    """Run a scene, and return every step of it.

    Args:
        scene: A `Scene`, or a function of named parameters that returns one.
        settings: A `Settings`, a dict or a settings file. Its keys override the scene's own.
        seconds: Simulated time, rounded to whole steps.
        engine: The physics engine.
        device: "cpu", "cuda" or "cuda:N". The default is Warp's: CUDA if there is one.
        **values: Settings, which override `settings`, and arguments for a scene function.
    """
    request = make_request(scene, Settings.flatten(values_of(settings), values), seconds)
    return _run_all({"": request}, engine, device)[""]


def compare(
    scene: SceneLike,
    variants: Mapping[str, SettingsLike],
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> Comparison:
    """Run a scene once for each variant, and return the runs by label.

    `variants` maps a label to that variant's settings and scene arguments. These override `settings` and
    `values`, which all variants share. The other arguments are those of `simulate`.
    """
    if not (isinstance(variants, Mapping) and variants and all(isinstance(label, str) for label in variants)):
        raise SteelvizError(
            'compare takes labelled variants, such as {"default": {}, "gentle": {"baumgarte": 0.05}}; '
            f"got {shown(variants)}."
        )
    shared = Settings.flatten(values_of(settings), values)
    requests = {}
    for label, own in variants.items():
        try:
            requests[label] = make_request(scene, Settings.flatten(shared, values_of(own)), seconds)
        except SteelvizError as error:
            raise type(error)(f"Variant {shown(label)}: {error}") from None
    return Comparison(_run_all(requests, engine, device))


def run_silently(request: Request, engine: str, device: str | None) -> Run:
    """Run a request, and leave it to the caller to show the run's notes."""
    find_engine(engine).check(request, device)
    outcome = find_engine(engine).run(request, device)
    notes = (*request.notes, *outcome.notes, *_non_finite_notes(outcome))
    return Run(outcome, parameters=request.parameters, notes=notes)


def _run_all(requests: Mapping[str, Request], engine: str, device: str | None) -> dict[str, Run]:
    for request in requests.values():  # Refuse a bad last variant before the first has taken its time.
        find_engine(engine).check(request, device)
    runs = {}
    for label, request in requests.items():
        run = runs[label] = run_silently(request, engine, device)
        prefix = f"{label}: " if label else ""
        for note in run.notes:
            if note not in run._overflow_notes:
                _log.warning("%s%s", prefix, note)
            elif run.settings.warn_constraint_overflow:
                warnings.warn(prefix + note, OverflowWarning, stacklevel=3)
    return runs


def _non_finite_notes(outcome: Outcome) -> list[str]:
    broken = np.argwhere(~np.isfinite(outcome.trajectory.poses).all(axis=-1))
    return [
        f"The run blew up: {outcome.bodies.names[body]!r} has no finite pose at {step * outcome.settings.dt:g} s."
        for step, body in broken[:1]
    ]
