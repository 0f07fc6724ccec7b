"""A mesh's convex hull, and the volume that a mesh encloses."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from steelviz_solver.rotations import Array
from steelviz_solver.scene.data import Mesh


def convex_hull(points: Array) -> Mesh | None:
    """With its faces turned outwards. Points that lie in one plane have none."""
    # An STL has each point about six times, and Qhull would take over twice as long.
    _, distinct = np.unique(points.astype(float) @ (1, np.pi, np.e**2), return_index=True)
    try:
        hull = ConvexHull(points[distinct])
    except QhullError:
        return None
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    is_inward = np.einsum("ij,ij->i", np.cross(b - a, c - a), hull.equations[:, :3]) < 0
    used, faces = np.unique(np.where(is_inward[:, None], hull.simplices[:, ::-1], hull.simplices), return_inverse=True)
    return Mesh(vertices=hull.points[used], faces=faces.reshape(-1, 3).astype(np.int32))


def enclosed_volume(mesh: Mesh) -> float:
    """Exact for a closed mesh. It is taken about the mesh's middle, so that a small hole makes a small error."""
    points = mesh.points.astype(float)
    a, b, c = (points - points.mean(axis=0))[mesh.triangles.T]
    return abs(float(np.einsum("ij,ij", np.cross(a, b), c))) / 6
