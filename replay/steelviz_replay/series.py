"""A variant's metrics as arrays: at every step where the file has that, and else at every frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.format import Variant


@dataclass(frozen=True)
class Series:
    time: NDArray[np.float64]
    values: NDArray[np.float64]
    unit: str
    analytic: NDArray[np.float64] | None = None

    def until(self, time: float | None) -> NDArray[np.float64]:
        return self.values if time is None else self.values[self.time <= time]


def series_of(variant: Variant) -> dict[str, Series]:
    steps, series = variant.steps, {}
    for name in dict.fromkeys(name for row in variant.metric for name in row):
        values = np.array([row.get(name) for row in variant.metric], dtype=float)
        series[name] = Series(np.arange(variant.frames) / variant.fps, values, variant.units.get(name, ""))
    if steps is not None:
        for name, packed in steps.metric.items():
            time = np.arange(steps.count) * steps.dt if steps.time is None else steps.time
            analytic = np.full(steps.count, steps.analytic[name], float) if name in steps.analytic else None
            series[name] = Series(time.astype(float), packed.astype(float), variant.units.get(name, ""), analytic)
    return series
