"""Friction for single pairs, on a solver that only takes the mean of two shapes' values."""

import itertools
from collections.abc import Iterable

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, PairFriction

Surface = tuple[str, float]  # The shapes of one body that have one friction value.
_TOLERANCE = 1e-6


def add_pair_friction(contents: Contents, pair: PairFriction) -> None:
    first, second = (
        name if name in contents.groups else contents.body(name).name for name in (pair.first, pair.second)
    )
    pair, key = pair.but(first=first, second=second), frozenset((first, second))
    if first == second and first not in contents.groups:
        raise SceneError(f"{shown(first)} never touches itself. Name two objects.")
    if all(body.motion == "static" for name in key for body in contents.members(name)):
        raise SceneError(f"{shown(first)} and {shown(second)} are both static, so they never rub. Name one that moves.")
    pairs = list((contents.pair_frictions | {key: pair}).values())
    if not _can_hold(contents, pairs):
        for other in list(pairs):  # Leave only those that take part in the conflict.
            if not _can_hold(contents, rest := [each for each in pairs if each is not other]):
                pairs = rest
        conflict = "; ".join(f"{shown(each.first)} and {shown(each.second)} at {each.mu:g}" for each in pairs)
        raise SceneError(
            f"These frictions conflict: {conflict}. Steel gives a pair the mean of its two shapes' values, "
            "and no values of 0 or more give all of these. Change or drop one."
        )
    contents.pair_frictions[key] = pair


def _surfaces(bodies: Iterable[Body]) -> list[Surface]:
    return list(dict.fromkeys((body.name, geom.friction) for body in bodies for geom in body.geoms if geom.collides))


def wanted_by_surface(contents: Contents, pairs: Iterable[PairFriction]) -> dict[frozenset[Surface], float]:
    return {
        frozenset((a, b)): pair.mu
        for pair in pairs
        for a, b in itertools.product(*(_surfaces(contents.members(name)) for name in (pair.first, pair.second)))
        if a[0] != b[0]
    }


def _can_hold(contents: Contents, pairs: list[PairFriction]) -> bool:
    wanted = wanted_by_surface(contents, pairs)
    index = {surface: i for i, surface in enumerate(sorted({surface for pair in wanted for surface in pair}))}
    rows = [(index[a], index[b], mu, 1.0) for (a, b), mu in wanted.items()]
    values = fitted_values(rows, len(index)) if rows else []
    return all(abs((values[i] + values[j]) / 2 - mu) < _TOLERANCE for i, j, mu, _ in rows)


def fitted_values(rows: list[tuple[int, int, float, float]], count: int) -> list[float]:
    """Values of 0 or more that best fit rows of (first, second, their mean, weight)."""
    from scipy.optimize import nnls

    matrix = np.zeros((len(rows), count))
    for row, (first, second, _, weight) in enumerate(rows):
        matrix[row, first] += weight / 2
        matrix[row, second] += weight / 2
    return list(nnls(matrix, [mu * weight for _, _, mu, weight in rows])[0].round(9))
