"""A grid of values, and its cells while they are computed."""

import itertools
import logging
import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, Self

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.runtime.requests import parameters_of
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.cells import Cell, Job
from steelviz_solver.search.conditions import OutOfTime
from steelviz_solver.search.workers import Workers
from steelviz_solver.settings import Settings

Grid = Mapping[str, Iterable[Any]]
Axes = dict[str, list[Any]]
MAX_CELLS = 100_000
_log = logging.getLogger("steelviz")


def combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def checked_grid(grid: Grid, rerunner: Rerunner, shared: Mapping[str, Any]) -> Axes:
    """Raises for what no cell could survive, such as a misspelt key. A value that one cannot is left to fail there."""
    axes = {key: _listed(each) for key, each in grid.items()} if isinstance(grid, Mapping) else {}
    if not (axes and all(axes.values())):
        raise SteelvizError(f'grid takes lists of values by key, such as {{"iterations": [4, 12]}}; got {shown(grid)}.')
    if math.prod(map(len, axes.values())) > MAX_CELLS:
        raise SteelvizError(f"This grid has more than the limit of {MAX_CELLS:,} cells. Give fewer values.")
    errors = []
    for values in itertools.islice(combinations(axes), 1000):
        try:
            rerunner.request(Settings.flatten(shared, values))
            return axes
        except SteelvizError as error:
            errors.append(error)
        except Exception:  # The user's scene function, which may fail for these values only.
            if axes.keys().isdisjoint(parameters_of(rerunner.scene)):
                raise
            return axes
    raise errors[0]


def _listed(values: object) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return []
    first = itertools.islice(values, MAX_CELLS + 1)
    return [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in first]


class GridSearch:
    """As a context, it ends its workers and swallows a Ctrl-C. It ends too with the first cell after `deadline`."""

    def __init__(
        self,
        job: Job,
        axes: Axes,
        executor: Executor | None,
        workers: int | None,
        title: str,
        deadline: float = math.inf,
    ) -> None:
        if not (workers is None or (isinstance(workers, int) and workers >= 1 and executor is None)):
            raise SteelvizError(f"workers must be a whole number from 1, without an executor; got {shown(workers)}.")
        if not (executor is None or hasattr(executor, "submit")):
            raise SteelvizError(f"executor must be a concurrent.futures.Executor; got {shown(executor)}.")
        self.job, self.axes, self.interrupted = job, axes, False
        self.cells = [Cell(values) for values in combinations(axes)]
        self._executor, self._workers, self._progress = executor, workers, TaskProgress(title)
        self._spreader = Workers(job, self.cells, self._after_a_cell)
        self._deadline, self.ran_out_of_time = deadline, False

    def _after_a_cell(self) -> None:
        self._progress.show(self._count())
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def compute(self, places: Sequence[int]) -> None:
        if self._executor:
            self._spreader.compute_on(self._executor, places)
        else:
            self._spreader.compute_here(places, self._workers)

    def _count(self) -> str:
        return f"{sum(cell.status != 'not run' for cell in self.cells)} of {len(self.cells)} cells"

    def __enter__(self) -> Self:
        self._progress.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._spreader.close()
        self._progress.__exit__()
        self.interrupted, self.ran_out_of_time = kind is KeyboardInterrupt, kind is OutOfTime
        if self.interrupted:
            _log.warning("Interrupted. The finished cells are kept: %s.", self._count())
        return self.interrupted or self.ran_out_of_time
