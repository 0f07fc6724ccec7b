"""A drive that has force to spare, and yet settles well off its target."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.axes import Axes, axes_of, figure
from steelviz_solver.health.edits import Edit, Repair, at_least
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.gains import Wanted, critical_damping, raised
from steelviz_solver.health.shortfalls import Shortfall, shortfalls
from steelviz_solver.health.statics import Topology
from steelviz_solver.health.symptom import Symptom

_AIM = 0.8  # Of the error that is allowed.
_DAMPING_RATIO = 0.7


def check(evidence: Evidence) -> Iterator[Finding]:
    axes = axes_of(evidence)
    for each in (each for each in shortfalls(evidence) if each.kind != "saturated"):
        assert axes is not None
        axis, name, load = each.axis, axes.named(each.axis), axes.load(each.axis, each.need)
        if not axes.kp[axis]:
            message = f"{name} stays {axes.pace(axis, each.error)} short of its target speed."
            cause = f"Its kd of {figure(axes.kd[axis])} is too low for its load of {load}."
            yield axes.finding(axis, each.sample, each.error, message, cause, "/s")
            continue
        verb = "is still" if each.kind == "overdamped" else "settles"
        message = f"{name} {verb} {axes.distance(axis, each.error)} off its target."
        yield axes.finding(axis, each.sample, each.error, message, _cause(axes, each))


def _cause(axes: Axes, shortfall: Shortfall) -> str:
    axis, kp = shortfall.axis, axes.kp[shortfall.axis]
    if shortfall.kind == "overdamped":
        drag = axes.kd[axis] + axes.damping[axis]
        return (
            f"It crawls, because a damping of {figure(drag)} over a kp of {figure(kp)} is a lag of {drag / kp:.2g} s."
        )
    if rivals := _rivals(axes, axis):
        return f"It is geared to {axes.name(rivals[0])!r}, and the drives of the two pull against each other."
    return f"Its kp of {figure(kp)} is too soft for its load of {axes.load(axis, shortfall.need)}."


def _rivals(axes: Axes, axis: int) -> list[int]:
    leaders = [leader for leader, followers in axes.followers.items() if axis in dict(followers)]
    return [each for each in (*leaders, *dict(axes.followers.get(axis, []))) if axes.kp[each]]


def repairs(evidence: Evidence) -> Iterator[Repair]:
    axes, found = axes_of(evidence), [each for each in shortfalls(evidence) if each.kind != "saturated"]
    if axes is None or not found:
        return
    followers = {follower for each in axes.followers.values() for follower, _ in each if axes.kp[follower]}
    fighting = followers & {axis for each in found for axis in (each.axis, *_rivals(axes, each.axis))}
    if fighting:
        gains = ((axes.name(axis), key, float(getattr(axes, key)[axis])) for axis in fighting for key in ("kp", "kd"))
        yield tuple(sorted({Edit(*gain, 0.0) for gain in gains if gain[2]}, key=str))
    freed = tuple(dict.fromkeys(edit for each in found if each.kind == "overdamped" for edit in _freed(axes, each)))
    soft = [each for each in found if each.kind == "soft"]
    for factor in (1, 2, 5):
        yield (*freed, *raised(axes, (_stiffer(axes, each, factor) for each in soft)))
        if factor == 1 and soft and all(each.weight > 0.8 * each.need for each in soft):
            yield (*freed, *compensated(evidence, axes, soft))


def _stiffer(axes: Axes, shortfall: Shortfall, factor: float) -> Wanted:
    axis, gain = shortfall.axis, factor * shortfall.need / (_AIM * shortfall.allowed)
    limit = {"effort_limit": 1.25 * factor * shortfall.need} if shortfall.need > 0.9 * axes.effort_limit[axis] else {}
    if not axes.kp[axis]:
        return axis, {"kd": gain, **limit}
    gain = max(gain, factor * axes.kp[axis] * shortfall.error / (_AIM * shortfall.allowed))
    critical = critical_damping(axes, axis, gain, shortfall.inertia)
    as_before = axes.kd[axis] * np.sqrt(gain / axes.kp[axis])
    return axis, {"kp": gain, "kd": max(_DAMPING_RATIO * critical, min(as_before, 4 * critical)), **limit}


def _freed(axes: Axes, shortfall: Shortfall) -> Iterator[Edit]:
    """Damping that leaves a lag of a tenth of a second, and no less than stops an overshoot."""
    axis, kp = shortfall.axis, axes.kp[shortfall.axis]
    enough = at_least(max(0.1 * kp, 2 * np.sqrt(kp * shortfall.inertia)))
    for field in ("kd", "damping"):
        if (old := float(getattr(axes, field)[axis])) > enough:
            yield Edit(axes.name(axis), field, old, enough)


def compensated(evidence: Evidence, axes: Axes, found: list[Shortfall]) -> Repair:
    """Gravity compensation for the links that these drives carry, if their robot is fixed to the world."""
    topology, shares = evidence.derived(Topology), np.broadcast_to(evidence.gravcomp, len(evidence.names))
    if any(topology.above(axes.body[each.axis])[-1] not in topology.carrier for each in found):
        return ()
    bodies = (body for each in found for body in topology.moved_by(axes, each.axis))
    links = {evidence.names[body]: float(shares[body]) for body in bodies if evidence.layout.mass[body]}
    return tuple(Edit(name, "gravcomp", share, 1.0) for name, share in links.items() if share != 1)


SYMPTOM = Symptom(
    name="tracking",
    words="A joint sags, or stops short of its target",
    lesson=30,
    check=check,
    remedies=lambda _, evidence: [{"iterations": 100}] * (evidence.settings.get("drive_mode") == "rows"),
    repairs=repairs,
    suspects=("kp_scale", "kd_scale", "mass_scale"),
    effort="none",
    shows_early=False,
    is_of_joints=True,
)
