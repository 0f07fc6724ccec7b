"""Which shapes come near each other, found in time that grows with their number and not with its square."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, inverse, rotate, transform
from steelviz_solver.health.evidence import Evidence

_STRETCHES, _SHORTEST = 16, 8  # Of a run, each of which is searched by itself; and their fewest samples.
_AT_ONCE = 500_000  # Poses, to bound the memory.


def approaches(evidence: Evidence, is_wanted: Array, reach: Array, *, between_samples: bool) -> list[tuple[int, int]]:
    """Pairs that may meet, of which the first's middle comes within its `reach` of the box around the second.

    `is_wanted` and `reach` are by shape, and one of each pair is wanted.
    """
    geometry, of = evidence.geometry, evidence.geometry.of
    if not is_wanted.any():
        return []
    worlds = of.world[is_wanted]
    shapes = np.flatnonzero(geometry.is_known & ((of.world < 0) | np.isin(of.world, worlds) | (worlds < 0).any()))
    span = max(1, min(max(_SHORTEST, evidence.samples // _STRETCHES), _AT_ONCE // len(shapes)))
    found = np.zeros(0, np.int64)
    for start in range(0, max(1, evidence.samples - 1), span):
        poses = evidence.path.poses[start : start + span + 1]
        poses = np.concatenate([poses, np.broadcast_to(IDENTITY_POSE, (len(poses), 1, 7))], axis=1)[:, of.body[shapes]]
        middles, boxes = transform(poses, geometry.middle[shapes]), compose(poses, geometry.box_pose[shapes])
        centres = middles.mean(axis=0)
        radii = np.linalg.norm(middles - centres, axis=-1).max(axis=0) + np.maximum(geometry.extent, reach)[shapes]
        pairs = _overlapping(centres, radii, of.world[shapes])
        named = shapes[pairs]
        keys = named[:, 0] * len(is_wanted) + named[:, 1]
        is_open = is_wanted[named].any(axis=1) & np.not_equal(*of.body[named].T) & ~geometry.is_plane[named[:, 0]]
        for block in _blocks(np.flatnonzero(is_open & ~np.isin(keys, found)), _AT_ONCE // len(poses)):
            mover, wall = pairs[block].T
            path = rotate(inverse(boxes[:, wall, 3:]), middles[:, mover] - boxes[:, wall, :3])
            outside = np.abs(path) - geometry.half[shapes[wall]]
            if not between_samples:  # All that lies below a plane is in it.
                outside[..., 2] = np.where(geometry.is_plane[shapes[wall]], path[..., 2], outside[..., 2])
            apart = np.linalg.norm(np.maximum(outside, 0), axis=-1)
            if between_samples:
                apart = np.minimum(apart[1:], apart[:-1]) - np.linalg.norm(np.diff(path, axis=0), axis=-1)
            found = np.append(found, keys[block[(apart <= reach[shapes[mover]]).any(axis=0)]])
    return [pair for key in np.sort(found).tolist() if _may_meet(evidence, *(pair := divmod(key, len(is_wanted))))]


def _overlapping(centres: Array, radii: Array, worlds: Array) -> Array:
    """The pairs of balls that overlap in some world, in both orders."""
    from scipy.spatial import cKDTree

    # A fourth coordinate holds the worlds apart, which often lie on top of each other.
    places = np.column_stack([centres, 4 * radii.max() * worlds])
    local, shared = np.flatnonzero(worlds >= 0), np.flatnonzero(worlds < 0)
    found = [np.zeros((0, 2), int)]
    for asking, asked, points in (
        (local, local, places),
        (shared, np.arange(len(worlds)), centres),
        (local, shared, centres),
    ):
        if len(asking) and len(asked):  # The larger of two finds the smaller within twice its own radius.
            near = cKDTree(points[asked]).query_ball_point(points[asking], 2 * radii[asking])
            larger, smaller = np.repeat(asking, list(map(len, near))), asked[np.concatenate(near).astype(int)]
            is_first = (radii[larger] > radii[smaller]) | ((radii[larger] == radii[smaller]) & (larger < smaller))
            touch = np.linalg.norm(centres[larger] - centres[smaller], axis=1) <= radii[larger] + radii[smaller]
            found.append(np.column_stack([larger, smaller])[is_first & touch])
    pairs = np.concatenate(found)
    return np.concatenate([pairs, pairs[:, ::-1]])


def _blocks(entries: Array, size: int) -> Iterator[Array]:
    return (entries[start : start + size] for start in range(0, len(entries), size))


def _may_meet(evidence: Evidence, first: int, second: int) -> bool:
    of = evidence.geometry.of
    if of.may_meet:
        return of.may_meet(first, second)
    bodies = of.body[[first, second]]
    return bool(bodies.min() < 0 or np.not_equal(*evidence.articulation[bodies]))
