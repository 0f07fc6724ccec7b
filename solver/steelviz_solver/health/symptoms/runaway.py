"""A speed far beyond anything that the scene, or the other worlds, explain."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.axes import Axes, axes_of, figure
from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, speed
from steelviz_solver.health.gains import raised
from steelviz_solver.health.instability import instabilities, more_armature
from steelviz_solver.health.remedies import CONVERGENCE
from steelviz_solver.health.statics import Stance
from steelviz_solver.health.symptom import Symptom

_BEYOND, _BEYOND_OTHERS = 10, 3  # Times the speed that is explained: alone, and if no other world is near it.
_SANE_SPEED, _SANE_SPIN = 3, 30  # What damping holds a joint to, in m/s and rad/s.
_ABSURD_SPEED, _ABSURD_SPIN = 300, 1000  # m/s and rad/s, for what forces and efforts drive.


def check(evidence: Evidence) -> Iterator[Finding]:
    axes, told = axes_of(evidence), set()
    for each in instabilities(evidence):
        assert axes is not None
        axis, inertia = each.axis, evidence.derived(Stance, axes, 0).inertia(each.axis)
        source = (
            f"Its spring of {figure(axes.stiffness[axis])}" if each.is_spring else "The PD that gives it its effort"
        )
        cause = f"{source} overcorrects: it is too stiff for this time step, on an inertia of {figure(inertia)}."
        message = f"{axes.named(axis)} swings out of control, at up to {axes.pace(axis, each.speed)}."
        told.add(evidence.articulation[axes.body[axis]])
        yield axes.finding(axis, each.sample, each.speed, message, cause, "/s")
    if evidence.samples < 2:
        return
    speeds = np.nan_to_num(evidence.speeds) * evidence.is_dynamic
    peaks = speeds.max(axis=0)
    if not (peaks > _BEYOND_OTHERS * np.sqrt(2 * evidence.g * evidence.reach)).any():
        return
    explained, is_forced = _explained(evidence, axes)
    absurd = np.minimum(_ABSURD_SPEED, _ABSURD_SPIN * evidence.reach)
    alone = np.maximum(_BEYOND * explained, absurd * is_forced)
    usual = _in_other_worlds(evidence, peaks)
    allowed = np.minimum(alone, np.maximum(_BEYOND * usual, _BEYOND_OTHERS * explained))
    for body in worst(peaks / allowed):
        if (group := evidence.articulation[body]) in told:
            continue
        told.add(group)
        if allowed[body] < alone[body]:
            cause = f"In most other worlds it stays under {speed(usual[body])}."
        elif is_forced[body]:
            cause = "A force or an effort keeps driving it, and nothing damps it."
        else:
            cause = f"Its start, its fall and its drives explain only {speed(explained[body])}."
        message = f"{evidence.name_of(body)} runs away: its surface reaches {speed(peaks[body])}."
        sample = int(np.argmax(speeds[:, body] > allowed[body]))
        yield evidence.finding(body, sample, float(peaks[body]), "m/s", message, cause=cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    yield from more_armature(evidence)
    if (axes := axes_of(evidence)) is None or instabilities(evidence):
        return
    # A real motor loses torque with speed. Without that, a steady effort speeds its joint up for ever.
    sane, speeds = np.where(axes.is_linear, _SANE_SPEED, _SANE_SPIN), np.abs(axes.speed[:-1])
    needs = (np.abs(axes.effort[1:]) / np.maximum(speeds, sane)).max(axis=0)
    wild = np.flatnonzero(speeds.max(axis=0) > _BEYOND * sane).tolist()
    for factor in (1, 3):
        yield raised(axes, ((axis, {"damping": factor * needs[axis]}) for axis in wild))


def _explained(evidence: Evidence, axes: Axes | None) -> tuple[Array, Array]:
    """For each body, the speed that its island could give it; and whether forces of any size act there."""
    groups, heights = evidence.articulation, -(evidence.centers * evidence.layout.gravity).sum(axis=-1)
    span = np.bincount(groups, 2 * evidence.reach)[groups]
    fall = np.minimum(heights[0] - heights.min(axis=0), (evidence.g * evidence.time[-1]) ** 2 / 2)
    is_given = evidence.teleported[: evidence.samples] | ~evidence.is_dynamic
    is_given[: 1 + evidence.is_bare] = True  # A replay's first speed is that between its first two frames.
    own = np.maximum(np.sqrt(2 * (fall + evidence.g * span)), (evidence.speeds * is_given).max(axis=0))
    is_forced = evidence.pushed.any(axis=0) | np.isin(np.arange(len(own)), evidence.pulled) | evidence.is_bare
    if axes:
        lever = np.where(axes.is_linear, 1, span[axes.body])
        mass = np.maximum(evidence.layout.mass[axes.body], 1e-12)
        jumps = np.abs(np.diff(axes.target, axis=0, prepend=axes.q[:1])).max(axis=0)
        stored = axes.kp * jumps**2 + axes.stiffness * (axes.q[0] - axes.rest) ** 2
        told = np.maximum(np.abs(axes.target_speed).max(axis=0), (axes.kp > 0) * jumps / evidence.dt) * lever
        np.maximum.at(own, axes.body, np.maximum(told, np.sqrt(stored / mass)))
        is_forced[axes.body[axes.effort.any(axis=0)]] = True
    most = np.zeros(len(own))
    np.maximum.at(most, evidence.island, own)
    return most[evidence.island], np.isin(evidence.island, evidence.island[is_forced])


def _in_other_worlds(evidence: Evidence, peaks: Array) -> Array:
    """The peak that three in four of the worlds stay under, or that of the quieter of two."""
    usual = np.full(len(peaks), np.inf)
    for places in evidence.layout.bodies.by_name.values() if evidence.layout.bodies.worlds > 1 else ():
        if len(places) > 1:
            usual[places] = np.quantile(peaks[places], 0.75, method="lower")
    return usual


SYMPTOM = Symptom(
    name="runaway",
    words="A speed grows out of all bounds",
    lesson=33,
    check=check,
    repairs=repairs,
    suspects=CONVERGENCE,
    effort="shorter step",
)
