"""The Warp kernels that record a step. The recorded arrays are indexed [row, body]."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.kernel
def record_bodies(
    body_q: wp.array[wp.transform],
    body_qd: wp.array[wp.spatial_vector],
    body_awake: wp.array[wp.bool],
    rows_written: wp.array[int],
    poses: wp.array2d[wp.transform],
    twists: wp.array2d[wp.spatial_vector],
    awake: wp.array2d[wp.bool],
) -> None:
    body = wp.tid()
    row = rows_written[body]
    poses[row, body] = body_q[body]
    twists[row, body] = body_qd[body]
    awake[row, body] = body_awake[body]
    rows_written[body] = row + 1


@wp.func
def body_of(shape: int, shape_body: wp.array[int]) -> int:
    """The shape's body, or −1 for the world and for an empty slot."""
    if shape < 0:
        return -1
    return int(shape_body[shape])


@wp.kernel
def record_overlaps(
    contact_count: wp.array[int],
    shape0: wp.array[int],
    shape1: wp.array[int],
    shape_body: wp.array[int],
    rows_written: wp.array[int],
    distances: wp.array[float],
    depths: wp.array2d[float],
) -> None:
    contact = wp.tid()
    if contact >= contact_count[0] or distances[contact] >= 0.0:
        return
    first, second = body_of(shape0[contact], shape_body), body_of(shape1[contact], shape_body)
    if first >= 0:
        wp.atomic_max(depths, rows_written[first] - 1, first, -distances[contact])
    if second >= 0:
        wp.atomic_max(depths, rows_written[second] - 1, second, -distances[contact])


@wp.kernel
def record_forces(
    contact_count: wp.array[int],
    shape0: wp.array[int],
    shape1: wp.array[int],
    shape_body: wp.array[int],
    rows_written: wp.array[int],
    wrenches_on_first: wp.array[wp.spatial_vector],
    forces: wp.array2d[wp.vec3],
) -> None:
    contact = wp.tid()
    if contact >= contact_count[0]:
        return
    force = wp.spatial_top(wrenches_on_first[contact])
    first, second = body_of(shape0[contact], shape_body), body_of(shape1[contact], shape_body)
    if first >= 0:
        wp.atomic_add(forces, rows_written[first], first, force)
    if second >= 0:
        wp.atomic_sub(forces, rows_written[second], second, force)
