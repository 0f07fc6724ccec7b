"""The Warp kernels that give a step its inputs, and record it. `sample[0]` is its place in each table."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.kernel
def read_inputs(
    sample: wp.array[int], table: wp.array2d[float], places: wp.array[int], target: wp.array[float]
) -> None:
    column = wp.tid()
    value = table[sample[0], column]
    if not wp.isnan(value):
        target[places[column]] = value


# Not one generic kernel: a graph that is captured on the CPU mixes up a kernel's overloads.
@wp.kernel
def record_floats(sample: wp.array[int], source: wp.array[float], table: wp.array2d[float]) -> None:
    table[sample[0], wp.tid()] = source[wp.tid()]


@wp.kernel
def record_flags(sample: wp.array[int], source: wp.array[wp.bool], table: wp.array2d[wp.bool]) -> None:
    table[sample[0], wp.tid()] = source[wp.tid()]


@wp.kernel
def record_poses(sample: wp.array[int], source: wp.array[wp.transform], table: wp.array2d[wp.transform]) -> None:
    table[sample[0], wp.tid()] = source[wp.tid()]


@wp.kernel
def record_sixes(
    sample: wp.array[int], source: wp.array[wp.spatial_vector], table: wp.array2d[wp.spatial_vector]
) -> None:
    table[sample[0], wp.tid()] = source[wp.tid()]


@wp.kernel
def record_commands(
    sample: wp.array[int],
    coordinates: wp.array[int],
    target_q: wp.array[float],
    target_qd: wp.array[float],
    efforts: wp.array[float],
    table: wp.array2d[wp.vec3],
) -> None:
    dof = wp.tid()
    table[sample[0], dof] = wp.vec3(target_q[coordinates[dof]], target_qd[dof], efforts[dof])


RECORDERS = {
    wp.float32: record_floats,
    wp.bool: record_flags,
    wp.transformf: record_poses,
    wp.spatial_vectorf: record_sixes,
}


@wp.kernel
def keep_peak(count: wp.array[int], place: int, peaks: wp.array[int]) -> None:
    peaks[place] = wp.max(peaks[place], count[0])


@wp.kernel
def record_losses(
    sample: wp.array[int],
    worlds_overflowed: wp.array[wp.bool],
    contact_count: wp.array[int],
    contact_room: int,
    pair_peaks: wp.array[int],
    pair_room: wp.vec2i,
    overflowed: wp.array[wp.bool],
) -> None:
    lost = contact_count[0] >= contact_room or pair_peaks[0] > pair_room[0] or pair_peaks[1] > pair_room[1]
    for world in range(worlds_overflowed.shape[0]):
        lost = lost or worlds_overflowed[world]
    if lost:
        overflowed[sample[0]] = True


@wp.kernel
def next_sample(sample: wp.array[int]) -> None:
    sample[0] += 1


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
    sample: wp.array[int],
    distances: wp.array[float],
    depths: wp.array2d[float],
) -> None:
    contact = wp.tid()
    if contact >= contact_count[0] or distances[contact] >= 0.0:
        return
    first, second = body_of(shape0[contact], shape_body), body_of(shape1[contact], shape_body)
    if first >= 0:
        wp.atomic_max(depths, sample[0], first, -distances[contact])
    if second >= 0:
        wp.atomic_max(depths, sample[0], second, -distances[contact])


@wp.kernel
def record_forces(
    contact_count: wp.array[int],
    shape0: wp.array[int],
    shape1: wp.array[int],
    shape_body: wp.array[int],
    sample: wp.array[int],
    wrenches_on_first: wp.array[wp.spatial_vector],
    forces: wp.array2d[wp.vec3],
) -> None:
    contact = wp.tid()
    if contact >= contact_count[0]:
        return
    force = wp.spatial_top(wrenches_on_first[contact])
    first, second = body_of(shape0[contact], shape_body), body_of(shape1[contact], shape_body)
    if first >= 0:
        wp.atomic_add(forces, sample[0], first, force)
    if second >= 0:
        wp.atomic_sub(forces, sample[0], second, force)


@wp.kernel
def record_contacts(
    contact_count: wp.array[int],
    shape0: wp.array[int],
    shape1: wp.array[int],
    first_shape: int,
    sample: wp.array[int],
    points0: wp.array[wp.vec3],
    margins0: wp.array[float],
    normals: wp.array[wp.vec3],
    distances: wp.array[float],
    wrenches_on_first: wp.array[wp.spatial_vector],
    far: float,
    counts: wp.array[int],
    table: wp.array3d[float],
    near_and_far: wp.array[wp.int64],
) -> None:
    contact = wp.tid()
    if contact >= contact_count[0] or shape0[contact] < 0 or shape1[contact] < 0:
        return
    force, distance, normal = -wp.spatial_top(wrenches_on_first[contact]), distances[contact], normals[contact]
    wp.atomic_add(near_and_far, int(distance > far), wp.int64(1))
    if distance >= 0.0 and wp.length_sq(force) == 0.0:
        return
    slot = wp.atomic_add(counts, sample[0], 1)
    point = points0[contact] + (margins0[contact] + 0.5 * distance) * normal
    # In the columns of `results/contact_history.py`.
    table[sample[0], slot, 0] = float(first_shape + shape0[contact])
    table[sample[0], slot, 1] = float(first_shape + shape1[contact])
    for axis in range(3):
        table[sample[0], slot, 2 + axis] = point[axis]
        table[sample[0], slot, 5 + axis] = normal[axis]
        table[sample[0], slot, 8 + axis] = force[axis]
    table[sample[0], slot, 11] = distance
