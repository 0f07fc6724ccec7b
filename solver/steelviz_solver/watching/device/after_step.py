"""After a step: check its contacts, bodies and joints. The state that it returned begins the ring's next row."""

import warp as wp

from steelviz_solver.watching import checks
from steelviz_solver.watching.checks import Check
from steelviz_solver.watching.device.arrays import (
    BodyInfo,
    BodyMemory,
    DofInfo,
    DofMemory,
    Ring,
    Tally,
    WorldMemory,
    is_finite,
    put_pose,
    put_vector,
    raise_to,
    total,
    trip,
)
from steelviz_solver.watching.device.before_step import distance_between

wp.set_module_options({"enable_backward": False})


@wp.func
def _velocity_at(twist: wp.spatial_vector, arm: wp.vec3) -> wp.vec3:
    return wp.spatial_top(twist) + wp.cross(wp.spatial_bottom(twist), arm)


@wp.kernel
def check_contacts(
    steps: wp.array[int],
    tally: Tally,
    threads: int,
    dt: float,
    push_out: float,
    generation: wp.array[int],
    count: wp.array[int],
    shapes0: wp.array[int],
    shapes1: wp.array[int],
    points0: wp.array[wp.vec3],
    points1: wp.array[wp.vec3],
    normals: wp.array[wp.vec3],
    margins0: wp.array[float],
    margins1: wp.array[float],
    shape_body: wp.array[int],
    centers: wp.array[wp.vec3],
    poses: wp.array[wp.transform],
    twists_after: wp.array[wp.spatial_vector],
    bodies: wp.array[BodyInfo],
    memories: wp.array[BodyMemory],
    worlds: wp.array[WorldMemory],
    depths: wp.array[float],
    partners: wp.array[int],
) -> None:
    """`push_out` is the share of an overlap that the solver removes in a step. Most of a contact buffer is unused, so
    a few `threads` share the contacts that there are."""
    for contact in range(wp.tid(), wp.min(count[0], shapes0.shape[0]), threads):
        first = shape_body[shapes0[contact]]
        second = shape_body[shapes1[contact]]
        point0 = points0[contact]
        point1 = points1[contact]
        normal = normals[contact]
        if first >= 0:
            point0 = wp.transform_point(poses[first], point0)
        if second >= 0:
            point1 = wp.transform_point(poses[second], point1)
        depth = margins0[contact] + margins1[contact] - wp.dot(normal, point1 - point0)
        if not depth > 0.0:
            continue

        # The thinner of the bodies that can move is the one to suffer.
        body = -1
        partner = -1
        before = 0.0
        after = 0.0
        pace = 0.0
        for side in range(2):
            each = wp.where(side == 0, first, second)
            if each >= 0:
                outward = wp.where(side == 0, -normal, normal)
                arm = wp.where(side == 0, point0, point1) - wp.transform_point(poses[each], centers[each])
                before += wp.dot(outward, _velocity_at(memories[each].twist, arm))
                pace += wp.length(_velocity_at(memories[each].twist, arm))
                after += wp.dot(outward, _velocity_at(twists_after[each], arm))
                if bodies[each].is_movable and (body < 0 or bodies[each].deep < bodies[wp.max(body, 0)].deep):
                    body = each
                    partner = wp.where(side == 0, shapes1[contact], shapes0[contact])
        if body < 0 or depth < checks.NOTICEABLE * bodies[body].thickness:
            continue

        info = bodies[body]
        age = steps[0] - worlds[info.world].placed_at
        # After a write to joint_q alone, it takes a second look for contacts to find the overlap.
        passes = generation[0] - worlds[info.world].placed_generation
        is_placed = passes >= 0 and passes <= 1 and depth > 2.0 * pace * dt * float(age)
        if tally.marks[info.world] & checks.POSE_WRITTEN != 0 or steps[0] == 0:
            is_placed = True
            before = 0.0  # body_qd may be what it was before the write.
        own_speed = wp.max(wp.abs(before), wp.where(is_placed, 0.0, memories[body].usual[0]))
        is_thrown = wp.min(after, push_out * depth / dt) > wp.max(checks.EJECTION_SPEED, 1.5 * own_speed)
        if is_thrown or depth > info.deep:
            partners[body] = partner
            if is_placed:
                trip(tally, info.world, wp.static(Check.START_OVERLAP.value), body, depth)
        if is_thrown:
            trip(tally, info.world, wp.static(Check.EJECTION.value), body, after)
        if depth > info.deep:
            wp.atomic_max(depths, body, depth)


