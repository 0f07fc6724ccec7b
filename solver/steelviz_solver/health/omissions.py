"""Whether the tendons, limits, actuators and fluid that a run goes without would have acted."""

from collections.abc import Callable, Iterator

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import to_rotation_vector, transform
from steelviz_solver.health.axes import Axes, figure
from steelviz_solver.health.contacts import body_poses
from steelviz_solver.health.energy import kinetic
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.statics import Stance, Topology
from steelviz_solver.spec.data import Omission

_ANGLE = np.radians(5)
_STRETCH = 0.05  # Of a tendon's length.
_SHARE = 0.25  # Of the weight that a spring pulls on, or of the kinetic energy that a fluid would take.

Effect = tuple[Array, float, str, str]  # Whether it shows in each sample; a value and its unit; and the words.


def omission_findings(evidence: Evidence) -> Iterator[Finding]:
    index = evidence.layout.bodies
    for each in evidence.contents.omissions if evidence.samples > 1 else ():
        places = [index.by_name.get(name or "", [-1] * index.worlds) for name in each.bodies]
        for bodies in (np.array(bodies) for bodies in zip(*places, strict=False)):  # A part has fewer worlds.
            moving = bodies[bodies >= 0]
            if len(moving) and (effect := _EFFECTS[each.kind](evidence, each, bodies)) and effect[0].any():
                body, (shows, value, unit, message) = int(moving[-1]), effect
                cause = f"The file has it at {each.line}, and no run here does. steelviz crosscheck shows MuJoCo's."
                yield evidence.finding(body, int(np.argmax(shows)), value, unit, message, cause=cause)
                break


def _spatial_tendon(evidence: Evidence, tendon: Omission, bodies: Array) -> Effect:
    points = [transform(body_poses(evidence, body), point) for body, point in zip(bodies, tendon.points, strict=True)]
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=-1).sum(axis=0)
    beyond = _beyond(lengths, tendon.limits)
    if (shows := beyond > _STRETCH * max(lengths[0], *(tendon.limits or ()), 0)).any():
        return shows, beyond.max(), "m", f"The tendon {tendon.name!r} goes {length(beyond.max())} past its limit."
    force, moving = tendon.stiffness * _beyond(lengths, tendon.rest), bodies[bodies >= 0]
    weight = (evidence.layout.mass * evidence.g)[moving].max()
    message = f"The tendon {tendon.name!r} should pull with up to {figure(force.max())} N, and does not."
    return force > _SHARE * weight, force.max(), "N", message


def _beyond(values: Array, ends: tuple[float, float] | None) -> Array:
    return np.asarray(np.abs(values - np.clip(values, *ends)) if ends else 0 * values)


def _ball_limit(evidence: Evidence, limit: Omission, bodies: Array) -> Effect | None:
    joints, joint = evidence.layout.joints, evidence.derived(Topology).carrier.get(bodies[0])
    if joint is None or not joints.is_ball[joint]:
        return None
    turns = to_rotation_vector(evidence.path.joint_q[:, joints.q_start[joint] :][:, :4])
    beyond = _beyond(np.linalg.norm(turns, axis=1), limit.limits)
    message = f"The ball joint {limit.name!r} bends {np.degrees(beyond.max()):.0f}° past its limit."
    return beyond > _ANGLE, beyond.max(), "rad", message


def _actuator(evidence: Evidence, actuator: Omission, _: Array) -> Effect:
    return evidence.time > 0, 1.0, "actuators", f"The actuator {actuator.name!r} has a control, and does not act."


def _equality(evidence: Evidence, equality: Omission, bodies: Array) -> Effect:
    moving = bodies[bodies >= 0]
    travel = np.cumsum(evidence.speeds[:, moving] * np.diff(evidence.time, prepend=0)[:, None], axis=0)
    message = f"The joints that the equality {equality.name!r} ties move without it."
    return (travel > 2 * _ANGLE * evidence.reach[moving]).any(axis=1), travel.max(), "m", message


def _fluid(evidence: Evidence, fluid: Omission, bodies: Array) -> Effect:
    """Each body is taken for a rod of its length and thickness, which meets the fluid side on."""
    moving = bodies[bodies >= 0]
    moving = moving[evidence.has_shape[moving]]
    speeds, reach, size = evidence.speeds[:, moving], evidence.reach[moving], evidence.thickness[moving]
    drag = fluid.density * reach * size * speeds**2 + 3 * np.pi * fluid.viscosity * (reach + size) * speeds
    work = np.cumsum((drag * speeds).sum(axis=1) * np.diff(evidence.time, prepend=0))
    lift = (evidence.layout.mass * evidence.g * evidence.size)[moving].sum()
    least = _SHARE * max(kinetic(evidence)[:, moving].sum(axis=1).max(), 0.01 * lift)
    return work > least, work[-1], "J", f"The file's fluid would have taken about {figure(work[-1])} J from the motion."


_EFFECTS: dict[str, Callable[[Evidence, Omission, Array], Effect | None]] = {
    "tendon": _spatial_tendon,
    "ball limit": _ball_limit,
    "actuator": _actuator,
    "equality": _equality,
    "fluid": _fluid,
}


def tendon_findings(evidence: Evidence, axes: Axes) -> Iterator[Finding]:
    """Of the fixed tendons, whose limits go with the joints', and which some engines lack altogether."""
    is_lacking = evidence.leaves_out("tendons")
    if not (evidence.contents.tendons and (is_lacking or evidence.leaves_out("limits"))):
        return
    cause = "This engine has no tendons." if is_lacking else "enable_joint_limits is off."
    for tendon in evidence.contents.tendons.values():
        places = np.array([evidence.layout.joints.places(name)[0] for name, _ in tendon.ratios])
        members, ratios = np.searchsorted(axes.coordinate, places), np.array([ratio for _, ratio in tendon.ratios])
        lengths = tendon.offset + np.einsum("saw,a->sw", evidence.path.joint_q[:, places], ratios)
        ends = (0.0, 0.0) if tendon.locked and is_lacking else tendon.limits
        first = int(members[0, 0])
        allowed, beyond = np.abs(ratios) @ axes.tolerance[members[:, 0]], _beyond(lengths, ends)
        if is_lacking and tendon.stiffness:  # What its spring would have moved them by, in the time of this run.
            inertia = evidence.derived(Stance, axes, 0).inertia(first) / ratios[0] ** 2
            beyond += _beyond(lengths, tendon.rest) * min(1, tendon.stiffness * evidence.time[-1] ** 2 / (2 * inertia))
        if beyond.max() > allowed:
            sample, world = np.argwhere(beyond > allowed)[0]
            message = f"The tendon {tendon.name!r} gets {figure(beyond.max())} past where it should hold its joints."
            yield axes.finding(int(members[0, world]), sample, float(beyond.max()), message, cause)
