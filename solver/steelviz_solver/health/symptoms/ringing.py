"""A drive that overshoots and goes on swinging, while nothing else stirs its robot."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.axes import Axes, axes_of, figure
from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence, stretches
from steelviz_solver.health.findings import Finding, rounded
from steelviz_solver.health.gains import critical_damping, raised
from steelviz_solver.health.shortfalls import axes_by_articulation, shortfalls
from steelviz_solver.health.statics import Stance
from steelviz_solver.health.symptom import Symptom

_DECAY = 0.4  # Of one swing to the one before, at a damping ratio of 0.28.
_SWING = 0.5  # Of the axis's tolerance, from end to end.
_UNDERDAMPED = 0.35  # Of critical damping.
_REGULAR = 1.5  # The longest swing's time over the shortest's.


@dataclass(frozen=True)
class _Ring:
    axis: int
    sample: int
    overshoot: float
    hertz: float
    inertia: float


def _rings(evidence: Evidence, margin: float) -> list[_Ring]:
    axes = axes_of(evidence)
    if axes is None:
        return []
    least = margin**0.5 * _SWING * axes.tolerance
    back_and_forth = np.abs(np.diff(axes.q, axis=0)).sum(axis=0) - np.abs(axes.q[-1] - axes.q[0])
    overloaded = {each.axis for each in shortfalls(evidence) if each.kind == "saturated"}
    rings = []
    for axis in sorted(set(np.flatnonzero((axes.kp > 0) & (back_and_forth > 2 * least)).tolist()) - overloaded):
        group = evidence.derived(axes_by_articulation, axes)[int(evidence.articulation[axes.body[axis]])]
        calm = stretches(~_is_stirred(evidence, axes, group))
        found = (
            _ring(evidence, axes, axis, group, slice(*each), least[axis]) for each in calm if each[1] > each[0] + 8
        )
        rings += sorted(filter(None, found), key=lambda ring: ring.overshoot)[-1:]
    return sorted(rings, key=lambda ring: -ring.overshoot / axes.tolerance[ring.axis])


def _is_stirred(evidence: Evidence, axes: Axes, group: list[int]) -> Array:
    is_servo, targets, efforts = axes.kp[group] > 0, axes.target[:, group], axes.effort[:, group]
    moves = np.abs(np.diff(targets, axis=0, prepend=targets[:1])) > axes.tolerance[group] * evidence.dt
    # A servo's own effort may be a feed-forward term, which changes as it swings.
    varies = np.diff(efforts, axis=0, prepend=efforts[:1]) != 0
    is_told = np.where(is_servo, moves, varies | (axes.target_speed[:, group] * axes.kd[group] != 0))
    return np.asarray(is_told.any(axis=1) | evidence.jolted[:, axes.body[group[0]]])


def _ring(evidence: Evidence, axes: Axes, axis: int, group: list[int], calm: slice, least: float) -> _Ring | None:
    q = axes.q[:, axis].astype(float)
    turns = calm.start + 1 + np.flatnonzero(np.diff(np.diff(q[calm]) > 0))
    swings, times = np.abs(np.diff(q[turns])), np.diff(evidence.time[turns])
    is_touched = bool(np.any(evidence.path.contact_forces[calm, axes.body[group]]))
    count = 3 if is_touched else 2  # Knocks turn a joint too, but not as regularly.
    for first in np.flatnonzero(swings[: max(0, len(swings) - count + 1)] > least).tolist():
        own, took = swings[first : first + count], times[first : first + count]
        decays, span = own[1:] / own[:-1], slice(turns[first], turns[first + count] + 1)
        if own.min() < least or decays.min() < _DECAY or decays.max() > 1.3 or took.max() > _REGULAR * took.min():
            continue
        rate, kp = np.pi / took.mean(), axes.kp[axis]
        limp = [each for each in group if not axes.kp[each]]
        if (np.ptp(axes.q[span, limp], axis=0) / axes.tolerance[limp] > 1.5 * own[0] / axes.tolerance[axis]).any():
            continue  # Something that hangs on it swings, and takes it along.
        inertia = evidence.derived(Stance, axes, span.start).inertia(axis)
        inertia = max(inertia, kp / rate**2) if is_touched else inertia  # It then moves more than its own links.
        is_clamped = (np.abs(axes.demand(axis)[span]) > axes.effort_limit[axis]).mean() > 0.5
        if is_clamped or axes.kd[axis] + axes.damping[axis] < _UNDERDAMPED * 2 * np.sqrt(kp * inertia):
            middle = (q[turns[first]] + 2 * q[turns[first + 1]] + q[turns[first + 2]]) / 4
            return _Ring(axis, span.start, abs(q[span.start] - middle), rate / (2 * np.pi), inertia)
    return None


def check(evidence: Evidence) -> Iterator[Finding]:
    axes = axes_of(evidence)
    for each in evidence.derived(_rings, evidence.margin):
        assert axes is not None
        axis, critical = each.axis, critical_damping(axes, each.axis, axes.kp[each.axis], each.inertia)
        message = (
            f"{axes.named(axis)} overshoots by {axes.distance(axis, each.overshoot)}, "
            f"and goes on swinging at {rounded(each.hertz)} Hz."
        )
        cause = (
            f"Its kd is {figure(axes.kd[axis])}, and a kp of {figure(axes.kp[axis])} needs {figure(critical)} here."
            if axes.kd[axis] < _UNDERDAMPED * critical
            else f"Its effort limit of {axes.load(axis, axes.effort_limit[axis])} cannot brake it in time."
        )
        yield axes.finding(axis, each.sample, each.overshoot, message, cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    if axes := axes_of(evidence):
        rings = evidence.derived(_rings, evidence.margin)
        critical = {each.axis: critical_damping(axes, each.axis, axes.kp[each.axis], each.inertia) for each in rings}
        for factor in (1, 2, 5):
            yield raised(axes, ((axis, {"kd": factor * max(kd, 2 * axes.kd[axis])}) for axis, kd in critical.items()))


SYMPTOM = Symptom(
    name="ringing",
    words="A joint overshoots and swings",
    lesson=30,
    check=check,
    repairs=repairs,
    suspects=("kd_scale", "kp_scale"),
    effort="none",
    needs_every_step=True,
    is_of_joints=True,
)
