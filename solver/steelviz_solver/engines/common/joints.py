"""Joints: placing a child from its coordinates, and reading the coordinates back from the two bodies."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import (
    IDENTITY_QUAT,
    compose,
    from_rotation_vector,
    inverse,
    multiply,
    relative,
    rotate,
    transform,
)
from steelviz_solver.spec.data import Joint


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
        rotation = np.array([0, -z, y, 1 + x]) if x > -1 + 1e-9 else np.array([0, 0, 1.0, 0])
        along = np.concatenate([np.zeros(3), rotation / np.linalg.norm(rotation)])
        moved = compose(joint.parent_frame, _offset(joint, [self.middle]))
        return compose(moved, along), compose(joint.child_frame, along)


def direction_of(joint: Joint, axis: int) -> Array:
    return np.asarray(np.divide(joint.axes[axis].direction, np.linalg.norm(joint.axes[axis].direction)))


def start_of_child(joint: Joint, pose: Array, motion: Array) -> tuple[Array, Array]:
    """From the parent's pose and motion to the child's. A motion is the velocity of the origin, and the spin."""
    positions, rates = [axis.position for axis in joint.axes], np.array([axis.velocity for axis in joint.axes])
    anchor = compose(pose, joint.parent_frame)
    moved = compose(anchor, _offset(joint, positions))
    child = compose(moved, relative(joint.child_frame, (0, 0, 0, *IDENTITY_QUAT)))
    slides = sum(axis.linear for axis in joint.axes)
    spin = rotate(anchor[3:], rates[slides:] @ carried_axes(joint, np.array(positions[slides:])))
    travel = rotate(anchor[3:], rates[:slides] @ _directions(joint)[:slides]) + np.cross(spin, child[:3] - moved[:3])
    velocity = motion[:3] + np.cross(motion[3:], child[:3] - pose[:3]) + travel
    return child, np.concatenate([velocity, motion[3:] + spin])


def has_square_axes(joint: Joint) -> bool:
    """Whether its sliding axes are at right angles to each other, and its turning axes too."""
    groups = np.split(_directions(joint), [sum(axis.linear for axis in joint.axes)])
    return all(np.allclose(group @ group.T, np.eye(len(group)), atol=1e-5) for group in groups)


def coordinates_of(joint: Joint, poses: Array, motions: Array, before: ArrayLike) -> tuple[Array, Array]:
    """Positions and rates at each step, from (steps, 2, …) of the parent and the child. Angles go on from `before`."""
    anchor, held = compose(poses[:, 0], joint.parent_frame), compose(poses[:, 1], joint.child_frame)
    offset, back = relative(anchor, held), inverse(anchor[:, 3:])
    rotation, spin = offset[:, 3:], rotate(back, motions[:, 1, 3:] - motions[:, 0, 3:])
    if joint.kind == "ball":
        return rotation, spin
    slides, found = sum(axis.linear for axis in joint.axes), []
    along, about = np.split(_directions(joint), [slides])
    if slides:
        speeds = motions[..., :3] + np.cross(motions[..., 3:], held[:, None, :3] - poses[..., :3])
        found.append((offset[:, :3] @ along.T, rotate(back, speeds[:, 1] - speeds[:, 0]) @ along.T))
    if len(about):
        angles = _unwrapped(_angles_of(rotation, about), np.asarray(before)[slides:])
        inverses = np.linalg.pinv(np.nan_to_num(carried_axes(joint, angles))) if len(about) > 1 else about.T
        found.append((angles, (spin[..., None] * inverses).sum(axis=-2)))
    return np.hstack([each[0] for each in found]), np.hstack([each[1] for each in found])


def _angles_of(rotation: Array, axes: Array) -> Array:
    """About up to three square axes, of which each is carried along by those before it."""
    if len(axes) == 1:
        return np.asarray(2 * np.arctan2(rotation[:, :3] @ axes.T, rotation[:, 3:]))
    basis = np.array([axes[0], axes[1], np.cross(axes[0], axes[1])])
    x, y, z = (basis @ rotate(rotation, axis).T for axis in basis)
    if len(axes) == 2:
        return np.stack([np.arctan2(y[2], y[1]), np.arctan2(z[0], x[0])], axis=1)
    last = np.arctan2(-y[0], x[0]) * np.sign(basis[2] @ axes[2])
    return np.stack([np.arctan2(-z[1], z[2]), np.arcsin(np.clip(z[0], -1, 1)), last], axis=1)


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


def _directions(joint: Joint) -> Array:
    return np.reshape([direction_of(joint, axis) for axis in range(len(joint.axes))], (-1, 3))


def _offset(joint: Joint, positions: list[float]) -> Array:
    shift, rotation = np.zeros(3), np.array(joint.turn if joint.kind == "ball" else IDENTITY_QUAT)
    for axis, position in enumerate(positions if joint.kind != "ball" else []):
        if joint.axes[axis].linear:
            shift = shift + position * direction_of(joint, axis)
        else:
            rotation = multiply(rotation, from_rotation_vector(position * direction_of(joint, axis)))
    return np.concatenate([shift, rotation])


def carried_axes(joint: Joint, angles: Array) -> Array:
    """(…, turning axes, 3), in the parent's frame."""
    about = _directions(joint)[sum(axis.linear for axis in joint.axes) :]
    if joint.kind != "compound" or len(about) < 2:
        return about
    rotation, carried = np.broadcast_to(IDENTITY_QUAT, (*angles.shape[:-1], 4)), []
    for number, axis in enumerate(about):
        carried.append(rotate(rotation, axis))
        rotation = multiply(rotation, from_rotation_vector(angles[..., number, None] * axis))
    return np.stack(carried, axis=-2)


def _unwrapped(angles: Array, before: Array) -> Array:
    """Whole turns are counted, so the rounding is the same however the steps were batched."""
    turns = np.round(np.diff(np.vstack([before, angles]), axis=0) / (2 * np.pi)).cumsum(axis=0)
    return np.asarray(angles - 2 * np.pi * turns)
