"""How far points lie from a shape, and how large shapes are."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from steelviz_replay.format import MESH_TYPES, Shape, ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import transform
from steelviz_solver.results.model_info import Colliders

_AROUND = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_FEW_POINTS = 64


def colliders_from(shapes: Sequence[Shape], body_names: Sequence[str]) -> Colliders:
    """A replay's drawn shapes, as if all of them collided but those that only stand in for visuals."""
    count = len(shapes)

    @functools.cache
    def mesh(index: int) -> tuple[Array, Array]:
        return np.reshape(shapes[index].v or [], (-1, 3)), np.reshape(shapes[index].i or [], (-1, 3))

    return Colliders(
        names=[body_names[each.b] if each.b >= 0 else "ground" if each.t == 1 else "scenery" for each in shapes],
        body=np.array([each.b for each in shapes], int),
        world=np.array([-1 if each.w is None else each.w for each in shapes], int),
        kind=np.array([each.t for each in shapes], int),
        size=np.array([[*each.s, 0, 0][:3] for each in shapes], float).reshape(-1, 3),
        pose=np.array([each.x for each in shapes], float).reshape(-1, 7),
        collides=np.array([each.collides and each.i != [] for each in shapes], bool),
        friction=np.full(count, np.nan),
        gap=np.full(count, np.nan),
        mesh=mesh,
    )


class Geometry:
    """The colliders, each with the box around it: `box_pose` in its body's frame, and `half` along its own axes.

    A shape's `middle` lies inside it if it is convex, and no point of it is further from there than its `extent`.
    """

    def __init__(self, colliders: Colliders) -> None:
        self.of = colliders
        kind, size = colliders.kind[:, None], colliders.size.astype(float)
        is_round = np.isin(kind, (ShapeType.CYLINDER, ShapeType.CONE, ShapeType.CAPSULE))
        self.half = np.where(kind == ShapeType.SPHERE, size[:, :1], np.where(is_round, size[:, [0, 0, 1]], size))
        self.half[:, 2] += np.where(colliders.kind == ShapeType.CAPSULE, size[:, 0], 0)
        self.is_plane = colliders.kind == ShapeType.PLANE
        self.half[self.is_plane] = np.where(size[self.is_plane] > 0, size[self.is_plane] / 2, 1e30) * (1, 1, 0)
        (middle, centre), measured = np.zeros((2, *self.half.shape)), {}
        for shape in np.flatnonzero(np.isin(colliders.kind, MESH_TYPES) & colliders.collides).tolist():
            points = colliders.mesh(shape)[0]
            if id(points) not in measured:  # Worlds share their meshes.
                half = np.ptp(points, axis=0) / 2
                measured[id(points)] = (points, points.mean(axis=0), points.min(axis=0) + half, half)
            middle[shape], centre[shape], self.half[shape] = (part * size[shape] for part in measured[id(points)][1:])
        self.half = np.abs(self.half)
        self.middle = transform(colliders.pose, middle)
        self.box_pose = np.hstack([transform(colliders.pose, centre), colliders.pose[:, 3:]])
        self.radius = np.linalg.norm(self.half, axis=1)
        self.extent = self.radius + np.linalg.norm(middle - centre, axis=1)
        self.is_known = colliders.collides & np.isin(colliders.kind, list(ShapeType))
        self.is_convex = self.is_known & (colliders.kind != ShapeType.MESH)
        self._faces = functools.cache(self._faces_of)
        self._hulls: dict[bytes, Array] = {}

    def distance(self, shape: int, points: Array) -> Array:
        """From points in a convex shape's own frame to it, negative inside. Outside, it may be too small."""
        kind, half = self.of.kind[shape], self.half[shape]
        radial, height = np.hypot(points[..., 0], points[..., 1]), points[..., 2]
        if kind == ShapeType.PLANE:
            return np.asarray(np.maximum(height, (np.abs(points[..., :2]) - half[:2]).max(axis=-1)))
        if kind == ShapeType.BOX:
            return _to_corner(np.abs(points) - half)
        if kind == ShapeType.CYLINDER:
            return _to_corner(np.stack([radial - half[0], np.abs(height) - half[2]], axis=-1))
        if kind == ShapeType.CAPSULE:
            return np.asarray(np.hypot(radial, np.maximum(np.abs(height) - half[2] + half[0], 0)) - half[0])
        if kind == ShapeType.CONE:
            side = (2 * half[2] * radial + half[0] * (height - half[2])) / np.hypot(2 * half[2], half[0])
            return np.asarray(np.maximum(side, -half[2] - height))
        if kind == ShapeType.CONVEX_MESH:
            faces = self._faces(shape)
            return np.asarray((points @ faces[:, :3].T + faces[:, 3]).max(axis=-1))
        return np.asarray((np.linalg.norm(points / half, axis=-1) - 1) * half.min())

    def probes(self, shape: int) -> tuple[Array, float]:
        """Balls of one radius that lie in the shape and touch its surface, with centres in its body's frame."""
        kind, half = self.of.kind[shape], self.half[shape]
        points, radius = _AROUND * half, 0.0
        if kind in (ShapeType.SPHERE, ShapeType.CAPSULE):
            points, radius = np.outer(np.linspace(-1, 1, 5), (0, 0, half[2] - half[0])), half[0]
        elif kind in MESH_TYPES:
            points = self._corners(shape) * self.of.size[shape]
        elif kind == ShapeType.ELLIPSOID:
            points = points / np.linalg.norm(_AROUND, axis=1, keepdims=True)
        elif kind != ShapeType.BOX:
            points[:, :2] /= np.maximum(np.linalg.norm(_AROUND[:, :2], axis=1, keepdims=True), 1)
            points[:, :2] *= (1 - _AROUND[:, 2:]) / 2 if kind == ShapeType.CONE else 1
        return transform(self.of.pose[shape], points), float(radius)

    def _corners(self, shape: int) -> Array:
        """Of a mesh's hull, one of which is always its deepest point in a plane."""
        from scipy.spatial import ConvexHull

        points = self.of.mesh(shape)[0]
        if len(points) > _FEW_POINTS and (key := points.tobytes()) not in self._hulls:
            self._hulls[key] = points[ConvexHull(points, qhull_options="QJ").vertices]  # That takes a flat one too.
        return self._hulls[key] if len(points) > _FEW_POINTS else points

    def _faces_of(self, shape: int) -> Array:
        from scipy.spatial import ConvexHull, QhullError

        try:
            return np.asarray(ConvexHull(self.of.mesh(shape)[0] * self.of.size[shape]).equations)
        except QhullError:  # It is flat, and so has no inside.
            return np.array([[0, 0, 0, np.inf]])


def _to_corner(excess: Array) -> Array:
    return np.asarray(np.linalg.norm(np.maximum(excess, 0), axis=-1) + np.minimum(excess.max(axis=-1), 0))
