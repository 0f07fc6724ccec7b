"""Where a slider stops."""

import math

_ROUND_MANTISSAS = (1, 1.5, 2, 3, 5, 7)
_LINEAR_STOPS = 30


def stops_between(low: float, high: float, *, whole: bool) -> list[float]:
    """Round values from `low` to `high`: evenly spaced, or by factors if the range spans decades."""
    if low > 0 and high / low >= 30:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        values = [mantissa * 10.0**decade for decade in decades for mantissa in _ROUND_MANTISSAS]
    else:
        decade = 10.0 ** math.floor(math.log10((high - low) / _LINEAR_STOPS))
        step = next(m * decade for m in (1, 2, 5, 10) if (high - low) / (m * decade) <= _LINEAR_STOPS)
        values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
    inside = {value for value in (float(f"{value:.12g}") for value in values) if low < value < high}
    stops = inside | {low, high}
    return sorted({round(stop) for stop in stops} if whole else stops)
