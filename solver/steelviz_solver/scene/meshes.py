"""A body from a triangle mesh."""

import numbers
from typing import Any

import numpy as np
import trimesh

from steelviz_replay.errors import did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_TRIANGLES
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import Body, Geom, Mesh
from steelviz_solver.spec.decomposition import convex_parts
from steelviz_solver.spec.measures import bounds_of, inertial_of
from steelviz_solver.spec.mesh_files import read_mesh

COLLISIONS = ("convex", "decompose", "mesh", "sdf")
_DENSITY = 1000.0
_SMALLEST, _LARGEST_MOVING = 5e-5, 10.0  # m
_LEAST_VOLUME, _MOST_MOMENT = 1e-12, 1e12  # That a scene can hold.
_IN_MILLIMETRES = "A scene is in metres: if the mesh is in millimetres, give it scale=0.001."


def mesh_body(
    name: str,
    path: PathLike | None,
    vertices: Any,
    faces: Any,
    scale: Any,
    collision: str,
    subject: str,
    *,
    is_static: bool = False,
) -> Body:
    if collision not in COLLISIONS:
        raise SceneError(
            f"{subject}: collision must be one of {', '.join(map(repr, COLLISIONS))}; "
            f"got {shown(collision)}.{did_you_mean(collision, COLLISIONS)}"
        )
    if (path is None) == (vertices is None and faces is None):
        raise SceneError(f"{subject} needs either a file's path, or vertices and faces. Give one of the two.")
    factors = kinds.LENGTHS.check((scale,) * 3 if isinstance(scale, numbers.Real) else scale, subject, "scale")
    if path is not None:
        vertices, faces = read_mesh(path, subject)
    surface = _surface(vertices, faces, factors, subject)
    is_flat = np.linalg.matrix_rank(surface.vertices - surface.vertices[0], tol=1e-7 * surface.scale) < 3
    if is_flat and collision != "mesh":
        raise SceneError(f'{subject} is flat, so it has no inside. Use collision="mesh" and static=True.')
    if collision == "decompose" and not surface.is_watertight:
        raise SceneError(
            f"{subject} is not closed, so it has no inside to decompose. Mend its holes, "
            'or use collision="convex" or "mesh".'
        )
    geoms = _colliders(surface, collision, subject)
    if is_flat:
        return Body(name=name, geoms=geoms)
    solid = surface if surface.is_watertight else surface.convex_hull
    if solid.volume < _LEAST_VOLUME:
        raise SceneError(
            f"{subject} encloses {solid.volume:.2g} m³, and the least that can be run is {_LEAST_VOLUME:g}. "
            "Give it a larger scale."
        )
    if _DENSITY * max(solid.volume, np.abs(solid.moment_inertia).max()) > _MOST_MOMENT:
        if is_static:  # Its mass is never used.
            return Body(name=name, geoms=geoms)
        raise SceneError(f"{subject} spans {solid.extents.max():.4g} m, which is too large to move. {_IN_MILLIMETRES}")
    lump = inertial_of(_DENSITY * solid.volume, solid.center_mass, _DENSITY * solid.moment_inertia)
    return Body(name=name, geoms=geoms, inertial=lump, volume=float(solid.volume))


def size_notes(body: Body) -> list[str]:
    """Most CAD programs write millimetres, and a mesh file seldom says so."""
    size = float(np.ptp(bounds_of([body]), axis=0).max())
    is_suspect = body.motion != "static" and size > _LARGEST_MOVING
    return [f"{body.name}: it spans {size:.4g} m. {_IN_MILLIMETRES}"] * is_suspect


def _colliders(surface: Any, collision: str, subject: str) -> tuple[Geom, ...]:
    pieces = [surface.convex_hull] if collision == "convex" else [surface]
    meshes = [Mesh(vertices=np.asarray(piece.vertices), faces=np.asarray(piece.faces)) for piece in pieces]
    if collision == "decompose":
        meshes = convex_parts(meshes[0], subject)
    kind: Any = "mesh" if collision in ("mesh", "sdf") else "convex_mesh"
    return tuple(Geom(kind=kind, size=(1, 1, 1), mesh=mesh, sdf=collision == "sdf", density=0) for mesh in meshes)


def _surface(vertices: Any, faces: Any, scale: tuple[float, ...], subject: str) -> Any:
    try:
        points, corners = np.asarray(vertices, dtype=float), np.asarray(faces)
    except (TypeError, ValueError):
        points = corners = np.zeros(0)
    if points.ndim != 2 or points.shape[1] != 3 or not (np.abs(points) < 1e6).all():
        raise SceneError(f"{subject}: vertices must be finite points, with shape (n, 3).")
    if corners.dtype.kind not in "iu" or not corners.size or corners.size % 3 or corners.shape[1:] not in ((), (3,)):
        raise SceneError(f"{subject}: faces must be triangles, as whole numbers with shape (n, 3).")
    if not 0 <= corners.min() <= corners.max() < len(points):
        raise SceneError(f"{subject}: faces must refer to vertices 0 to {len(points) - 1}, counting from 0.")
    if corners.size > 3 * MAX_TRIANGLES:
        raise SceneError(f"{subject} has more than the limit of {MAX_TRIANGLES:,} triangles. Simplify it.")
    if (size := float(np.ptp(points[corners.ravel()] * scale, axis=0).max())) < _SMALLEST:
        raise SceneError(
            f"{subject} spans {size:.2g} m, and the least that can be run is {_SMALLEST:g}. "
            "Give it a larger scale. A mesh that is already in metres needs none."
        )
    surface = trimesh.Trimesh(points * scale, corners.reshape(-1, 3))  # Merges the repeated corners of an STL.
    if surface.is_watertight and not surface.is_winding_consistent:
        raise SceneError(f"{subject} has faces that point in and faces that point out. Recalculate its normals.")
    if surface.is_watertight and np.linalg.det(surface.triangles).sum() < 0:
        surface.invert()
    return surface
