"""From the lists of a `newton.ModelBuilder`, or those of one world of a `newton.Model`, to a scene's plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import newton
import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.core.names import listed, unique
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple
from steelviz_solver.importers.newton_looks import add_looks
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis, Body, Geom, Joint, Mesh, Mimic
from steelviz_solver.spec.measures import inertial_of

# No file has this gap, so a shape that ends up with it did not set its own.
UNSET_GAP = 0.123456789
_JOINT_KINDS = {"REVOLUTE": "hinge", "PRISMATIC": "slider", "BALL": "ball", "FIXED": "fixed", "D6": "compound"}
_GEOM_KINDS = ("plane", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "cone", "convex_mesh")
_NO_LIMIT = 1e10  # What Newton writes for a position limit that is absent.


@dataclass
class Names:
    """What the file calls the builder's bodies and joints."""

    bodies: list[str]
    joints: list[str]

    @classmethod
    def of(cls, builder: Any) -> "Names":
        return cls(unique(_last_parts(builder.body_label)), unique(_last_parts(builder.joint_label)))


def _last_parts(labels: Iterable[str]) -> list[str]:
    return [label.rpartition("/")[2] or "unnamed" for label in labels]


def dofs_of(builder: Any, joint: int) -> range:
    start = builder.joint_qd_start[joint]
    return range(start, start + sum(builder.joint_dof_dim[joint]))


@dataclass(frozen=True)
class Start:
    """For each body: its pose, its twist, and the per-body settings that are its own."""

    poses: Array
    twists: Array
    overrides: Sequence[Mapping[str, float]]


def contents_of_lists(builder: Any, names: Names, start: Start, notes: list[str], *, with_looks: bool) -> Contents:
    contents = Contents(notes=notes)
    where_is_shape = _add_bodies(contents, builder, names, start)
    _add_joints(contents, builder, names)
    if with_looks:
        add_looks(contents, builder, names.bodies, where_is_shape)
    contents.never_collide = [
        (where_is_shape[a], where_is_shape[b])
        for a, b in sorted(builder.shape_collision_filter_pairs)
        if a in where_is_shape and b in where_is_shape and where_is_shape[a][0] != where_is_shape[b][0]
    ]
    rolling = [
        shape
        for shape in where_is_shape
        if builder.shape_material_friction_mode[shape] > newton.ShapeFrictionMode.SLIDING
    ]
    lost = {
        f"rolling and spin friction (of {listed({where_is_shape[shape][0]: 0 for shape in rolling})})": rolling,
        "cloth, soft bodies and particles": builder.particle_count,
    }
    notes += [f"not honoured: {what}." for what, present in lost.items() if present]
    if sticking := {name: 0 for shape, (name, _) in where_is_shape.items() if builder.shape_material_mu_static[shape]}:
        notes.append(
            f"a shape has one coefficient of friction, so the static friction of {listed(sticking)} also holds "
            "while they slide, in place of their lower dynamic friction."
        )
    return contents


