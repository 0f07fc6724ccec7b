"""Joints: placing a child from its coordinates, and reading the coordinates back from the two bodies."""

import itertools
from dataclasses import dataclass

import numpy as np

from steelviz_solver.rotations import (
    NO_TURN,
    Array,
    compose,
    from_rotation_vector,
    inverse,
    multiply,
    relative,
    rotate,
    transform,
)
from steelviz_solver.scene.data import Joint


@dataclass(frozen=True)
class Link:
    """A joint, with its bodies by index. A parent of −1 is the world."""

    joint: Joint
    parent: int
    child: int
    first_dof: int

    @property
    def dofs(self) -> range:
        return range(self.first_dof, self.first_dof + len(self.joint.axes))

    @property
    def middle(self) -> float:
        """Of a hinge's or a slider's limits. An engine that measures from there can take limits that exclude zero."""
        limits = self.joint.axes[0].limits if len(self.joint.axes) == 1 else None
        return sum(limits) / 2 if limits else 0.0

    def frames_along_x(self) -> tuple[Array, Array]:
        """The parent's and the child's frame, with a single axis along x, such that they coincide at `middle`."""
        joint = self.joint
        if len(joint.axes) != 1:
            return np.array(joint.parent_frame), np.array(joint.child_frame)
        x, y, z = direction_of(joint, 0)
        turn = np.array([0, -z, y, 1 + x]) if x > -1 + 1e-9 else np.array([0, 0, 1.0, 0])
        along = np.concatenate([np.zeros(3), turn / np.linalg.norm(turn)])
        moved = compose(joint.parent_frame, _offset(joint, [self.middle]))
        return compose(moved, along), compose(joint.child_frame, along)


def direction_of(joint: Joint, axis: int) -> Array:
    return np.asarray(np.divide(joint.axes[axis].direction, np.linalg.norm(joint.axes[axis].direction)))


def start_of_child(joint: Joint, pose: Array, motion: Array) -> tuple[Array, Array]:
    """From the parent's pose and motion to the child's. A motion is the velocity of the origin, and the spin."""
    positions, rates = [axis.position for axis in joint.axes], np.array([axis.velocity for axis in joint.axes])
    anchor = compose(pose, joint.parent_frame)
    moved = compose(anchor, _offset(joint, positions))
    child = compose(moved, relative(joint.child_frame, (0, 0, 0, *NO_TURN)))
    own = rotate(anchor[3:], rates @ _carried_axes(joint, np.array(positions))) if joint.axes else np.zeros(3)
    travel, spin = (own, np.zeros(3)) if joint.kind == "slider" else (np.cross(own, child[:3] - moved[:3]), own)
    velocity = motion[:3] + np.cross(motion[3:], child[:3] - pose[:3]) + travel
    return child, np.concatenate([velocity, motion[3:] + spin])


def coordinates_of(joint: Joint, poses: Array, motions: Array, before: Array) -> tuple[Array, Array]:
    """Positions and rates at each step, from (steps, 2, …) of the parent and the child. Angles go on from `before`."""
    anchor, held = compose(poses[:, 0], joint.parent_frame), compose(poses[:, 1], joint.child_frame)
    offset, back = relative(anchor, held), inverse(anchor[:, 3:])
    if joint.kind == "slider":
        speeds = motions[..., :3] + np.cross(motions[..., 3:], held[:, None, :3] - poses[..., :3])
        direction = direction_of(joint, 0)[:, None]
        return offset[:, :3] @ direction, rotate(back, speeds[:, 1] - speeds[:, 0]) @ direction
    turn, spin = offset[:, 3:], rotate(back, motions[:, 1, 3:] - motions[:, 0, 3:])
    if joint.kind == "ball":
        return turn, spin
    if joint.kind == "hinge":
        direction = direction_of(joint, 0)[:, None]
        return _unwrapped(2 * np.arctan2(turn[:, :3] @ direction, turn[:, 3:]), before), spin @ direction
    x, y, z = (rotate(turn, axis).T for axis in np.eye(3))
    angles = np.stack([np.arctan2(-z[1], z[2]), np.arcsin(np.clip(z[0], -1, 1)), np.arctan2(-y[0], x[0])], axis=1)
    inverses = np.linalg.pinv(np.nan_to_num(_carried_axes(joint, angles)))
    return _unwrapped(angles, before), np.einsum("si,sij->sj", spin, inverses)


def gimbal_turn(angles: Array) -> Array:
    """(…, 3) angles about x, and then about the y and the z that those before have carried along."""
    x, y, z = (from_rotation_vector(angles * axis) for axis in np.eye(3))
    return multiply(multiply(x, y), z)


def motions_of(poses: Array, twists: Array, centers: Array) -> Array:
    """From the velocity of the centre of mass to that of the origin."""
    velocity = twists[..., :3] + np.cross(twists[..., 3:], poses[..., :3] - transform(poses, centers))
    return np.concatenate([velocity, twists[..., 3:]], axis=-1)


def first_dofs(joints: list[Joint]) -> list[int]:
    return list(itertools.accumulate((len(joint.axes) for joint in joints), initial=0))


def _offset(joint: Joint, positions: list[float]) -> Array:
    if joint.kind == "slider":
        return np.concatenate([positions[0] * direction_of(joint, 0), NO_TURN])
    turn = np.array(joint.turn if joint.kind == "ball" else NO_TURN)
    for axis, angle in enumerate(positions if joint.kind != "ball" else []):
        turn = multiply(turn, from_rotation_vector(angle * direction_of(joint, axis)))
    return np.concatenate([np.zeros(3), turn])


def _carried_axes(joint: Joint, angles: Array) -> Array:
    """(…, axes, 3), in the parent's frame."""
    if joint.kind != "compound":
        return np.array([direction_of(joint, axis) for axis in range(len(joint.axes))])
    earlier = (gimbal_turn(angles * (np.arange(3) < axis)) for axis in range(3))
    return np.stack([rotate(turn, axis) for turn, axis in zip(earlier, np.eye(3), strict=True)], axis=-2)


def _unwrapped(angles: Array, before: Array) -> Array:
    """Whole turns are counted, so the rounding is the same however the steps were batched."""
    turns = np.round(np.diff(np.vstack([before, angles]), axis=0) / (2 * np.pi)).cumsum(axis=0)
    return np.asarray(angles - 2 * np.pi * turns)
