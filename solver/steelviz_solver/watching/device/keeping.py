"""At the end of a step: judge each world, and copy one that has tripped out of the ring, into a slot of its own."""

import warp as wp

from steelviz_solver.watching import checks
from steelviz_solver.watching.checks import Check
from steelviz_solver.watching.device import arrays
from steelviz_solver.watching.device.arrays import Ring, Tally, WorldMemory, trip

wp.set_module_options({"enable_backward": False})


@wp.struct
class Slots:
    """The first `KEPT` are for blow-ups, as many for other incidents, and the last for a world that is asked for."""

    cases: wp.array2d[int]
    findings: wp.array3d[wp.float64]  # By slot and check. Its step is −1 until it trips.
    rows: wp.array3d[float]  # By slot and step: one world's part of the ring.
    models: wp.array2d[int]  # By slot: the bits of one world's part of the model's arrays.
    taken: wp.array[int]  # Of each kind.
    counts: wp.array[int]  # Incidents that found no slot, by their first check.
    news: wp.array[int]  # It changes when a slot does. The host can read it without a copy.


@wp.func
def _bin_of(speed: float) -> int:
    return wp.clamp(int(2.0 * wp.log2(wp.clamp(speed / checks.SLOWEST_BIN, 1.0, 1e30))), 0, checks.BINS - 1)


@wp.func
def _upper_half(packed: wp.int64) -> float:
    return wp.cast(wp.int32(packed >> wp.int64(32)), wp.float32)


@wp.func
def _lower_half(packed: wp.int64) -> int:
    return wp.int32(packed & wp.int64(0x7FFFFFFF))


@wp.kernel
def count_speeds(
    clock: wp.array[wp.float64], dt: float, speeds: wp.array[wp.int64], bins: wp.array[int], histogram: wp.array[int]
) -> None:
    """The histogram is of the worlds' recent peak speeds."""
    world = wp.tid()
    now = wp.float32(clock[0] % wp.float64(checks.BIN_LIFE))
    old = bins[world]
    new = wp.max(wp.where(now + dt >= checks.BIN_LIFE, old - 1, old), _bin_of(_upper_half(speeds[world])))
    if new != old:
        bins[world] = new
        wp.atomic_sub(histogram, old, 1)
        wp.atomic_add(histogram, new, 1)


@wp.func
def _usual_speed(histogram: wp.array[int], worlds: int) -> float:
    """What three in four worlds have lately stayed under."""
    below = int(0)  # noqa: UP018, RUF046 (Warp takes a bare number for a constant)
    speed = float(checks.SLOWEST_BIN)
    for index in range(checks.BINS):
        if 4 * below < 3 * worlds:
            below += histogram[index]
            speed *= wp.sqrt(2.0)
    return speed


@wp.func
def _open_slot(slots: Slots, world: int, kind: int, step: int, ring_steps: int) -> int:
    if slots.taken[kind] >= checks.KEPT:
        return -1
    place = wp.atomic_add(slots.taken, kind, 1)
    if place >= checks.KEPT:
        return -1
    slot = kind * checks.KEPT + place
    slots.cases[slot, arrays.WORLD] = world
    slots.cases[slot, arrays.FIRST_STEP] = wp.max(0, step + 2 - ring_steps)
    slots.cases[slot, arrays.TRIP_STEP] = step
    slots.cases[slot, arrays.IS_OPEN] = 1
    return slot


@wp.func
def _first_of(bits: int) -> int:
    for check in range(checks.CHECKS):
        if bits & (1 << check) != 0:
            return check
    return 0


