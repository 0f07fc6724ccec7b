"""A run's joints and inertias, as the player's layers and charts need them."""

import math

import numpy as np

from steelviz_replay.model_structure import unenforced_by
from steelviz_replay.structure import (
    CarryingJoints,
    JointAxes,
    JointKind,
    Quantity,
    Structure,
    drive_series,
    packed_structure,
)
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, from_rotation_vector, inverse, multiply, rotate
from steelviz_solver.results.history import kept_samples
from steelviz_solver.results.run_record import RunRecord

# Up to this many axes × steps, a joint's charts have every step.
AXIS_STEPS = 30_000
_AXIS_SAMPLES_AT_ONCE = 200_000
_UNBOUNDED = (-math.inf, math.inf)


def structure_of(record: RunRecord, steps: Array) -> Structure:
    """`steps` are those at which the bodies are kept. The joints are kept at those, or at more."""
    layout, joints = record.layout, record.layout.joints
    counts = np.where(joints.is_ball, 0, joints.linear_axes + joints.angular_axes)
    kinds = np.select([joints.is_ball, counts > 0], [JointKind.BALL, JointKind.AXES], JointKind.FIXED)
    carrying = CarryingJoints(joints.parent, joints.child, kinds, joints.parent_frame, joints.child_frame)
    if layout.rods:  # Their joints stand for bending, and their drives are springs.
        in_rods = [name for rod in layout.rods.values() for name in rod.bodies]
        counts = counts * ~np.isin(layout.bodies.names, in_rods)[joints.child]
    axes = _Axes(record, counts)
    series: dict[Quantity, Array] = {}
    if count := len(axes.joint):
        # With an odd stride, what alternates from step to step still shows.
        stride = math.ceil(len(record.trajectory.time) * count / AXIS_STEPS) | 1
        even = np.arange(0, len(record.trajectory.time), stride)
        steps = np.union1d(even, steps[-1]) if len(even) > len(steps) else steps
        batches = np.array_split(steps, min(len(steps), math.ceil(len(steps) * count / _AXIS_SAMPLES_AT_ONCE)))
        series = axes.series(steps)
        series["load"] = np.concatenate([axes.loads(each) for each in batches])
    lacks = layout.mechanism().lacks if count and layout.mechanism else ()
    unenforced = sorted({*unenforced_by(dict(record.settings)), *({"speed limits"} & set(lacks))}) if count else []
    time = record.trajectory.time[steps]
    return packed_structure(layout.center_of_mass, layout.inertia, carrying, axes.table(), time, series, unenforced)


