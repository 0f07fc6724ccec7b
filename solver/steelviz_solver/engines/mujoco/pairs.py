"""Which bodies are excluded, and the pairs of geoms that need a contact of their own.

Those are a scene's contact pairs, the geoms that meet although their bodies are excluded, and the pairs that bounce.
MuJoCo has no restitution, but a contact with little damping bounces.
"""

import itertools
import math
from typing import Any

import numpy as np

from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.pairs import ordered
from steelviz_solver.engines.mujoco.settings import MujocoSettings

_MOST_PAIRS = 100_000
_MIXES: dict[str, Any] = {"max": max, "min": min, "geometric": lambda a, b: math.sqrt(a * b)}
# A spring of damping ratio ζ that can only push returns exp(−2ζ acos(ζ) / √(1 − ζ²)) of the speed.
_RATIOS = np.linspace(0.9999, 0, 200)
_RETURNED = np.exp(-2 * _RATIOS * np.arccos(_RATIOS) / np.sqrt(1 - _RATIOS**2))


def add_pairs(spec: Any, model: RigidModel, settings: MujocoSettings) -> list[str]:
    """Returns a note if any shape bounces."""
    rules, geoms = model.pairs, [each.geom for each in model.colliders]
    passive = [index for index, body in enumerate(model.bodies) if body.motion != "dynamic"]
    in_part = {ordered(rules.owners[first], rules.owners[second]) for first, second in rules.colliders_apart}
    unmovable = {ordered(*pair) for pair in itertools.product(model.kinematic.tolist(), passive)}
    for first, second in sorted(pair for pair in rules.bodies_apart | in_part | unmovable if pair[0] != pair[1]):
        spec.add_exclude(bodyname1=f"b{first}", bodyname2=f"b{second}")

    bouncy = [number for number, geom in enumerate(geoms) if geom.restitution]
    if len(bouncy) * len(geoms) > _MOST_PAIRS:
        raise SceneError(
            f"MuJoCo needs a contact pair of its own for each two shapes that bounce, and {len(bouncy):,} such shapes "
            "are too many. Give them restitution=0, or run the scene on another engine."
        )
    own = {pair for bodies in in_part for pair in rules.between(*bodies)} | rules.listed.keys()
    own |= {ordered(a, b) for a in bouncy for b in range(len(geoms)) if _restitution(model, a, b) > _RETURNED[0]}
    for first, second in sorted(own):
        ends = [model.bodies[rules.owners[each]] for each in (first, second)]
        welds = {model.contents.weld_of(end.name) for end in ends}
        if len(welds) > 1 and rules.may_meet(first, second) and any(end.motion == "dynamic" for end in ends):
            _add_pair(spec, model, settings, first, second)
    note = (
        f"MuJoCo has no restitution. A pair whose mean is over {_RETURNED[0]:.2f} gets a contact spring with less "
        "damping in place of solref's, which bounces about as much, and the others keep solref."
    )
    return [note] if bouncy else []


def _restitution(model: RigidModel, first: int, second: int) -> float:
    return (model.colliders[first].geom.restitution + model.colliders[second].geom.restitution) / 2


def _add_pair(spec: Any, model: RigidModel, settings: MujocoSettings, first: int, second: int) -> None:
    one, other = model.colliders[first].geom, model.colliders[second].geom
    governed, solref = model.pairs.friction(first, second), settings.solref
    sliding = _MIXES[settings.fricmix](one.friction, other.friction) if governed is None else governed
    if (restitution := _restitution(model, first, second)) > _RETURNED[0]:
        stiffness, _ = settings.spring
        solref = (-stiffness, -2 * float(np.interp(restitution, _RETURNED, _RATIOS)) * math.sqrt(stiffness))
    spec.add_pair(
        geomname1=f"g{first}",
        geomname2=f"g{second}",
        solref=solref,
        solimp=settings.solimp,
        friction=(sliding, sliding, settings.friction_torsional, *[settings.friction_rolling] * 2),
        condim=1 if governed == 0 else settings.condim,
        margin=2 * settings.margin + one.margin + other.margin,
        gap=2 * settings.gap,
    )