@wp.func
def _is_written(bodies: wp.array[BodyInfo], memories: wp.array[BodyMemory], body: int, step: int) -> bool:
    """Whether a joint between the world and `body` was written before this step."""
    link = body
    for _ in range(bodies.shape[0]):
        if link < 0 or memories[link].written_at == step:
            break
        link = bodies[link].parent
    return link >= 0


@wp.func
def _runs_away(speed: float, spin: float, info: BodyInfo, usual: wp.vec2, given: wp.vec2, extent: float) -> bool:
    most_speed = checks.SUDDEN * wp.max(usual[0], given[0] + given[1] * extent)
    most_spin = wp.max(checks.SUDDEN * wp.max(usual[1], given[1]), checks.IMPACT * given[0] / info.radius)
    ceiling = checks.SPIN_CEILING * info.spin_floor / checks.SPIN_FLOOR
    is_too_fast = speed > wp.clamp(most_speed, checks.SPEED_FLOOR, checks.SPEED_CEILING)
    return is_too_fast or spin > wp.clamp(most_spin, info.spin_floor, ceiling)


@wp.kernel
def check_bodies(
    ring: Ring,
    tally: Tally,
    dt: float,
    bodies: wp.array[BodyInfo],
    is_carried: wp.array[bool],
    poses_before: wp.array[wp.transform],
    poses_given: wp.array[wp.transform],
    body_q: wp.array[wp.transform],
    body_qd: wp.array[wp.spatial_vector],
    gravity: wp.array[wp.vec3],
    worlds: wp.array[WorldMemory],
    memories: wp.array[BodyMemory],
    depths: wp.array[float],
    surface_speeds: wp.array[wp.int64],
) -> None:
    """`poses_given` are what the program passed, and `poses_before` what the solver made of them, if that is known."""
    body = wp.tid()
    info = bodies[body]
    memory = memories[body]
    step = ring.steps[0]
    world = info.world
    pose = body_q[body]
    twist = body_qd[body]
    is_placed = tally.marks[world] & checks.POSE_WRITTEN != 0 or step == 0
    if is_placed:
        put_pose(ring.rows, step % ring.rows.shape[0], ring.body_q + 7 * body, poses_before[body])
    row = (step + 1) % ring.rows.shape[0]
    put_pose(ring.rows, row, ring.body_q + 7 * body, pose)
    if ring.body_qd >= 0:
        put_vector(ring.rows, row, ring.body_qd + 6 * body, twist)
    elif memory.jump > 1e-3 and is_carried[body] and not _is_written(bodies, memories, body, step):
        # At the start, eval_fk moves body_q too, but to where the solver also has it.
        is_lost = step > 0 or distance_between(poses_given[body], poses_before[body]) > 1e-3
        if is_lost and (step == 0 or info.parent < 0 or memories[wp.max(info.parent, 0)].jump <= 1e-3):  # The topmost.
            trip(tally, world, wp.static(Check.LOST_POSE.value), body, memory.jump)

    speed = wp.length(wp.spatial_top(twist))
    spin = wp.length(wp.spatial_bottom(twist))
    if not is_finite(total(twist) + pose[0] + pose[1] + pose[2] + pose[6]):
        trip(tally, world, wp.static(Check.NON_FINITE.value), body, 1.0)
        memories[body].usual = wp.vec2()
        return
    if not info.is_dynamic:
        raise_to(tally.given, world, 0, wp.min(speed + spin * info.radius, checks.SPEED_CEILING))
        return

    potential = -wp.dot(gravity[world], pose.p)
    if is_placed or potential > memory.highest:
        memories[body].highest = potential
    elif 2.0 * (memory.highest - potential) > worlds[world].given[0] * worlds[world].given[0]:
        raise_to(tally.given, world, 0, wp.sqrt(2.0 * (memory.highest - potential)))
    surface = speed + spin * info.radius
    if speed > checks.SPEED_FLOOR or spin > info.spin_floor:
        # Other threads add falls meanwhile. Those matter by the next step, when the world's own `given` has them.
        given = wp.max(worlds[world].given, wp.vec2(tally.given[world, 0], tally.given[world, 1]))
        if _runs_away(speed, spin, info, memory.usual, given, worlds[world].extent):
            trip(tally, world, wp.static(Check.RUNAWAY.value), body, surface)
    share = dt / (dt + checks.LATELY)
    memories[body].usual = memory.usual + share * (wp.vec2(speed, spin) - memory.usual)
    raise_to(tally.fastest, world, 0, speed)
    raise_to(tally.fastest, world, 1, spin)
    packed = (wp.int64(wp.cast(surface, wp.int32)) << wp.int64(32)) | wp.int64(body)
    if packed > surface_speeds[world]:
        wp.atomic_max(surface_speeds, world, packed)

    depth = depths[body]
    if depth > 0.0 or memory.deep_for > 0.0:
        depths[body] = 0.0
        memories[body].deep_for = memory.deep_for + dt
        if memory.deep_for == 0.0 or depth < 0.8 * memory.deep_from or is_placed:  # It is new, or on its way out.
            memories[body].deep_from = depth
            memories[body].deep_for = wp.where(depth > 0.0, dt, 0.0)
        elif memory.deep_for >= wp.max(checks.LASTING, float(checks.LASTING_STEPS) * dt):
            trip(tally, world, wp.static(Check.SINKING.value), body, depth)


