"""What stands in for armature and mimic joints where joints are constraints between free bodies."""

import copy
import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import rotate
from steelviz_solver.engines.common.joints import direction_of
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import is_driven
from steelviz_solver.spec.data import Axis, Joint, Mimic
from steelviz_solver.spec.measures import inertial_of


@dataclass(frozen=True)
class SharedDrive:
    """A follower that gets a part of its leader's drive. Both are named by their degree of freedom."""

    mimic: Mimic
    follower: int
    leader: int


def shared_drives(model: RigidModel) -> list[SharedDrive]:
    dofs = model.dofs
    shared = [SharedDrive(each, dofs[each.follower], dofs[each.leader]) for each in model.contents.mimics.values()]
    return [
        each
        for each in shared
        if each.mimic.ratio and is_driven(model.axes[each.leader]) and not is_driven(model.axes[each.follower])
    ]


def with_followers(targets: Array, shared: list[SharedDrive]) -> Array:
    """(steps, degrees of freedom, 3), with each follower's position and velocity targets taken from its leader's."""
    targets = targets.copy()
    for each in shared:
        targets[:, each.follower, :2] = each.mimic.ratio * targets[:, each.leader, :2] + (each.mimic.offset, 0)
    return targets


def is_too_wide(joint: Joint, axis: Axis) -> bool:
    """Such an engine knows a gimbal's angles only within half a turn, and a step jumps a limit that is near that."""
    if axis.linear or not axis.limits or joint.kind == "hinge":
        return False
    return max(-axis.limits[0], axis.limits[1]) > math.radians(175)


def with_substitutes(original: RigidModel, shared: list[SharedDrive]) -> RigidModel:
    model = copy.copy(original)
    model.axes, model.inertials = _with_drives_shared(model.axes, shared), list(model.inertials)
    for link in model.carriers:
        for number, dof in enumerate(link.dofs):
            if is_too_wide(link.joint, axis := model.axes[dof]):
                model.axes[dof] = axis.but(limits=None)
            if axis.armature and not axis.linear:
                lump, along = model.inertials[link.child], direction_of(link.joint, number)
                along = rotate(link.joint.child_frame[3:], along)
                inertia = lump.inertia + axis.armature * np.outer(along, along)
                model.inertials[link.child] = inertial_of(lump.mass, lump.center, inertia)
    model.links = [
        dataclasses.replace(link, joint=link.joint.but(axes=tuple(model.axes[dof] for dof in link.dofs)))
        for link in model.links
    ]
    model.carriers = [link for link in model.links if not link.joint.closes_loop]
    return model


def _with_drives_shared(axes: list[Axis], shared: list[SharedDrive]) -> list[Axis]:
    """In equal parts, so that together they are as stiff and as strong as the leader's drive."""
    changed = list(axes)
    for leader in {each.leader for each in shared}:
        drive, ratios = axes[leader], {each.follower: each.mimic.ratio for each in shared if each.leader == leader}
        share = 1 / (1 + len(ratios))
        for dof, ratio in {leader: 1.0, **ratios}.items():
            limit = drive.effort_limit and share * drive.effort_limit / abs(ratio)
            changed[dof] = axes[dof].but(
                kp=share * drive.kp / ratio**2, kd=share * drive.kd / ratio**2, effort_limit=limit
            )
    return changed
