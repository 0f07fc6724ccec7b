"""How well a log determines each parameter, and which of them it cannot tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from steelviz_solver.core.arrays import Array
from steelviz_solver.search.fit.solving import Solution, correlation_length

_WITHIN = 0.1  # Of its value: two standard errors of a parameter that is determined.
_NEGLIGIBLE = 0.005  # Of its scale: the most that one may be, if the log allows that it is 0.
_NOTHING = 1e-4  # Of its scale: as good as 0 in any case.
_SLOPE_ERROR = 2e-3  # Slopes from differences are only this exact, so a smaller difference between them is none.
_LEAST_EFFECT = 1e-3  # rad or m, for a change by its whole scale. Rounding alone can look like this much.
_IN_A_DIRECTION = 0.02  # The least part that an unknown has in a direction that moves it.
_ALIKE = 0.1  # Of a parameter's effect: the most that is left once others have made up for it.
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
    triangle = np.linalg.qr(np.where(is_felt, slopes / np.where(is_felt, lengths, 1), 0)).R
    spread = np.sqrt(correlation_length(solution.errors / noise))
    _, sizes, directions = np.linalg.svd(triangle)
    is_flat = sizes < _SLOPE_ERROR  # A move in such a direction leaves the motion as it is.
    is_free = ~is_felt | (np.linalg.norm(directions[is_flat], axis=0) > _IN_A_DIRECTION)
    widths = np.linalg.norm(directions[~is_flat] / sizes[~is_flat, None], axis=0) / np.where(is_felt, lengths, 1)
    errors = np.where(is_free, np.inf, np.hypot(spread * widths, doubts))[:count]
    values = solution.unknowns[:count]
    is_zero = values + 2 * errors < np.where(values < 2 * errors, _NEGLIGIBLE, _NOTHING) * scales[:count]
    is_determined = (2 * errors <= _WITHIN * values) | is_zero
    return Certainty(errors, is_determined, _groups(triangle, np.flatnonzero(~is_determined & is_felt[:count])))


def _groups(effects: Array, loose: Array) -> list[list[int]]:
    """`effects` has a column of length 1 for each unknown."""
    partners = np.zeros((len(loose), len(loose)), bool)
    for at, index in enumerate(loose):
        others = effects[:, loose] * (loose != index)
        parts = np.linalg.lstsq(others, effects[:, index], rcond=_SLOPE_ERROR)[0]
        if np.linalg.norm(effects[:, index] - others @ parts) < _ALIKE:
            partners[at] = np.abs(parts) > _PARTNER
    _, labels = connected_components(partners, directed=False)
    groups = [loose[labels == label].tolist() for label in dict.fromkeys(labels)]
    return [group for group in groups if len(group) > 1]
