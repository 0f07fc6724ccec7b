"""A sweep as a heat map, and a tuning as cost against error."""

import itertools
import string
import textwrap
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz.pictures.canvas import add_legend, new_figure
from steelviz.pictures.palette import variant_color
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.search.formatting import spelt, spelt_value
from steelviz_solver.search.sweep import Sweep, summed_up
from steelviz_solver.search.tune import Tuning

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LABELLED = 100
_FONT, _LETTER, _LINE, _WIDEST = 9.5, 0.075, 0.17, 11  # Points; and inches, for a letter, a line and the figure.
_MARKERS = "os^vDX"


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
    labels, key = _health_labels(sweep, columns)
    lines = 1 + max(label.count("\n") + 1 for label in labels) if len(rows) <= _MOST_LABELLED else 2
    figure, charts = new_figure(len(titles), height=min(12, 1.2 + _LINE * (lines + 0.7) * len(down)))
    figure.set_figwidth(max(figure.get_figwidth(), _width_for(labels, columns) * (len(rows) <= _MOST_LABELLED)))
    for axes, title in zip(charts, titles, strict=True):
        values = np.ma.masked_invalid(np.array([row[title] for row in rows], float).reshape(-1, columns))
        spans_decades = values.count() and values.min() > 0 and values.max() > 30 * values.min()
        image = axes.imshow(values, cmap="cividis_r", aspect="auto", norm=LogNorm() if spans_decades else None)
        figure.colorbar(image, ax=axes).set_label(title, parse_math=False)
        axes.set_title(f"{title}: {summed_up(sweep, title)}", fontsize=10, loc="left", parse_math=False)
        _mark_health(axes, image, [row[title] for row in rows], labels)
        _ticks(axes.set_xticks, [spelt_value(across, value) for value in sweep.grid[across]])
        _ticks(axes.set_yticks, down)
    charts[-1].set_xlabel(across, parse_math=False)
    if key:
        figure.supxlabel(textwrap.fill(key, int(figure.get_figwidth() / _LETTER) - 8), fontsize=_FONT)
    return figure


def _health_labels(sweep: Sweep, columns: int) -> tuple[list[str], str]:
    """For each cell, the symptoms that not all cells have; and the caption that those labels need."""
    ran = [set(cell.symptoms) for cell in sweep.cells if cell.status not in ("failed", "not run")]
    shared = set.intersection(*ran) if len(ran) > 1 else set()
    telling = [[name for name in cell.symptoms if name not in shared] for cell in sweep.cells]
    key = [f"Every cell that ran also has {', '.join(sorted(shared))}."] if shared else []

    def labels(words: dict[str, str], between: str) -> list[str]:
        return [
            between.join(words.get(name, name) for name in names) or ("" if cell.symptoms else cell.status)
            for names, cell in zip(telling, sweep.cells, strict=True)
        ]

    if len(telling) > _MOST_LABELLED or _width_for(labels({}, "\n"), columns) <= _WIDEST:
        return labels({}, "\n"), " ".join(key)
    letters = dict(zip(dict.fromkeys(itertools.chain(*telling)), string.ascii_uppercase, strict=False))
    return labels(letters, ""), " ".join([*(f"{letter}: {name}." for name, letter in letters.items()), *key])


def _width_for(labels: list[str], columns: int) -> float:
    longest = max(7, *(len(line) for label in labels for line in label.split("\n")))
    return 3.2 + columns * _LETTER * (longest + 1.5)


def _mark_health(axes: Any, image: Any, values: list[float | None], labels: list[str]) -> None:
    columns = image.get_array().shape[1]
    if len(labels) > _MOST_LABELLED:
        kinds = [label for label, _ in Counter(labels).most_common() if label not in ("ok", "")]
        names = {
            label: label.replace("\n", ", ") if at < len(_MARKERS) - 1 else "others" for at, label in enumerate(kinds)
        }
        entries = []
        for number, name in enumerate(dict.fromkeys(names.values())):
            y, x = np.divmod([place for place, label in enumerate(labels) if names.get(label) == name], columns)
            style = {"marker": _MARKERS[number], "color": "white", "edgecolors": "black", "linewidths": 0.6}
            entries.append((axes.scatter(x, y, s=22, **style), name))
        if entries:
            add_legend(axes, entries)
        return
    for place, (value, label) in enumerate(zip(values, labels, strict=True)):
        is_dark = value is not None and np.isfinite(value) and image.norm(value) > 0.5
        text = "\n".join(filter(None, ["" if value is None else f"{value:.2g}", label]))
        style = {"color": "white" if is_dark else "black", "fontweight": "bold" if label == "ok" else "normal"}
        axes.text(place % columns, place // columns, text, ha="center", va="center", fontsize=_FONT, **style)


def _ticks(set_ticks: Any, labels: list[str]) -> None:
    every = 1 + len(labels) // 20
    set_ticks(range(len(labels))[::every], labels[::every], parse_math=False)


def cost_against_error(tuning: Tuning) -> "Figure":
    figure, (axes,) = new_figure(1, height=3.4)
    ran = [cell for cell in tuning.cells if cell.metrics]
    groups = {
        "healthy": ("o", 30, variant_color(1), [cell for cell in ran if tuning._passes(cell)]),
        "unhealthy, or fails a condition": (
            "x",
            30,
            variant_color(4),
            [cell for cell in ran if not tuning._passes(cell)],
        ),
    }
    if tuning.best:
        groups[f"{'best' if tuning.remaining else 'cheapest'}: {spelt(tuning.best.values)}"] = (
            "*",
            160,
            "black",
            [tuning.best],
        )
    entries = [
        (axes.scatter([c.cost for c in cells], [c.metrics["error"] for c in cells], size, color, marker=marker), label)
        for label, (marker, size, color, cells) in groups.items()
        if cells
    ]
    axes.set(xlabel="cost, as a multiple of the cheapest cell's", ylabel="error")
    axes.set_title(f"error: {summed_up(tuning, 'error')}", fontsize=10, loc="left")
    if ran:
        axes.set_xscale("log")
        axes.set_yscale("log" if all(cell.metrics["error"] > 0 for cell in ran) else "linear")
        add_legend(axes, entries)
    axes.grid(alpha=0.3)
    return figure
