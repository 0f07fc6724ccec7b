"""A scene's shapes as an engine collides them, and as a replay draws them."""

from dataclasses import dataclass

import numpy as np
import trimesh

from steelviz_replay.format import Shape, ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import as_tuple, compose, from_rotation_vector
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, Geom
from steelviz_solver.spec.hull import convex_hull
from steelviz_solver.spec.surfaces import surface_triangles

# Rapier's and Jolt's round shapes lie along y, and a scene's along z.
Y_TO_Z = (0.0, 0.0, 0.0, *from_rotation_vector((np.pi / 2, 0, 0)).tolist())
_SIDES = 64


@dataclass(frozen=True)
class Collider:
    body: int  # Among all of the model's bodies.
    place: int  # Among the shapes of the scene's body.
    geom: Geom
    points: Array | None  # If the engine is to collide their hull.

    @property
    def kind(self) -> str:
        return self.geom.kind if self.points is None else "convex_mesh"


def colliders_of(bodies: list[Body], hulls: tuple[str, ...]) -> list[Collider]:
    colliders = []
    for index, body in enumerate(bodies):
        for place, geom in enumerate(body.geoms):
            if collides(geom) and not is_flat(geom):
                points = _hull_of(geom) if geom.mesh is not None or geom.kind in hulls else None
                colliders.append(Collider(index, place, geom, points))
    return colliders


def collides(geom: Geom) -> bool:
    return geom.collides and geom.group != 0


def is_flat(geom: Geom) -> bool:
    """Whether it is a triangle mesh that has no hull."""
    return geom.kind == "mesh" and geom.mesh is not None and convex_hull(geom.mesh.points) is None


def drawn_shapes(contents: Contents, index: dict[str, int]) -> list[Shape]:
    return [
        _drawn_terrain(body, geom)
        if geom.heights
        else Shape(
            b=-1 if body.motion == "static" else index[body.name],
            t=int(ShapeType[geom.kind.upper()]),
            s=list(geom.size),
            x=list(as_tuple(compose(body.pose, geom.pose)) if body.motion == "static" else geom.pose),
            v=None if geom.mesh is None else np.round(geom.mesh.vertices.astype(float), 7).ravel().tolist(),
            i=None if geom.mesh is None else geom.mesh.faces.ravel().tolist(),
            c=geom.color,
        )
        for body in contents.bodies.values()
        for geom in body.geoms
    ]


def _drawn_terrain(body: Body, geom: Geom) -> Shape:
    points, faces = surface_triangles(geom)
    pose, vertices = list(as_tuple(compose(body.pose, geom.pose))), np.round(points.astype(float), 7).ravel().tolist()
    return Shape(
        b=-1, t=int(ShapeType.MESH), s=[1.0] * 3, x=pose, v=vertices, i=faces.ravel().tolist(), c=geom.color, g=True
    )


def _hull_of(geom: Geom) -> Array:
    if geom.mesh is not None:
        return np.asarray(geom.mesh.points.astype(float) * geom.size)
    if geom.kind == "ellipsoid":
        return np.asarray(trimesh.creation.icosphere(subdivisions=2).vertices * geom.size)
    (radius, half, _), angles = geom.size, np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    rim = np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(_SIDES, -half)], axis=1)
    return np.vstack([rim, (0, 0, half)])
