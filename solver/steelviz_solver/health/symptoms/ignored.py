"""Something that the scene asks for and this run leaves out, where that changes the motion."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.axes import Axes, axes_of
from steelviz_solver.health.energy import kinetic
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.fixtures import tether_findings
from steelviz_solver.health.omissions import omission_findings, tendon_findings
from steelviz_solver.health.symptom import Change, Symptom
from steelviz_solver.health.symptoms import joint_limit

_BRAKING = 0.25  # The work that friction would have done, over its robot's highest kinetic energy.
_OVERRUN = 3  # Tolerances that a joint gains on its speed limit.


def _left_out(evidence: Evidence) -> list[tuple[str | None, Finding]]:
    """Each with the feature that it is of, if a setting may bring that in."""
    axes, found = axes_of(evidence), list[tuple[str | None, Finding]]()
    for feature, find in {"limits": _limits, "friction": _friction, "speed limits": _speed_limits}.items():
        if axes and evidence.leaves_out(feature):
            switch = evidence.switch_of(feature)
            cause = f"{switch} is off." if switch else "This engine has no such thing."
            found += [(feature, each) for each in find(evidence, axes, cause)]
    if axes:
        found += [("limits", each) for each in tendon_findings(evidence, axes)]
    found += [("limits", each) for each in tether_findings(evidence)]
    return found + [(None, each) for each in omission_findings(evidence)]


def _limits(evidence: Evidence, _: Axes, cause: str) -> Iterator[Finding]:
    """Each joint has its own finding of `joint_limit`, so this gives only the worst."""
    for each in joint_limit.check(evidence):
        if each.time > 0:
            assert each._index is not None
            message = f"The joints' limits do not act, and {each.joint!r} goes through its own."
            sample = int(np.searchsorted(evidence.time, each.time))
            yield evidence.finding(each._index, sample, each.value, each.unit, message, joint=each.joint, cause=cause)
            return


def _friction(evidence: Evidence, axes: Axes, cause: str) -> Iterator[Finding]:
    if not axes.friction.any():
        return
    travel = np.cumsum(np.abs(np.diff(axes.q, axis=0)), axis=0, dtype=float)
    # A stiff drive overcomes friction with an error that nobody would see.
    stiffness = np.where(axes.kp > 0, axes.kp * axes.tolerance, 0.2 * axes.kd * np.abs(axes.target_speed).max(axis=0))
    counts = (axes.friction > stiffness) & (travel[-1] > 2 * axes.tolerance)
    if not counts.any():
        return
    groups, count = evidence.articulation[axes.body], len(evidence.names)
    work, energy = counts * axes.friction * travel[-1], np.zeros((count, evidence.samples))
    np.add.at(energy, evidence.articulation, kinetic(evidence).T)
    np.add.at(energy, groups, (axes.armature * axes.speed**2 / 2).T)
    # What the joints' damping takes is energy that they had to spend, too.
    damped = ((axes.damping + axes.kd * ~axes.is_driven) * axes.speed[1:] ** 2 * np.diff(evidence.time)[:, None]).sum(0)
    turnover = energy.max(axis=1) + np.bincount(groups, damped, count)
    for group in worst(np.bincount(groups, work, count) / (_BRAKING * turnover + 1e-300)):
        axis = int(np.argmax(work * (groups == group)))
        message = (
            f"{axes.named(axis)} moves {axes.distance(axis, travel[-1, axis])} without its "
            f"{axes.load(axis, axes.friction[axis])} of dry friction."
        )
        yield axes.finding(
            axis, int(np.argmax(travel[:, axis] > axes.tolerance[axis])), travel[-1, axis], message, cause
        )


def _speed_limits(evidence: Evidence, axes: Axes, cause: str) -> Iterator[Finding]:
    """They are the motors', so a limp joint has none."""
    has_motor = (axes.is_driven | axes.effort.any(axis=0)) & np.isfinite(axes.velocity_limit)
    if has_motor.any():
        excess = np.maximum(0, np.abs(axes.speed[1:]) - axes.velocity_limit) * has_motor
        for axis in worst(np.diff(evidence.time) @ excess / (_OVERRUN * axes.tolerance)):
            most, limit = float(np.abs(axes.speed[:, axis]).max()), axes.pace(axis, axes.velocity_limit[axis])
            message = f"{axes.named(axis)} reaches {axes.pace(axis, most)}, though its limit is {limit}."
            yield axes.finding(axis, int(np.argmax(excess[:, axis] > 0)), most, message, cause, "/s")


def check(evidence: Evidence) -> Iterator[Finding]:
    yield from (finding for _, finding in evidence.derived(_left_out))


def remedies(_: Finding, evidence: Evidence) -> Iterator[Change]:
    switches = (evidence.switch_of(feature) for feature, _ in evidence.derived(_left_out) if feature)
    if change := dict.fromkeys(filter(None, switches), True):
        yield change


SYMPTOM = Symptom(
    name="ignored",
    words="Limits, joint friction or a tendon do not act",
    lesson=7,
    check=check,
    remedies=remedies,
    effort="none",
    is_of_joints=True,
)
