"""Metrics: named series, worked out from a finished run."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.health.examined_run import ExaminedRun
from steelviz_solver.results.run_readings import record_of

Measures = Mapping[str, Callable[[Any], ArrayLike]]


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    measure: Callable[[Any], ArrayLike]
    analytic: Callable[[Any], ArrayLike] | float | None = None

    def theory(self, run: ExaminedRun) -> NDArray[np.float64]:
        """The analytic value: one number, one for each time, or none at all."""
        given = self.analytic(run) if callable(self.analytic) else self.analytic
        values = np.atleast_1d(np.asarray([] if given is None else given, dtype=float))
        if values.shape not in ((0,), (1,), run.time.shape):
            raise SteelvizError(
                f"The analytic value of {self.name!r} has shape {values.shape}. Give one number, or one for each time."
            )
        return values

    def series(self, run: ExaminedRun) -> NDArray[np.float64]:
        values = np.asarray(self.measure(run), dtype=float)
        if values.shape != run.time.shape:
            raise SteelvizError(
                f"The metric {self.name!r} has shape {values.shape}. "
                f"It must give one number for each time, {run.time.shape}."
            )
        return values


def metrics_of(given: Measures | None) -> Sequence[Metric]:
    """A user's own, by names such as "height (m)"; or the usual ones."""
    if given is None:
        return DEFAULT_METRICS
    if not (isinstance(given, Mapping) and given and all(map(callable, given.values()))):
        raise SteelvizError(
            f'metrics takes functions of a run by name, such as {{"height (m)": lambda run: ...}}; got {shown(given)}.'
        )
    named = [(re.fullmatch(r"(?s)(.+?) \(([^()]*)\)", str(title)), title, measure) for title, measure in given.items()]
    return [Metric(*((match[1], match[2]) if match else (str(title), "")), measure) for match, title, measure in named]


def _max_speed(run: ExaminedRun) -> ArrayLike:
    return np.asarray(np.linalg.norm(record_of(run).trajectory.twists[..., :3].astype(float), axis=-1).max(axis=1))


def _penetration(run: ExaminedRun) -> ArrayLike:
    path = record_of(run).trajectory
    return np.asarray(np.hstack([path.penetrations, *([path.point_depths] if path.points.size else [])]).max(axis=1))


DEFAULT_METRICS = (
    Metric("max_speed", "m/s", _max_speed),
    Metric("penetration", "m", _penetration),
    Metric("energy", "J", lambda run: run.energy()),
)
