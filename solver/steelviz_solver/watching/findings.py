"""The checks that tripped in a world, as the doctor's findings."""

import math
from dataclasses import replace

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.health.findings import Finding, length, rounded, speed
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.watching.causes import Cause, cause_of
from steelviz_solver.watching.checks import BEFORE_THE_STEP, Check
from steelviz_solver.watching.stretch import Trip
from steelviz_solver.watching.subject import Subject

_OF_A_JOINT = (Check.JOINT_LIMIT, Check.JITTER)


def labelled(finding: Finding) -> Finding:
    """With its symptom's lesson. A later release's file may have a symptom that this one lacks."""
    return SYMPTOMS[finding.symptom].label(finding) if finding.symptom in SYMPTOMS else finding


def findings_of(subject: Subject, cause: Cause) -> list[Finding]:
    """One for each symptom, and first that of the fault, whose `cause` is given. Times are the program's."""
    stretch, found = subject.stretch, {}
    if not (fault := stretch.fault):
        return []
    for trip in (fault, *stretch.trips):
        # After a blow-up, everything is past its limits and deep in the ground.
        follows = fault.check.is_blow_up and trip.sample > fault.sample and trip.check is not Check.NON_FINITE
        if trip.check.symptom not in found and not follows:
            own = cause_of(replace(subject, stretch=replace(stretch, focus=trip))) if trip.step < fault.step else cause
            with np.errstate(all="ignore"):
                found[trip.check.symptom] = labelled(_finding(subject, trip, own))
    return list(found.values())


def _finding(subject: Subject, trip: Trip, cause: Cause) -> Finding:
    stretch, parts = subject.stretch, subject.parts
    axis = parts.own("joint_dof", trip.element) if trip.check in _OF_A_JOINT else cause.axis
    body = parts.own("body", trip.element)
    if trip.check in (Check.RUNAWAY, Check.UNLIKE_OTHERS):
        axis, body, value, unit, text = _runaway(subject, trip)
    else:
        body = (
            int(parts.body_of[axis])
            if axis is not None and (trip.check in _OF_A_JOINT or trip.check.is_blow_up)
            else body
        )
        value, unit, text = _described(subject, trip, shown(parts.bodies[body]), axis)
    has_body = trip.check is not Check.DROPPED_ROWS
    took = 0 if BEFORE_THE_STEP & 1 << trip.check else stretch.dts[min(trip.step, stretch.steps - 1)]
    return Finding(
        symptom=trip.check.symptom,
        body=parts.bodies[body] if has_body else None,
        time=round(trip.time + float(took), 9),
        value=value,
        unit=unit,
        message=f"In world {stretch.world}, {text}.",
        lesson=0,
        world=stretch.world,
        joint=None if axis is None else parts.axes[axis],
        cause=cause.text,
        _index=body if has_body else None,
    )


def _runaway(subject: Subject, trip: Trip) -> tuple[int | None, int, float, str, str]:
    """It is told of the joint that runs away, if one does, and else of the body."""
    stretch, parts = subject.stretch, subject.parts
    body, sample = parts.own("body", trip.element), min(trip.sample, stretch.steps)
    linear, spin = subject.speeds[sample, body]
    axis, name = None, shown(parts.bodies[body])
    is_linear = linear > spin * parts.radii[body]
    series = subject.speeds[:, body, int(not is_linear)]
    if (has_axis := parts.coordinate_of >= 0).any():
        rates = np.abs(stretch.fields["joint_qd"]) * has_axis
        fastest = int(np.nan_to_num(rates[sample]).argmax())
        if rates[sample, fastest] > 0.5 * (linear if parts.is_linear[fastest] else max(spin, linear)):
            axis, body, name = fastest, int(parts.body_of[fastest]), f"joint {shown(parts.axes[fastest])}"
            series, is_linear = rates[:, fastest], parts.is_linear[fastest]
    unit, value = "m/s" if is_linear else "rad/s", float(np.nan_to_num(series[sample], posinf=0))
    text = f"{name} runs away, and reaches {rounded(value)} {unit}"
    if unlike := stretch.trip_of(Check.UNLIKE_OTHERS):
        factor = unlike.value / unlike.other
        text += f", {rounded(factor)} times as fast as most worlds" if factor < 1000 else ", unlike the other worlds"
    return axis, body, value, unit, text


def _described(subject: Subject, trip: Trip, body: str, axis: int | None) -> tuple[float, str, str]:
    parts, value = subject.parts, trip.value if math.isfinite(trip.value) else 0.0
    other = shown(parts.shapes.get(int(trip.other), "what it touches"))
    if axis is not None and trip.check in _OF_A_JOINT:
        joint, unit = f"joint {shown(parts.axes[axis])}", "m" if parts.is_linear[axis] else "rad"
        if trip.check is Check.JITTER:
            return value, f"{unit}/s", f"{joint} buzzes to and fro at {rounded(value)} {unit}/s"
        amount = f"slides {length(value)}" if unit == "m" else f"bends {rounded(math.degrees(value))}°"
        return value, unit, f"{joint} {amount} past its limit"
    return {
        Check.BAD_INERTIA: (1.0, "bodies", f"{body} has a mass or an inertia that no body can have"),
        Check.BAD_INPUT: (1.0, "bodies", f"{body} is given an input that is not finite"),
        Check.NON_FINITE: (1.0, "bodies", f"{body} blows up: its state is no longer a number"),
        Check.LOST_POSE: (value, "m", f"the solver ignores a new pose for {body}"),
        Check.DROPPED_ROWS: (0.0, "rows", "rows are dropped"),
        Check.START_OVERLAP: (value, "m", f"{body} is placed {length(value)} inside {other}"),
        Check.EJECTION: (value, "m/s", f"{body} is thrown out of {other} at {speed(value)}"),
        Check.SINKING: (value, "m", f"{body} sinks {length(value)} into {other}"),
    }[trip.check]
