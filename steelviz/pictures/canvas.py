"""What our matplotlib figures share. Matplotlib is imported only when one is made."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(rows: int, *, height: float, columns: Sequence[float] = (1,)) -> tuple["Figure", list[Any]]:
    """`columns` are their relative widths. The charts come row by row."""
    from matplotlib import pyplot

    size = (7.5, 0.6 + rows * height)
    figure, charts = pyplot.subplots(
        rows, len(columns), width_ratios=columns, sharex=True, squeeze=False, figsize=size, layout="constrained"
    )
    if "inline" in pyplot.get_backend():  # It would be shown twice: as the cell's value, and as an open figure.
        pyplot.close(figure)
    return figure, list(np.ravel(charts))


def add_legend(axes: Any, entries: Sequence[tuple[Any, str]]) -> None:
    """Labels stay as typed: matplotlib would typeset one with $ signs, and drop one that starts with _."""
    legend = axes.legend([artist for artist, _ in entries], ["label"] * len(entries), fontsize="small")
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, parse_math=False)


def png_of(figure: "Figure", dpi: int = 130) -> bytes:
    """The figure is closed afterwards."""
    from matplotlib import pyplot

    figure.savefig(buffer := io.BytesIO(), format="png", dpi=dpi)
    pyplot.close(figure)
    return buffer.getvalue()
