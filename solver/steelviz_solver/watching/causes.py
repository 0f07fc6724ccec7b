"""Why a world went wrong: what was bad first, among its inputs, its written state and its model."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.health.findings import length, rounded
from steelviz_solver.watching import checks
from steelviz_solver.watching.checks import Check
from steelviz_solver.watching.model_faults import impossible_body, odd_value, stiff_spring
from steelviz_solver.watching.subject import Subject

Origin = Literal["input", "state", "model", "controller", "solver"]

_SPIKE = 10  # Times the largest input before it, in this world and in most others.
_SPIKE_ACTS = 3  # By this factor it must raise the world's speed,
_SPIKE_STEPS = 3  # within this many steps.
_WHILE = 32  # Steps.
_SPELLINGS = {
    "joint_f": "the effort (control.joint_f) on",
    "joint_target_q": "the position target (control.joint_target_q) of",
    "joint_target_qd": "the velocity target (control.joint_target_qd) of",
    "body_f": "the force (state.body_f) on",
}


@dataclass(frozen=True)
class Cause:
    """`axis` is the degree of freedom at fault. `missing` is what a scene cannot hold of the cause, as a clause."""

    origin: Origin
    text: str
    axis: int | None = None
    missing: str | None = None


def cause_of(subject: Subject) -> Cause:
    with np.errstate(all="ignore"):
        for look in (
            _bad_write,
            _bad_input,
            _lost_pose,
            _bad_body,
            _explicit_pd,
            _placing,
            _limits_off,
            _spike,
            _dropped_rows,
        ):
            if cause := look(subject):
                return cause
        if text := odd_value(subject) or stiff_spring(subject):
            return Cause("model", f"The model is the likely cause: {text}.")
        return _large_input(subject) or _solver(subject)


def _bad_write(subject: Subject) -> Cause | None:
    stretch, parts = subject.stretch, subject.parts
    if (step := stretch.last_step_with(checks.WRITTEN)) is None or step < stretch.fault_step - 1:
        return None
    start = f"The state was bad as it was written, at {stretch.when(step)}:"
    is_lost = ~np.isfinite(np.hstack([stretch.fields[name][step] for name in ("body_q", "body_qd")])).all(axis=1)
    if is_lost.any():
        text = f"{start} that of {shown(parts.bodies[is_lost.argmax()])} was not finite."
        return Cause("state", text, missing="a scene cannot start from a state that is not finite")
    speeds = subject.speeds[step] / (checks.SPEED_CEILING, checks.SPIN_CEILING)
    if speeds.max() > 0.5:
        body, kind = np.unravel_index(speeds.argmax(), speeds.shape)
        amount = f"{rounded(subject.speeds[step, body, kind])} {('m/s', 'rad/s')[kind]}"
        return Cause("state", f"{start} {shown(parts.bodies[body])} was given {amount}.")
    if (trip := stretch.trip_of(Check.JOINT_LIMIT)) and stretch.marks[step] & checks.POSE_WRITTEN:
        dof = parts.own("joint_dof", trip.element)
        lower, upper = (stretch.model[f"joint_limit_{end}"][dof] for end in ("lower", "upper"))
        position = subject.along_axes("joint_q")[step, dof]
        if max(lower - position, position - upper) > trip.value / 2:
            text = f"{start} {shown(parts.axes[dof])} was put at {position:.3g}, outside {lower:.3g} to {upper:.3g}."
            return Cause("state", text, dof)
    return None


def _inputs(subject: Subject) -> Iterator[tuple[str, Array, list[str]]]:
    """Each field as (steps, parts), with the parts' names. A target counts only where a drive reads it."""
    fields, model, parts = subject.stretch.fields, subject.stretch.model, subject.parts
    if "joint_f" in fields:
        is_driven = (model["joint_target_ke"] + model["joint_target_kd"] > 0) & (parts.coordinate_of >= 0)
        yield "joint_f", fields["joint_f"], parts.axes
        yield "joint_target_q", np.where(is_driven, subject.along_axes("joint_target_q"), 0), parts.axes
        yield "joint_target_qd", np.where(is_driven, fields["joint_target_qd"], 0), parts.axes
    yield "body_f", np.abs(fields["body_f"]).max(axis=-1), parts.bodies


