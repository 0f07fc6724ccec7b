"""A rod as a chain of capsules, whose joints have the stiffness of the material between their middles."""

import math
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import (
    IDENTITY_POSE,
    IDENTITY_QUAT,
    as_tuple,
    from_rotation_vector,
    multiply,
    relative,
    rotate,
)
from steelviz_solver.scene.keywords import Choices
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis, Body, Geom, Joint, Material
from steelviz_solver.spec.deformable_data import Rod
from steelviz_solver.spec.measures import inertial_of

# A cantilever of n segments sags too far by 1/n², and a rod that is clamped at both ends by 8/n².
DEFAULT_SEGMENTS = 16
# A joint's damping over its stiffness [s]. It stills the quick modes, and lets the slow ones swing.
_RETARDATION = 0.01
# With the usual gap of 0.1 m, most segments would have contacts with each other.
_CONTACT_GAP = 0.005


def evenly_along(points: Array, segments: int) -> Array:
    """The ends of `segments` equal stretches of the line through `points`."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    wanted = np.linspace(0, along[-1], segments + 1)
    return np.column_stack([np.interp(wanted, along, column) for column in points.T])


def place_rod(contents: Contents, rod: Rod, nodes: Array, radius: float, material: Material, choices: Choices) -> None:
    """`nodes` are the segments' ends, and give the shape that the rod has at rest."""
    lengths = np.linalg.norm(np.diff(nodes, axis=0), axis=1)
    if lengths.min() < 1e-6:
        raise SceneError(f"{choices.subject} has a segment of no length. Give points that differ, or other segments.")
    names, rotations = rod.bodies, _untwisted(np.diff(nodes, axis=0) / lengths[:, None])
    density = choices.mass / (math.pi * radius**2 * lengths.sum()) if choices.mass else material.density
    surface = {"contact_gap": _CONTACT_GAP} | choices.surface
    for name, start, end, length, rotation in zip(names, nodes, nodes[1:], lengths, rotations, strict=False):
        capsule = Geom(kind="capsule", size=(radius, float(length) / 2, 0), density=0).but(**surface)
        segment = _cylinder(name, (*(start + end) / 2, *rotation), radius, length, density)
        contents.add_body(segment.but(geoms=(capsule,), overrides=choices.overrides))

    def join(label: str, parent: str | None, child: str, node: int, axes: tuple[Axis, ...], **more: Any) -> None:
        frame = (*nodes[node], *rotations[min(node, rod.segments - 1)])
        contents.add_joint(
            Joint(
                name=f"{rod.name}/{label}",
                kind="compound" if axes else "fixed",
                parent=parent,
                child=child,
                parent_frame=as_tuple(relative(contents.bodies[parent].pose if parent else IDENTITY_POSE, frame)),
                child_frame=as_tuple(relative(contents.bodies[child].pose, frame)),
                axes=axes,
                **more,
            )
        )

    # A joint at a clamp stands for half a segment, and so is twice as stiff.
    spans = np.convolve(lengths, (0.5, 0.5))
    holders = [None, *names, None]
    for node in range(rod.clamp not in ("start", "both"), rod.segments + (rod.clamp == "end")):
        parent, child = holders[node : node + 2][:: -1 if rod.clamp == "end" else 1]
        join(f"joint{node}", parent, str(child), node, _springs(material, radius, spans[node]))
    if rod.clamp == "both":
        # Only a rigid joint can close a loop, so the last spring ends on a stub. It also gives along the rod, as
        # the whole length would: a straight chain between two walls could not sag at all.
        stub, last = f"{rod.name}/clamp", rod.segments
        contents.add_body(_cylinder(stub, (*nodes[-1], *rotations[-1]), radius, lengths[-1], density))
        give = _spring(2, material.youngs_modulus * math.pi * radius**2 / lengths.sum()).but(linear=True)
        join(f"joint{last}", names[-1], stub, last, (give, *_springs(material, radius, spans[-1])))
        join("hold", None, stub, last, (), closes_loop=True)
    # Short segments overlap more than their next neighbours.
    along = np.append(0, np.cumsum(lengths))
    between = along[None, :-1] - along[1:, None]
    contents.never_collide += [
        ((names[first], 0), (names[second], 0)) for first, second in np.argwhere(np.triu(between < math.pi * radius, 2))
    ]
    contents.add_rod(rod)


def rotation_between(start: Array, end: Array) -> Array:
    """The least turn that takes one unit vector to another."""
    axis = np.cross(start, end)
    angle = math.atan2(np.linalg.norm(axis), start @ end)
    if np.linalg.norm(axis) < 1e-9:
        axis = np.cross(start, np.eye(3)[np.argmin(np.abs(start))])
    return from_rotation_vector(angle * axis / np.linalg.norm(axis))


def _untwisted(tangents: Array) -> list[Array]:
    rotations = [np.array(IDENTITY_QUAT)]
    for tangent in tangents:
        rotations.append(multiply(rotation_between(rotate(rotations[-1], (0, 0, 1)), tangent), rotations[-1]))
    return rotations[1:]


def _cylinder(name: str, pose: Any, radius: float, length: float, density: float) -> Body:
    """The capsules' caps overlap, so a segment's mass is that of its straight part."""
    volume = math.pi * radius**2 * float(length)
    across, mass = (3 * radius**2 + length**2) / 12, density * volume
    inertial = inertial_of(mass, (0, 0, 0), mass * np.diag([across, across, radius**2 / 2]))
    return Body(name=name, pose=as_tuple(pose), inertial=inertial).but(volume=max(volume, 1e-12))


def _springs(material: Material, radius: float, span: float) -> tuple[Axis, ...]:
    """EI / span for bending, and GJ / span for twist."""
    bending = material.youngs_modulus * math.pi * radius**4 / 4 / span
    return _spring(0, bending), _spring(1, bending), _spring(2, bending / (1 + material.poisson_ratio))


def _spring(axis: int, stiffness: float) -> Axis:
    """A drive, which Steel integrates implicitly. A passive spring of this stiffness would blow up."""
    kp = min(float(stiffness), 1e12)
    return Axis(direction=as_tuple(np.eye(3)[axis]), kp=kp, kd=_RETARDATION * kp)
