"""`plot`."""

from typing import TYPE_CHECKING

from steelviz.pictures.canvas import add_legend, new_figure
from steelviz.pictures.fit_figure import log_against_fit
from steelviz.pictures.palette import LIGHT, variant_color
from steelviz.pictures.sweep_figures import cost_against_error, heat_maps
from steelviz.pictures.tables import titled
from steelviz.showable import Showable, as_replay
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.series import series_of
from steelviz_solver.replay_export.metrics import Measures
from steelviz_solver.search.fit import Fit
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CHARTS = 40


def plot(item: Showable | Sweep | Fit, *names: str, metrics: Measures | None = None) -> "Figure":
    """A matplotlib figure of a run, a comparison or a replay: a chart for each metric, or for those in `names`.

    `metrics` replaces a run's usual ones, as for `show`. A sweep gives a heat map of its first metric or of those
    in `names`, and a tuning without `names` gives cost against error. A fit gives the log against
    the fitted run, for every logged joint or for those in `names`.
    """
    if isinstance(item, Fit):
        if metrics is not None:
            raise SteelvizError("A fit has only its joints' positions. For metrics, simulate its scene.")
        return log_against_fit(item, names)
    if isinstance(item, Sweep):
        if metrics is not None:
            raise SteelvizError("A sweep has the metrics that it was run with. Give metrics= to sweep itself.")
        return cost_against_error(item) if isinstance(item, Tuning) and not names else heat_maps(item, names)
    replay = as_replay(item, metrics)
    tables = [series_of(variant) for variant in replay.variants]
    known = list(dict.fromkeys(name for table in tables for name in table))
    if not known:
        raise SteelvizError("This replay has no metrics to plot. Record some, as take.frame(state, height=...).")
    for name in (name for name in names if name not in known):
        raise SteelvizError(
            f"There is no metric {shown(name)}.{did_you_mean(name, known)} There are {', '.join(known)}. "
            "metrics= gives a run others."
        )
    if len(names or known) > _MOST_CHARTS:
        raise SteelvizError(
            f"A figure has room for {_MOST_CHARTS} charts. Name those that you want, of {shown(known)}."
        )
    figure, charts = new_figure(len(names or known), height=2.2)
    for axes, name in zip(charts, names or known, strict=True):
        lines, theory = [], []
        for index, (variant, table) in enumerate(zip(replay.variants, tables, strict=True)):
            if series := table.get(name):
                (line,) = axes.plot(series.time, series.values, color=variant_color(index), alpha=1 - variant.ghost / 2)
                lines.append((line, variant.label))
                axes.set_ylabel(titled(name, series.unit), parse_math=False)
                if series.analytic is not None:
                    (line,) = axes.plot(series.time, series.analytic, "--", color=LIGHT["ink"], linewidth=1, zorder=3)
                    theory = [(line, "theory")]
        axes.grid(alpha=0.3)
        add_legend(axes, lines + theory)
    charts[-1].set_xlabel("time (s)")
    return figure
