"""A replay's shapes as triangles."""

import functools

import numpy as np

from steelviz_replay.format import MESH_TYPES, Shape, ShapeType
from steelviz_solver.core.arrays import Array

_SQUARE = np.array([[(-1, -1, 0), (1, -1, 0), (1, 1, 0)], [(-1, -1, 0), (1, 1, 0), (-1, 1, 0)]]) / 2


def is_endless(shape: Shape) -> bool:
    return shape.t == ShapeType.PLANE and 0 in shape.s[:2]


def triangles_of(shape: Shape, segments: int) -> Array:
    """(triangles, 3, 3), in the shape's own frame."""
    size = shape.s
    if shape.t in MESH_TYPES:
        return np.asarray(np.reshape(shape.v or [], (-1, 3))[np.array(shape.i, int).reshape(-1, 3)] * size)
    if shape.t == ShapeType.PLANE:
        return np.asarray(_SQUARE * (size[0], size[1], 1))
    if shape.t == ShapeType.CAPSULE:
        ball = _unit(ShapeType.CAPSULE, segments)  # Of radius and half height 1.
        return np.asarray(ball * size[0] + np.sign(ball[..., 2:]) * (0, 0, size[1] - size[0]))
    is_round = shape.t in (ShapeType.CYLINDER, ShapeType.CONE)
    scale = size[0] if shape.t == ShapeType.SPHERE else (size[0], size[0], size[1]) if is_round else size
    return np.asarray(_unit(ShapeType(shape.t), segments) * scale)


@functools.cache
def _unit(kind: ShapeType, segments: int) -> Array:
    """An outline of (radius, height), turned about z. trimesh can do that, but takes longer to import than a still."""
    quarter = np.linspace(0, np.pi / 2, segments // 4 + 1)
    cap = np.column_stack([np.cos(quarter), np.sin(quarter)])
    outlines = {
        ShapeType.BOX: [(0, -1), (2**0.5, -1), (2**0.5, 1), (0, 1)],
        ShapeType.CYLINDER: [(0, -1), (1, -1), (1, 1), (0, 1)],
        ShapeType.CONE: [(0, -1), (1, -1), (0, 1)],
        ShapeType.CAPSULE: [*(cap[::-1] * (1, -1) - (0, 1)), *(np.add(cap, (0, 1)))],
    }
    radius, height = np.array(outlines.get(kind, [*(cap[:0:-1] * (1, -1)), *cap])).T[..., None]
    angles = np.pi / 4 + np.linspace(0, 2 * np.pi, 1 + (4 if kind == ShapeType.BOX else segments))
    grid = np.stack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), height), axis=-1).round(12)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.concatenate([np.stack((a, b, c), axis=2)[1:], np.stack((a, c, d), axis=2)[:-1]]).reshape(-1, 3, 3)
    if kind == ShapeType.BOX:  # A fan at each end would make it 16 triangles.
        bottom, top = grid[1, :4], grid[2, :4]
        ends = [bottom[[0, 2, 1]], bottom[[0, 3, 2]], top[[0, 1, 2]], top[[0, 2, 3]]]
        return np.concatenate([triangles[np.ptp(triangles[..., 2], axis=1) > 0], ends])
    return triangles
