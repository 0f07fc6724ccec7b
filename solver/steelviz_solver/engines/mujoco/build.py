"""A model as a `mujoco.MjModel`."""

from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, relative, rotate, transform
from steelviz_solver.engines.common.inertia import principal_axes
from steelviz_solver.engines.common.joints import Link
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import is_driven
from steelviz_solver.engines.common.shapes import Collider
from steelviz_solver.engines.mujoco.couplings import add_couplings
from steelviz_solver.engines.mujoco.pairs import add_pairs
from steelviz_solver.engines.mujoco.settings import MujocoSettings
from steelviz_solver.spec.data import Axis

# A mocap body has no velocity, and so drags nothing along. A kinematic body is a free one, of this many times the
# scene's mass, that is put back on its path at every step.
_IMMOVABLE = 1e6
_UNDER_TERRAIN = 0.1  # The thickness [m] of the slab below a height field's lowest point.
_CHOICES = {"solver": "mjSOL", "cone": "mjCONE", "jacobian": "mjJAC", "integrator": "mjINT"}
_CHOICES |= {"fricmix": "mjFRICMIX", "solmix": "mjSOLMIX"}
_ENUMS = {
    name: value
    for kind in ("Solver", "Cone", "Jacobian", "Integrator", "FricMix", "SolMix", "DisableBit", "EnableBit")
    for name, value in getattr(mujoco, f"mjt{kind}").__members__.items()
}


