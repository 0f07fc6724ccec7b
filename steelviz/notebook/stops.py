"""Where a slider stops."""

import math

_ROUND_MANTISSAS = (1, 1.5, 2, 3, 5, 7)
_LINEAR_STOPS = 30
# Hz. Simulators step at a screen's rate, doubled again and again, or else at a round one.
_STEP_RATES = (
    *(15 * 2**doublings for doublings in range(17)),
    *(mantissa * 10**decade for decade in range(7) for mantissa in (1, 2, 5)),
)
_FEWEST_STEP_LENGTHS = 5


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


def step_lengths_between(low: float, high: float) -> list[float]:
    """Values of `dt` from `low` to `high`. Each between them is one over a whole number."""
    lengths = {1 / rate for rate in _STEP_RATES if low < 1 / rate < high}
    if len(lengths) < _FEWEST_STEP_LENGTHS and low > 0:
        lengths |= {1 / rate for rate in stops_between(1 / high, 1 / low, whole=True)[1:-1]}
    return sorted({low, high, *(length for length in lengths if low < length < high)})
