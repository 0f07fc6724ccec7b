"""Finding openings that are too narrow for a liquid's grid: walls that face each other across a short gap."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any

import numpy as np
import warp as wp

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import compose, transform
from steelviz_solver.results.trajectory import Layout
from steelviz_solver.spec.accuracy import LIQUID
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, Geom

wp.set_module_options({"enable_backward": False})

_CRACK = 0.001  # Anything narrower was meant to be shut.
_FACING = wp.constant(-0.9)  # The cosine between two walls' normals. The ends of a cup's staves make wider notches.
_CORNERS = np.array(list(np.ndindex(2, 2, 2))) * 2 - 1
_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_BOX = _CORNERS[_SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)]


@wp.kernel
def _look_across(mesh: wp.uint64, reach: float, ends: wp.array2d[wp.vec3], faced: wp.array[int]) -> None:
    face = wp.tid()
    third = 1.0 / 3.0
    start = wp.mesh_eval_position(mesh, face, third, third)
    normal = wp.mesh_eval_face_normal(mesh, face)
    if wp.abs(normal[2]) < 0.9:  # A wall, and not a floor or a lid.
        hit = wp.mesh_query_ray(mesh, start + 1e-5 * normal, normal, reach)
        if hit.result and wp.dot(hit.normal, normal) < _FACING:
            ends[face, 0] = start
            ends[face, 1] = start + hit.t * normal
            faced[face] = hit.face


def narrow_opening_notes(contents: Contents, layout: Layout) -> list[str]:
    """For a gap in any one body that is no part of a mechanism, and for one between two that is under a liquid."""
    if not contents.liquids():
        return []
    jointed = {name for joint in contents.joints.values() for name in (joint.parent, joint.child)}
    walls = [
        (body.name, _triangles(body, geom))
        for body in contents.bodies.values()
        for geom in body.geoms
        if geom.collides and (geom.mesh or geom.kind == "box")
    ]
    if not walls:
        return []
    fineness = LIQUID[contents.liquid_accuracy]
    owners = np.repeat([name for name, _ in walls], [len(triangles) for _, triangles in walls])
    ends, faced = _gaps(np.concatenate([triangles for _, triangles in walls]), fineness.narrowest_opening)
    widths, middles = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1), ends.mean(axis=1)
    matters = (owners == owners[faced]) & ~np.isin(owners, [name for name in jointed if name])
    for piece in layout.deformables.values():
        low, high = piece.lattice.points.min(axis=0), piece.lattice.points.max(axis=0)
        reach = 2 * fineness.narrowest_opening
        matters |= (middles[:, :2] > low[:2] - reach).all(axis=1) & (middles < high + reach).all(axis=1)
    narrowest: dict[str, float] = {}
    for face in np.flatnonzero(matters & (widths > _CRACK)):
        first, second = map(shown, sorted((str(owners[face]), str(owners[faced[face]]))))
        where = f"in {first}" if first == second else f"between {first} and {second}"
        narrowest[where] = min(widths[face], narrowest.get(where, np.inf))
    finest = LIQUID["super"].narrowest_opening
    return [
        f"The liquid is too coarse for an opening of {1000 * width:.0f} mm {where}, and may clog there or stand too "
        f"high. It needs {1000 * fineness.narrowest_opening:.0f} mm. "
        + ('Use Scene(liquid_accuracy="super").' if width >= finest else "Widen the opening.")
        for where, width in narrowest.items()
    ]


def _triangles(body: Body, geom: Geom) -> Array:
    corners = geom.mesh.points[geom.mesh.triangles] if geom.mesh else _BOX
    return transform(compose(body.pose, geom.pose), corners * geom.size)


def _gaps(triangles: Array, reach: float) -> tuple[Array, Any]:
    """For each triangle, both ends of the gap before it, and the triangle that it faces."""
    count = len(triangles)
    mesh = wp.Mesh(wp.array(triangles.reshape(-1, 3), dtype=wp.vec3), wp.array(np.arange(3 * count), dtype=int))
    ends, faced = wp.zeros((count, 2), dtype=wp.vec3), wp.zeros(count, dtype=int)
    wp.launch(_look_across, dim=count, inputs=[mesh.id, 0.999 * reach], outputs=[ends, faced])
    return ends.numpy(), faced.numpy()
