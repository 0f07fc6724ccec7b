"""Energy that nothing paid for."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, rotate
from steelviz_solver.health.evidence import Evidence

_WORK_ERROR = 0.25  # A drive's work is known only this well, from forces and speeds at the ends of a step.


def kinetic(evidence: Evidence) -> Array:
    layout, twists = evidence.layout, evidence.path.twists.astype(float)
    own_spin = rotate(inverse(evidence.path.poses[..., 3:]), twists[..., 3:])
    turning = (np.einsum("bij,rbj->rbi", layout.inertia, own_spin) * own_spin).sum(axis=-1)
    return np.asarray(((twists[..., :3] ** 2).sum(axis=-1) * layout.mass + turning) / 2 * evidence.is_dynamic)


def unpaid(evidence: Evidence, kinetic_energy: Array) -> Array:
    """What each island gained in each step, less the work of its drives. It is 0 while anything else acts on it."""
    layout = evidence.layout
    falling_mass = layout.mass * evidence.is_dynamic * (1 - evidence.gravcomp)
    energy = kinetic_energy - (evidence.centers * layout.gravity).sum(axis=-1) * falling_mass
    is_powered = powered(evidence)
    gains = np.diff(energy + _in_joints(evidence, is_powered), axis=0, prepend=np.nan)
    unknown = (evidence.pushed | evidence.teleported)[: evidence.samples] | (
        (evidence.speeds > 0) & ~evidence.is_dynamic
    )
    gains = evidence.by_island(np.nan_to_num(gains))
    if is_powered.any():
        work = _joint_work(evidence) * is_powered
        # What a damper takes out is no gain, however hard a constraint pushes against it.
        gains -= np.maximum(evidence.by_island(np.nan_to_num(work + _WORK_ERROR * np.abs(work))), np.minimum(gains, 0))
        unknown |= is_powered & ~np.nan_to_num(evidence.path.joint_wrenches).any()
    return np.where(evidence.by_island(unknown) > 0, 0, gains)


def dofs_of_joints(evidence: Evidence) -> tuple[Array, Array, Array]:
    """For each degree of freedom of a joint that is not free: that joint, its place in `joint_qd`, and its axis."""
    joints = evidence.layout.joints
    counts = joints.linear_axes + joints.angular_axes
    owners = np.repeat(np.arange(len(counts)), counts)
    axes = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return owners, joints.qd_start[owners] + axes, axes


def powered(evidence: Evidence) -> Array:
    """For each body, whether its articulation has a drive, an effort, or a spring that is not counted as energy."""
    joints, mechanism = evidence.layout.joints, evidence.mechanism
    owners, dofs, _ = dofs_of_joints(evidence)
    is_driven = (joints.kp[dofs] > 0) | (joints.kd[dofs] > 0) | (mechanism is None)
    if mechanism:
        is_driven |= (mechanism.effort[dofs] != 0) | ((mechanism.stiffness[dofs] > 0) & joints.is_ball[owners])
    bodies = [*joints.child[owners[is_driven]], *evidence.pulled, *np.flatnonzero(evidence.steered.any(axis=0))]
    return np.isin(evidence.articulation, evidence.articulation[np.array(bodies, int)])


def _in_joints(evidence: Evidence, is_powered: Array) -> Array:
    """Springs' and armatures' energy. That of a powered articulation is part of its joints' work."""
    joints, mechanism, path = evidence.layout.joints, evidence.mechanism, evidence.path
    stored = np.zeros(path.awake.shape)
    if mechanism:
        owners, dofs, axes = dofs_of_joints(evidence)
        stretch = path.joint_q[:, joints.q_start[owners] + axes].astype(float) - mechanism.rest[dofs]
        each = mechanism.stiffness[dofs] * stretch**2 + mechanism.armature[dofs] * path.joint_qd[:, dofs] ** 2
        np.add.at(stored.T, joints.child[owners], each.T / 2)
    return np.asarray(stored * ~is_powered)


def _joint_work(evidence: Evidence) -> Array:
    """That of each body's own joint."""
    joints, path = evidence.layout.joints, evidence.path
    twists = np.concatenate([path.twists, np.zeros((evidence.samples, 1, 6))], axis=1)
    twists[1:] = (twists[1:] + twists[:-1]) / 2
    child, parent = twists[:, joints.child], twists[:, joints.parent]
    parent[..., :3] += np.cross(parent[..., 3:], evidence.centers[:, joints.child] - evidence.centers[:, joints.parent])
    work = np.zeros(path.awake.shape)
    if path.joint_wrenches.size:
        power = (np.nan_to_num(path.joint_wrenches[:, joints.child]) * (child - parent)).sum(axis=-1)
        work[:, joints.child] = power * np.diff(path.time, prepend=0)[:, None]
    return work
