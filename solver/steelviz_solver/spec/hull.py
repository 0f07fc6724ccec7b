"""A mesh's convex hull, and the volume that a mesh encloses."""

import itertools
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from steelviz_solver.core.arrays import Array
from steelviz_solver.spec.data import Mesh

_AROUND = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_FACES_AT_ONCE = 64


def convex_hull(points: Array) -> Mesh | None:
    """With its faces turned outwards. Points that lie in one plane have none."""
    # An STL has each point about six times, and Qhull would take over twice as long.
    _, distinct = np.unique(points.astype(float) @ (1, np.pi, np.e**2), return_index=True)
    try:
        return _mesh_of(ConvexHull(points[distinct]))
    except QhullError:
        return None


def _mesh_of(hull: Any) -> Mesh:
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    is_inward = np.einsum("ij,ij->i", np.cross(b - a, c - a), hull.equations[:, :3]) < 0
    used, faces = np.unique(np.where(is_inward[:, None], hull.simplices[:, ::-1], hull.simplices), return_inverse=True)
    return Mesh(vertices=hull.points[used], faces=faces.reshape(-1, 3).astype(np.int32))


def simplified_hull(hull: Mesh, tolerance: float) -> Mesh:
    """The hull of some of its vertices, such that none of the others is more than `tolerance` outside any face."""
    points = hull.points.astype(float)
    directions = np.linalg.eigh(np.cov(points.T))[1] @ _AROUND.T
    kept = np.unique((points @ directions).argmax(axis=0))
    suspects = everything = np.arange(len(points))
    while True:
        try:
            smaller = ConvexHull(points[kept])
        except QhullError:  # It is all but flat.
            return hull
        # Most vertices are soon near enough, and are looked at again only at the end.
        for among in (suspects, everything):
            farthest, outside = _outside(smaller.equations, points[among], tolerance)
            if len(farthest):
                kept, suspects = np.union1d(kept, among[farthest]), among[outside]
                break
        else:
            return _mesh_of(smaller)


def _outside(planes: Array, points: Array, tolerance: float) -> tuple[Array, Array]:
    """Of the points that are over `tolerance` above a plane: the farthest above each plane, and all of them."""
    farthest, highest = [], np.zeros(len(points))
    columns = np.vstack([points.T, np.ones(len(points))])
    for start in range(0, len(planes), _FACES_AT_ONCE):
        heights = planes[start : start + _FACES_AT_ONCE] @ columns
        above = heights[heights.max(axis=1) > tolerance]
        farthest.append(above.argmax(axis=1))
        highest = np.maximum(highest, above.max(axis=0, initial=0))
    return np.concatenate(farthest), highest > tolerance


def enclosed_volume(mesh: Mesh) -> float:
    """Exact for a closed mesh. It is taken about the mesh's middle, so that a small hole makes a small error."""
    points = mesh.points.astype(float)
    a, b, c = (points - points.mean(axis=0))[mesh.triangles.T]
    return abs(float(np.einsum("ij,ij", np.cross(a, b), c))) / 6
