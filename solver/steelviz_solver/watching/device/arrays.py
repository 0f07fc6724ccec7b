"""The arrays that the kernels share, and the few functions that all of them use."""

from typing import Any

import numpy as np
import warp as wp

wp.set_module_options({"enable_backward": False})

# The columns of a world's header in the ring,
DT, MARKS, GENERATION, CONTACTS, HEADER = range(5)
# of a kept incident,
WORLD, FIRST_STEP, TRIP_STEP, LAST_STEP, IS_OPEN, CASE = range(6)
# and of one of its findings.
STEP, TIME, ELEMENT, VALUE, OTHER, FINDING = range(6)


@wp.struct
class BodyInfo:
    world: int  # A body that all worlds share counts as world 0's, as it does in Steel.
    parent: int
    is_dynamic: bool
    is_movable: bool  # Dynamic, and not welded to the world.
    radius: float
    thickness: float
    deep: float
    spin_floor: float


@wp.struct
class DofInfo:
    world: int
    body: int
    coordinate: int  # −1 for an axis of a free or a ball joint, which has neither a drive nor limits.
    is_linear: bool
    is_dynamic: bool


@wp.struct
class BodyMemory:
    twist: wp.spatial_vector  # As the step was given it.
    usual: wp.vec2  # The speed and the spin that it has lately had.
    highest: float  # Its greatest potential energy for a kilogram since it was placed.
    jump: float  # How far its body_q has been moved since the step before.
    written_at: int  # The step before which its joint's coordinates were last written.
    fingerprint: int
    deep_for: float
    deep_from: float


@wp.struct
class DofMemory:
    fingerprint: int
    steps_past_limit: int
    reversals: int
    swing_steps: int
    swing_peak: float
    last_speed: float


@wp.struct
class WorldMemory:
    extent: float  # m
    given: wp.vec2  # The speed and the spin that writes, targets and falls account for.
    placed_at: int
    placed_generation: int  # Of the contacts then.
    seen: int  # The checks that have tripped in this incident.
    first_trip: int
    last_trip: int
    slot: int
    is_overflowed: bool


@wp.struct
class Ring:
    """A row of `rows` is one step of all worlds: the state that it began with, and its inputs."""

    rows: wp.array2d[float]
    # Where each field begins in a row, or −1 if it is not kept. The worlds' headers come first.
    joint_q: int
    joint_qd: int
    body_q: int
    body_qd: int
    joint_f: int
    joint_target_q: int
    joint_target_qd: int
    body_f: int
    steps: wp.array[int]  # How many have been taken.


@wp.struct
class Tally:
    """What the threads of one step tell each world's own."""

    marks: wp.array[int]
    worst: wp.array2d[wp.int64]  # By world and check: a value in the upper half, and its element in the lower.
    given: wp.array2d[float]  # By world: a speed and a spin.
    fastest: wp.array2d[float]  # Likewise.


def zeroed(count: int, struct: Any) -> Any:
    """A NumPy array of one of these structs, to fill in by field."""
    return np.zeros(count, struct.numpy_dtype())


@wp.func
def trip(tally: Tally, world: int, check: int, element: int, value: float) -> None:
    """Positive floats are in the order of their bits, so one atomic keeps the worst value with its element."""
    wp.atomic_or(tally.marks, world, 1 << check)
    packed = (wp.int64(wp.cast(value, wp.int32)) << wp.int64(32)) | wp.int64(element)
    wp.atomic_max(tally.worst, world, check, packed)


@wp.func
def is_finite(value: float) -> bool:
    """Of several numbers, pass their sum. On the CPU this is far quicker than `wp.isfinite`, which is a call."""
    return value - value == 0.0


@wp.func
def total(vector: wp.spatial_vector) -> float:
    return vector[0] + vector[1] + vector[2] + vector[3] + vector[4] + vector[5]


@wp.func
def raise_to(values: wp.array2d[float], world: int, kind: int, value: float) -> None:
    """Most values are no new maximum, and are spared the atomic."""
    if value > values[world, kind]:
        wp.atomic_max(values, world, kind, value)


@wp.func
def pose_in(rows: wp.array2d[float], row: int, at: int) -> wp.transform:
    position = wp.vec3(rows[row, at], rows[row, at + 1], rows[row, at + 2])
    return wp.transform(position, wp.quat(rows[row, at + 3], rows[row, at + 4], rows[row, at + 5], rows[row, at + 6]))


@wp.func
def put_pose(rows: wp.array2d[float], row: int, at: int, pose: wp.transform) -> None:
    for part in range(7):
        rows[row, at + part] = pose[part]


@wp.func
def put_vector(rows: wp.array2d[float], row: int, at: int, vector: wp.spatial_vector) -> None:
    for part in range(6):
        rows[row, at + part] = vector[part]
