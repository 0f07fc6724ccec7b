"""`plot`, and what our matplotlib figures share. Matplotlib is imported only when one is made."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz.pictures.palette import LIGHT, variant_color
from steelviz.pictures.tables import titled
from steelviz.showable import Showable, as_replay
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.series import series_of
from steelviz_solver.metrics import Measures

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(item: Showable, *names: str, metrics: Measures | None = None) -> "Figure":
    """A matplotlib figure of a run, a comparison or a replay: a chart for each metric, or for those in `names`.

    `metrics` replaces a run's usual ones, as for `show`.
    """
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


def new_figure(rows: int, *, height: float) -> tuple["Figure", list[Any]]:
    from matplotlib import pyplot

    size = (7.5, 0.6 + rows * height)
    figure, charts = pyplot.subplots(rows, sharex=True, squeeze=False, figsize=size, layout="constrained")
    if "inline" in pyplot.get_backend():  # It would be shown twice: as the cell's value, and as an open figure.
        pyplot.close(figure)
    return figure, list(np.ravel(charts))


def add_legend(axes: Any, entries: Sequence[tuple[Any, str]]) -> None:
    """Labels stay as typed: matplotlib would typeset one with $ signs, and drop one that starts with _."""
    legend = axes.legend([artist for artist, _ in entries], ["label"] * len(entries), fontsize="small")
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)
