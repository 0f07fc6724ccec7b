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
    olds: dict[tuple[str, str], float] = {}
    news: dict[tuple[str, str, float], float] = {}
    for axis, values in wanted:
        name = axes.name(axis)
        for field, value in values.items():
            old = olds.setdefault(
                (name, field), float(np.format_float_positional(np.float32(getattr(axes, field)[axis])))
            )
            key = (without_side(name), field, old)
            news[key] = max(news.get(key, 0.0), value)
    return tuple(
        Edit(name, field, old, at_least(new))
        for (name, field), old in olds.items()
        if (new := news[without_side(name), field, old]) > old * 1.001
    )
