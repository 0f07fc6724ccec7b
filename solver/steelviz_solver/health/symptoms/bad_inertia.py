"""An inertia that a body's mass and size cannot have, where that changes how it moves."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import rotate
from steelviz_solver.health.axes import axes_of, figure
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.statics import Stance, Topology
from steelviz_solver.health.symptom import Symptom

_TOO_WIDE = 3  # The radius of gyration, over the body's reach.
_DENSEST, _TOO_NARROW = 22_600, 0.1  # kg/m³; and a share of the inertia of a ball of that.
_WATER = 1000
_NEWTONS_LEAST = 1.1e-6  # Newton gives about this to a body that has less, and a note says so.
_LOPSIDED = 1.4  # The largest moment, over the sum of the other two.
_MATTERS = 1.2  # A factor on what some joint has to accelerate.


@dataclass(frozen=True)
class _Fault:
    body: int
    moment: float
    cause: str
    solid: Array  # The inertia of its shapes, at its mass.


def _faults(evidence: Evidence) -> list[_Fault]:
    layout = evidence.layout
    if evidence.is_bare:
        return []
    mass, moments = layout.mass.astype(float), np.linalg.eigvalsh(np.nan_to_num(layout.inertia).astype(float))
    gyration = np.sqrt(np.abs(moments[:, 2]) / np.maximum(mass, 1e-30))
    least = 0.4 * mass * np.minimum(_radius(mass, _DENSEST), evidence.thickness / 2) ** 2
    stated = {
        name: np.linalg.eigvalsh(body.inertial.inertia)
        for name, body in evidence.contents.bodies.items()
        if body.inertial and body.inertial.mass and not any(geom.density for geom in body.geoms)
    }
    lopsided = {name for name, each in stated.items() if each[2] > _LOPSIDED * (each[0] + each[1])}
    is_narrow, is_wide = moments[:, 2] < _TOO_NARROW * least, gyration > _TOO_WIDE * evidence.reach
    is_suspect = is_narrow | is_wide | (np.isin(evidence.names, list(lopsided)) if lopsided else False)
    faults, seen = [], set()
    for body in np.flatnonzero(is_suspect & evidence.is_dynamic & evidence.has_shape & (mass > 0)).tolist():
        if (name := evidence.names[body]) in seen:
            continue
        seen.add(name)
        reach, given = _reach_with_joints(evidence, body), stated.get(name, moments[body])
        if given[2] < _TOO_NARROW * least[body]:
            within = length(np.sqrt(abs(given[2]) / mass[body]))
            cause = f"Its {figure(mass[body])} kg would have to lie within {within} of its centre."
        elif name in lopsided:
            spelt = ", ".join(map(figure, given))
            cause = f"Its moments are {spelt}, and no solid has one above the other two together."
        elif given[2] > max(mass[body] * (_TOO_WIDE * reach) ** 2, _NEWTONS_LEAST):
            apart = length(gyration[body])
            cause = f"Its mass would have to lie {apart} from its centre, and it reaches only {length(reach)}."
        else:
            continue
        solid = _as_a_solid(evidence, body, reach)
        if _matters(evidence, body, solid):
            faults.append(_Fault(body, float(given[2]), cause, solid))
    return faults


def _reach_with_joints(evidence: Evidence, body: int) -> float:
    """Its colliders may cover only a part of it, but it does reach its joints, and maybe what is welded to it."""
    joints, topology = evidence.layout.joints, evidence.derived(Topology)
    points = [joints.parent_frame[topology.carrier[child], :3] for child in topology.children.get(body, [])]
    points += [joints.child_frame[topology.carrier[body], :3]] if body in topology.carrier else []
    to_joints = np.linalg.norm(np.reshape(points, (-1, 3)) - evidence.layout.center_of_mass[body], axis=1)
    welded = np.flatnonzero((evidence.assembly[:-1] == evidence.assembly[body]) & evidence.has_shape)
    to_welded = np.linalg.norm(evidence.centers[0, welded] - evidence.centers[0, body], axis=1) + evidence.reach[welded]
    return float(max(*to_joints, *to_welded, _radius(evidence.layout.mass[body], _WATER)))


def _radius(mass: Any, density: float) -> Any:
    """Of a ball."""
    return np.cbrt(3 * mass / (4 * np.pi * density))


def _as_a_solid(evidence: Evidence, body: int, reach: float) -> Array:
    """The inertia of its shapes at its mass. If those are unknown, or mere tokens, it is that of a ball."""
    from steelviz_solver.engines.common.inertia import solid_inertial  # It imports trimesh, which is slow.

    own, mass = evidence.contents.bodies.get(evidence.names[body]), float(evidence.layout.mass[body])
    solid = solid_inertial(own) if own else None
    if solid and evidence.reach[body] > 0.5 * _radius(mass, _DENSEST):
        return np.asarray(np.multiply(solid.inertia, mass / solid.mass))
    return np.diag([0.4 * mass * (reach / 2) ** 2] * 3)


def _matters(evidence: Evidence, body: int, solid: Array) -> bool:
    """Whether a joint, or the free assembly that it is part of, would turn otherwise with its shapes' inertia."""
    axes, topology, layout = axes_of(evidence), evidence.derived(Topology), evidence.layout
    pairs, joints = [], layout.joints
    above = topology.above(body)
    for axis in np.flatnonzero(np.isin(axes.body, above)).tolist() if axes else ():
        stance = evidence.derived(Stance, axes, 0)
        pairs.append((stance.inertia(axis), stance.inertia(axis, {body: solid})))
    turning_freely = [each for each in above if each not in topology.carrier or joints.is_ball[topology.carrier[each]]]
    for root in turning_freely[:1]:
        members = topology.below(root)
        frames = rotate(evidence.path.poses[0, members, None, 3:], np.eye(3))
        arms = evidence.centers[0, members] - np.average(evidence.centers[0, members], 0, layout.mass[members])
        apart = np.einsum("b,bi,bj->ij", layout.mass[members], arms, arms)
        totals = [
            np.linalg.eigvalsh(
                np.einsum("bki,bkl,blj->ij", frames, tensors, frames) + np.trace(apart) * np.eye(3) - apart
            )
            for tensors in (layout.inertia[members], [solid if m == body else layout.inertia[m] for m in members])
        ]
        pairs += zip(*totals, strict=True)
    return any(max(pair) > _MATTERS * min(pair) for pair in pairs)


