"""Fewer triangles for the same look."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.visual_assets import Triangles

_FEWEST = 48  # Triangles that a mesh keeps, however small it is.
_WELD = 2**20  # Vertices are one if they are in the same cell of a grid this fine, across the mesh.
_PATIENCE = 5.0  # The library's "agg". Its default of 7 takes larger steps, which dent flat faces.
_LOCK = threading.Lock()  # The library keeps its mesh in a global.


def shares_of(budget: int, meshes: Sequence[Triangles], scales: Sequence[float]) -> list[int]:
    """How many triangles each may keep. At one error, a surface needs them in proportion to its size and its detail."""
    counts = np.array([len(each.faces) for each in meshes], float)
    if counts.sum() <= budget:
        return [int(each) for each in counts]
    sizes = np.sqrt([_areas(each.vertices, each.faces).sum() for each in meshes]) * scales
    weights = np.maximum(sizes, 1e-3 * sizes.max() + 1e-30) ** 0.75 * np.sqrt(counts)
    factor = budget / weights.sum()
    for _ in range(20):  # What the simple ones do not need goes to the others.
        factor *= budget / np.minimum(counts, factor * weights).sum()
    return [int(each) for each in np.minimum(counts, np.maximum(_FEWEST, factor * weights))]


def simplified(mesh: Triangles, count: int) -> Triangles:
    """With its repeated vertices merged, and about `count` triangles at most. It may have none left."""
    mesh = _welded(mesh)
    if len(mesh.faces) > count:
        # Borders are where a texture's seams and other colours' patches meet this one, so moving them opens cracks.
        mesh = _collapsed(mesh, count, keep_border=True)
    return _collapsed(mesh, count, keep_border=False) if len(mesh.faces) > 1.5 * count else mesh


def _areas(vertices: NDArray[Any], faces: NDArray[Any]) -> NDArray[Any]:
    a, b, c = vertices[faces].astype(float).swapaxes(0, 1)
    return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)


def _in_unit_box(vertices: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], float]:
    low, size = vertices.min(axis=0).astype(float), float(np.ptp(vertices, axis=0).max()) or 1.0
    return (vertices - low) / size, low, size


def _is_whole(faces: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((faces != np.roll(faces, 1, axis=1)).all(axis=1))


def _welded(mesh: Triangles) -> Triangles:
    cells = np.rint(_in_unit_box(mesh.vertices)[0] * _WELD).astype(np.int64)
    keys = (cells[:, 0] << 42) | (cells[:, 1] << 21) | cells[:, 2]
    if mesh.uv is not None:
        texels = np.rint(np.clip(np.nan_to_num(mesh.uv), -1e4, 1e4) * 4096).astype(np.int64)
        places, patches = (np.unique(each, return_inverse=True)[1] for each in (keys, texels @ (2**32, 1)))
        keys = places * len(keys) + patches
    _, first, merged = np.unique(keys, return_index=True, return_inverse=True)
    faces = merged[mesh.faces].astype(np.int32)
    faces = faces[_is_whole(faces)]
    # Some exporters write each face a second time, for its back. The player draws both sides anyway.
    ordered = np.sort(faces, axis=1)
    faces = faces[np.sort(np.unique(ordered.view("V12").ravel(), return_index=True)[1])]
    return Triangles(mesh.vertices[first], faces, None if mesh.uv is None else mesh.uv[first])


def _collapsed(mesh: Triangles, count: int, *, keep_border: bool) -> Triangles:
    import fast_simplification  # Reading a replay does not need it.

    unit, low, size = _in_unit_box(mesh.vertices)  # The library's thresholds are absolute.
    with _LOCK:
        points, faces, collapses = fast_simplification.simplify(
            unit, mesh.faces, target_count=count, agg=_PATIENCE, return_collapses=True, preserve_border=keep_border
        )
    if not len(faces):
        return mesh
    vertices = (points * size + low).astype(np.float32)
    uv = None if mesh.uv is None else _carried_uv(mesh, vertices, faces, collapses)
    return Triangles(vertices, faces.astype(np.int32), uv)


def _carried_uv(old: Triangles, vertices: NDArray[Any], faces: NDArray[Any], collapses: NDArray[Any]) -> NDArray[Any]:
    """Each new vertex follows the nearest of the old ones that went into it, and so stays on its side of a seam."""
    assert old.uv is not None
    survivor = np.arange(len(old.vertices))
    survivor[collapses[:, 1]] = collapses[:, 0]
    while (survivor != survivor[survivor]).any():
        survivor = survivor[survivor]
    left = survivor[old.faces]
    place = np.full(len(survivor), -1)
    place[left[_is_whole(left)]] = faces  # The faces that are left keep their order.
    new = place[left].ravel()  # For each corner of the old faces.
    distances = np.linalg.norm(old.vertices[old.faces.ravel()] - vertices[new], axis=1)
    order = np.lexsort((-np.repeat(_areas(old.vertices, old.faces), 3), distances, new))
    order = order[new[order] >= 0]
    nearest = order[np.unique(new[order], return_index=True)[1]]
    corners, start = old.faces[nearest // 3], old.faces.ravel()[nearest]
    edges, steps = (each[corners[:, 1:]].astype(float) - each[corners[:, :1]] for each in (old.vertices, old.uv))
    along = (vertices - old.vertices[start])[:, None] @ np.linalg.pinv(edges, rcond=1e-3)
    return np.asarray(old.uv[start] + (along @ steps)[:, 0], np.float32)


def outline(vertices: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A hull of at most 14 vertices, and its faces."""
    from scipy.spatial import ConvexHull

    diagonals = [(x, y, 1) for x in (-1, 1) for y in (-1, 1)]
    low, size = vertices.min(axis=0), np.maximum(np.ptp(vertices, axis=0), 1e-12)
    unit = (vertices - low) / size
    reach = unit @ np.vstack([np.eye(3), diagonals]).T
    extremes = np.unique([*reach.argmin(axis=0), *reach.argmax(axis=0)])
    if len(extremes) < 4:
        return vertices[np.resize(extremes, 3)], np.array([[0, 1, 2]])
    hull = ConvexHull(unit[extremes], qhull_options="QJ")  # Jiggled, since it may be flat.
    a, b, c = unit[extremes][hull.simplices].swapaxes(0, 1)
    is_outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) >= 0
    return vertices[extremes], np.where(is_outward[:, None], hull.simplices, hull.simplices[:, ::-1])
