"""A scene's shapes as an engine collides them, and as a replay draws them."""

import itertools
from dataclasses import dataclass

import numpy as np
import trimesh

from steelviz_replay.format import Shape, ShapeType
from steelviz_solver.errors import SceneError
from steelviz_solver.rotations import Array, as_tuple, compose, from_rotation_vector
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Body, Geom

# Rapier's and Jolt's round shapes lie along y, and a scene's along z.
Y_TO_Z = (0.0, 0.0, 0.0, *from_rotation_vector((np.pi / 2, 0, 0)).tolist())
_SIDES = 64


@dataclass(frozen=True)
class Collider:
    body: int  # Among all of the model's bodies.
    geom: Geom
    points: Array | None  # If the engine is to collide their hull.

    @property
    def kind(self) -> str:
        return self.geom.kind if self.points is None else "convex_mesh"


def colliders_of(bodies: list[Body], hulls: tuple[str, ...]) -> list[Collider]:
    colliders = []
    for index, body in enumerate(bodies):
        for geom in filter(collides, body.geoms):
            points = _hull_of(geom) if geom.mesh is not None or geom.kind in hulls else None
            colliders.append(Collider(index, geom, points))
    return colliders


def collides(geom: Geom) -> bool:
    return geom.collides and geom.group != 0


def apart_pairs(contents: Contents, bodies: list[Body], title: str) -> set[tuple[int, int]]:
    """The bodies that must not collide, with the lower index first."""
    index = {body.name: number for number, body in enumerate(bodies)}
    apart = {
        frozenset((joint.parent, joint.child))
        for joint in contents.joints.values()
        if joint.parent and not joint.collide
    }
    filtered = {frozenset(pair) for pair in contents.never_collide}
    suspects = {frozenset((first[0], second[0])) for first, second in contents.never_collide}
    odd = [body.name for body in bodies if any(geom.group not in (0, 1) for geom in body.geoms)]
    suspects |= set(map(frozenset, itertools.product(odd, index)))
    for pair in (pair for pair in suspects - apart if len(pair) == 2):
        first, second = (contents.bodies[name] for name in sorted(pair))
        meets = {
            _groups_meet(a.group, b.group) and frozenset(((first.name, i), (second.name, j))) not in filtered
            for (i, a), (j, b) in itertools.product(enumerate(first.geoms), enumerate(second.geoms))
            if collides(a) and collides(b)
        }
        if len(meets) > 1 and "dynamic" in (first.motion, second.motion):
            raise SceneError(
                f"On {title}, steelviz cannot let only some shapes of {first.name!r} and {second.name!r} collide. "
                "Give each such shape a body of its own, or run the scene on Steel."
            )
        if meets == {False}:
            apart.add(pair)
    return {(min(ends), max(ends)) for ends in ([index[name] for name in pair] for pair in apart)}


def drawn_shapes(contents: Contents, index: dict[str, int]) -> list[Shape]:
    return [
        Shape(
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


def _groups_meet(first: int, second: int) -> bool:
    """Newton's rule: a positive group meets itself and the negative ones, and a negative one all but itself."""
    return first == second if min(first, second) > 0 else first != second


def _hull_of(geom: Geom) -> Array:
    if geom.mesh is not None:
        return np.asarray(geom.mesh.points.astype(float) * geom.size)
    if geom.kind == "ellipsoid":
        return np.asarray(trimesh.creation.icosphere(subdivisions=2).vertices * geom.size)
    (radius, half, _), angles = geom.size, np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    rim = np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(_SIDES, -half)], axis=1)
    return np.vstack([rim, (0, 0, half)])
