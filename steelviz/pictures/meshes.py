"""Meshes that are ready to be drawn, and those of a replay's primitive shapes."""

import functools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from steelviz_replay.format import Shape, ShapeType
from steelviz_solver.core.arrays import Array

_SQUARE = np.array([[(-1, -1, 0), (1, -1, 0), (1, 1, 0)], [(-1, -1, 0), (1, 1, 0), (-1, 1, 0)]]) / 2
_DIRECTIONS = np.array([each for each in np.ndindex(3, 3, 3) if each != (1, 1, 1)]) - 1.0
_CREASE = np.cos(np.radians(40))  # Faces that meet at more than this keep an edge between them.
_MOST_NEIGHBOURS = 8
_CELLS = 2**20  # Along each axis, so that three of them fit into one integer.


@dataclass(frozen=True, eq=False)
class Mesh:
    """`normals`, `uv` and `shades`, which is a factor on the colour, are by triangle and corner."""

    points: Array
    faces: Array
    normals: Array
    uv: Array
    shades: Array
    is_closed: bool  # Then its inside is never seen.

    @classmethod
    def of(cls, points: Array, faces: Array, uv: Array | None = None, *, is_terrain: bool = False) -> Self:
        """`uv` is by point. Terrain is darker where it is lower."""
        corners = np.asarray(points, float)[faces]
        heights = corners[..., 2]
        shades = 1.1 - 0.37 * (heights.max() - heights) / (np.ptp(heights) or 1) if is_terrain else 1
        firsts, welded = _clusters(points, 0)
        welded = welded[faces]
        return cls(
            np.asarray(points[firsts], np.float32),
            welded,
            _corner_normals(corners, welded),
            np.zeros((len(faces), 3, 2), np.float32) if uv is None else uv[faces].astype(np.float32),
            np.full(faces.shape, shades, np.float32),
            _is_closed(corners, welded),
        )

    @classmethod
    def of_triangles(cls, triangles: Array) -> Self:
        return cls.of(triangles.reshape(-1, 3), np.arange(triangles.size // 3).reshape(-1, 3))

    def coarser(self, cell: Array) -> Self:
        """With the points in each cell of a grid as one. A mesh keeps two cells each way, so that it stays in sight."""
        if len(self.faces) <= 12:
            return self
        firsts, merged = _clusters(self.points, cell)
        faces = merged[self.faces]
        kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        by_corner = {name: getattr(self, name)[kept] for name in ("normals", "uv", "shades")}
        return replace(self, points=self.points[firsts], faces=faces[kept], **by_corner)

    @functools.cached_property
    def outline(self) -> Array:
        """Its furthest points in 26 directions."""
        return np.asarray(self.points[np.unique((self.points @ _DIRECTIONS.T).argmax(axis=0))])


def is_endless(shape: Shape) -> bool:
    return shape.t == ShapeType.PLANE and 0 in shape.s[:2]


def primitive(kind: int, size: list[float], segments: int) -> tuple[Mesh, tuple[float, ...], float]:
    """A mesh that all of its kind share, its scale, and how far its two halves then move apart along z."""
    mesh = _unit_mesh(kind, segments)
    match kind:
        case ShapeType.PLANE:
            return mesh, (size[0], size[1], 1), 0
        case ShapeType.SPHERE:
            return mesh, (size[0],) * 3, 0
        case ShapeType.CAPSULE:
            return mesh, (size[0],) * 3, size[1] - size[0]
        case ShapeType.CYLINDER | ShapeType.CONE:
            return mesh, (size[0], size[0], size[1]), 0
    return mesh, tuple(size), 0


def ball_seen_along(axes: Array) -> Mesh:
    """For particles: a cone of few triangles, which looks like a ball to a camera with those axes."""
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    points = np.vstack([np.column_stack([np.cos(angles), np.sin(angles)]) @ axes[:2], -axes[2]])
    faces = np.array([((side + 1) % 8, side, 8) for side in range(8)])
    normals = (points - 0.4 * axes[2]).astype(np.float32)
    return replace(Mesh.of(points, faces), normals=normals[faces], is_closed=False)


def _clusters(points: Array, cell: Array | float) -> tuple[Array, Array]:
    """One point of each cell that holds any, and for each point the place of its cell among those."""
    known = np.nan_to_num(np.asarray(points, float))
    low, high = known.min(axis=0), known.max(axis=0)
    sides = np.maximum(cell, np.maximum(high - low, 1e-30) / _CELLS)
    x, y, z = np.floor((known - (low + high) / 2) / sides).astype(np.int64).T + _CELLS // 2 + 1
    _, firsts, cells = np.unique(x << 42 | y << 21 | z, return_index=True, return_inverse=True)
    return firsts, cells


def _corner_normals(corners: Array, faces: Array) -> Array:
    """The mean of the faces that share the corner, but for those beyond a crease."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    sides = np.roll(corners, -1, axis=1) - corners
    sides /= np.maximum(np.linalg.norm(sides, axis=2, keepdims=True), 1e-300)
    angles = np.arccos(-(sides * np.roll(sides, 1, axis=1)).sum(axis=2).clip(-1, 1))
    order = np.argsort(faces, axis=None, kind="stable")
    points, own = faces.ravel()[order], np.ascontiguousarray(normals[order // 3].T, np.float32)
    weighted = own * angles.ravel()[order].astype(np.float32)
    sums = weighted + 1e-6 * own
    for step in range(1, _MOST_NEIGHBOURS + 1):
        is_smooth = (points[step:] == points[:-step]) & ((own[:, step:] * own[:, :-step]).sum(axis=0) > _CREASE)
        sums[:, step:] += weighted[:, :-step] * is_smooth
        sums[:, :-step] += weighted[:, step:] * is_smooth
    result = np.empty((len(order), 3), np.float32)
    result[order] = (sums / np.maximum(np.linalg.norm(sums, axis=0), 1e-30)).T
    return result.reshape(-1, 3, 3)


def _is_closed(corners: Array, faces: Array) -> bool:
    """Each edge is walked once each way, and the faces look outwards."""
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    is_paired = (np.sort(starts << 32 | ends) == np.sort(ends << 32 | starts)).all()
    return bool(is_paired and (np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum() > 0)


@functools.cache
def _unit_mesh(kind: int, segments: int) -> Mesh:
    return Mesh.of_triangles(_SQUARE if kind == ShapeType.PLANE else _unit(ShapeType(kind), segments))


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