def _bad_input(subject: Subject) -> Cause | None:
    stretch = subject.stretch
    if not (trip := stretch.trip_of(Check.BAD_INPUT)):
        return None
    for field, values, names in _inputs(subject):
        for part in np.flatnonzero(~np.isfinite(values[trip.step]))[:1]:
            what = "NaN" if np.isnan(values[trip.step, part]) else "infinite"
            return Cause(
                "input",
                f"The input was bad first: {_SPELLINGS[field]} {shown(names[part])} was {what} at "
                f"{stretch.when(trip.step)}, while the state was still finite. Look at the code that computes it.",
                None if field == "body_f" else int(part),
                f"a scene cannot hold an input that is {what}, so the last finite one stands in for it",
            )
    return None


def _spike(subject: Subject) -> Cause | None:
    stretch = subject.stretch
    pace = np.nan_to_num(subject.speeds[..., 0] + subject.speeds[..., 1] * subject.parts.radii, nan=np.inf).max(axis=1)
    found = []
    for field, values, names in _inputs(subject):
        sizes, least = np.abs(values).max(axis=1), subject.usual_inputs.get(field, 0.0)
        for step in range(
            max(stretch.undisturbed_from, int(field not in subject.usual_inputs)), stretch.fault_step + 1
        ):
            usual = max(least, sizes[:step].max(initial=0))
            acts = pace[step + 1 : step + 1 + _SPIKE_STEPS].max() > _SPIKE_ACTS * pace[step]
            # A first input is no spike just because none came before, unless the fault follows at once.
            if sizes[step] > _SPIKE * usual and acts and (usual or stretch.fault_step - step < _SPIKE_STEPS):
                part = int(np.abs(values[step]).argmax())
                before = f"where {rounded(usual)} is otherwise the most" if usual else "where it had been 0"
                text = (
                    f"The input was bad first: {_SPELLINGS[field]} {shown(names[part])} spiked to "
                    f"{rounded(values[step, part])} at {stretch.when(step)}, {before}. Clip it, or look at the code "
                    "that computes it."
                )
                found.append((step, Cause("input", text, None if field == "body_f" else part)))
    return max(found, key=lambda each: each[0])[1] if found else None


def _large_input(subject: Subject) -> Cause | None:
    """One that has been far larger than the other worlds' for a while, and so is no answer to the fault."""
    stretch = subject.stretch
    recent = slice(max(stretch.undisturbed_from, stretch.fault_step - _WHILE), stretch.fault_step + 1)
    for field, values, names in _inputs(subject):
        sizes, usual = np.median(np.abs(values[recent]), axis=0), subject.usual_inputs.get(field, np.inf)
        if sizes.max() > _SPIKE * usual and not (field == "joint_f" and subject.controller):
            part = int(sizes.argmax())
            text = (
                f"The input is the likely cause: {_SPELLINGS[field]} {shown(names[part])} has been about "
                f"{rounded(sizes[part])}, where most worlds have no more than {rounded(usual)}."
            )
            return Cause("input", text, None if field == "body_f" else part)
    return None


def _lost_pose(subject: Subject) -> Cause | None:
    if not (trip := subject.stretch.trip_of(Check.LOST_POSE)):
        return None
    body = subject.parts.bodies[subject.parts.own("body", trip.element)]
    return Cause(
        "state",
        f"At {subject.stretch.when(trip.step)} the pose of {shown(body)} was written only to body_q. "
        f"The state of {subject.solver} is joint_q: write that, and call newton.eval_fk.",
        missing="a scene has one pose for a body, so the write to body_q is not in it",
    )


def _bad_body(subject: Subject) -> Cause | None:
    if not (text := impossible_body(subject)):
        return None
    missing = "a scene cannot hold an impossible mass or inertia, so a usual one stands in for it"
    return Cause("model", f"The model is at fault: {text}. Look at the code that draws or sets it.", missing=missing)


