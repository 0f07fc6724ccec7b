"""Drives that stay short of their targets, other than by pressing on something."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, rotate
from steelviz_solver.health.axes import Axes, axes_of
from steelviz_solver.health.evidence import Evidence, stretches
from steelviz_solver.health.statics import Stance, Topology, geared

HOLD, SHORTEST_RUN = 0.5, 0.25  # Seconds for which a target must be steady, or else the whole run.
_SPEED = 0.2  # Of a target speed.
_AT_LIMIT = 0.7  # The share of the time.
_PATIENCE = 3  # A drive is on its way if, at its pace, it needs at most so many times as long again.
_FALLEN = 3  # Times the error, for a robot that has fallen over: no gains are made for the loads of lying down.
_CRAWL = 1.0  # Seconds: a time constant, and how long it must have had.


@dataclass(frozen=True)
class Shortfall:
    """Attributes:
    error: In position, or for a drive without a `kp` in speed.
    need: The load that it would have to bear at its target. It is 0 if the run does not show that.
    weight: The part of that load that is the weight of its own links.
    """

    axis: int
    sample: int
    kind: Literal["soft", "overdamped", "saturated"]
    error: float
    allowed: float
    need: float
    weight: float
    inertia: float


def shortfalls(evidence: Evidence) -> list[Shortfall]:
    """For each drive its worst, and the worst of those first."""
    return evidence.derived(_shortfalls, evidence.margin)


def _shortfalls(evidence: Evidence, margin: float) -> list[Shortfall]:
    axes = axes_of(evidence)
    if axes is None or not axes.is_driven.any() or evidence.time[-1] < SHORTEST_RUN:
        return []
    goals = evidence.derived(_goals, axes)
    errors = np.where(axes.kp > 0, goals - axes.q, axes.target_speed - axes.speed)
    allowed = margin**0.5 * np.where(axes.kp > 0, axes.tolerance, _SPEED * np.abs(axes.target_speed).max(axis=0))
    allowed = allowed * np.where(_has_toppled(evidence, axes) & (axes.kp > 0), _FALLEN, 1)
    lasts = (np.abs(errors) > _least(axes, allowed)).sum(axis=0) >= evidence.samples_in(SHORTEST_RUN / 4, 2)
    found = []
    for axis in np.flatnonzero(axes.is_driven & lasts).tolist():
        drive = _Drive(evidence, axes, axis, goals, errors[:, axis].astype(float), float(allowed[axis]))
        found += sorted(filter(None, (drive.shortfall(*each) for each in drive.holds())), key=_badness)[-1:]
    return sorted(found, key=_badness, reverse=True)


def _goals(evidence: Evidence, axes: Axes) -> Array:
    """The targets, as far as the limits let the joints go."""
    return axes.target if evidence.leaves_out("limits") else np.asarray(np.clip(axes.target, axes.low, axes.high))


def _at_the_targets(evidence: Evidence, axes: Axes, sample: int, articulation: int) -> Stance:
    servos = (each for each in evidence.derived(axes_by_articulation, axes)[articulation] if axes.kp[each])
    goals = evidence.derived(_goals, axes)[sample]
    return evidence.derived(Stance, axes, sample).moved({each: float(goals[each]) for each in servos})


def _has_toppled(evidence: Evidence, axes: Axes) -> Array:
    """For each axis, whether its robot has fallen over."""
    roots = evidence.articulation[axes.body]
    start = evidence.path.poses[0] if evidence.first_poses is None else evidence.first_poses
    first, last = start[roots, 3:], evidence.path.poses[-1, roots, 3:]
    down = evidence.layout.gravity[roots] / evidence.g[roots, None]
    upright = (rotate(inverse(first), down) * rotate(inverse(last), down)).sum(axis=1)
    return np.asarray(~evidence.is_mounted[roots] & down.any(axis=1) & (upright < 0.5))


def _badness(shortfall: Shortfall) -> float:
    return shortfall.error / shortfall.allowed


def _least(axes: Axes, allowed: Array) -> Array:
    """Steel's default drives give way only slowly at their limit, so there a smaller error already tells."""
    return np.asarray(allowed * np.where(np.isfinite(axes.effort_limit), 0.25, 1))


