"""CSV that a spreadsheet opens as it is meant."""

import csv
import io
import math
import numbers
import re
from collections.abc import Iterable, Sequence

import numpy as np

from steelviz_replay.format import Replay
from steelviz_replay.series import series_of

# Where the decimal sign is a comma, a spreadsheet splits at semicolons, and so also at a line break inside our quotes.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]{0,100}[=+\-@])')


def titled(name: str, unit: str) -> str:
    return name if unit in ("", "1") else f"{name} ({unit})"


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.9g}" if math.isfinite(value) else ""
    return value if isinstance(value, numbers.Real | None) else _BEFORE_A_FORMULA.sub("'", str(value))


def metrics_csv(replay: Replay) -> str:
    """A row for each variant and time, and a column for each metric."""
    tables = [
        (variant.label, {titled(name, series.unit): series for name, series in series_of(variant).items()})
        for variant in replay.variants
    ]
    titles = list(dict.fromkeys(title for _, table in tables for title in table))
    rows: list[Sequence[object]] = [["variant", "time (s)", *titles]]
    for label, table in tables:
        times = np.unique(np.concatenate([[], *(series.time.round(9) for series in table.values())]))
        values = np.full((len(times), len(titles)), np.nan)
        for title, series in table.items():
            values[np.searchsorted(times, series.time.round(9)), titles.index(title)] = series.values
        rows += [[label, *row] for row in np.column_stack([times, values]).tolist()]
    return csv_text(rows)
