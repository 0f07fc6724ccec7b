"""A sweep as a heat map, and a tuning as cost against error."""

from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz.pictures.canvas import add_legend, new_figure
from steelviz.pictures.palette import variant_color
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.search.formatting import spelt, spelt_value
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning, passes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELLED = 100


def heat_maps(sweep: Sweep, names: tuple[str, ...]) -> "Figure":
    """The last key runs across, and the combinations of the others down."""
    from matplotlib.colors import LogNorm

    rows = sweep.table()
    known = {key.partition(" (")[0]: key for key in [*sweep._job.metrics, "cost", "seconds"]}
    for name in (name for name in names if name not in known and name not in known.values()):
        raise SteelvizError(
            f"There is no metric {shown(name)}.{did_you_mean(name, known)} There are {', '.join(known)}."
        )
    titles = [known.get(name, name) for name in names] or list(known.values())[:1]
    *others, across = sweep.grid
    columns = len(sweep.grid[across])
    down = [spelt({key: row[key] for key in others}) for row in rows[::columns]]
    figure, charts = new_figure(len(titles), height=min(8, 1 + 0.42 * len(down)))
    for axes, title in zip(charts, titles, strict=True):
        values = np.ma.masked_invalid(np.array([row[title] for row in rows], float).reshape(-1, columns))
        spans_decades = values.count() and values.min() > 0 and values.max() > 30 * values.min()
        image = axes.imshow(values, cmap="cividis_r", aspect="auto", norm=LogNorm() if spans_decades else None)
        figure.colorbar(image, ax=axes).set_label(title, parse_math=False)
        _mark_health(axes, image, rows, title)
        _ticks(axes.set_xticks, [spelt_value(across, value) for value in sweep.grid[across]])
        _ticks(axes.set_yticks, down)
    charts[-1].set_xlabel(across, parse_math=False)
    return figure


def _mark_health(axes: Any, image: Any, rows: list[dict[str, Any]], title: str) -> None:
    columns = image.get_array().shape[1]
    if len(rows) > _MOST_LABELLED:
        y, x = np.divmod([place for place, row in enumerate(rows) if row["status"] != "ok"], columns)
        add_legend(axes, [(axes.scatter(x, y, marker="x", s=8, color=variant_color(4), linewidths=0.7), "not ok")])
        return
    for place, row in enumerate(rows):
        value, word = row[title], next(iter(row["symptoms"].split()), row["status"])
        is_dark = value is not None and np.isfinite(value) and image.norm(value) > 0.5
        text = word if value is None else f"{value:.2g}\n{word}"
        style = {"color": "white" if is_dark else "black", "fontweight": "bold" if word == "ok" else "normal"}
        axes.text(place % columns, place // columns, text, ha="center", va="center", fontsize=7.5, **style)


def _ticks(set_ticks: Any, labels: list[str]) -> None:
    every = 1 + len(labels) // 20
    set_ticks(range(len(labels))[::every], labels[::every], parse_math=False)


def cost_against_error(tuning: Tuning) -> "Figure":
    figure, (axes,) = new_figure(1, height=3.4)
    ran = [cell for cell in tuning.cells if cell.metrics]
    groups = {
        "healthy": ("o", 30, variant_color(1), [cell for cell in ran if passes(cell)]),
        "unhealthy, or fails a condition": ("x", 30, variant_color(4), [cell for cell in ran if not passes(cell)]),
    }
    if tuning.best:
        groups[f"cheapest: {spelt(tuning.best.values)}"] = ("*", 160, "black", [tuning.best])
    entries = [
        (axes.scatter([c.cost for c in cells], [c.metrics["error"] for c in cells], size, color, marker=marker), label)
        for label, (marker, size, color, cells) in groups.items()
        if cells
    ]
    axes.set(xlabel="cost, as a multiple of the cheapest cell's", ylabel="error")
    if ran:
        axes.set_xscale("log")
        axes.set_yscale("log" if all(cell.metrics["error"] > 0 for cell in ran) else "linear")
        add_legend(axes, entries)
    axes.grid(alpha=0.3)
    return figure
