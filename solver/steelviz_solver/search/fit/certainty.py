"""How well a log determines each parameter, and which of them it cannot tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from steelviz_solver.core.arrays import Array
from steelviz_solver.search.fit.solving import Solution, correlation_length

_WITHIN = 0.1  # Of its value: two standard errors of a parameter that is determined.
_NEGLIGIBLE = 0.005  # Of its scale: the same, for one that is as good as 0.
_SLOPE_ERROR = 2e-3  # Slopes from differences are only this exact, so no smaller part of one counts as its own.
_LEAST_EFFECT = 1e-3  # rad or m, for a change by its whole scale. Rounding alone can look like this much.
_PARTNER = 0.1  # The least part that another parameter has in making up for one.


@dataclass(frozen=True)
class Certainty:
    """For each parameter. An error is infinite where other values give the very same motion."""

    errors: Array
    is_determined: Array
    groups: list[list[int]]  # Of parameters that make up for each other.


def certainty_of(solution: Solution, rivals: Sequence[Solution], noise: Array, scales: Array, count: int) -> Certainty:
    """The first `count` unknowns are the parameters. `rivals` fit as well, under other readings of the log."""
    timings = [each.unknowns for each in (solution, *rivals) if each.for_robot == solution.for_robot]
    doubts = np.abs(timings - solution.unknowns).max(axis=0) / 2  # Two standard errors reach each of them.
    slopes = (solution.slopes / noise).reshape(len(scales), -1).T
    is_felt = np.abs(solution.slopes).max(axis=(1, 2)) * scales > _LEAST_EFFECT
    lengths = np.linalg.norm(slopes, axis=0)
    triangle = np.linalg.qr(np.where(is_felt, slopes / np.where(is_felt, lengths, 1), 0), mode="r")
    spread = np.sqrt(correlation_length(solution.errors / noise))
    errors, is_determined = np.full(count, np.inf), np.zeros(count, bool)
    partners = np.zeros((count, count), bool)
    for index in np.flatnonzero(is_felt[:count]):
        # What the other unknowns cannot imitate of this one's effect is all that the log knows of it.
        others = triangle * (np.arange(len(scales)) != index)
        parts = np.linalg.lstsq(others, triangle[:, index], rcond=_SLOPE_ERROR / 10)[0]
        own = np.linalg.norm(triangle[:, index] - others @ parts)
        alone, value = spread / lengths[index], solution.unknowns[index]
        errors[index] = np.hypot(alone / own, doubts[index]) if own > _SLOPE_ERROR else np.inf
        is_zero = value < 2 * errors[index] < _NEGLIGIBLE * scales[index]
        is_determined[index] = is_zero or 2 * errors[index] <= _WITHIN * value
        if not is_determined[index] and own < 0.3 and 2 * alone <= max(_WITHIN * value, _NEGLIGIBLE * scales[index]):
            partners[index] = np.abs(parts[:count]) > _PARTNER
    _, labels = connected_components(partners & ~is_determined, directed=False)
    groups = [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)]
    return Certainty(errors, is_determined, [group for group in groups if len(group) > 1])
