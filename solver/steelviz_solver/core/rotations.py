"""Quaternions as xyzw, and poses as a position followed by a quaternion. Leading axes broadcast."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from steelviz_solver.core.arrays import Array

IDENTITY_QUAT = (0.0, 0.0, 0.0, 1.0)
IDENTITY_POSE = (0.0, 0.0, 0.0, *IDENTITY_QUAT)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def _cross(a: Array, b: Array) -> Array:
    """The same bits as `np.cross`, whose checks take most of the time of placing a robot."""
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


def rotate(quaternion: ArrayLike, vector: ArrayLike) -> Array:
    q, v = np.asarray(quaternion), np.asarray(vector)
    twice_cross = 2 * _cross(q[..., :3], v)
    return np.asarray(v + q[..., 3:] * twice_cross + _cross(q[..., :3], twice_cross))


def inverse(quaternion: ArrayLike) -> Array:
    return np.asarray(np.multiply(quaternion, (-1, -1, -1, 1)))


def multiply(first: ArrayLike, second: ArrayLike) -> Array:
    """The turn `second`, followed by `first`."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    vector = a[..., 3:] * b[..., :3] + b[..., 3:] * a[..., :3] + _cross(a[..., :3], b[..., :3])
    scalar = a[..., 3:] * b[..., 3:] - (a[..., :3] * b[..., :3]).sum(axis=-1, keepdims=True)
    return np.concatenate([vector, scalar], axis=-1)


def from_rotation_vector(vector: ArrayLike) -> Array:
    """The turn about `vector`, by its length in radians."""
    v = np.asarray(vector, dtype=float)
    angle = np.linalg.norm(v, axis=-1, keepdims=True)
    return np.concatenate([v / 2 * np.sinc(angle / (2 * np.pi)), np.cos(angle / 2)], axis=-1)


def to_rotation_vector(quaternion: ArrayLike) -> Array:
    """The short way round."""
    q = np.asarray(quaternion, dtype=float)
    q = np.where(q[..., 3:] < 0, -q, q)
    half_angle = np.arctan2(np.linalg.norm(q[..., :3], axis=-1, keepdims=True), q[..., 3:])
    return np.asarray(2 * q[..., :3] / np.sinc(half_angle / np.pi))


def from_rpy(rpy: ArrayLike) -> Array:
    """Roll, pitch and yaw about the fixed x, y and z axes, in that order, as in URDF."""
    roll, pitch, yaw = (from_rotation_vector(np.multiply(rpy, axis)) for axis in np.eye(3))
    return multiply(yaw, multiply(pitch, roll))


def transform(pose: ArrayLike, point: ArrayLike) -> Array:
    frame = np.asarray(pose)
    return np.asarray(frame[..., :3] + rotate(frame[..., 3:], point))


def compose(outer: ArrayLike, inner: ArrayLike) -> Array:
    """`inner`, which is given in the frame `outer`, in the frame that `outer` is given in."""
    a, b = np.asarray(outer, dtype=float), np.asarray(inner, dtype=float)
    return np.concatenate([transform(a, b[..., :3]), multiply(a[..., 3:], b[..., 3:])], axis=-1)


def relative(frame: ArrayLike, pose: ArrayLike) -> Array:
    """`pose` as seen from `frame`."""
    a, b = np.asarray(frame, dtype=float), np.asarray(pose, dtype=float)
    back = inverse(a[..., 3:])
    return np.concatenate([rotate(back, b[..., :3] - a[..., :3]), multiply(back, b[..., 3:])], axis=-1)


def as_tuple(array: ArrayLike) -> Any:
    return tuple(np.asarray(array, dtype=float).tolist())
