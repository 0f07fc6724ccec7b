"""Restitution. MuJoCo has no such coefficient, but a contact with little damping bounces."""

import math
from typing import Any

import numpy as np

from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.errors import SceneError
from steelviz_solver.settings.others import MujocoSettings

_MOST_PAIRS = 100_000
_MIXES: dict[str, Any] = {"max": max, "min": min, "geometric": lambda a, b: math.sqrt(a * b)}
# A spring of damping ratio ζ that can only push returns exp(−2ζ acos(ζ) / √(1 − ζ²)) of the speed.
_RATIOS = np.linspace(0.9999, 0, 200)
_RETURNED = np.exp(-2 * _RATIOS * np.arccos(_RATIOS) / np.sqrt(1 - _RATIOS**2))


def add_bouncing_pairs(spec: Any, model: RigidModel, settings: MujocoSettings) -> list[str]:
    """Give each pair that bounces the damping for the mean of its restitutions. Returns a note if there are any."""
    geoms, bodies = [each.geom for each in model.colliders], [each.body for each in model.colliders]
    bouncy = [number for number, geom in enumerate(geoms) if geom.restitution]
    if len(bouncy) * len(geoms) > _MOST_PAIRS:
        raise SceneError(
            f"MuJoCo needs a contact pair of its own for each two shapes that bounce, and {len(bouncy):,} such shapes "
            "are too many. Give them restitution=0, or run the scene on another engine."
        )
    stiffness, _ = settings.spring
    for first, second in sorted({(min(a, b), max(a, b)) for a in bouncy for b in range(len(geoms))}):
        ends, restitution = (bodies[first], bodies[second]), (geoms[first].restitution + geoms[second].restitution) / 2
        can_meet = ends[0] != ends[1] and ends not in model.apart
        if can_meet and any(model.bodies[end].motion == "dynamic" for end in ends) and restitution > _RETURNED[0]:
            sliding = _MIXES[settings.fricmix](geoms[first].friction, geoms[second].friction)
            spec.add_pair(
                geomname1=f"g{first}",
                geomname2=f"g{second}",
                solref=(-stiffness, -2 * np.interp(restitution, _RETURNED, _RATIOS) * math.sqrt(stiffness)),
                solimp=settings.solimp,
                friction=(sliding, sliding, settings.friction_torsional, *[settings.friction_rolling] * 2),
                condim=settings.condim,
                margin=2 * settings.margin + geoms[first].margin + geoms[second].margin,
                gap=2 * settings.gap,
            )
    note = (
        f"MuJoCo has no restitution. A pair whose mean is over {_RETURNED[0]:.2f} gets a contact spring with less "
        "damping in place of solref's, which bounces about as much, and the others keep solref."
    )
    return [note] if bouncy else []
