"""A held part that slides or turns in the grip, or a driven wheel that spins on the spot."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.axes import axes_of, figure
from steelviz_solver.health.edits import Edit, Repair, at_least
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, length, speed
from steelviz_solver.health.gains import Wanted, raised
from steelviz_solver.health.grips import Grip, failing_grips
from steelviz_solver.health.statics import Topology
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.health.wheels import spinning_wheels

_RESERVE = 1.25
_MOST_FRICTION = 4.0  # For one shape. Mixed with a slippery one, that gives about what rubber has.


def check(evidence: Evidence) -> Iterator[Finding]:
    for grip in failing_grips(evidence):
        name, holders = (
            evidence.name_of(grip.part),
            " and ".join(repr(evidence.names[each]) for each in grip.holders[:2]),
        )
        if grip.turns:
            message, unit = f"{name} turns {np.degrees(grip.amount):.0f}° in the grip of {holders}.", "rad"
        else:
            message, unit = f"{name} slides {length(grip.amount)} in the grip of {holders}.", "m"
        yield evidence.finding(grip.part, grip.sample, grip.amount, unit, message, cause=_cause(grip))
    axes = axes_of(evidence)
    for wheel in spinning_wheels(evidence):
        assert axes is not None
        body = int(axes.body[wheel.axis])
        message = f"{evidence.name_of(body)} spins on the spot: its rim slides at {speed(wheel.slip)}."
        cause = (
            f"It bears {figure(wheel.load)} N at a friction of {figure(wheel.friction)}, "
            f"so it can pull with only {figure(wheel.load * wheel.friction)} N."
        )
        yield evidence.finding(body, wheel.sample, wheel.slip, "m/s", message, joint=axes.name(wheel.axis), cause=cause)


def _cause(grip: Grip) -> str:
    has = f"The grip presses with {figure(grip.force)} N at a friction of {figure(grip.friction)}"
    if grip.turns:
        return f"{has}, which is too little against the part's torque. Grip it harder, or nearer its centre of mass."
    if not grip.friction:
        return f"{has}, so nothing holds the part."
    if grip.is_solvers_fault:
        return f"{has} and needs only {figure(grip.need)} N, so it is the solver that lets go."
    return f"{has}, and needs over {figure(max(grip.need, grip.force))} N."


def repairs(evidence: Evidence) -> Iterator[Repair]:
    grips = [each for each in failing_grips(evidence) if not each.is_solvers_fault]
    wheels = spinning_wheels(evidence)
    rubbing = {shape: (each.friction, _shortage(each)) for each in grips for shape in each.shapes}
    rubbing |= {each.shape: (each.friction, 2.0) for each in wheels}
    for factor in (1, 2, 4, 10):
        if not wheels:
            yield _harder(evidence, [each for each in grips if each.friction], factor)
        yield _rougher(evidence, rubbing, factor)


def _shortage(grip: Grip) -> float:
    return 2.0 if grip.turns or not grip.friction else _RESERVE * max(1.0, grip.need / grip.force)


def _harder(evidence: Evidence, grips: list[Grip], factor: float) -> Repair:
    """The fingers' own drives, and not those of the arm that carries them all."""
    axes, topology = axes_of(evidence), evidence.derived(Topology)
    if axes is None:
        return ()
    wanted: list[Wanted] = []
    efforts = {}
    for grip in grips:
        times, holders = factor * _shortage(grip), set(grip.holders)
        is_of_a_holder = np.isin(evidence.articulation[axes.body], evidence.articulation[grip.holders])
        for axis in np.flatnonzero(is_of_a_holder).tolist():
            is_arm = holders <= set(topology.below(axes.body[axis]))
            if is_arm or not (holders & set(topology.moved_by(axes, axis)) or axes.body[axis] in topology.looped):
                continue
            demand, limit = abs(axes.demand(axis)[grip.sample]), axes.effort_limit[axis]
            force, gain = times * min(demand, limit), "kp" if axes.kp[axis] else "kd"
            if force:
                stiffer = force / demand
                damper = {"kd": axes.kd[axis] * stiffer**0.5} if gain == "kp" else {}
                wanted.append((axis, {gain: getattr(axes, gain)[axis] * stiffer, **damper, "effort_limit": force}))
            elif (effort := float(axes.effort[0, axis])) and not np.ptp(axes.effort[:, axis]):
                efforts[axes.name(axis)] = (effort, float(np.sign(effort) * at_least(times * abs(effort))))
    return (*raised(axes, wanted), *(Edit(name, "effort", *values) for name, values in efforts.items()))


def _rougher(evidence: Evidence, rubbing: dict[int, tuple[float, float]], factor: float) -> Repair:
    """A pair has the mean of its two shapes' frictions, so one of them must rise by twice as much."""
    of, edits = evidence.geometry.of, dict[str, Edit]()
    for shape, (friction, shortage) in rubbing.items():
        own = friction if np.isnan(of.friction[shape]) else float(of.friction[shape])
        new = at_least(own + 2 * (max(friction, 0.1) * factor * shortage - friction))
        name = evidence.names[of.body[shape]]
        edits[name] = Edit(name, "friction", own, max(new, edits[name].new if name in edits else 0))
    return tuple(edits.values()) if all(each.new <= _MOST_FRICTION for each in edits.values()) else ()


SYMPTOM = Symptom(
    name="slip",
    words="A part slips out of the grip, or a wheel spins",
    lesson=11,
    check=check,
    repairs=repairs,
    suspects=("enable_friction", "friction_scale", "contact_friction_scale", "friction_anchor_beta", "kp_scale"),
    needs_every_step=True,
)
