"""Telling what lasts from what passes."""

from numpy.lib.stride_tricks import sliding_window_view

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.evidence import Evidence


def lasting(evidence: Evidence, values: Array, seconds: float) -> Array:
    """From each sample on, the least that `values` are for so many seconds. In a shorter run, for all of it."""
    samples = min(evidence.samples_in(seconds, 4), len(values))
    return sliding_window_view(values, samples).min(axis=1)  # type: ignore[no-any-return]
