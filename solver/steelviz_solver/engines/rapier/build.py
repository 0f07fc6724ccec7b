"""A model's settings, bodies, colliders and joints as Rapier's."""

from typing import Any

import numpy as np
import rapier3d as rapier

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import compose
from steelviz_solver.engines.common.inertia import principal_axes
from steelviz_solver.engines.common.joints import Link
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import Motor
from steelviz_solver.engines.common.shapes import Y_TO_Z, Collider
from steelviz_solver.engines.rapier.settings import RapierSettings
from steelviz_solver.settings.other import SharedSettings

_TURNING = (rapier.JointAxis.ANG_X, rapier.JointAxis.ANG_Y, rapier.JointAxis.ANG_Z)
# By kind of joint: the axes that are locked, and those that are free.
_JOINTS = {
    "hinge": (rapier.JointAxesMask.LOCKED_REVOLUTE_AXES, _TURNING[:1]),
    "slider": (rapier.JointAxesMask.LOCKED_PRISMATIC_AXES, (rapier.JointAxis.LIN_X,)),
    "ball": (rapier.JointAxesMask.LOCKED_SPHERICAL_AXES, _TURNING),
    "compound": (rapier.JointAxesMask.LOCKED_SPHERICAL_AXES, _TURNING),
    "fixed": (rapier.JointAxesMask.LOCKED_FIXED_AXES, ()),
}


def isometry(pose: Any) -> Any:
    x, y, z, i, j, k, w = map(float, pose)
    return rapier.Isometry3((x, y, z), rapier.Rotation3.from_quaternion(w, i, j, k))


def vector(values: Any) -> Any:
    return tuple(map(float, values))


def set_parameters(parameters: Any, settings: RapierSettings) -> None:
    for name, keys in settings.vectors.items():  # Changing one field of the pair in place would do nothing.
        setattr(parameters, name, rapier.SpringCoefficients(*(getattr(settings, key) for key in keys)))
    parameters.friction_model = getattr(rapier.FrictionModel, settings.friction_model.upper())
    done = {
        "friction_model",
        "timestep_mode_substeps",
        *SharedSettings.declarations(),
        *(key for keys in settings.vectors.values() for key in keys),
    }
    for key, declared in settings.declarations().items():
        if key not in done and declared.target != "body":
            setattr(parameters, key, getattr(settings, key))


def body_of(model: RigidModel, index: int, own: RapierSettings | None) -> Any:
    """`own` are the settings of a body that moves."""
    pose, twist = isometry(model.poses[index]), model.twists[index]
    if own is None:
        return rapier.RigidBody.fixed().position(pose).build()
    lump = model.inertials[index]
    moments, rotation = principal_axes(np.array(lump.inertia))
    mass = rapier.MassProperties(lump.center, lump.mass, vector(moments), isometry((0, 0, 0, *rotation)).rotation)
    is_kinematic = model.bodies[index].motion == "kinematic"
    builder = rapier.RigidBody.kinematic_position_based() if is_kinematic else rapier.RigidBody.dynamic()
    builder = (
        builder.position(pose).additional_mass_properties(mass).linvel(vector(twist[:3])).angvel(vector(twist[3:]))
    )
    builder = builder.linear_damping(own.linear_damping).angular_damping(own.angular_damping)
    body = builder.ccd_enabled(own.ccd_enabled).can_sleep(own.can_sleep).build()
    if own.can_sleep:
        activation = body.activation
        for key in ("linear_threshold", "angular_threshold", "time_until_sleep"):
            setattr(activation, key, getattr(own, key))
        body.activation = activation
    return body


def frame_of(collider: Collider) -> Array:
    """Of Rapier's shape, in its body."""
    geom = collider.geom
    return compose(geom.pose, Y_TO_Z) if geom.kind in ("cylinder", "cone") else np.array(geom.pose)


def collider_of(collider: Collider, number: int, name: str, hooks: Any) -> Any:
    geom, shapes = collider.geom, rapier.Collider
    radius, half, _ = geom.size
    makers: dict[str, Any] = {
        "plane": lambda: shapes.halfspace((0, 0, 1)),
        "sphere": lambda: shapes.ball(radius),
        "box": lambda: shapes.cuboid(*geom.size),
        "capsule": lambda: shapes.capsule_z(half, radius),
        "cylinder": lambda: shapes.cylinder(half, radius),
        "cone": lambda: shapes.cone(half, radius),
        "convex_mesh": lambda: shapes.convex_hull(np.asarray(collider.points, np.float32)),
    }
    try:
        builder = makers[collider.kind]().position(isometry(frame_of(collider))).density(0).user_data(number)
    except rapier.RapierError as error:
        raise SceneError(f"Rapier cannot build the shape of {name!r}: {error}. Give it some thickness.") from None
    return (
        builder.friction(geom.friction)
        .restitution(geom.restitution)
        .contact_skin(geom.margin)
        .active_hooks(hooks)
        .build()
    )


def free_axes(link: Link) -> tuple[Any, ...]:
    return _JOINTS[link.joint.kind][1]


def joint_of(link: Link) -> Any:
    joint = rapier.GenericJoint(_JOINTS[link.joint.kind][0])
    joint.local_frame1, joint.local_frame2 = map(isometry, link.frames_along_x())
    for free, axis in zip(free_axes(link), link.joint.axes, strict=True):
        if axis.limits:
            joint.set_limits(free, axis.limits[0] - link.middle, axis.limits[1] - link.middle)
        if (motor := Motor(axis)).is_on:
            joint.set_motor_model(free, rapier.MotorModel.FORCE_BASED)
            if motor.limit is not None:
                joint.set_motor_max_force(free, motor.limit)
    return joint
