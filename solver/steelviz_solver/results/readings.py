"""Reading bodies and joints by name: over a whole run, or at one moment."""

from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import (
    IDENTITY_POSE,
    compose,
    from_rotation_vector,
    inverse,
    multiply,
    rotate,
    transform,
)
from steelviz_solver.results.contact_readings import ContactReadings
from steelviz_solver.results.trajectory import Layout, Trajectory, WorldIndex


class Readings(ContactReadings):
    """Each reading is of world 0, unless `world` names another. With "all", a worlds axis comes before the last."""

    def __init__(self, layout: Layout, trajectory: Trajectory) -> None:
        self._layout, self._trajectory = layout, trajectory

    def position(self, body: str, world: WorldIndex = 0) -> Array:
        """Of the body's origin [m], of an MJCF site, or of the centre of mass of a cloth, a soft body or a liquid."""
        return np.array(self._frame(body, world)[..., :3])

    def orientation(self, body: str, world: WorldIndex = 0) -> Array:
        """A quaternion xyzw."""
        self._require_rigid(body, "orientation")
        return np.array(self._frame(body, world)[..., 3:])

    def velocity(self, body: str, world: WorldIndex = 0) -> Array:
        """Of the centre of mass [m/s], or of a site, in the world's frame."""
        return np.array(self._twist(body, world)[..., :3])

    def spin(self, body: str, world: WorldIndex = 0) -> Array:
        """Angular velocity [rad/s], in the world's frame."""
        self._require_rigid(body, "spin")
        return np.array(self._twist(body, world)[..., 3:])

    def awake(self, body: str, world: WorldIndex = 0) -> Array:
        """False while the body sleeps."""
        return self._of_body(self._trajectory.awake, body, world)

    def mass(self, body: str, world: WorldIndex = 0) -> Any:
        """In kilograms, as the solver has it."""
        return self._layout.mass[self._layout.bodies.find(body, world)].astype(float)

    def joint_position(self, joint: str, world: WorldIndex = 0) -> Array:
        """One number [rad or m] for a hinge, a slider or an axis; one for each axis of a compound joint; and
        a quaternion xyzw for a ball joint."""
        return self._of_joint(self._trajectory.joint_q, self._layout.joints.q_start, joint, world, ball_size=4)

    def joint_velocity(self, joint: str, world: WorldIndex = 0) -> Array:
        """One number for each degree of freedom [rad/s or m/s]."""
        return self._of_joint(self._trajectory.joint_qd, self._layout.joints.qd_start, joint, world, ball_size=3)

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The columns of `joint_positions` and `joint_velocities`: all hinges, sliders and axes of compound joints."""
        return self._layout.joints.axis_names

    def joint_positions(self, world: WorldIndex = 0) -> Array:
        """Of all of `axis_names`, along the last axis."""
        return self._of_axes(self._trajectory.joint_q, self._layout.joints.q_start, world)

    def joint_velocities(self, world: WorldIndex = 0) -> Array:
        """Of all of `axis_names`, along the last axis."""
        return self._of_axes(self._trajectory.joint_qd, self._layout.joints.qd_start, world)

    def joint_force(self, joint: str, world: WorldIndex = 0) -> Array:
        """What the joint exerted on its child in the step that has just ended.

        For a hinge, a slider or an axis: the torque [N·m] or force [N] along it, from drive, limit, spring and
        damping together, less what its armature takes. For any other joint six numbers in the world's frame: the
        force, and the torque about the anchor.
        """
        entries = self._layout.joints.name_index.find(joint, world)
        forces = np.stack([self._joint_force(entry) for entry in np.atleast_1d(entries)], axis=1)
        return np.asarray((forces if world == "all" else forces[:, 0])[self._samples])

    def _of_body(self, array: Array, body: str, world: WorldIndex) -> Array:
        return np.array(array[:, self._layout.bodies.find(body, world)][self._samples])

    def _of_axes(self, array: Array, starts: Array, world: WorldIndex) -> Array:
        places, chosen = self._layout.joints.axis_places(starts), self._layout.bodies.checked(world)
        return np.array(array[self._samples][..., places if chosen == "all" else places[chosen]])

    def _parameter(self, name: str, bodies: Any) -> Array:
        """The bodies' "mass", "inertia", "center_of_mass" or "gravity", in a shape that fits all samples."""
        return np.asarray(getattr(self._layout, name)[bodies])

    def _of_joint(self, array: Array, starts: Array, name: str, world: WorldIndex, ball_size: int) -> Array:
        joints = self._layout.joints
        entries = joints.name_index.find(name, world)
        joint, axis = joints.joint[entries], joints.axis[entries]
        if np.all(axis >= 0):
            return np.array(array[:, starts[joint] + axis][self._samples])
        size = (
            ball_size
            if np.all(joints.is_ball[joint])
            else np.max(joints.linear_axes[joint] + joints.angular_axes[joint])
        )
        return np.array(array[:, np.add.outer(starts[joint], np.arange(size))][self._samples])

    def _joint_force(self, entry: int) -> Array:
        joints, path = self._layout.joints, self._trajectory
        joint, axis = joints.joint[entry], joints.axis[entry]
        parent, child = joints.parent[joint], joints.child[joint]
        # A step's forces act on the pose that it starts from.
        if path.poses_before.size:
            poses, joint_q, before = path.poses_before, path.joint_q_before, np.arange(len(path.time))
        else:
            poses, joint_q, before = path.poses, path.joint_q, np.maximum(np.arange(len(path.time)) - 1, 0)
        pose, (force, torque) = poses[before, child], np.split(path.joint_wrenches[:, child], 2, axis=-1)
        arm = transform(pose, self._parameter("center_of_mass", child)) - transform(pose, joints.child_frame[joint, :3])
        torque = torque + np.cross(arm, force)
        if axis < 0:
            return np.concatenate([force, torque], axis=-1)
        rotation = compose(poses[before, parent] if parent >= 0 else IDENTITY_POSE, joints.parent_frame[joint])[..., 3:]
        directions = joints.directions[joints.qd_start[joint] :]
        for earlier in range(joints.linear_axes[joint], axis):  # Each angular axis is carried by those before it.
            angle = joint_q[before, joints.q_start[joint] + earlier]
            rotation = multiply(rotation, from_rotation_vector(np.outer(angle, directions[earlier])))
        load = force if axis < joints.linear_axes[joint] else torque
        return np.asarray(rotate(inverse(rotation), load) @ directions[axis])


class State(Readings):
    """A simulation at one moment, `time`. It has a run's readings, without their first axis."""

    _samples = -1

    @property
    def time(self) -> float:
        return float(self._trajectory.time[-1])

    def __repr__(self) -> str:
        return f"<State at {self.time:g} s>"
