"""What the user asks of a search: a task to pass, symptoms to put up with, and a time to keep to."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.runtime.requests import SceneLike, parameters_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.settings.declaration import plain

Requirement = Callable[[Run], object]


class OutOfTime(Exception):  # noqa: N818 (It is no error.)
    """The budget is spent."""


def the_scenes_own(scene: SceneLike, **keywords: Any) -> dict[str, Any]:
    """A scene function may have had a parameter of such a name before the doctor did, and keeps it."""
    return {key: value for key, value in keywords.items() if key in parameters_of(scene) and value is not None}


def task_of(require: Requirement | None) -> dict[str, Callable[[Run], bool]]:
    """As a job's metric."""
    if require is None:
        return {}
    if not callable(require):
        raise SteelvizError(f"require must be a function that takes a run; got {shown(require)}.")

    def passes(run: Run) -> bool:
        if (answer := require(run)) is None:
            raise SteelvizError("require returned None. Have it return whether the run does the task.")
        return bool(np.all(np.asarray(answer)))

    return {"required": passes}


def tolerated(names: str | Iterable[str] | None) -> tuple[str, ...]:
    given = names.split(",") if isinstance(names, str) else names or ()
    if not isinstance(given, Iterable):
        raise SteelvizError(f'tolerate takes names of symptoms, such as ["sinking"]; got {shown(names)}.')
    symptoms = tuple(str(name).strip().lower().replace("-", "_").replace(" ", "_") for name in given)
    for name in (name for name in symptoms if name not in SYMPTOMS):
        raise SteelvizError(
            f"There is no symptom {shown(name)} to tolerate.{did_you_mean(name, SYMPTOMS)} "
            f"There are {', '.join(SYMPTOMS)}."
        )
    return symptoms


def deadline_of(budget: float | None) -> float:
    """On the clock of `time.monotonic`."""
    if budget is None:
        return math.inf
    if isinstance(seconds := plain(budget), bool) or not (isinstance(seconds, int | float) and seconds >= 0):
        raise SteelvizError(f"budget must be a number of seconds, 0 or more; got {shown(budget)}.")
    return time.monotonic() + seconds
