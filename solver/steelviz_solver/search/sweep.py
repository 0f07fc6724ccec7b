"""`sweep`: a grid of settings, and what each cell gave."""

import dataclasses
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.search.cells import Job, Measure
from steelviz_solver.search.formatting import spelt, spelt_value
from steelviz_solver.search.grids import Grid, GridSearch, checked_grid
from steelviz_solver.settings import Settings

_COLUMNS = ("status", "symptoms", "cost", "seconds", "failure")


def lasting_overlap(run: Run) -> float:
    """The deepest in the second half of the run, by when one from the start should be gone."""
    return float(record_of(run).trajectory.penetrations[len(run.time) // 2 :].max())


def _max_speed(run: Run) -> float:
    return float(np.linalg.norm(record_of(run).trajectory.twists[..., :3], axis=-1).max())


class Sweep:
    """Attributes:
    grid: Each key's values.
    cells: One for each combination, with the last key changing fastest.
    interrupted: Whether Ctrl-C stopped it, and so left cells that are "not run".
    """

    def __init__(self, search: GridSearch) -> None:
        self._job, self.grid, self.interrupted = search.job, search.axes, search.interrupted
        cheapest = min((cell.cost for cell in search.cells if cell.cost), default=1)
        self.cells = [
            dataclasses.replace(cell, cost=cell.cost and round(cell.cost / cheapest, 3)) for cell in search.cells
        ]

    def run(self, **values: Any) -> Run:
        """One cell's run, made again: `sweep.run(baumgarte=0.1, iterations=4)`. Show it, or save it as a replay."""
        if values.keys() != self.grid.keys():
            raise SteelvizError(f"Name a cell by all of the grid's keys, such as run({spelt(self.cells[0].values)}).")
        return self._job.run(self._job.rerunner(), values)

    def table(self) -> list[dict[str, Any]]:
        """A row for each cell. `pandas.DataFrame` takes it as it is."""
        return [
            cell.values
            | {"status": cell.status, "symptoms": " ".join(cell.symptoms)}
            | {name: cell.metrics.get(name) for name in self._job.metrics}
            | {"cost": cell.cost, "seconds": cell.seconds, "failure": cell.failure}
            for cell in self.cells
        ]

    def _text_rows(self) -> list[list[str]]:
        """The heading and the cells that ran."""

        def text(key: str, value: Any) -> str:
            if key in self.grid:
                return spelt_value(key, value).strip("'")
            return f"{value:.3g}" if isinstance(value, float) else " ".join(str(value or "").split())

        rows = [row for row in self.table() if row["status"] != "not run"]
        keys = [key for key in self.table()[0] if key != "failure" or any(row[key] for row in rows)]
        return [keys, *([text(key, row[key]) for key in keys] for row in rows)]

    def __repr__(self) -> str:
        rows = self._text_rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def summed_up(sweep: Sweep, column: str) -> str:
    """How a run comes to one number in that column."""
    ours: dict[object, str] = {
        lasting_overlap: "the deepest overlap in the second half of each run",
        _max_speed: "the highest speed of any body in each run",
        "cost": "each run's work, as a multiple of the cheapest",
        "seconds": "how long each run's steps took",
    }
    measure = sweep._job.metrics.get(column, column)
    return next(
        (text for key, text in ours.items() if key == measure), "each run's number, or the largest of its series"
    )


def sweep(
    scene: SceneLike,
    grid: Grid,
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    metrics: Mapping[str, Measure] | None = None,
    controller: Controller | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    engine: str = "steel",
    device: str | None = None,
    **values: Any,
) -> Sweep:
    """Run every combination in `grid`, which maps settings or scene parameters to their values.

    A cell that fails is marked, and the rest go on. After Ctrl-C the finished cells are returned.

    Args:
        metrics: Functions of a run by name, each giving a number, or a series whose largest value counts.
        executor: Any `concurrent.futures.Executor`, to run the cells on.
        workers: Without one, how many processes to use. The default is one a core, once that would pay, and
            on a GPU only this one.
    """
    rerunner = Rerunner(scene, seconds, controller, engine, device)
    shared = Settings.flatten(values_of(settings, engine), values)
    axes = checked_grid(grid, rerunner, shared)
    measures = {"penetration (m)": lasting_overlap, "max_speed (m/s)": _max_speed} if metrics is None else metrics
    taken = [*axes, *_COLUMNS]
    if not (
        isinstance(measures, Mapping) and all(map(callable, measures.values())) and measures.keys().isdisjoint(taken)
    ):
        raise SteelvizError(
            f"metrics takes functions of a run, named other than {', '.join(taken)}; got {shown(metrics)}."
        )
    job = Job(rerunner.scene, shared, seconds, controller, engine, device, dict(measures))
    with GridSearch(job, axes, executor, workers, "Sweep") as search:
        search.compute(range(len(search.cells)))
    return Sweep(search)