def _dropped_rows(subject: Subject) -> Cause | None:
    if not subject.stretch.has_dropped_rows:
        return None
    found, room = subject.stretch.contact_counts[: subject.stretch.fault_step + 1].max(), subject.contact_room
    if room and found >= room:
        return Cause(
            "solver",
            f"The contact buffer is too small: all worlds together had {found:,} contacts, and rigid_contact_max is "
            f"{room:,}. Raise it in the CollisionPipeline.",
            missing="it took the contacts of all worlds to fill the buffer" if subject.worlds > 1 else None,
        )
    sizes = [f"{key} is {value}" for key, value in subject.options.items() if key.endswith("_constraint_max")]
    return Cause(
        "solver",
        f"The solver has too little room for this world's rows: {' and '.join(sizes)}. Raise the one that is full.",
    )


def _placing(subject: Subject) -> Cause | None:
    stretch, parts = subject.stretch, subject.parts
    if not (trip := stretch.trip_of(Check.START_OVERLAP)):
        return None
    step = stretch.last_step_with(checks.POSE_WRITTEN) or 0
    body = parts.bodies[parts.own("body", trip.element)]
    how = f"the reset at {stretch.when(step)}" if stretch.began or step else "the start"
    return Cause(
        "state",
        f"The state was bad as it was written: {how} put {shown(body)} into an overlap of {length(trip.value)}. "
        f"Place it clear of {shown(parts.shapes[int(trip.other)])}.",
    )


def _explicit_pd(subject: Subject) -> Cause | None:
    if not ((controller := subject.controller) and controller.unstable):
        return None
    stretch = subject.stretch
    swings = np.abs(np.diff(stretch.fields["joint_qd"][controller.first : stretch.fault_step + 2], axis=0))
    # That which swings most, of those whose gains are known best.
    dof = max(controller.unstable, key=lambda each: (controller.axes[each].is_split_known, np.nanmax(swings[:, each])))
    pd, dt = controller.axes[dof], stretch.dts[stretch.fault_step] * controller.period
    about = "at least" if pd.is_at_least else "about"
    gains = f"kp of about {rounded(pd.kp)} and a kd of about {rounded(pd.kd)}"
    if pd.kp * dt / 2 < 0.05 * pd.kd and not pd.is_exact:  # It is too small a part of the effort to be told well.
        gains = f"kd of {about} {rounded(pd.kd)}"
    elif not pd.is_split_known:
        gains = f"kd + kp × dt / 2 of {about} {rounded(pd.kd + pd.kp * dt / 2)}"
    pace, cure = f"a step of {1000 * dt:.3g} ms", "shorten the step"
    if controller.period > 1:
        pace, cure = f"an update every {controller.period} steps ({1000 * dt:.3g} ms)", "update it at every step"
    text = (
        f"An explicit PD controller is too stiff for the step: the efforts on {shown(subject.parts.axes[dof])} have a "
        f"{gains}, and overshoot at {pace}. Lower the gains, {cure}, or give them to the joint's own drive "
        "(joint_target_ke and joint_target_kd)."
    )
    if odd := odd_value(subject):
        return Cause("model", f"The model is the likely cause: {odd}. {text}", dof)
    return Cause("controller", text, dof)


def _limits_off(subject: Subject) -> Cause | None:
    fault = subject.stretch.fault
    if fault and fault.check is Check.JOINT_LIMIT and subject.options.get("enable_joint_limits") is False:
        return Cause("solver", "The solver ignores limits, because enable_joint_limits is off.")
    return None


def _solver(subject: Subject) -> Cause:
    stretch = subject.stretch
    text = (
        f"Nothing in the inputs, the written state or the model stands out in the {stretch.fault_step + 1} steps up to "
        "it, which leaves the solver and its settings."
    )
    if (every := steps_between_collisions(subject)) > 1 and stretch.trip_of(Check.EJECTION, Check.SINKING):
        text += f" The program looks for contacts only every {every} steps, and may find them late."
    return Cause("solver", text)


def steps_between_collisions(subject: Subject) -> int:
    found = np.flatnonzero(np.diff(subject.stretch.generations))
    return int(np.median(np.diff(found))) if len(found) > 1 else 1
