"""Friction for single pairs, on a solver that only takes the mean of two shapes' values."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.errors import SceneError
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Body, PairFriction

Surface = tuple[str, float]  # The shapes of one body that have one friction value.
_TOLERANCE = 1e-6
# The pairs that were set come first. Then those with something static, because they are sure to meet.
_WEIGHT_SET, _WEIGHT_STATIC, _WEIGHT_OTHER = 1e9, 1e3, 1.0
_MOST_LISTED = 5


@dataclass(frozen=True)
class _Unknown:
    """Surfaces that get one value: one that was named, or all unnamed ones that are alike."""

    surfaces: tuple[Surface, ...]
    is_static: bool

    @property
    def friction(self) -> float:
        return self.surfaces[0][1]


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


def shape_frictions(contents: Contents) -> tuple[dict[Surface, float], list[str]]:
    """Values whose means give the pairs that were set, and a note if other pairs cannot keep theirs."""
    if not contents.pair_frictions:
        return {}, []
    wanted = _wanted(contents, contents.pair_frictions.values())
    unknowns = _unknowns(contents, {surface for pair in wanted for surface in pair})
    rows = []
    for (i, a), (j, b) in itertools.combinations_with_replacement(enumerate(unknowns), 2):
        pair = frozenset((a.surfaces[0], b.surfaces[-1]))
        if pair in wanted:
            rows.append((i, j, wanted[pair], _WEIGHT_SET))
        elif a.surfaces[0][0] != b.surfaces[-1][0] and not (a.is_static and b.is_static):
            rows.append(
                (i, j, (a.friction + b.friction) / 2, _WEIGHT_STATIC if a.is_static or b.is_static else _WEIGHT_OTHER)
            )
    # Of solutions that are equally good, take the nearest to the values as they were.
    values = _solve([*rows, *((i, i, each.friction, 1e-5) for i, each in enumerate(unknowns))], len(unknowns))
    changed = [
        f"{shown(unknowns[i].surfaces[0][0])} and {shown(unknowns[j].surfaces[-1][0])} get "
        f"{(values[i] + values[j]) / 2:.3g} in place of {mu:.3g}"
        for i, j, mu, _ in rows
        if abs((values[i] + values[j]) / 2 - mu) > 1e-4
    ]
    more = f"; and {len(changed) - _MOST_LISTED} more" if len(changed) > _MOST_LISTED else ""
    notes = [
        "Steel takes the mean of two shapes' frictions, so set_friction conflicts with other pairs: "
        f"{'; '.join(changed[:_MOST_LISTED])}{more}. So do pairs of the same materials."
    ]
    return {surface: float(values[i]) for i, each in enumerate(unknowns) for surface in each.surfaces}, notes * bool(
        changed
    )


def _surfaces(bodies: Iterable[Body]) -> list[Surface]:
    return list(dict.fromkeys((body.name, geom.friction) for body in bodies for geom in body.geoms if geom.collides))


def _wanted(contents: Contents, pairs: Iterable[PairFriction]) -> dict[frozenset[Surface], float]:
    return {
        frozenset((a, b)): pair.mu
        for pair in pairs
        for a, b in itertools.product(*(_surfaces(contents.members(name)) for name in (pair.first, pair.second)))
        if a[0] != b[0]
    }


def _unknowns(contents: Contents, named: set[Surface]) -> list[_Unknown]:
    alike: dict[tuple[object, bool], list[Surface]] = {}
    for surface in _surfaces(contents.bodies.values()):
        is_static = contents.bodies[surface[0]].motion != "dynamic"
        alike.setdefault((surface if surface in named else surface[1], is_static), []).append(surface)
    return [_Unknown(tuple(surfaces), is_static) for (_, is_static), surfaces in alike.items()]


def _can_hold(contents: Contents, pairs: list[PairFriction]) -> bool:
    wanted = _wanted(contents, pairs)
    index = {surface: i for i, surface in enumerate(sorted({surface for pair in wanted for surface in pair}))}
    rows = [(index[a], index[b], mu, 1.0) for (a, b), mu in wanted.items()]
    values = _solve(rows, len(index)) if rows else []
    return all(abs((values[i] + values[j]) / 2 - mu) < _TOLERANCE for i, j, mu, _ in rows)


def _solve(rows: list[tuple[int, int, float, float]], count: int) -> list[float]:
    """Values of 0 or more that best fit rows of (first, second, their mean, weight)."""
    from scipy.optimize import nnls

    matrix = np.zeros((len(rows), count))
    for row, (first, second, _, weight) in enumerate(rows):
        matrix[row, first] += weight / 2
        matrix[row, second] += weight / 2
    return list(nnls(matrix, [mu * weight for _, _, mu, weight in rows])[0].round(9))
