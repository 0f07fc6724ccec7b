"""Before a step: keep its state and inputs, and see what the program has written since the last one."""

import warp as wp

from steelviz_solver.watching.checks import (
    FASTEST_ROTOR,
    LOPSIDED,
    MODEL_CHANGED,
    POSE_WRITTEN,
    VELOCITY_WRITTEN,
    Check,
)
from steelviz_solver.watching.device.arrays import (
    BodyInfo,
    BodyMemory,
    DofInfo,
    DofMemory,
    Ring,
    Tally,
    is_finite,
    pose_in,
    put_pose,
    put_vector,
    raise_to,
    total,
    trip,
)

wp.set_module_options({"enable_backward": False})


@wp.func
def _differs(new: float, old: float) -> bool:
    """By more than working one from the other would explain. A NaN that stays one has not been written."""
    if new == old:
        return False
    if wp.isfinite(new) and wp.isfinite(old):
        return wp.abs(new - old) > 1e-5 * (1.0 + wp.abs(old))
    return wp.isfinite(new) != wp.isfinite(old)


@wp.func
def distance_between(first: wp.transform, second: wp.transform) -> float:
    """In metres, with a turn taken at a radius of 0.1 m, and less what float32 loses far from the origin."""
    position = wp.transform_get_translation(first)
    a = wp.transform_get_rotation(first)
    b = wp.transform_get_rotation(second)
    shift = wp.length(position - wp.transform_get_translation(second)) - 1e-6 * wp.length(position)
    return shift + 0.2 * wp.min(wp.length(a - b), wp.length(a + b))


@wp.func
def _mixed(fingerprint: int, value: float) -> int:
    return (fingerprint >> 1) ^ wp.cast(value, wp.int32)


@wp.func
def _is_possible(mass: float, inertia: wp.mat33) -> bool:
    moments = wp.get_diag(inertia)
    fits = wp.min(moments) >= 0.0 and wp.max(moments) <= LOPSIDED * (wp.trace(inertia) - wp.max(moments))
    return wp.isfinite(mass) and wp.isfinite(inertia) and mass >= 0.0 and fits


@wp.kernel
def record_bodies(
    ring: Ring,
    tally: Tally,
    bodies: wp.array[BodyInfo],
    body_q: wp.array[wp.transform],
    body_qd: wp.array[wp.spatial_vector],
    body_f: wp.array[wp.spatial_vector],
    masses: wp.array[float],
    inertias: wp.array[wp.mat33],
    centers: wp.array[wp.vec3],
    memories: wp.array[BodyMemory],
    poses: wp.array[wp.transform],
) -> None:
    body = wp.tid()
    info = bodies[body]
    memory = memories[body]
    step = ring.steps[0]
    row = step % ring.rows.shape[0]
    pose = body_q[body]
    twist = body_qd[body]
    wrench = body_f[body]

    last = pose_in(ring.rows, row, ring.body_q + 7 * body)
    memory.jump = 0.0
    if not pose == last:  # noqa: SIM201 (Warp has no != for transforms)
        memory.jump = distance_between(pose, last)
        put_pose(ring.rows, row, ring.body_q + 7 * body, pose)
    memory.twist = twist
    poses[body] = pose
    if ring.body_qd >= 0:  # This solver's state is its bodies'.
        if info.is_dynamic:
            if memory.jump > 1e-5 or wp.isfinite(wp.length(pose.p)) != wp.isfinite(wp.length(last.p)):
                wp.atomic_or(tally.marks, info.world, POSE_WRITTEN)
            for part in range(6):
                if _differs(twist[part], ring.rows[row, ring.body_qd + 6 * body + part]) or step == 0:
                    wp.atomic_or(tally.marks, info.world, VELOCITY_WRITTEN)
                    raise_to(tally.given, info.world, part // 3, wp.abs(twist[part]))
        put_vector(ring.rows, row, ring.body_qd + 6 * body, twist)

    put_vector(ring.rows, row, ring.body_f + 6 * body, wrench)
    if not is_finite(total(wrench)):
        trip(tally, info.world, wp.static(Check.BAD_INPUT.value), body, 1.0)

    inertia = inertias[body]
    fingerprint = _mixed(0, masses[body])
    for axis in range(3):
        fingerprint = _mixed(_mixed(fingerprint, inertia[axis, axis]), centers[body][axis])
    if fingerprint != memory.fingerprint:
        memory.fingerprint = fingerprint
        wp.atomic_or(tally.marks, info.world, MODEL_CHANGED)
        if info.is_movable and not _is_possible(masses[body], inertia):
            trip(tally, info.world, wp.static(Check.BAD_INERTIA.value), body, 1.0)
    memories[body] = memory


@wp.kernel
def record_joints(
    ring: Ring,
    tally: Tally,
    bodies: wp.array[BodyInfo],
    dofs: wp.array[DofInfo],
    body_of_coordinate: wp.array[int],
    joint_q: wp.array[float],
    joint_qd: wp.array[float],
    joint_f: wp.array[float],
    target_q: wp.array[float],
    target_qd: wp.array[float],
    kp: wp.array[float],
    kd: wp.array[float],
    armature: wp.array[float],
    damping: wp.array[float],
    stiffness: wp.array[float],
    body_memories: wp.array[BodyMemory],
    memories: wp.array[DofMemory],
) -> None:
    """A thread takes one coordinate, and the degree of freedom of the same number."""
    index = wp.tid()
    step = ring.steps[0]
    row = step % ring.rows.shape[0]
    ring.rows[row, ring.joint_target_q + index] = target_q[index]
    if ring.joint_q >= 0:
        if _differs(joint_q[index], ring.rows[row, ring.joint_q + index]):
            body = body_of_coordinate[index]
            body_memories[body].written_at = step
            if bodies[body].is_dynamic:
                wp.atomic_or(tally.marks, bodies[body].world, POSE_WRITTEN)
        ring.rows[row, ring.joint_q + index] = joint_q[index]
    if index >= dofs.shape[0]:
        return

    info = dofs[index]
    kind = wp.where(info.is_linear, 0, 1)
    if ring.joint_qd >= 0:
        if info.is_dynamic and (_differs(joint_qd[index], ring.rows[row, ring.joint_qd + index]) or step == 0):
            wp.atomic_or(tally.marks, info.world, VELOCITY_WRITTEN)
            raise_to(tally.given, info.world, kind, wp.abs(joint_qd[index]))
        ring.rows[row, ring.joint_qd + index] = joint_qd[index]

    ring.rows[row, ring.joint_f + index] = joint_f[index]
    ring.rows[row, ring.joint_target_qd + index] = target_qd[index]
    inputs = joint_f[index]
    if info.coordinate >= 0 and (kp[index] > 0.0 or kd[index] > 0.0):
        inputs += target_q[info.coordinate] + target_qd[index]
        if kd[index] > 0.0 and target_qd[index] != 0.0 and wp.abs(target_qd[index]) < FASTEST_ROTOR:
            raise_to(tally.given, info.world, kind, wp.abs(target_qd[index]))
    if not is_finite(inputs):
        trip(tally, info.world, wp.static(Check.BAD_INPUT.value), info.body, 1.0)

    gains = _mixed(_mixed(0, kp[index]), kd[index])
    fingerprint = _mixed(_mixed(_mixed(gains, armature[index]), damping[index]), stiffness[index])
    if fingerprint != memories[index].fingerprint:
        memories[index].fingerprint = fingerprint
        wp.atomic_or(tally.marks, info.world, MODEL_CHANGED)
