"""An inertia that a body's mass and size cannot have, where that changes how it moves."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, rotate, transform
from steelviz_solver.health.axes import axes_of, figure
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.statics import Stance, Topology
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.spec.measures import bounds_of

_TOO_WIDE = 3  # The radius of gyration, over the body's reach.
_DENSEST, _TOO_NARROW = 22_600, 0.1  # kg/m³; and a share of the inertia of a ball of that.
_WATER = 1000
_NEWTONS_LEAST = 1.1e-6  # Newton gives about this to a body that has less, and a note says so.
_LOPSIDED = 1.4  # The largest moment, over the sum of the other two.
_ASTRAY, _LEAST_ASTRAY = 5, 0.3  # Of the centre of mass: times the body's radius, and metres.
_MATTERS = 1.2  # A factor on what some joint has to accelerate.


@dataclass(frozen=True)
class _Fault:
    body: int
    moment: float
    cause: str
    solid: Array  # The inertia of its shapes, at its mass.
    center: Array | None = None  # Their middle, if the centre of mass is what is wrong.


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
    middles, radii = _extents(evidence)
    is_suspect = (moments[:, 2] < _TOO_NARROW * least) | (gyration > _TOO_WIDE * radii)
    is_suspect |= np.linalg.norm(layout.center_of_mass - middles, axis=1) > np.maximum(_ASTRAY * radii, _LEAST_ASTRAY)
    is_suspect |= np.isin(evidence.names, list(lopsided)) if lopsided else False
    faults, seen = [], set()
    for body in np.flatnonzero(is_suspect & evidence.is_dynamic & (radii > 0) & (mass > 0)).tolist():
        if (name := evidence.names[body]) in seen:
            continue
        seen.add(name)
        span, given = _span(evidence, body, middles[body], radii[body]), stated.get(name, moments[body])
        if name not in lopsided and moments[body, 2] > _NEWTONS_LEAST:
            given = moments[body]  # A world may have drawn its own.
        astray = float(np.linalg.norm(layout.center_of_mass[body] - middles[body]))
        reach = _span(evidence, body, layout.center_of_mass[body], radii[body] + astray)
        if astray > max(_ASTRAY * span, _LEAST_ASTRAY):
            cause = f"Its centre of mass lies {length(astray)} from its shapes, which reach only {length(span)}."
            faults.append(_Fault(body, float(given[2]), cause, layout.inertia[body], middles[body]))
            continue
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
        solid = _as_a_solid(evidence, body, radii[body], reach)
        if _matters(evidence, body, solid):
            faults.append(_Fault(body, float(given[2]), cause, solid))
    return faults


def _extents(evidence: Evidence) -> tuple[Array, Array]:
    """The middle and the radius of each body's colliders, or of what is drawn if it has none. Else the radius is 0."""
    geometry, count = evidence.geometry, len(evidence.names)
    own = np.flatnonzero((geometry.of.body >= 0) & geometry.is_known & ~geometry.is_plane)
    bodies, middles, radii = geometry.of.body[own], np.zeros((count, 3)), np.zeros(count)
    np.add.at(middles, bodies, geometry.middle[own] / np.bincount(bodies, minlength=count)[bodies, None])
    np.maximum.at(radii, bodies, np.linalg.norm(geometry.middle[own] - middles[bodies], axis=1) + geometry.radius[own])
    for name, places in evidence.layout.bodies.by_name.items():
        if not radii[places[0]] and (body := evidence.contents.bodies.get(name)) and body.geoms:
            low, high = bounds_of([body.but(pose=IDENTITY_POSE)])
            middles[places], radii[places] = (low + high) / 2, np.linalg.norm(high - low) / 2
    return middles, radii


def _span(evidence: Evidence, body: int, point: Array, radius: float) -> float:
    """From a point of it. Its shapes may cover only a part, so its joints count, and what it is welded to."""
    joints, topology = evidence.layout.joints, evidence.derived(Topology)
    anchors = [joints.parent_frame[topology.carrier[child], :3] for child in topology.children.get(body, [])]
    anchors += [joints.child_frame[topology.carrier[body], :3]] if body in topology.carrier else []
    to_joints = np.linalg.norm(np.reshape(anchors, (-1, 3)) - point, axis=1)
    welded = np.flatnonzero((evidence.assembly[:-1] == evidence.assembly[body]) & evidence.has_shape)
    welded, there = welded[welded != body], transform(evidence.path.poses[0, body], point)
    to_welded = np.linalg.norm(evidence.centers[0, welded] - there, axis=1) + evidence.reach[welded]
    return float(max(radius, *to_joints, *to_welded, _radius(evidence.layout.mass[body], _WATER)))


def _radius(mass: Any, density: float) -> Any:
    """Of a ball."""
    return np.cbrt(3 * mass / (4 * np.pi * density))


def _as_a_solid(evidence: Evidence, body: int, radius: float, reach: float) -> Array:
    """The inertia of its shapes at its mass. If those are unknown, or mere tokens, it is that of a ball."""
    from steelviz_solver.engines.common.inertia import solid_inertial  # It imports trimesh, which is slow.

    own, mass = evidence.contents.bodies.get(evidence.names[body]), float(evidence.layout.mass[body])
    solid = solid_inertial(own.but(geoms=tuple(each.but(collides=True) for each in own.geoms))) if own else None
    if solid and radius > 0.5 * _radius(mass, _DENSEST):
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
        if each.center is not None:
            message = f"{evidence.name_of(each.body)} has a centre of mass that it cannot have."
        yield evidence.finding(each.body, 0, each.moment, "kg·m²", message, cause=each.cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    edits = []
    for each in evidence.derived(_faults):
        own = evidence.contents.bodies.get(name := evidence.names[each.body])
        if each.center is not None:
            ends = (evidence.layout.center_of_mass[each.body], each.center)
            edits.append(Edit(name, "center_of_mass", *(tuple(round(float(x), 5) + 0 for x in end) for end in ends)))
        else:
            old = np.array(own.inertial.inertia) if own and own.inertial else evidence.layout.inertia[each.body]
            edits.append(Edit(name, "inertia", _typed(old), _typed(each.solid)))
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
