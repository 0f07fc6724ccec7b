"""Reading from Newton's soft contacts how deep points are in rigid shapes, and which have gone through one."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array

wp.set_module_options({"enable_backward": False})

# The cosine between a shape's normals at a point, before and after a step, below which the point has changed sides.
_OPPOSITE = wp.constant(-0.95)


@wp.kernel
def _measure(
    count: wp.array[int],
    corners: wp.array[wp.vec3i],
    weights: wp.array[wp.vec3],
    shapes: wp.array[int],
    anchors: wp.array[wp.vec3],
    normals: wp.array[wp.vec3],
    shape_body: wp.array[int],
    body_q: wp.array[wp.transform],
    points: wp.array[wp.vec3],
    earlier_normals: wp.array2d[wp.vec3],
    own_normals: wp.array2d[wp.vec3],
    sides: wp.array2d[int],
    crossed: wp.array[int],
    depths: wp.array[float],
    is_near: wp.array[int],
) -> None:
    contact = wp.tid()
    if contact >= count[0]:
        return
    shape = shapes[contact]
    frame = wp.transform_identity()
    if shape_body[shape] >= 0:
        frame = body_q[shape_body[shape]]
        is_near[shape_body[shape]] = 1
    indices = corners[contact]
    place = wp.vec3()
    for corner in range(3):
        if indices[corner] >= 0:
            place += weights[contact][corner] * points[indices[corner]]
    point = indices[0]
    wp.atomic_max(depths, point, wp.dot(normals[contact], wp.transform_point(frame, anchors[contact]) - place))
    if indices[1] < 0:
        normal = wp.quat_rotate_inv(wp.transform_get_rotation(frame), normals[contact])
        own_normals[point, shape] = normal
        if wp.dot(normal, earlier_normals[point, shape]) < _OPPOSITE:
            # A point that goes back the way it came has crossed nothing.
            sides[point, shape] = 1 - sides[point, shape]
            wp.atomic_add(crossed, point, 2 * sides[point, shape] - 1)


class Probe:
    """Attributes:
    contacts: As found by the last `measure`.
    is_near: For each body, whether it has any.
    """

    def __init__(self, model: Any, pipeline: Any) -> None:
        self._model, self._pipeline, self.contacts = model, pipeline, pipeline.contacts()
        pairs = (model.particle_count, model.shape_count)
        self._normals = [wp.zeros(pairs, dtype=wp.vec3) for _ in range(2)]
        self._sides = wp.zeros(pairs, dtype=int)
        self._crossed, self._depths = wp.zeros(model.particle_count, dtype=int), wp.zeros(model.particle_count)
        self.is_near = wp.zeros(model.body_count, dtype=int)

    def measure(self, state: Any) -> None:
        """It can be captured."""
        contacts = self.contacts
        self._pipeline.collide(state, contacts)
        if not contacts.soft_contact_max:
            return
        wp.copy(*self._normals)
        for array in (self._normals[1], self._depths, self.is_near):
            array.zero_()
        names = ("count", "indices", "barycentric", "shape", "body_pos", "normal")
        records = [getattr(contacts, f"soft_contact_{name}") for name in names]
        wp.launch(
            _measure,
            dim=contacts.soft_contact_max,
            inputs=[*records, self._model.shape_body, state.body_q, state.particle_q, self._normals[0]],
            outputs=[self._normals[1], self._sides, self._crossed, self._depths, self.is_near],
        )

    def forget_sides(self) -> None:
        """A body that is put elsewhere has not passed through what lay between."""
        self._normals[1].zero_()

    def readings(self) -> tuple[Array, Array]:
        """For each point, its depth [m], and whether it is on the far side of a shape."""
        return np.asarray(self._depths.numpy()), self._crossed.numpy() > 0