class _Drive:
    def __init__(self, evidence: Evidence, axes: Axes, axis: int, goals: Array, errors: Array, allowed: float) -> None:
        self._evidence, self._axes, self._axis = evidence, axes, axis
        self._goals, self._errors, self._allowed = goals, errors, allowed
        self._is_servo, self._demand = axes.kp[axis] > 0, axes.demand(axis)

    def holds(self) -> Iterator[tuple[int, int, bool]]:
        """Start, end and whether the target is steady. One that is moving at the end gets the whole run."""
        time, told = self._evidence.time, self._axes.target if self._is_servo else self._axes.target_speed
        is_steady = np.abs(np.diff(told[:, self._axis])) <= 0.5 * self._allowed * np.diff(time)
        reached = 0
        for start, last in stretches(is_steady):
            if time[last] - time[start] >= 0.999 * min(HOLD, time[-1]) and last - start >= 8:
                reached = last + 1
                yield start, last + 1, True
        if reached < len(time) >= 8:
            yield 0, len(time), False

    def shortfall(self, start: int, end: int, is_steady: bool) -> Shortfall | None:
        evidence, axes, axis = self._evidence, self._axes, self._axis
        half, limit = slice((start + end) // 2, end), float(axes.effort_limit[axis])
        sign = float(np.sign(self._errors[half].mean()))
        early, late = (sign * float(part.mean()) for part in np.array_split(self._errors[half], 2))
        error, is_saturated = (early + late) / 2, (sign * self._demand[half] >= 0.98 * limit).mean() > _AT_LIMIT
        if not (is_steady or is_saturated) and axes.is_erratic[axis]:
            return None
        # A link that its motor cannot hold may swing back past its target, so there the mean error counts.
        if error < 0.25 * self._allowed if is_saturated else min(early, late) < self._allowed:
            return None if is_steady or axes.is_erratic[axis] else self._outrun(half)
        stance, seconds = evidence.derived(Stance, axes, end - 2), evidence.time[end - 1] - evidence.time[start]
        inertia, speeds = stance.inertia(axis), axes.speed[half, axis]
        force = sign * float(np.clip(self._demand[half], -limit, limit).mean())
        load = force - sign * inertia * float(speeds[-1] - speeds[0]) / (seconds / 2)
        load -= sign * float(axes.damping[axis] * speeds.mean()) * self._is_servo
        first = start + int(np.argmax(sign * self._errors[start:end] > min(error, self._allowed)))
        # A robot that has given way lies on more than its feet, so the load counts as it was when that began, too.
        onset = evidence.derived(Stance, axes, min(first, end - 2))
        there = evidence.derived(_at_the_targets, axes, end - 2, int(evidence.articulation[axes.body[axis]]))
        loads = [self._static_loads(stance, there, sign), self._static_loads(onset, onset, sign)]
        now, need, weight = np.max(loads, axis=0).tolist()
        may_press = self._may_press(half) or not is_steady
        is_on_its_way = late - self._allowed < _PATIENCE * seconds * (early - late) / (seconds / 4)
        kind: Literal["soft", "overdamped", "saturated"] = "saturated" if is_saturated else "soft"
        if is_saturated:
            is_short = need > limit or not (may_press or is_on_its_way or min(early, late) < self._allowed)
            need *= need > limit
        elif self._is_servo:
            sag = (min(load, now) if may_press else load) / axes.kp[axis]
            is_short = sag > 0.8 * self._allowed and (now > 0.5 * force or not may_press)
            need = max(need, load * (not may_press))
            lag = (axes.kd[axis] + axes.damping[axis]) / axes.kp[axis]
            crawls = min(lag, seconds) >= _CRAWL and lag > 4 * np.sqrt(inertia / axes.kp[axis])  # Twice critical.
            if not is_short and is_steady and crawls and abs(load) < 0.5 * axes.kp[axis] * error:
                is_short, kind = True, "overdamped"
        else:
            is_short, need = not is_on_its_way and (now > 0.5 * force or not may_press), max(need, load)
        if not is_short:
            is_excused = is_on_its_way if is_steady else axes.is_erratic[axis]
            return None if is_excused else self._outrun(half)
        return Shortfall(axis, first, kind, error, self._allowed, need, weight, inertia)

    def _outrun(self, half: slice) -> Shortfall | None:
        """By a target that moves faster than its effort limit lets it follow, or by a swing that it cannot stop."""
        axes, axis = self._axes, self._axis
        error, is_at_limit = np.abs(self._errors[half]), np.abs(self._demand[half]) >= 0.98 * axes.effort_limit[axis]
        if is_at_limit.mean() < _AT_LIMIT or error.mean() < 2 * self._allowed or self._may_press(half):
            return None
        first = int(np.argmax(np.abs(self._errors) > self._allowed))
        return (
            Shortfall(axis, first, "saturated", float(error.mean()), self._allowed, 0, 0, 0) if self._is_servo else None
        )

    def _static_loads(self, stance: Stance, there: Stance, sign: float) -> tuple[float, float, float]:
        """Against the drive: all that is no squeeze, now and at the targets; and the links' weight at the targets."""
        evidence, axes, axis = self._evidence, self._axes, self._axis
        sample = stance.sample
        supports = stance.supports(int(evidence.island[axes.body[axis]]))
        goal = self._goals[sample, axis] if self._is_servo else axes.q[sample, axis]
        dry = axes.friction[axis] * (not evidence.leaves_out("friction"))
        now = sign * (stance.holding(axis, supports) + self._spring(axes.q[sample, axis])) + dry
        need = sign * (there.holding(axis, supports) + self._spring(goal)) + dry
        if not self._is_servo:
            now += sign * axes.damping[axis] * axes.speed[sample, axis]
            need += sign * axes.damping[axis] * axes.target_speed[sample, axis]
        return float(now), float(max(need, now)), sign * there.holding(axis)

    def _spring(self, position: float) -> float:
        return float(self._axes.stiffness[self._axis] * (position - self._axes.rest[self._axis]))

    def _only_rolls(self, half: slice) -> bool:
        """Whether it is a wheel whose vehicle has nothing in its way, and touches only what it stands on."""
        evidence, table, body = self._evidence, self._evidence.contacts, self._axes.body[self._axis]
        if self._is_servo or self._axes.is_linear[self._axis] or evidence.is_mounted[body]:
            return False
        own = table.between(half.stop - 2, half.stop - 2)
        own = own[
            ((evidence.articulation[table.bodies[own]] == evidence.articulation[body]) & (table.bodies[own] >= 0)).any(
                axis=1
            )
        ]
        return bool(
            len(own) and (np.abs(table.normals[own] @ evidence.layout.gravity[body]) > 0.5 * evidence.g[body]).all()
        )

    def _may_press(self, half: slice) -> bool:
        """Whether a contact, a loop, a tendon or a limit may be what holds it back."""
        evidence, axes, axis = self._evidence, self._axes, self._axis
        topology = evidence.derived(Topology)
        forces = evidence.path.contact_forces[half, topology.moved_by(axes, axis)]
        is_touched = (forces != 0).any(axis=(1, 2)).mean() > 0.2 and not self._only_rolls(half)
        if is_touched or axes.body[axis] in {*topology.looped, *evidence.pulled}:
            return True
        stopped = [each for each, _ in geared(axes, axis)][int(self._is_servo) :]  # A servo's own goal is within them.
        q, room = axes.q[half][-1, stopped], 0.2 * axes.tolerance[stopped]
        is_at_limit = (q < axes.low[stopped] + room) | (q > axes.high[stopped] - room)
        return bool(evidence.settings.get("enable_joint_limits", True) and is_at_limit.any())


def axes_by_articulation(evidence: Evidence, axes: Axes) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for axis, group in enumerate(evidence.articulation[axes.body].tolist()):
        groups.setdefault(group, []).append(axis)
    return groups
