"""One world of a scene, written into a `newton.ModelBuilder`."""

import itertools
import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import newton
import warp as wp

from steelviz_solver.core.rotations import IDENTITY_QUAT, compose, transform
from steelviz_solver.engines.steel.surfaces import MovingMesh, height_field
from steelviz_solver.settings import Settings
from steelviz_solver.spec.articulations import articulations_of
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis, Body, Geom, Joint, Tether
from steelviz_solver.spec.shape_friction import shape_frictions

_JOINT_TYPES = {"hinge": "REVOLUTE", "slider": "PRISMATIC", "ball": "BALL", "fixed": "FIXED", "compound": "D6"}
_SDF_RESOLUTION = 64


@dataclass
class Translated:
    """Where the scene's things are in the builder, by name."""

    bodies: dict[str, int] = field(default_factory=dict)  # Those that move.
    shapes: dict[str, list[int]] = field(default_factory=dict)
    joints: dict[str, int] = field(default_factory=dict)
    free_joints: dict[str, int] = field(default_factory=dict)  # By body.
    tethers: dict[str, int] = field(default_factory=dict)  # By body: the distance joint that it has for a free one.
    colors: list[str | None] = field(default_factory=list)  # By shape.
    notes: list[str] = field(default_factory=list)

    def root_joint(self, body: str) -> int:
        """Of a body that no joint of the scene carries."""
        return self.tethers[body] if body in self.tethers else self.free_joints[body]


def translate(contents: Contents, settings: Settings, builder: Any) -> Translated:
    frictions = shape_frictions(contents)
    done = Translated(notes=frictions.notes)
    for body in contents.bodies.values():
        if body.motion != "static":
            done.bodies[body.name] = _add_link(builder, body, settings)
        done.shapes[body.name] = [
            _add_shape(
                builder,
                done.bodies.get(body.name, -1),
                body,
                geom,
                frictions.values.get((body.name, place), geom.friction),
                settings,
                is_frictionless=(body.name, place) in frictions.frictionless,
            )
            for place, geom in enumerate(body.geoms)
        ]
        done.colors += [geom.color for geom in body.geoms]
    for members in articulations_of(contents):
        first = builder.joint_count
        for name in members:
            if joint := contents.carrier.get(name):
                _add_joint(builder, joint, contents, done)
            elif tether := contents.tethers.get(name):
                done.tethers[name] = _add_tether(builder, tether, contents.bodies[name], done.bodies[name])
            else:
                done.free_joints[name] = _add_free_joint(builder, contents.bodies[name], done.bodies[name])
        builder.add_articulation(list(range(first, builder.joint_count)), label=members[0])
    for joint in contents.joints.values():
        if joint.closes_loop:
            with warnings.catch_warnings():  # Steel does hold a free body by a closure.
                warnings.filterwarnings("ignore", "Adding a .* another joint already connects")
                _add_joint(builder, joint, contents, done)
    for mimic in contents.mimics.values():
        builder.set_joint_mimic(
            done.joints[mimic.follower], done.joints[mimic.leader], coeffs=(mimic.offset, mimic.ratio)
        )
    for (first_body, i), (second_body, j) in contents.never_collide:
        builder.add_shape_collision_filter_pair(done.shapes[first_body][i], done.shapes[second_body][j])
    return done


def _pose(values: Any) -> Any:
    return wp.transform(*map(float, values))


def _add_link(builder: Any, body: Body, settings: Settings) -> int:
    values = {key: getattr(settings, key) for key in Settings.per_body_keys()} | body.overrides
    lump = body.inertial
    index: int = builder.add_link(
        xform=_pose(body.pose),
        label=body.name,
        is_kinematic=body.motion == "kinematic",
        custom_attributes={
            f"steel:rigid_body_{key}": math.inf if value == "unbounded" else value for key, value in values.items()
        },
        **(
            {"mass": lump.mass, "com": wp.vec3(lump.center), "inertia": wp.mat33(*itertools.chain(*lump.inertia))}
            if lump
            else {}
        ),
    )
    return index


def _add_free_joint(builder: Any, body: Body, link: int) -> int:
    joint: int = builder.add_joint_free(link)
    _set_start_velocity(builder, body, link)
    return joint


def _add_tether(builder: Any, tether: Tether, body: Body, link: int) -> int:
    shortest, longest = tether.limits
    joint: int = builder.add_joint_distance(
        -1,
        link,
        parent_xform=_pose((*tether.anchor, *IDENTITY_QUAT)),
        child_xform=_pose((*tether.point, *IDENTITY_QUAT)),
        min_distance=shortest or -1.0,
        max_distance=longest,
        label=tether.name,
    )
    builder.joint_q[-7:] = [*(transform(body.pose, tether.point) - tether.anchor).tolist(), *body.pose[3:]]
    _set_start_velocity(builder, body, link)
    return joint