def _add_bodies(contents: Contents, builder: Any, names: Names, start: Start) -> dict[int, tuple[str, int]]:
    """In the order of the builder's shapes, on which the order of contacts depends."""
    carried = set(_tree_joints(builder))
    where: dict[int, tuple[str, int]] = {}
    ordered: list[tuple[float, Body]] = []
    first_shape = -1.0
    for index, name in enumerate(names.bodies):
        shapes = _shapes_worth_keeping(builder, builder.body_shapes[index], contents.notes)
        where |= {shape: (name, place) for place, shape in enumerate(shapes)}
        first_shape = max(first_shape, min(shapes, default=first_shape))
        twist = np.zeros(6) if index in carried else start.twists[index]
        is_kinematic = builder.body_flags[index] & newton.BodyFlags.KINEMATIC and index not in carried
        body = Body(
            name=name,
            motion="kinematic" if is_kinematic else "dynamic",
            pose=as_tuple(start.poses[index]),
            velocity=as_tuple(twist[:3]),
            spin=as_tuple(twist[3:]),
            geoms=tuple(_geom(builder, shape) for shape in shapes),
            inertial=inertial_of(builder.body_mass[index], builder.body_com[index], builder.body_inertia[index]),
            overrides=dict(start.overrides[index]),
        )
        ordered.append((first_shape, body))
    fixed = _shapes_worth_keeping(builder, builder.body_shapes[-1], contents.notes)
    labels = unique([*names.bodies, *_last_parts(builder.shape_label[shape] for shape in fixed)])[len(names.bodies) :]
    for shape, name in zip(fixed, labels, strict=True):
        geom, where[shape] = _geom(builder, shape), (name, 0)
        ordered.append((shape, Body(name=name, motion="static", pose=geom.pose, geoms=(geom.but(pose=IDENTITY_POSE),))))
    for _, body in sorted(ordered, key=lambda pair: pair[0]):
        contents.add_body(body)
    return where


def _shapes_worth_keeping(builder: Any, shapes: list[int], notes: list[str]) -> list[int]:
    """The colliders, since contact is what we study; or, where there are none, what is visible."""
    known = []
    for shape in shapes:
        if (kind := newton.GeoType(builder.shape_type[shape]).name).lower() in _GEOM_KINDS:
            known.append(shape)
        else:
            notes.append(f"not honoured: the {kind} shape {shown(builder.shape_label[shape])}, which was left out.")
    flags = newton.ShapeFlags
    colliders = [shape for shape in known if builder.shape_flags[shape] & flags.COLLIDE_SHAPES]
    return colliders or [
        shape for shape in known if builder.shape_flags[shape] & (flags.VISIBLE | flags.SITE) == flags.VISIBLE
    ]


def _geom(builder: Any, shape: int) -> Geom:
    kind: Any = newton.GeoType(builder.shape_type[shape]).name.lower()
    source, gap = builder.shape_source[shape], builder.shape_gap[shape]
    return Geom(
        name=_last_parts([builder.shape_label[shape]])[0],
        kind=kind,
        size=as_tuple(builder.shape_scale[shape]),
        pose=as_tuple(builder.shape_transform[shape]),
        mesh=Mesh(vertices=np.asarray(source.vertices), faces=np.asarray(source.indices))
        if kind.endswith("mesh")
        else None,
        density=0,
        friction=float(builder.shape_material_mu_static[shape] or builder.shape_material_mu[shape]),
        frictionless=bool(builder.shape_material_friction_mode[shape] == newton.ShapeFrictionMode.NONE),
        restitution=float(np.clip(builder.shape_material_restitution[shape], 0, 1)),
        contact_gap=None if gap == UNSET_GAP else max(0.0, float(gap)),
        margin=max(0.0, float(builder.shape_margin[shape])),
        collides=bool(builder.shape_flags[shape] & newton.ShapeFlags.COLLIDE_SHAPES),
        group=int(builder.shape_collision_group[shape]),
    )


def _tree_joints(builder: Any) -> dict[int, int]:
    """By child: the joint that carries it. A free body has none."""
    first: dict[int, int] = {}
    # Joints outside any articulation come last. They close loops, unless the file declares no articulation.
    for joint in sorted(range(builder.joint_count), key=lambda joint: builder.joint_articulation[joint] < 0):
        ancestor, child = builder.joint_parent[joint], builder.joint_child[joint]
        while ancestor in first and ancestor != child:
            ancestor = builder.joint_parent[first[ancestor]]
        if builder.joint_enabled[joint] and ancestor != child:
            first.setdefault(child, joint)
    return {child: joint for child, joint in first.items() if builder.joint_type[joint] != newton.JointType.FREE}