def check(evidence: Evidence) -> Iterator[Finding]:
    for each in evidence.derived(_faults):
        message = f"{evidence.name_of(each.body)} has an inertia of {figure(each.moment)} kg·m², which it cannot have."
        yield evidence.finding(each.body, 0, each.moment, "kg·m²", message, cause=each.cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    edits = []
    for each in evidence.derived(_faults):
        old = evidence.layout.inertia[each.body].astype(float)
        own = evidence.contents.bodies.get(name := evidence.names[each.body])
        edits.append(
            Edit(
                name,
                "inertia",
                _typed(np.array(own.inertial.inertia) if own and own.inertial else old),
                _typed(each.solid),
            )
        )
    yield tuple(edits)


def _typed(tensor: Array) -> tuple[float, ...] | tuple[tuple[float, ...], ...]:
    """Three moments, or the rows of a tensor that has more than those."""
    rows = [
        tuple(float(f"{value:.4g}") * bool(abs(value) > 1e-4 * tensor.max()) + 0 for value in row) for row in tensor
    ]
    is_diagonal = not any(rows[i][j] for i, j in itertools.permutations(range(3), 2))
    return tuple(float(f"{value:.4g}") for value in np.diag(tensor)) if is_diagonal else tuple(rows)


SYMPTOM = Symptom(
    name="bad_inertia",
    words="A link turns too easily, or hardly at all",
    lesson=5,
    check=check,
    repairs=repairs,
    effort="none",
    is_of_joints=True,
)
