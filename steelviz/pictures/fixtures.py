"""Tethers, and the arrowheads that drift on conveyors, as the player draws them."""

import numpy as np

from steelviz_replay.fixtures import Conveyor, Tether
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import transform

_PIECES = 16
# Rays from the middle of a bar, and the corners of its sides: of which end, and on which ray.
_AROUND = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_ENDS = np.tile([0, 0, 1, 0, 1, 1], 4)
_RAYS = (np.arange(4)[:, None] + [0, 1, 1, 0, 1, 0]).ravel() % 4


def cord_of(tether: Tether, pose: Array, offset: Array) -> Array:
    """Its triangles, with its body at `pose` and its world at `offset`. A slack one hangs as a parabola."""
    start, end = tether.anchor + offset, transform(pose, tether.point) + offset
    span, shares = float(np.linalg.norm(end - start)), np.linspace(0, 1, _PIECES + 1)[:, None]
    slack = max(0.0, tether.length - span)
    sag = np.sqrt(3 * span * slack / 8 + slack**2 / 4)
    points = start + shares * (end - start) - 4 * sag * shares * (1 - shares) * (0, 0, 1)
    return _bars(points[:-1], points[1:], (tether.length or span) / 200)


def arrowheads_of(conveyor: Conveyor, pose: Array, offset: Array, time: float) -> Array:
    points, velocities = np.reshape(conveyor.marks, (-1, 2, 3)).transpose(1, 0, 2)
    speeds = np.linalg.norm(velocities, axis=1, keepdims=True)
    if not (speeds.any() and conveyor.spacing):
        return np.zeros((0, 3, 3))
    period = conveyor.spacing / speeds.max()
    middles = points + velocities * (time % period - period / 2)
    ahead = velocities / np.maximum(speeds, 1e-30) * conveyor.spacing / 16
    ends = np.vstack([middles - ahead + side * np.cross(conveyor.normal, ahead) for side in (-3, 3)])
    return np.asarray(transform(pose, _bars(ends, np.tile(middles + ahead, (2, 1)), conveyor.spacing / 40)) + offset)


def _bars(starts: Array, ends: Array, radius: float) -> Array:
    is_long = np.linalg.norm(ends - starts, axis=1) > 0
    starts, ends = starts[is_long], ends[is_long]
    first = np.cross(ends - starts, np.eye(3)[np.abs(ends - starts).argmin(axis=1)])
    across = np.stack([first, np.cross(ends - starts, first)], axis=1)
    rays = _AROUND @ (radius * across / np.linalg.norm(across, axis=-1, keepdims=True))
    return np.asarray(np.stack([starts, ends], axis=1)[:, _ENDS] + rays[:, _RAYS]).reshape(-1, 3, 3)
