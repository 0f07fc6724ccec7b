"""Which of the bodies, joints and shapes that Newton's importer made are which of a scene's."""

import re
from dataclasses import dataclass, field
from typing import Any

import newton
import numpy as np

from steelviz_solver.engines.steel.export.surfaces import is_written_out
from steelviz_solver.engines.steel.model import BuiltWorld
from steelviz_solver.spec.contents import Contents

_MESHES = (newton.GeoType.MESH, newton.GeoType.CONVEX_MESH)


@dataclass
class Places:
    """By index in the run's own builder: the index in the builder of the code."""

    bodies: dict[int, int] = field(default_factory=dict)
    joints: dict[int, int] = field(default_factory=dict)  # Those that are of one type in both.
    axes: dict[int, tuple[int, int]] = field(default_factory=dict)  # By degree of freedom: a joint, and its axis.
    shapes: dict[int, int] = field(default_factory=dict)


def collides(builder: Any, shape: int) -> bool:
    return bool(builder.shape_flags[shape] & newton.ShapeFlags.COLLIDE_SHAPES)


def is_mesh(builder: Any, shape: int) -> bool:
    return builder.shape_type[shape] in _MESHES


def match_bodies(world: BuiltWorld, names: list[str], theirs: Any, new: range, places: Places) -> None:
    """By name. Newton numbers the bodies that a file leaves unnamed, in the order that the scene has them too."""
    free, unnamed = {index: _plain(theirs.body_label[index]) for index in new}, []
    for name in (name for name in names if name in world.where.bodies):
        own = _plain(f"/{name.partition('/')[2]}")
        if (found := next((index for index, label in free.items() if label.endswith(own)), None)) is None:
            unnamed.append(world.where.bodies[name])
        else:
            places.bodies[world.where.bodies[name]] = found
            del free[found]
    real = [body for body in unnamed if world.builder.body_mass[body] or world.builder.body_shapes[body]]
    places.bodies |= dict(zip(unnamed if len(unnamed) == len(free) else real, free, strict=False))


def _plain(label: str) -> str:
    return re.sub(r"[^\w/]", "_", f"/{label}")[label.startswith("/") :]


def match_joints(contents: Contents, world: BuiltWorld, names: list[str], theirs: Any, places: Places) -> list[str]:
    """By their children. Returns the bodies whose joints Newton builds otherwise."""
    ours, where, unlike = world.builder, world.where, []
    carrying = {theirs.joint_child[at]: at for at in reversed(range(theirs.joint_count))}
    for name in (name for name in names if where.bodies.get(name) in places.bodies):
        chain = [contents.carrier[name]] if name in contents.carrier else []
        while chain and chain[0].parent in contents.carrier and where.bodies[chain[0].parent] not in places.bodies:
            chain.insert(0, contents.carrier[chain[0].parent])  # Past the massless links between one body's joints.
        own = [where.joints[each.name] for each in chain] or [where.root_joint(name)]
        other = carrying.get(places.bodies[where.bodies[name]])
        dofs = [ours.joint_qd_start[at] + axis for at in own for axis in range(sum(ours.joint_dof_dim[at]))]
        if other is not None and len(own) == 1 and _shape_of(ours, own[0]) == _shape_of(theirs, other):
            places.joints[own[0]] = other
        else:
            unlike.append(name)
        if chain and other is not None and len(dofs) == sum(theirs.joint_dof_dim[other]):
            is_angular = [not axis.linear for each in chain for axis in each.axes]
            places.axes |= {dofs[at]: (other, axis) for axis, at in enumerate(np.argsort(is_angular, kind="stable"))}
    return unlike


def _shape_of(builder: Any, joint: int) -> tuple[bool, tuple[int, ...]]:
    """A hinge is also a D6 joint of one axis."""
    has_quaternion = builder.joint_type[joint] in (
        newton.JointType.BALL,
        newton.JointType.FREE,
        newton.JointType.DISTANCE,
    )
    return has_quaternion, tuple(builder.joint_dof_dim[joint])


def match_shapes(
    contents: Contents, world: BuiltWorld, names: list[str], theirs: Any, new: range, places: Places
) -> None:
    ours, taken = world.builder, set[int]()
    for name in names:
        body = places.bodies.get(world.where.bodies[name]) if name in world.where.bodies else -1
        there = [at for at in theirs.body_shapes.get(body, ()) if at in new]
        there = [at for at in there if not theirs.shape_flags[at] & newton.ShapeFlags.SITE]
        for shape, geom in zip(world.where.shapes[name], contents.bodies[name].geoms, strict=True):
            if is_written_out(geom):
                continue
            label = _plain(geom.name or name.partition("/")[2])
            named = {at for at in there if _plain(theirs.shape_label[at]).endswith(label)}
            alike = [
                at
                for at in there
                if (theirs.shape_type[at] == ours.shape_type[shape] or (is_mesh(ours, shape) and is_mesh(theirs, at)))
                and (collides(theirs, at) or at in named)
                and (at not in taken or is_mesh(ours, shape))  # The parts of a decomposed mesh share one.
            ]
            ranks = {at: (at not in named, at in taken, _distance(ours, shape, theirs, at)) for at in alike}
            if geom.collides and ranks:
                places.shapes[shape] = min(ranks, key=ranks.__getitem__)
                taken.add(places.shapes[shape])


def _distance(ours: Any, shape: int, theirs: Any, other: int) -> float:
    if is_mesh(ours, shape):  # MuJoCo moves a mesh's frame, so meshes are told apart by their order.
        return 0.0
    both = [[*each.shape_transform[at].p, *each.shape_scale[at]] for each, at in ((ours, shape), (theirs, other))]
    return float(np.abs(np.subtract(both[0], both[1])).sum())
