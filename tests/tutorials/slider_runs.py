"""The runs that a lesson's sliders lead to. Those that its claims have made already are not made again."""

import numpy as np

import steelviz as sv
from steelviz.site.grid_layout import layout_of
from steelviz_solver.results.run_readings import record_of

CAPACITIES = {key for key in sv.Settings.declarations() if key.endswith("_max")}
SHARES = (0.02, 0.2, 1)  # Of a run. Most differences show early, and then the rest is not needed.


def is_run_for(request, run, recipe):
    """Counting rows changes no result, and a run fills in the capacities that nobody gave."""
    return (
        request.parameters == run.parameters
        and request.engine == run.settings.engine
        and all(
            value == getattr(run.settings, key)
            or key == "row_watermark"
            or (key in CAPACITIES - recipe.keys() and value is None)
            for key, value in request.engine_settings
        )
    )


class SliderRuns:
    def __init__(self, plan, exploration, budget, runs):
        self.plan, self.exploration = plan, exploration
        self.layout, self._rerunner = layout_of(plan, exploration, budget), exploration.rerunner()
        recipes = plan.variants | plan.experiments
        self._longest = {}
        self._lessons_runs = [
            (run, recipes[label])
            for label, run in runs.items()
            if isinstance(run, sv.Run)
            and not callable(recipes[label])
            and recipes[label].get("controller") is self._rerunner.controller
        ]

    def known(self, cell):
        """The longest run of the cell so far, which may be an experiment that ends early."""
        if cell not in self._longest:
            request = self._rerunner.request(self.layout.values(cell))
            found = [run for run, recipe in self._lessons_runs if is_run_for(request, run, recipe)]
            self._longest[cell] = max(found, key=lambda run: run.time[-1], default=None)
        return self._longest[cell]

    def run(self, cell, share):
        """At least that share of the cell's run."""
        run = self.known(cell)
        if run is None or run.time[-1] + run.time[1] < share * self._rerunner.seconds:
            running = self._rerunner.start(self.layout.values(cell))
            running.advance(max(2, round(share * running.steps)))
            self._longest[cell] = run = running.so_far()
        return run

    def chart_difference(self, cells, chart, share=1):
        """The largest between the first run and another, as a share of the chart's size."""
        metric = next(each for each in self.plan.charted if each.name == chart)
        runs = [self.run(cell, share) for cell in cells]
        time = max((run.time for run in runs), key=lambda time: time[1])
        time = time[time <= min(self._rerunner.seconds, *(run.time[-1] for run in runs))]
        lines = np.nan_to_num([np.interp(time, run.time, metric.series(run)) for run in runs])
        return np.abs(lines - lines[0]).max() / (np.abs(lines).max() or 1)

    def charts_differ(self, cells, chart):
        return any(self.chart_difference(cells, chart, share) > 0.002 for share in SHARES)

    def differs_from_start(self, cell):
        cells = [self.layout.start, cell]
        is_moved = any(_moves_differently(*(self.run(each, share) for each in cells)) for share in SHARES)
        return is_moved or any(self.charts_differ(cells, metric.name) for metric in self.plan.charted)


def _moves_differently(first, second):
    """By more than rounding, step for step."""
    paths, steps = [record_of(run).trajectory for run in (first, second)], min(len(first.time), len(second.time))
    pairs = ([getattr(path, name)[:steps] for path in paths] for name in ("time", "poses", "points"))
    return any(a.shape != b.shape or not np.allclose(a, b, rtol=0, atol=1e-5, equal_nan=True) for a, b in pairs)