@wp.kernel
def check_joints(
    ring: Ring,
    tally: Tally,
    dt: float,
    dofs: wp.array[DofInfo],
    joint_q: wp.array[float],
    joint_qd: wp.array[float],
    joint_f: wp.array[float],
    lower: wp.array[float],
    upper: wp.array[float],
    memories: wp.array[DofMemory],
) -> None:
    index = wp.tid()
    row = (ring.steps[0] + 1) % ring.rows.shape[0]
    ring.rows[row, ring.joint_q + index] = joint_q[index]
    if index >= dofs.shape[0]:
        return
    info = dofs[index]
    memory = memories[index]
    speed = joint_qd[index]
    ring.rows[row, ring.joint_qd + index] = speed
    if info.coordinate < 0 or not info.is_dynamic:
        return

    position = joint_q[info.coordinate]
    excess = wp.max(lower[index] - position, position - upper[index])
    far = wp.where(
        info.is_linear, wp.clamp(checks.FAR_TRAVEL * (upper[index] - lower[index]), 0.005, 0.25), checks.FAR_ANGLE
    )
    memory.steps_past_limit = wp.where(excess > far and lower[index] <= upper[index], memory.steps_past_limit + 1, 0)
    if memory.steps_past_limit >= 2:
        trip(tally, info.world, wp.static(Check.JOINT_LIMIT.value), index, excess)

    if speed * memory.last_speed < 0.0:
        is_brisk = memory.swing_peak > wp.where(info.is_linear, checks.JITTER_SPEED, checks.JITTER_SPIN)
        is_held = joint_f[index] != 0.0 and float(memory.swing_steps) * dt < checks.LONGEST_SWING
        memory.reversals = wp.where(is_brisk and (memory.swing_steps == 1 or is_held), memory.reversals + 1, 0)
        if memory.reversals >= checks.REVERSALS:
            trip(tally, info.world, wp.static(Check.JITTER.value), index, memory.swing_peak)
        memory.swing_steps = 0
        memory.swing_peak = 0.0
    memory.swing_steps = wp.min(memory.swing_steps + 1, 1 << 20)
    memory.swing_peak = wp.max(memory.swing_peak, wp.abs(speed))
    memory.last_speed = speed
    memories[index] = memory