def compiled(model: RigidModel, settings: MujocoSettings) -> Any:
    """Bodies, geoms and degrees of freedom are named by their index, as "b0", "g0" and "d0"."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    _set_options(spec.option, settings)
    carried = {link.child for link in model.carriers}
    bodies = {-1: spec.worldbody}
    for index in (index for index in range(len(model.bodies)) if index not in carried):
        bodies[index] = _add_body(spec.worldbody, model, index, model.poses[index])
        if index < model.moving:
            bodies[index].add_freejoint()
    for link in model.carriers:
        pose = compose(link.joint.parent_frame, relative(link.joint.child_frame, IDENTITY_POSE))
        bodies[link.child] = _add_body(bodies[link.parent], model, link.child, pose)
        _add_joints(spec, bodies[link.child], link)
    for number, collider in enumerate(model.colliders):
        _add_geom(spec, bodies[collider.body], f"g{number}", collider, settings)
    add_couplings(spec, model, bodies)
    for number, tether in enumerate(model.contents.tethers.values()):
        cord = spec.add_tendon(limited=True, range=tether.limits)
        for end, (body, point) in enumerate([(-1, tether.anchor), (model.index[tether.body], tether.point)]):
            cord.wrap_site(bodies[body].add_site(name=f"t{number}_{end}", pos=point).name)
    model.notes += add_pairs(spec, model, settings)
    try:
        made = spec.compile()
    except ValueError as error:
        raise SceneError(f"MuJoCo cannot run this scene: {' '.join(str(error).split())}") from None
    # The solver's tolerances are relative to the total inertia, which a kinematic body's would swamp.
    is_real = ~np.isin(made.dof_bodyid, [bodies[index].id for index in model.kinematic.tolist()])
    share = made.dof_M0[is_real].sum() / made.dof_M0.sum() if len(model.kinematic) else 1
    made.opt.tolerance *= share
    made.opt.noslip_tolerance *= share
    return made


def wxyz(quaternion: Any) -> Any:
    return np.roll(quaternion, 1, axis=-1)


def _set_options(option: Any, settings: MujocoSettings) -> None:
    option.timestep = settings.dt
    # Joints say for themselves whether their bodies collide, and a run that blows up must not start again unseen.
    option.disableflags = int(_ENUMS["mjDSBL_FILTERPARENT"]) | int(_ENUMS["mjDSBL_AUTORESET"])
    for key in settings.declarations():
        value, flag = getattr(settings, key), key.upper()
        if key in _CHOICES:
            setattr(option, key, int(_ENUMS[f"{_CHOICES[key]}_{value.upper()}"]))
        elif f"mjDSBL_{flag}" in _ENUMS and isinstance(value, bool):
            option.disableflags |= int(_ENUMS[f"mjDSBL_{flag}"]) * (not value)
        elif f"mjENBL_{flag}" in _ENUMS:
            option.enableflags |= int(_ENUMS[f"mjENBL_{flag}"]) * value
        elif hasattr(option, key):
            setattr(option, key, value)


def _add_body(parent: Any, model: RigidModel, index: int, pose: Any) -> Any:
    body = parent.add_body(name=f"b{index}", pos=pose[:3], quat=wxyz(pose[3:]))
    if index < model.moving:
        lump = model.inertials[index]
        moments, rotation = principal_axes(np.array(lump.inertia))
        body.explicitinertial, body.ipos, body.iquat = True, lump.center, wxyz(rotation)
        body.mass, body.inertia = lump.mass, moments
        if index in model.kinematic:
            body.mass = _IMMOVABLE * sum(each.mass for each in model.inertials)
            body.inertia, body.gravcomp = [body.mass] * 3, 1
            body.sleep = mujoco.mjtSleepPolicy.mjSLEEP_NEVER
    return body


def _add_joints(spec: Any, body: Any, link: Link) -> None:
    joint, frame = link.joint, np.array(link.joint.child_frame)
    if joint.kind == "ball" and len({axis.but(direction=(1, 0, 0), velocity=0) for axis in joint.axes}) > 1:
        raise SceneError(f"MuJoCo's ball joints are alike about every axis. Give {joint.name!r} one value for all.")
    for dof, axis in zip(link.dofs, joint.axes[:1] if joint.kind == "ball" else joint.axes, strict=False):
        kind = getattr(
            mujoco.mjtJoint, f"mjJNT_{'BALL' if joint.kind == 'ball' else 'SLIDE' if axis.linear else 'HINGE'}"
        )
        made = body.add_joint(name=f"d{dof}", type=kind, pos=frame[:3], axis=rotate(frame[3:], axis.direction))
        made.armature, made.frictionloss, made.springref = axis.armature, axis.friction, axis.rest
        # The Euler integrator is implicit only in a joint's own damping, so a drive's goes there where it can.
        is_limited = axis.effort_limit is not None
        made.stiffness[0], made.damping[0] = axis.stiffness, axis.damping + (0 if is_limited else axis.kd)
        if axis.limits:
            made.limited, made.range = True, axis.limits
        if is_driven(axis):
            _add_drive(spec, dof, axis)


def _add_drive(spec: Any, dof: int, axis: Axis) -> None:
    """Its control is kp × target + kd × target velocity."""
    drive = spec.add_actuator(target=f"d{dof}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
    drive.biastype, drive.biasprm[1] = mujoco.mjtBias.mjBIAS_AFFINE, -axis.kp
    if axis.effort_limit is not None:
        limit = max(axis.effort_limit, 1e-12)
        drive.biasprm[2], drive.forcelimited, drive.forcerange = -axis.kd, True, (-limit, limit)


def _add_geom(spec: Any, body: Any, name: str, collider: Collider, settings: MujocoSettings) -> None:
    geom = collider.geom
    made = body.add_geom(name=name, pos=geom.pose[:3], quat=wxyz(geom.pose[3:]), density=0)
    if collider.points is not None:
        spec.add_mesh(name=name, uservert=collider.points.ravel())
        made.type, made.meshname = mujoco.mjtGeom.mjGEOM_MESH, name
    elif geom.heights is not None:  # MuJoCo scales the heights to run from 0 to the third of its sizes.
        heights = geom.heights.grid * geom.size[2]
        (rows, columns), size = heights.shape, (*geom.size[:2], float(np.ptp(heights)) or 1.0, _UNDER_TERRAIN)
        spec.add_hfield(name=name, nrow=rows, ncol=columns, size=size, userdata=(heights - heights.min()).ravel())
        made.type, made.hfieldname = mujoco.mjtGeom.mjGEOM_HFIELD, name
        made.pos = transform(geom.pose, (0, 0, heights.min()))
    else:
        made.type = getattr(mujoco.mjtGeom, f"mjGEOM_{geom.kind.upper()}")
        made.size = (0, 0, 1) if geom.kind == "plane" else geom.size
    made.surfacevel = (*geom.surface_velocity, *geom.surface_spin)
    made.friction = (geom.friction, settings.friction_torsional, settings.friction_rolling)
    for key in ("solref", "solimp", "gap", "condim"):
        setattr(made, key, getattr(settings, key))
    made.margin, made.priority = settings.margin + geom.margin, geom.priority
    if geom.frictionless:
        made.condim = 1
