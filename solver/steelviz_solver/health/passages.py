"""Whether the middle of a shape goes through another shape."""

from typing import Any

import numpy as np

from steelviz_replay.format import MESH_TYPES, ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.health.contacts import into_shape, middles
from steelviz_solver.health.evidence import Evidence, stretches


def passage(evidence: Evidence, mover: int, wall: int, least_move: float = 0.0) -> int | None:
    """The sample in which the mover's middle has first entered the wall, if it then leaves on the far side.

    A wall of triangles is tested only against the steps that are longer than `least_move`.
    """
    geometry = evidence.geometry
    if (
        geometry.is_known[wall] and geometry.of.kind[wall] not in MESH_TYPES
    ):  # A mesh may reach further from its middle.
        offsets = middles(evidence, mover) - middles(evidence, wall)
        apart, closing = (np.sqrt(np.einsum("si,si->s", each, each)) for each in (offsets, np.diff(offsets, axis=0)))
        if (apart[1:] > geometry.radius[wall] + closing).all():
            return None
    path = into_shape(evidence, wall, middles(evidence, mover)[:, None], slice(None))[0][:, 0]
    bodies = [body for body in geometry.of.body[[mover, wall]] if body >= 0]
    is_travel, moves = ~evidence.teleported[1 : evidence.samples, bodies].any(axis=1), np.diff(path, axis=0)
    if geometry.of.kind[wall] == ShapeType.MESH:
        is_fast = is_travel & (np.linalg.norm(moves, axis=-1) > least_move)
        return _through_mesh(evidence, wall, path, np.flatnonzero(is_fast))
    distances = geometry.distance(wall, path)
    if geometry.is_plane[wall]:
        entries = np.flatnonzero(is_travel & (path[:-1, 2] > 0) & (path[1:, 2] <= 0) & (distances[1:] <= 0))
        is_lost = len(entries) and path[entries[-1] + 1 :, 2].min() < -geometry.radius[mover] and path[-1, 2] < 0
        return int(entries[-1]) + 1 if is_lost else None
    near = np.flatnonzero(is_travel & (distances[:-1] + distances[1:] <= np.linalg.norm(moves, axis=-1)))
    if not len(near):
        return None
    is_inside = np.zeros(len(moves), bool)
    # Between two frames a body may have curved round an edge, so it has to go deep to count.
    graze = 0.5 * geometry.half[wall].min() if evidence.is_bare else 0
    is_inside[near] = _least_distance(evidence, wall, path[near], moves[near]) < -graze
    for start, end in stretches(is_inside):
        way_in = moves[start]
        is_onward = moves[end - 1] @ way_in > 0.7 * np.linalg.norm(moves[end - 1]) * np.linalg.norm(way_in)
        if distances[start] > 0 and distances[end] > 0 and is_onward and (path[end] - path[start]) @ way_in > 0:
            return start + 1
    return None


def _least_distance(evidence: Evidence, wall: int, starts: Array, moves: Array) -> Array:
    """Along each move. The distance to a convex shape has one minimum, so a grid can close in on it."""
    low, width, grid = np.zeros(len(starts)), 1.0, np.linspace(0, 1, 17)
    for _ in range(5):
        shares = np.clip(low[:, None] + width * grid, 0, 1)
        distances = evidence.geometry.distance(wall, starts[:, None] + shares[..., None] * moves[:, None])
        low, width = low + width * (grid[distances.argmin(axis=1)] - grid[1]), 2 * width * grid[1]
    return np.asarray(distances.min(axis=1))


def _triangles(evidence: Evidence, wall: int) -> tuple[Array, Any, float]:
    """Their corners, a tree of their centres, and how far a corner lies from its centre at most."""
    from scipy.spatial import cKDTree

    vertices, faces = evidence.geometry.of.mesh(wall)
    corners = (vertices * evidence.geometry.of.size[wall])[faces]
    centres = corners.mean(axis=1)
    return corners, cKDTree(centres), float(np.linalg.norm(corners - centres[:, None], axis=-1).max())


def _through_mesh(evidence: Evidence, wall: int, path: Array, steps: Array) -> int | None:
    if not len(steps):
        return None
    corners, tree, spread = evidence.derived(_triangles, int(wall))
    for step in steps.tolist():
        move = path[step + 1] - path[step]
        if not (near := tree.query_ball_point(path[step] + move / 2, spread + np.linalg.norm(move) / 2)):
            continue
        spokes = corners[near] - path[step]
        fans = np.cross(spokes, np.roll(spokes, 1, axis=1))
        volumes = (fans[:, 0] * spokes[:, 1]).sum(axis=-1)
        sides = (fans @ move) * np.sign(volumes)[:, None]
        if ((sides >= 0).all(axis=1) & (sides.sum(axis=1) > np.abs(volumes))).any():
            return int(step) + 1
    return None