@wp.kernel
def judge_worlds(
    ring: Ring,
    tally: Tally,
    slots: Slots,
    clock: wp.array[wp.float64],
    dt: float,
    generation: wp.array[int],
    contact_count: wp.array[int],
    overflow: wp.array[bool],
    histogram: wp.array[int],
    partners: wp.array[int],
    speeds: wp.array[wp.int64],
    worlds: wp.array[WorldMemory],
) -> None:
    """`histogram` is empty where worlds are not compared, and `overflow` for a solver that has no rows."""
    world = wp.tid()
    memory = worlds[world]
    step = ring.steps[0]

    # What was given is forgotten over seconds, but not while the world still moves that fast.
    for kind in range(2):
        kept = wp.max(
            memory.given[kind] * wp.max(0.0, 1.0 - 0.5 * dt), wp.min(memory.given[kind], tally.fastest[world, kind])
        )
        if wp.isfinite(tally.given[world, kind]):
            kept = wp.max(kept, wp.min(tally.given[world, kind], checks.SPIN_CEILING))
        memory.given[kind] = kept
        tally.given[world, kind] = 0.0
        tally.fastest[world, kind] = 0.0

    fastest = _upper_half(speeds[world])
    usual = 0.0
    explained = checks.IMPACT * (memory.given[0] + memory.given[1] * memory.extent)
    if histogram.shape[0] > 0 and fastest > wp.max(explained, 2.0 * wp.sqrt(9.81 * memory.extent)):
        usual = _usual_speed(histogram, worlds.shape[0])
        if fastest > checks.UNLIKE * usual:
            trip(tally, world, wp.static(Check.UNLIKE_OTHERS.value), _lower_half(speeds[world]), fastest)
    speeds[world] = wp.int64(0)

    if overflow.shape[0] > 0:  # Steel keeps the flag up until its reset.
        is_overflowed = overflow[world] or (world == 0 and overflow[worlds.shape[0]])
        if is_overflowed and not memory.is_overflowed:
            trip(tally, world, wp.static(Check.DROPPED_ROWS.value), 0, 1.0)
        memory.is_overflowed = is_overflowed

    marks = tally.marks[world] | wp.where(step == 0, checks.POSE_WRITTEN, 0)
    marks = marks | wp.where(memory.is_overflowed, checks.OVERFLOWED, 0)
    tally.marks[world] = 0
    row = step % ring.rows.shape[0]
    header = arrays.HEADER * world
    ring.rows[row, header + arrays.DT] = dt
    ring.rows[row, header + arrays.MARKS] = float(marks)
    ring.rows[row, header + arrays.GENERATION] = float(generation[0] % (1 << 20))
    ring.rows[row, header + arrays.CONTACTS] = float(contact_count[0])
    is_placed = marks & checks.POSE_WRITTEN != 0
    if is_placed:
        memory.placed_at = step
        memory.placed_generation = generation[0]

    # An incident is over once its world has been well for a while, or has been reset since it was last unwell.
    quiet = step - memory.last_trip
    is_new_episode = is_placed and (quiet > 1 or marks & memory.seen == 0)
    slot = memory.slot
    if slot >= 0 and slots.cases[slot, arrays.IS_OPEN] != 0:
        is_disturbed = marks & (checks.WRITTEN | checks.MODEL_CHANGED) != 0
        if is_disturbed or step > slots.cases[slot, arrays.TRIP_STEP] + checks.STEPS_AFTER:
            slots.cases[slot, arrays.IS_OPEN] = 0
            slots.news[0] = step + 1
    if quiet > 4 * checks.STEPS_AFTER or is_new_episode:
        memory.seen = 0
        memory.slot = -1

    faults = marks & checks.FAULTS
    fresh = faults & ~memory.seen
    if fresh != 0:
        is_recent = memory.seen != 0 and step <= memory.first_trip + checks.STEPS_AFTER
        if memory.slot >= 0:
            is_recent = slots.cases[memory.slot, arrays.IS_OPEN] != 0
        is_blow_up = fresh & checks.BLOW_UPS != 0
        if not (is_recent or memory.seen & checks.BLOW_UPS != 0):
            memory.first_trip = step
            memory.slot = _open_slot(slots, world, wp.where(is_blow_up, 0, 1), step, ring.rows.shape[0])
            if memory.slot < 0:
                wp.atomic_add(slots.counts, _first_of(fresh), 1)
        elif memory.slot < 0 and is_blow_up and memory.seen & checks.BLOW_UPS == 0:
            memory.slot = _open_slot(slots, world, 0, step, ring.rows.shape[0])  # Its lesser fault was only counted.
        memory.seen = memory.seen | fresh

    if faults != 0:
        memory.last_trip = step
        for check in range(checks.CHECKS):
            worst = tally.worst[world, check]
            tally.worst[world, check] = wp.int64(0)
            if memory.slot >= 0 and fresh & (1 << check) != 0:
                finding = slots.findings[memory.slot, check]
                finding[arrays.STEP] = wp.float64(step)
                finding[arrays.TIME] = clock[0]
                finding[arrays.ELEMENT] = wp.float64(_lower_half(worst))
                finding[arrays.VALUE] = wp.float64(_upper_half(worst))
                finding[arrays.OTHER] = wp.float64(partners[wp.min(_lower_half(worst), partners.shape[0] - 1)])
                if check == wp.static(Check.UNLIKE_OTHERS.value):
                    finding[arrays.OTHER] = wp.float64(usual)
                slots.news[0] = step + 1
    worlds[world] = memory