def _add_joints(contents: Contents, builder: Any, names: Names) -> None:
    tree = set(_tree_joints(builder).values())
    for index in sorted(range(builder.joint_count), key=lambda joint: joint not in tree):
        name, parent, kind = (
            names.joints[index],
            builder.joint_parent[index],
            newton.JointType(builder.joint_type[index]).name,
        )
        if kind == "FREE" and any(
            builder.joint_armature[dof] or builder.joint_damping[dof] for dof in dofs_of(builder, index)
        ):
            contents.notes.append(f"not honoured: the armature and damping of the free joint {shown(name)}.")
        if kind == "FREE" or not builder.joint_enabled[index]:
            continue
        if kind not in _JOINT_KINDS:
            raise SceneError(
                f"The {kind} joint {shown(name)} cannot go into a Scene. Import it into a ModelBuilder, and pass that."
            )
        axes = [_axis(builder, index, dof) for dof in dofs_of(builder, index)]
        plain = [Axis(direction=axis.direction, linear=axis.linear) for axis in axes]
        if index not in tree and axes != plain:
            contents.notes.append(f"not honoured: the limits, drive and damping of {shown(name)}, which closes a loop.")
        start = builder.joint_q_start[index]
        joint = Joint.model_validate(
            {
                "name": name,
                "kind": _JOINT_KINDS[kind],
                "parent": names.bodies[parent] if parent >= 0 else None,
                "child": names.bodies[builder.joint_child[index]],
                "parent_frame": as_tuple(builder.joint_X_p[index]),
                "child_frame": as_tuple(builder.joint_X_c[index]),
                "axes": axes if index in tree else plain,
                "collide": not builder.joint_collision_filter_parent[index],
                "closes_loop": index not in tree,
            }
        )
        contents.add_joint(joint.but(turn=as_tuple(builder.joint_q[start : start + 4])) if kind == "BALL" else joint)
    for follower, leader in enumerate(builder.joint_mimic_joint):
        if leader >= 0:
            offset, ratio = as_tuple(builder.joint_mimic_coeffs[follower])
            name = names.joints[follower]
            contents.add_mimic(
                Mimic(name=f"{name}_mimic", follower=name, leader=names.joints[leader], ratio=ratio, offset=offset)
            )


def _axis(builder: Any, joint: int, dof: int) -> Axis:
    place = dof - builder.joint_qd_start[joint]
    values: dict[str, Any] = {
        key: float(getattr(builder, f"joint_{attribute}")[dof])
        for key, attribute in {
            "velocity": "qd",
            "damping": "damping",
            "armature": "armature",
            "friction": "friction",
        }.items()
    }
    if builder.joint_type[joint] != newton.JointType.BALL:
        q = builder.joint_q_start[joint] + place
        limits = np.clip([builder.joint_limit_lower[dof], builder.joint_limit_upper[dof]], -_NO_LIMIT, _NO_LIMIT)
        values |= {
            "position": float(builder.joint_q[q]),
            "target": float(builder.joint_target_q[q]),
            "rest": float(builder.joint_rest_q[q]),
            "limits": as_tuple(limits) if np.abs(limits).min() < NO_BOUND and limits[0] <= limits[1] else None,
            "kp": float(builder.joint_target_ke[dof]),
            "kd": float(builder.joint_target_kd[dof]),
            "target_velocity": float(builder.joint_target_qd[dof]),
            "effort": float(builder.joint_f[dof]),
            "stiffness": float(builder.joint_stiffness[dof]),
        }
        for key in ("effort_limit", "velocity_limit"):
            bound = float(getattr(builder, f"joint_{key}")[dof])
            values[key] = bound if 0 < bound < NO_BOUND else None
        if not builder.joint_effort_limit[dof]:  # A drive that may use no force. Steel would take 0 for no limit.
            values |= {"kp": 0.0, "kd": 0.0}
    return Axis(
        linear=bool(place < builder.joint_dof_dim[joint][0]), direction=as_tuple(builder.joint_axis[dof]), **values
    )