class _Axes:
    def __init__(self, record: RunRecord, counts: Array) -> None:
        self._record, self._joints = record, record.layout.joints
        self.joint = np.repeat(np.arange(len(counts)), counts)
        self._place = np.arange(len(self.joint)) - np.repeat(np.cumsum(counts) - counts, counts)
        self._dofs = self._joints.qd_start[self.joint] + self._place
        self._coordinates = self._joints.q_start[self.joint] + self._place
        self._is_linear = self._place < self._joints.linear_axes[self.joint]
        self._mechanism = record.layout.mechanism() if len(self.joint) and record.layout.mechanism else None

    def table(self) -> JointAxes:
        joints, mechanism, dofs = self._joints, self._mechanism, self._dofs
        pairs = zip(joints.joint.tolist(), joints.axis.tolist(), strict=True)
        named = dict(zip(pairs, joints.name_index.names, strict=True))
        names = [named[pair] for pair in zip(self.joint.tolist(), self._place.tolist(), strict=True)]
        unbounded = np.tile(_UNBOUNDED, (len(dofs), 1))
        efforts = np.outer(mechanism.effort_limit[dofs], (-1, 1)) if mechanism else unbounded.copy()
        motors = self._motor_ranges()
        for axis in np.flatnonzero((joints.kp[dofs] == 0) & (joints.kd[dofs] == 0)) if motors else ():
            efforts[axis] = motors.get(names[axis], efforts[axis])
        return JointAxes(
            names=names,
            body=joints.child[self.joint],
            is_linear=self._is_linear,
            direction=joints.directions.reshape(-1, 3)[dofs],
            limits=mechanism.limits[dofs] if mechanism else unbounded,
            effort_limits=efforts,
            speed_limit=mechanism.velocity_limit[dofs] if mechanism else unbounded[:, 1],
        )

    def _motor_ranges(self) -> dict[str, Array]:
        """By axis, the least and the most that the actuators which give it an effort can exert."""
        ranges: dict[str, Array] = {}
        for motor in (each for each in self._record.contents.actuators.values() if each.kind == "effort"):
            ((axis, ratio),) = motor.ratios
            levels = motor.activation_range if motor.dynamics == "integrator" else motor.control_range
            forces = np.multiply(levels or _UNBOUNDED, motor.gain[0]) if motor.gain[0] else np.zeros(2)
            bounded = np.clip(forces + motor.bias[0], *(motor.force_range or _UNBOUNDED))
            ranges[axis] = ranges.get(axis, 0) + np.sort(ratio * bounded)
        return {axis: bounds for axis, bounds in ranges.items() if np.isfinite(bounds).any()}

    def series(self, steps: Array) -> dict[Quantity, Array]:
        path, joints, dofs = self._record.trajectory, self._joints, self._dofs
        position, velocity = path.joint_q[steps[:, None], self._coordinates], path.joint_qd[steps[:, None], dofs]
        series: dict[Quantity, Array] = {"position": position, "velocity": velocity}
        if self._mechanism is None or not path.joint_commands.size or len(path.time) < 2:
            return series
        # No step has ended in the first sample, so that has what the first step was told.
        commands = list(path.joint_commands[np.maximum(steps, 1)[:, None], dofs].transpose(2, 0, 1))
        latest = {"kp": joints.kp, "kd": joints.kd, "effort_limit": self._mechanism.effort_limit}
        kp, kd, limit = (self._over_time(name, values, steps, dofs) for name, values in latest.items())
        return series | drive_series(position, velocity, commands, kp, kd, limit)

    def _over_time(self, name: str, latest: Array, steps: Array, places: Array) -> Array:
        """A parameter that resets and edits may have changed, in a shape that fits all of `steps`."""
        changes = [each for each in self._record.changes if name in each.undo]
        if not changes:
            return np.asarray(latest[places])
        values, end = latest.copy(), len(steps)
        by_step = np.empty((end, *values[places].shape), values.dtype)
        for change in reversed(changes):
            first = int(np.searchsorted(steps, kept_samples(change.step, self._record.keep_every)))
            by_step[first:end], end = values[places], first
            values[change.undo[name][0]] = change.undo[name][1]
        by_step[:end] = values[places]
        return by_step

    def loads(self, steps: Array) -> Array:
        """What `Readings.joint_force` gives for one axis, for all at once. The start has none."""
        path, joints, layout = self._record.trajectory, self._joints, self._record.layout
        if path.poses_before.size:
            poses, joint_q = path.poses_before[steps], path.joint_q_before[steps]
        else:
            poses, joint_q = path.poses[np.maximum(steps - 1, 0)], path.joint_q[np.maximum(steps - 1, 0)]
        parent, child = joints.parent[self.joint], joints.child[self.joint]
        force, torque = np.split(path.joint_wrenches[steps[:, None], child], 2, axis=-1)
        arm = (
            self._over_time("center_of_mass", layout.center_of_mass, steps, child) - joints.child_frame[self.joint, :3]
        )
        torque = torque + np.cross(rotate(poses[:, child, 3:], arm), force)
        of_parent = np.where(parent[:, None] < 0, IDENTITY_POSE[3:], poses[:, parent, 3:])
        rotation = multiply(of_parent, joints.parent_frame[self.joint, 3:])
        turns_before = self._place - joints.linear_axes[self.joint]
        for back in range(turns_before.max(), 0, -1):  # Each angular axis is carried by those before it.
            own = np.flatnonzero(turns_before >= back)
            turns = joint_q[:, self._coordinates[own] - back, None] * joints.directions[self._dofs[own] - back]
            rotation[:, own] = multiply(rotation[:, own], from_rotation_vector(turns))
        load = rotate(inverse(rotation), np.where(self._is_linear[:, None], force, torque))
        return np.where(steps[:, None] > 0, (load * joints.directions[self._dofs]).sum(axis=-1), np.nan).astype("f4")
