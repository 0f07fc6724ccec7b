"""Loops, mimic joints, tendons, and the actuators that are no drive of one axis."""

from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.rotations import IDENTITY_QUAT, compose
from steelviz_solver.engines.common.joints import Link, direction_of
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.spec.data import Actuator, Tendon, Transmission

_Equality, _Object = mujoco.mjtEq, mujoco.mjtObj
_HINGE_LENGTH = 0.1  # Between the two points that hold a hinge which closes a loop [m].


def add_couplings(spec: Any, model: RigidModel, bodies: dict[int, Any]) -> None:
    """The actuators come after the drives, in the scene's order."""
    for link in (link for link in model.links if link.joint.closes_loop):
        _close(spec, link, bodies)
    for mimic in model.contents.mimics.values():
        follower, leader = (f"d{model.dofs[name]}" for name in (mimic.follower, mimic.leader))
        made = spec.add_equality(type=_Equality.mjEQ_JOINT, objtype=_Object.mjOBJ_JOINT, name1=follower, name2=leader)
        made.data[:5] = (mimic.offset, mimic.ratio, 0, 0, 0)
    for tendon in model.contents.tendons.values():
        _add_tendon(spec, model, tendon)
    for actuator in (each for each in model.contents.actuators.values() if each.kind == "force"):
        _add_actuator(spec, model, actuator)


def _close(spec: Any, link: Link, bodies: dict[int, Any]) -> None:
    joint = link.joint
    kind = _Equality.mjEQ_WELD if joint.kind == "fixed" else _Equality.mjEQ_CONNECT
    for point in [np.zeros(3), *([_HINGE_LENGTH * direction_of(joint, 0)] if joint.kind == "hinge" else [])]:
        names = []
        for body, frame in ((link.parent, joint.parent_frame), (link.child, joint.child_frame)):
            pose = compose(frame, (*point, *IDENTITY_QUAT))
            names.append(f"s{len(spec.sites)}")
            bodies[body].add_site(name=names[-1], pos=pose[:3], quat=np.roll(pose[3:], 1))
        spec.add_equality(type=kind, objtype=_Object.mjOBJ_SITE, name1=names[0], name2=names[1])


def _fixed_tendon(spec: Any, model: RigidModel, along: Transmission) -> Any:
    """Its length lacks the transmission's offset."""
    made = spec.add_tendon(name=f"t{len(spec.tendons)}")
    for axis, ratio in along.ratios:
        made.wrap_joint(f"d{model.dofs[axis]}", ratio)
    return made


def _add_tendon(spec: Any, model: RigidModel, tendon: Tendon) -> None:
    made = _fixed_tendon(spec, model, tendon)
    made.stiffness[0], made.damping[0] = tendon.stiffness, tendon.damping
    # MuJoCo reads a rest length of exactly −1 as "the length at the start".
    made.springlength = np.nextafter(np.subtract(tendon.rest, tendon.offset), 0)
    if tendon.limits:
        made.limited, made.range = True, np.subtract(tendon.limits, tendon.offset)
    if tendon.locked:
        lock = spec.add_equality(type=_Equality.mjEQ_TENDON, objtype=_Object.mjOBJ_TENDON, name1=made.name)
        lock.data[:5] = (-tendon.offset, 0, 0, 0, 0)


def _add_actuator(spec: Any, model: RigidModel, actuator: Actuator) -> None:
    """Its control is the activation."""
    made = spec.add_actuator(target=_fixed_tendon(spec, model, actuator).name, trntype=mujoco.mjtTrn.mjTRN_TENDON)
    made.gaintype, made.biastype = mujoco.mjtGain.mjGAIN_AFFINE, mujoco.mjtBias.mjBIAS_AFFINE
    for own, (constant, by_length, by_speed) in ((made.gainprm, actuator.gain), (made.biasprm, actuator.bias)):
        own[:3] = (constant + by_length * actuator.offset, by_length, by_speed)
    if actuator.force_range:
        made.forcelimited, made.forcerange = True, actuator.force_range
    for axis, _ in actuator.ratios:
        if limit := model.axes[model.dofs[axis]].effort_limit:
            joint = spec.joint(f"d{model.dofs[axis]}")
            joint.actfrclimited, joint.actfrcrange = True, (-limit, limit)
