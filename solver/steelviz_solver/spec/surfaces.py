"""The triangles of a shape, and how its surface moves."""

import numpy as np

from steelviz_replay.height_fields import grid_triangles
from steelviz_solver.core.arrays import Array
from steelviz_solver.spec.data import Geom

_SIDES = 64


def surface_velocity(geom: Geom, points: Array) -> Array:
    """At points of the shape's own frame, and in that frame."""
    return np.asarray(geom.surface_velocity + np.cross(geom.surface_spin, points))


def surface_triangles(geom: Geom) -> tuple[Array, Array]:
    """Vertices and faces in the shape's own frame, at its size. A plane has none."""
    a, b, c = geom.size
    if geom.heights is not None:
        return grid_triangles(geom.heights.grid * c, a, b)
    if geom.mesh is not None:
        return geom.mesh.points * geom.size, geom.mesh.triangles
    from trimesh import creation

    made = {
        "box": lambda: creation.box(2 * np.array(geom.size)),
        "cylinder": lambda: creation.cylinder(a, 2 * b, sections=_SIDES),
        "cone": lambda: creation.cone(a, 2 * b, sections=_SIDES).apply_translation((0, 0, -b)),
        "capsule": lambda: creation.capsule(2 * b, a, count=[_SIDES // 4, _SIDES // 2]),
        "sphere": lambda: creation.icosphere(radius=a),
        "ellipsoid": lambda: creation.icosphere().apply_scale(geom.size),
    }[geom.kind]()
    return np.asarray(made.vertices), np.asarray(made.faces)
