"""A compiled model's joints as a scene's axes, and which of a body's joints can be one joint of a scene."""

from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_QUAT, as_tuple, from_rotation_vector, rotate
from steelviz_solver.importers.mjcf.compiling import Compiled
from steelviz_solver.spec.data import Axis

FREE, BALL, SLIDE, HINGE = (int(mujoco.mjtJoint.__members__[f"mjJNT_{k}"]) for k in ("FREE", "BALL", "SLIDE", "HINGE"))
_Off = mujoco.mjtDisableBit


def joints_of(model: Any, body: int) -> list[int]:
    return list(range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body]))


def are_one(model: Any, joints: list[int], equated: set[int]) -> bool:
    """A compound joint slides first, and then turns about one point. Its axes are square, and cannot be mimicked."""
    slides, hinges = ([each for each in joints if model.jnt_type[each] == kind] for kind in (SLIDE, HINGE))
    are_square = all(
        np.allclose(model.jnt_axis[group] @ model.jnt_axis[group].T, np.eye(len(group)), atol=1e-6)
        for group in (slides, hinges)
    )
    share_anchor = np.allclose(model.jnt_pos[hinges], model.jnt_pos[hinges[:1]], atol=1e-9)
    return joints == slides + hinges and are_square and share_anchor and not equated & set(joints)


def anchor_of(model: Any, joints: list[int]) -> Array:
    """In the body's frame."""
    turning = [each for each in joints if model.jnt_type[each] != SLIDE] or joints
    return np.array([*(model.jnt_pos[turning[0]] if joints else (0, 0, 0)), *IDENTITY_QUAT])


def motion_of(model: Any, data: Any, joint: int) -> Array:
    """The pose by which a joint has moved its child, in the joint's frame."""
    place = model.jnt_qposadr[joint]
    if model.jnt_type[joint] == BALL:
        return np.array([0, 0, 0, *np.roll(data.qpos[place : place + 4], -1)])
    travel = model.jnt_axis[joint] * (data.qpos[place] - model.qpos0[place])
    return np.array(
        [*travel, *IDENTITY_QUAT] if model.jnt_type[joint] == SLIDE else [0, 0, 0, *from_rotation_vector(travel)]
    )


def axes_of(compiled: Compiled, data: Any, joint: int) -> list[Axis]:
    """Positions count from the joint's `ref`, at which its body is where the file draws it."""
    model = compiled.model
    dof, place = model.jnt_dofadr[joint], model.jnt_qposadr[joint]
    has_friction = not compiled.disables(_Off.mjDSBL_FRICTIONLOSS, _Off.mjDSBL_CONSTRAINT)
    shared: dict[str, Any] = {
        "damping": float(model.dof_damping[dof]) * (not compiled.disables(_Off.mjDSBL_DAMPER)),
        "armature": float(model.dof_armature[dof]),
        "friction": float(model.dof_frictionloss[dof]) * has_friction,
    }
    if model.jnt_type[joint] == BALL:  # MuJoCo gives its spin in the child's frame.
        spin = rotate(motion_of(model, data, joint)[3:], data.qvel[dof : dof + 3]).tolist()
        return [
            Axis(direction=as_tuple(axis), velocity=rate, **shared) for axis, rate in zip(np.eye(3), spin, strict=True)
        ]
    zero = model.qpos0[place]
    stiffness = float(model.jnt_stiffness[joint]) * (not compiled.disables(_Off.mjDSBL_SPRING))
    is_limited = model.jnt_limited[joint] and not compiled.disables(_Off.mjDSBL_LIMIT, _Off.mjDSBL_CONSTRAINT)
    axis = Axis(
        linear=bool(model.jnt_type[joint] == SLIDE),
        direction=as_tuple(model.jnt_axis[joint]),
        position=float(data.qpos[place] - zero),
        velocity=float(data.qvel[dof]),
        limits=interval(model.jnt_range[joint] - zero, is_limited),
        effort_limit=largest(interval(model.jnt_actfrcrange[joint], model.jnt_actfrclimited[joint])),
        stiffness=stiffness,
        rest=float(model.qpos_spring[place] - zero) if stiffness else 0.0,
        **shared,
    )
    return [axis]


def interval(ends: Array, is_limited: object) -> tuple[float, float] | None:
    """MuJoCo takes an endless end, and a scene's file cannot hold one."""
    return as_tuple(np.clip(ends, -1e10, 1e10)) if is_limited else None


def largest(ends: tuple[float, float] | None) -> float | None:
    return max(map(abs, ends)) if ends else None