@wp.func
def _place_in_model(starts: wp.array2d[int], kind: int, world: int, place: int) -> int:
    """Of the element at `place` among a world's, which include those that all worlds share. Past the last it is −1."""
    last = starts.shape[1] - 1
    index = place
    if index >= starts[kind, 0]:
        index += starts[kind, world] - starts[kind, 0]
        if index >= starts[kind, world + 1]:
            index += starts[kind, last - 1] - starts[kind, world + 1]
    return wp.where(index < starts[kind, last], index, -1)


@wp.kernel
def copy_out(
    ring: Ring,
    slots: Slots,
    step_offset: int,
    threads: int,
    starts: wp.array2d[int],
    ring_fields: wp.array[wp.vec4i],
    model_fields: wp.array[wp.vec4i],
    pointers: wp.array[wp.uint64],
) -> None:
    """A field is (its kind of element, its width, where it begins in the ring, where it begins in a slot)."""
    slot, thread = wp.tid()
    if slots.cases[slot, arrays.IS_OPEN] == 0:
        return
    world = slots.cases[slot, arrays.WORLD]
    first = slots.cases[slot, arrays.FIRST_STEP]
    now = ring.steps[0] + step_offset
    is_new = now == slots.cases[slot, arrays.TRIP_STEP]
    slots.cases[slot, arrays.LAST_STEP] = now
    for step in range(
        wp.where(is_new, first, now) + thread, now + 2, threads
    ):  # With the state that this step returned.
        for index in range(ring_fields.shape[0]):
            field = ring_fields[index]
            for place in range(starts[field[0], starts.shape[1] - 1]):
                element = _place_in_model(starts, field[0], world, place)
                if element < 0:
                    break
                for part in range(field[1]):
                    value = ring.rows[step % ring.rows.shape[0], field[2] + element * field[1] + part]
                    slots.rows[slot, step - first, field[3] + place * field[1] + part] = value
    for index in range(thread, wp.where(is_new, model_fields.shape[0], 0), threads):
        field = model_fields[index]
        count = starts[field[0], starts.shape[1] - 1]
        words = wp.array(ptr=pointers[index], shape=(count * field[1],), dtype=wp.int32)
        for place in range(count):
            element = _place_in_model(starts, field[0], world, place)
            if element < 0:
                break
            for part in range(field[1]):
                slots.models[slot, field[3] + place * field[1] + part] = words[element * field[1] + part]


@wp.kernel
def tick(dt: wp.float64, steps: wp.array[int], clock: wp.array[wp.float64]) -> None:
    steps[0] += 1
    clock[0] += dt