def _set_start_velocity(builder: Any, body: Body, link: int) -> None:
    builder.joint_qd[-6:] = [*body.velocity, *body.spin]
    builder.body_qd[link] = wp.spatial_vector(*body.velocity, *body.spin)


def _add_shape(
    builder: Any, link: int, body: Body, geom: Geom, friction: float, settings: Settings, *, is_frictionless: bool
) -> int:
    config = newton.ModelBuilder.ShapeConfig(
        density=geom.density,
        mu=friction,
        friction_mode=newton.ShapeFrictionMode.NONE if is_frictionless else newton.ShapeFrictionMode.SLIDING,
        restitution=geom.restitution,
        gap=settings.contact_gap if geom.contact_gap is None else geom.contact_gap,
        margin=geom.margin,
        has_shape_collision=geom.collides,
        collision_group=geom.group if settings.enable_contact else 0,
    )
    kind, scale, source = _geometry(geom)
    index: int = builder.add_shape(
        body=link,
        type=kind,
        xform=_pose(geom.pose if link >= 0 else compose(body.pose, geom.pose)),
        scale=wp.vec3(scale),
        src=source,
        cfg=config,
        is_static=link < 0,
        label=body.name,
    )
    return index


def _geometry(geom: Geom) -> tuple[Any, tuple[float, ...], Any]:
    """Newton's type, scale and source."""
    if geom.heights is not None:
        return newton.GeoType.HFIELD, (1, 1, 1), height_field(geom)
    if geom.is_conveyor:
        return newton.GeoType.MESH, (1, 1, 1), MovingMesh(geom)
    mesh = newton.Mesh(geom.mesh.points, geom.mesh.triangles.ravel(), compute_inertia=False) if geom.mesh else None
    if mesh and geom.sdf:
        mesh.build_sdf(max_resolution=_SDF_RESOLUTION)
    return newton.GeoType[geom.kind.upper()], geom.size, mesh


def _add_joint(builder: Any, joint: Joint, contents: Contents, done: Translated) -> None:
    parent, frame = done.bodies.get(joint.parent or "", -1), joint.parent_frame
    is_on_scenery = joint.parent is not None and parent < 0
    if joint.parent and is_on_scenery:
        frame = compose(contents.bodies[joint.parent].pose, frame)  # type: ignore[assignment]
        for pair in [] if joint.collide else itertools.product(done.shapes[joint.parent], done.shapes[joint.child]):
            builder.add_shape_collision_filter_pair(*pair)
    index = done.joints[joint.name] = builder.add_joint(
        newton.JointType[_JOINT_TYPES[joint.kind]],
        parent,
        done.bodies[joint.child],
        linear_axes=[_dof(axis) for axis in joint.axes if axis.linear],
        angular_axes=[_dof(axis) for axis in joint.axes if not axis.linear],
        label=joint.name,
        parent_xform=_pose(frame),
        child_xform=_pose(joint.child_frame),
        # For a joint on the world, Newton's filter would also let the child fall through the ground.
        collision_filter_parent=parent >= 0 and not joint.collide,
    )
    q, dof = builder.joint_q_start[index], builder.joint_qd_start[index]
    builder.joint_q[q:] = joint.turn if joint.kind == "ball" else [axis.position for axis in joint.axes]
    builder.joint_qd[dof:] = [axis.velocity for axis in joint.axes]
    builder.joint_f[dof:] = [axis.effort for axis in joint.axes]
    if joint.kind != "ball":  # Newton would move a target that lies outside the limits.
        builder.joint_target_q[q:] = [axis.target for axis in joint.axes]


def _dof(axis: Axis) -> Any:
    # An endless limit takes no row, while Newton's default of ±1e10 takes two.
    lower, upper = axis.limits or (-math.inf, math.inf)
    bounds = {key: value for key in ("effort_limit", "velocity_limit") if (value := getattr(axis, key)) is not None}
    return newton.ModelBuilder.JointDofConfig(
        axis=wp.vec3(axis.direction),
        limit_lower=lower,
        limit_upper=upper,
        target_qd=axis.target_velocity,
        target_ke=axis.kp,
        target_kd=axis.kd,
        damping=axis.damping,
        stiffness=axis.stiffness,
        rest_q=axis.rest,
        armature=axis.armature,
        friction=axis.friction,
        **bounds,
    )
