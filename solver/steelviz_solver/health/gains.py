"""What the repairs of drives share."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from steelviz_solver.health.axes import Axes, without_side
from steelviz_solver.health.edits import Edit, Repair, at_least

Wanted = tuple[int, Mapping[str, float]]  # An axis, and the least value that each of some fields should have.


def critical_damping(axes: Axes, axis: int, kp: float, inertia: float) -> float:
    """The `kd` from which a step does not overshoot, given the joint's own damping."""
    return max(0.0, 2 * math.sqrt(kp * inertia) - float(axes.damping[axis]))


def raised(axes: Axes, wanted: Iterable[Wanted]) -> Repair:
    """A joint gets the most that it needs in any world. Legs that had the same value keep the same as each other."""

    def old(axis: int, field: str) -> float:
        return float(str(np.float32(getattr(axes, field)[axis])))  # As it was typed.

    news: dict[tuple[str, str, float], float] = {}
    named: dict[str, int] = {}
    for axis, values in wanted:
        named.setdefault(name := axes.name(axis), axis)
        for field, value in values.items():
            key = (without_side(name), field, old(named[name], field))
            news[key] = max(news.get(key, 0.0), value)
    for axis in range(len(axes.joint)) if news else ():
        named.setdefault(axes.name(axis), axis)
    return tuple(
        Edit(name, field, before, at_least(new))
        for name, axis in named.items()
        for (part, field, before), new in news.items()
        if new > 1.001 * before and part == without_side(name) and before == old(axis, field)
    )
