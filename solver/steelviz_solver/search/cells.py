"""One run of a sweep, boiled down to what can travel between processes."""

import functools
import io
import pickle
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from steelviz_replay.errors import reason_of
from steelviz_replay.looks import UNSEEN, Look
from steelviz_solver.health.findings import Status
from steelviz_solver.runtime.requests import SceneLike
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.search.cost import work_of
from steelviz_solver.settings import Settings

Measure = Callable[[Run], Any]


@dataclass(frozen=True)
class Cell:
    """Attributes:
    values: Its place in the grid.
    status: Its health's; "failed", with the reason in `failure`; or "not run".
    metrics: One number each.
    cost: Its work, as a multiple of the cheapest cell's.
    seconds: How long its steps took.
    """

    values: dict[str, Any]
    status: Status | Literal["failed", "not run"] = "not run"
    symptoms: tuple[str, ...] = ()
    metrics: dict[str, float] = field(default_factory=dict)
    cost: float | None = None
    seconds: float | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Job:
    """What all cells share."""

    scene: SceneLike
    values: Mapping[str, Any]
    seconds: float
    controller: Controller | None
    engine: str
    device: str | None
    metrics: Mapping[str, Measure]

    def rerunner(self) -> Rerunner:
        return Rerunner(self.scene, self.seconds, self.controller, self.engine, self.device)

    def run(self, rerunner: Rerunner, values: Mapping[str, Any]) -> Run:
        return rerunner.run(Settings.flatten(self.values, values))

    def evaluate(self, rerunner: Rerunner, values: dict[str, Any]) -> Cell:
        try:
            run = self.run(rerunner, values)
            with np.errstate(all="ignore"):
                metrics = {name: float(np.max(measure(run))) for name, measure in self.metrics.items()}
            return Cell(values, run.health.status, tuple(run.health.symptoms), metrics, work_of(run), run.wall_seconds)
        except Exception as error:
            return Cell(values, "failed", failure=reason_of(error))


def packed(value: object) -> bytes:
    """Unlike pickle, this takes lambdas and a notebook's functions. No worker draws, so robots' looks stay behind."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: object) -> Any:
            return (_unseen, ()) if isinstance(each, Look) else super().reducer_override(each)

    Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _unseen() -> Look:
    return UNSEEN


def evaluate_packed(packed_job: bytes, packed_values: bytes) -> bytes:
    """A worker's entry point. All is bytes, so that any executor can carry it."""
    job, rerunner = unpacked(packed_job)
    return packed(job.evaluate(rerunner, pickle.loads(packed_values)))


def unpacked(packed_job: bytes) -> tuple[Job, Rerunner]:
    """Each of a worker's threads keeps its own rerunner."""
    return _unpacked(packed_job, threading.get_ident())


@functools.lru_cache(maxsize=16)
def _unpacked(packed_job: bytes, _thread: int) -> tuple[Job, Rerunner]:
    job: Job = pickle.loads(packed_job)
    return job, job.rerunner()
