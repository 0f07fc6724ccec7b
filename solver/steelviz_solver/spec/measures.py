"""Volumes, masses and extents."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import compose, inverse, rotate, transform
from steelviz_solver.spec.data import Body, Geom, Inertial


def geom_volume(geom: Geom) -> float:
    a, b, c = geom.size
    if geom.mesh is not None:
        return abs(float(np.linalg.det(geom.mesh.points[geom.mesh.triangles].astype(float)).sum()) * a * b * c) / 6
    if geom.heights is not None:
        return 0.0
    ball, tube = 4 / 3 * math.pi * a**3, 2 * math.pi * a**2 * b
    volumes = {"sphere": ball, "cylinder": tube, "capsule": ball + tube, "cone": tube / 3, "plane": 0.0}
    return volumes.get(geom.kind, a * b * c * (8 if geom.kind == "box" else 4 / 3 * math.pi))


def volume_of(body: Body) -> float:
    return body.volume or sum(map(geom_volume, body.geoms))


def mass_of(body: Body) -> float:
    from_shapes = sum(geom.density * geom_volume(geom) for geom in body.geoms if geom.density)
    return from_shapes + (body.inertial.mass if body.inertial else 0.0)


def with_mass_times(body: Body, factor: float) -> Body:
    lump = body.inertial
    return body.but(
        geoms=tuple(geom.but(density=geom.density * factor) for geom in body.geoms),
        inertial=lump and inertial_of(lump.mass * factor, lump.center, np.multiply(lump.inertia, factor)),
    )


def inertial_of(mass: float, center: ArrayLike, inertia: ArrayLike) -> Inertial:
    matrix = np.asarray(inertia, dtype=float).reshape(3, 3)
    return Inertial(mass=float(mass), center=np.asarray(center, dtype=float).tolist(), inertia=matrix.tolist())


def joined_inertial(bodies: Iterable[Body]) -> Inertial | None:
    """The explicit masses of `bodies` as one, in the world's frame."""
    lumps = [(body.inertial, body.pose) for body in bodies if body.inertial and body.inertial.mass]
    if not lumps:
        return None
    masses = [lump.mass for lump, _ in lumps]
    centers = [transform(pose, lump.center) for lump, pose in lumps]
    center, total = np.average(centers, axis=0, weights=masses), np.zeros((3, 3))
    for (lump, pose), own_center in zip(lumps, centers, strict=True):
        rotation, arm = rotate(pose[3:], np.eye(3)).T, own_center - center
        total += rotation @ lump.inertia @ rotation.T + lump.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm))
    return inertial_of(sum(masses), center, total)


def reach(kind: str, size: Sequence[float], directions: Array, points: Array | None) -> Array:
    """How far a shape extends along each of the unit `directions`, which are in its own frame."""
    if points is not None:
        return np.asarray((points * size @ directions.T).max(axis=0))
    radius, half = size[0], size[1]
    across, along = np.hypot(directions[:, 0], directions[:, 1]), directions[:, 2]
    reaches: dict[str, Callable[[], Array]] = {
        "sphere": lambda: np.full(len(directions), radius),
        "capsule": lambda: radius + half * np.abs(along),
        "cylinder": lambda: radius * across + half * np.abs(along),
        "cone": lambda: np.maximum(half * along, radius * across - half * along),
        "ellipsoid": lambda: np.linalg.norm(directions * size, axis=1),
    }
    return np.asarray(reaches[kind]() if kind in reaches else np.abs(directions) @ size)


def shape_bounds(kind: str, size: Sequence[float], pose: Array, points: Array | None) -> Array:
    """The lowest and the highest corner of the box around a shape at `pose`: (2, 3)."""
    axes = rotate(inverse(pose[3:]), np.eye(3))
    return np.asarray(pose[:3] + np.array([-reach(kind, size, -axes, points), reach(kind, size, axes, points)]))


def unscaled_points(geom: Geom) -> Array | None:
    """Those that span a shape which its size alone does not describe."""
    if geom.heights is not None:
        return np.array(list(itertools.product((-1, 1), (-1, 1), np.quantile(geom.heights.values, (0, 1)))))
    return geom.mesh.points if geom.mesh else None


def bounds_of(bodies: Iterable[Body]) -> Array:
    """The box around the bodies at the start, as (2, 3). Planes have no extent, and do not count."""
    boxes = [
        shape_bounds(geom.kind, geom.size, compose(body.pose, geom.pose), unscaled_points(geom))
        for body in bodies
        for geom in body.geoms
        if geom.kind != "plane"
    ]
    return enclosing(boxes)


def enclosing(boxes: Sequence[Array]) -> Array:
    return np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))]) if boxes else np.zeros((2, 3))
