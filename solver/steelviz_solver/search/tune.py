"""`tune`: the cheapest settings under which a scene is healthy."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.runtime.engine_choice import SettingsLike, values_of
from steelviz_solver.runtime.requests import SceneLike, parameters_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Controller, Rerunner
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.search.cases import Cases
from steelviz_solver.search.cells import Cell, Job, Measure
from steelviz_solver.search.conditions import deadline_of, task_of, the_scenes_own, tolerated
from steelviz_solver.search.cost import effort_of
from steelviz_solver.search.fixing import UNCHECKED, Search
from steelviz_solver.search.formatting import as_json, spelt
from steelviz_solver.search.grids import Axes, Grid, GridSearch, checked_grid
from steelviz_solver.search.sweep import Sweep, lasting_overlap
from steelviz_solver.settings import Settings

_STEP_FACTORS = (4, 2, 1, 1 / 2, 1 / 4, 1 / 8)
_LONGEST_STEP = 1 / 30
_ITERATIONS = (2, 4, 8, 12, 24, 48, 100, 200)
_BEYOND = 2  # Cells up to this many times the best one's effort are run too, to show what more would buy.
_WAVE, _WAVE_ON_EXECUTOR = 6, 32


class Tuning(Sweep):
    """A sweep that stops once dearer cells cannot win. Their metrics are `error`, and `required`, which is 1 or 0.

    Attributes:
        best: Of the cells that meet the requirement, the cheapest with the fewest symptoms. None if no cell does.
        remaining: The symptoms of that cell, less those that do not count. It is empty if the cell is healthy.
        settings: All that `simulate` needs for that cell, or None.
        closest: If no cell meets the requirement: the cheapest with the fewest symptoms.
    """

    def __init__(self, search: GridSearch, first: Run, tolerate: Collection[str]) -> None:
        super().__init__(search)
        self._tolerate, self._ran_out_of_time = tolerate, search.ran_out_of_time

        def rank(cell: Cell) -> tuple[object, ...]:
            left = _counted(cell, tolerate)
            is_invalid = any(SYMPTOMS[name].invalidates for name in left)
            return not _meets(cell), is_invalid, len(left), cell.cost, cell.metrics["error"]

        leader = min((cell for cell in self.cells if cell.metrics), key=rank, default=None)
        self.best: Cell | None = leader if leader and _meets(leader) else None
        self.closest: Cell | None = None if self.best else leader
        self.remaining = _counted(self.best, tolerate) if self.best else []
        shared = {key: value for key, value in self._job.values.items() if key not in UNCHECKED}
        self.settings = as_json(Settings.flatten(shared, self.best.values), first) if self.best else None

    def _verdict(self) -> str:
        so_far, advice = " so far" * (self.interrupted or self._ran_out_of_time), "Widen the grid, or ask the doctor."
        if self.closest:
            left = ", ".join(_counted(self.closest, self._tolerate)) or "no symptom"
            closest = f"The closest{so_far}, {spelt(self.closest.values)}, has {left}."
            return f"No cell meets the requirement. {closest} {advice}"
        if self.settings is None:
            return f"No cell could be run. {advice}"
        if self.remaining:
            left = ", ".join(self.remaining)
            return f"No cell is healthy. The best{so_far}: {spelt(self.settings)}, which leaves {left}."
        return f"Cheapest{so_far}: {spelt(self.settings)}"

    def _passes(self, cell: Cell) -> bool:
        return passes(cell, self._tolerate)

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{self._verdict()}"


def passes(cell: Cell, tolerate: Collection[str]) -> bool:
    return _meets(cell) and not _counted(cell, tolerate)


def _meets(cell: Cell) -> bool:
    return bool(cell.metrics and cell.metrics.get("required", 1))


def _counted(cell: Cell, tolerate: Collection[str]) -> list[str]:
    """No setting moves a body, so an overlap at the start does not count against one."""
    return [name for name in cell.symptoms if name not in ("start_overlap", *tolerate)]


def tune(
    scene: SceneLike,
    grid: Grid | None = None,
    settings: SettingsLike = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    require: Callable[[Run], object] | None = None,
    error: Measure = lasting_overlap,
    controller: Controller | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    engine: str = "steel",
    device: str | None = None,
    tolerate: str | Iterable[str] | None = None,
    budget: float | None = None,
    **values: Any,
) -> Tuning:
    """Find the cheapest healthy settings. The arguments that are not named here are those of `sweep`.

    Args:
        grid: What to choose from. The default is a range of `dt` and `iterations`, less a key that you have set,
            together with those of the doctor's remedies that cost nothing.
        require: Your own condition on a run, such as `lambda run: run.position("part")[-1, 2] > 0.19`.
        error: What `plot` sets against cost. The default is the deepest overlap [m] in the run's second half.
        tolerate: The names of symptoms that do not count against a cell.
        budget: Seconds of the clock, after which no more cells are started.
    """
    if not (callable(error) and (require is None or callable(require))):
        raise SteelvizError(f"require and error must be functions of a run; got {shown(require)} and {shown(error)}.")
    rerunner = Rerunner(scene, seconds, controller, engine, device)
    own = the_scenes_own(scene, tolerate=tolerate, budget=budget)
    allowed = tolerated(None if "tolerate" in own else tolerate)
    deadline = deadline_of(None if "budget" in own else budget)
    given = Settings.flatten(values_of(settings, engine), values, own)
    shared = given | UNCHECKED
    axes = {} if grid is None else checked_grid(grid, rerunner, shared)
    first = rerunner.run(shared | {key: axes[key][0] for key in axes.keys() & parameters_of(rerunner.scene)})
    if grid is None:
        axes = _usual_grid(first, given)
        job = Job(rerunner.scene, shared, seconds, controller, engine, device, {})
        search = Search(Cases(job, rerunner, first, allowed, deadline), may_edit=False, may_spend=False)
        search.cure()
        if search.stopped_by == "Ctrl-C":
            raise KeyboardInterrupt
        free = search.best.candidate.changes
        shared = Settings.flatten(shared, {key: value for key, value in free.items() if key not in given})
    measures: dict[str, Measure] = {"error": error, **task_of(require)}
    job = Job(rerunner.scene, shared, seconds, controller, engine, device, measures)
    with GridSearch(job, axes, executor, workers, "Tuning", deadline) as grid_search:
        efforts = [_effort(dict(first.settings), cell) for cell in grid_search.cells]
        waiting = sorted(range(len(efforts)), key=efforts.__getitem__)
        while waiting:
            # Cells of one effort go together: only their runs can tell them apart.
            last = efforts[waiting[: _WAVE_ON_EXECUTOR if executor else _WAVE][-1]]
            grid_search.compute([place for place in waiting if efforts[place] <= last])
            passing = (each for each, cell in zip(efforts, grid_search.cells, strict=True) if passes(cell, allowed))
            best = min(passing, default=math.inf)
            waiting = [place for place in waiting if last < efforts[place] <= _BEYOND * best]
    return Tuning(grid_search, first, allowed)


def _usual_grid(first: Run, given: Mapping[str, Any]) -> Axes:
    dt = first.settings.dt
    steps = [dt * factor for factor in _STEP_FACTORS if factor <= 1 or dt * factor <= _LONGEST_STEP]
    usual: Axes = {"dt": steps, "iterations": list(_ITERATIONS)}
    axes = {key: each for key, each in usual.items() if key in first.settings.declarations() and key not in given}
    if not axes:
        raise SteelvizError("With dt and iterations both set, nothing is left to tune. Leave one out, or give a grid.")
    return axes


def _effort(settings: dict[str, Any], cell: Cell) -> float:
    try:
        return effort_of(settings | cell.values)
    except (TypeError, ZeroDivisionError):  # The cell will fail, and say why.
        return 0.0
