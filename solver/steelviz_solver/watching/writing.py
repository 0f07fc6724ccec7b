"""A world's incident as a replay."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay, Steps, Variant, rounded_metrics
from steelviz_replay.joints import Joints
from steelviz_replay.opening import Opening
from steelviz_replay.provenance import new_replay
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.health.findings import Finding
from steelviz_solver.replay_export.events import event_of
from steelviz_solver.scene.document import to_document
from steelviz_solver.watching.causes import Cause
from steelviz_solver.watching.checks import POSE_WRITTEN
from steelviz_solver.watching.incident import IncidentData, RecordedFinding
from steelviz_solver.watching.replaying import add_inputs, first_step, settings_of
from steelviz_solver.watching.subject import Subject

if TYPE_CHECKING:
    from steelviz_solver.watching.device.reading import Reader

_CHARTED = 1e4  # rad/s. Later values, on their way to infinity, would flatten the rest of the chart.
_FAR = 2.0  # m
_LEAD = 4  # Steps before the fault, at which it opens.
_SPEED = 0.1  # An incident is over in a second or less.


def replay_of_incident(
    reader: "Reader",
    subject: Subject,
    findings: Sequence[Finding],
    cause: Cause | None,
    device: str,
    script: Path | None,
) -> Replay:
    subject = _in_one_place(subject)
    stretch, first = subject.stretch, first_step(subject)
    times, dt = stretch.times, float(stretch.dts[stretch.fault_step])
    notes = [f"This is world {stretch.world} of {subject.worlds:,}, from {stretch.when(0)} of the program's time."]
    try:
        scene = _scene_of(reader, subject)
    except (SteelvizError, ValidationError) as error:
        scene = None
        notes.append(f"It cannot be run again. {error}")
    notes += [cause.text] if cause else []
    series, units = _series(subject)
    variant = Variant(
        label=f"world {stretch.world}",
        fps=1 / dt,
        ghost=False,
        bodies=len(subject.parts.bodies),
        frames=stretch.steps + 1,
        poses=stretch.fields["body_q"],
        shapes=reader.shapes_of(stretch),
        metric=[
            rounded_metrics({name: float(values[at]) for name, values in series.items()}) for at in range(len(times))
        ],
        wall_s=0.0,
        overflow=stretch.has_dropped_rows,
        body_names=subject.parts.bodies,
        body_masses=[float(str(mass)) for mass in stretch.model["body_mass"]],
        joints=_joints(subject),
        structure=reader.structure_of(subject),
        units=units,
        settings={**subject.options, "dt": dt},
        notes=notes,
        steps=Steps(
            dt=dt, count=len(times), metric=series, time=times.astype(np.float32) if np.ptp(stretch.dts) else None
        ),
        events=[
            event_of(replace(each, time=float(np.clip(each.time - stretch.began, 0, times[-1])))) for each in findings
        ],
    )
    data = IncidentData(
        world=stretch.world,
        worlds=subject.worlds,
        solver=subject.solver,
        began=stretch.began,
        scene_began=round(stretch.began + float(times[first]), 9),
        seconds=round(float(times[-1] - times[first]), 9),
        findings=[
            RecordedFinding(**{key: getattr(each, key) for key in RecordedFinding.model_fields}) for each in findings
        ],
        origin=cause.origin if cause else None,
        missing=cause.missing if cause else None,
        scene=scene,
    )
    replay = new_replay([variant], fps=variant.fps, device_name=device, script=script)
    opening: dict[str, Any] = {"speed": _SPEED}
    if findings:
        opening |= {"time": float(times[max(0, stretch.fault_step - _LEAD)]), "caption": findings[0].message}
    return replay.model_copy(update={"incident": data.model_dump(), "opening": Opening(**opening)})


def _in_one_place(subject: Subject) -> Subject:
    """Without what came before a reset to somewhere far away. A picture of both places would show neither."""
    stretch = subject.stretch
    positions = stretch.fields["body_q"][: stretch.fault_step + 1, :, :3]
    jumps = np.linalg.norm(np.diff(positions, axis=0), axis=-1).max(axis=1, initial=0)
    far = np.flatnonzero((jumps > _FAR) & (stretch.marks[1 : len(positions)] & POSE_WRITTEN != 0))
    return replace(subject, stretch=stretch.from_step(int(far[-1]) + 1)) if len(far) else subject


def _scene_of(reader: "Reader", subject: Subject) -> dict[str, Any]:
    contents, of_the_model = reader.contents_of(subject, first_step(subject))
    add_inputs(contents, subject)
    return to_document(contents, settings_of(subject, of_the_model, contents.notes))


def _joints(subject: Subject) -> Joints | None:
    parts, stretch = subject.parts, subject.stretch
    if not (axes := np.flatnonzero(parts.coordinate_of >= 0)).size:
        return None
    limits = np.column_stack([stretch.model[f"joint_limit_{end}"][axes] for end in ("lower", "upper")])
    return Joints(
        names=[parts.axes[axis] for axis in axes],
        bodies=parts.body_of[axes].tolist(),
        linear=parts.is_linear[axes].tolist(),
        limits=np.where(np.abs(limits) < NO_BOUND, limits, np.copysign(np.inf, limits)),
        positions=subject.along_axes("joint_q")[:, axes],
        velocities=stretch.fields["joint_qd"][:, axes],
    )


def _series(subject: Subject) -> tuple[dict[str, Array], dict[str, str]]:
    fields = subject.stretch.fields
    series = {"fastest body": subject.speeds[..., 0].max(axis=1), "fastest spin": subject.speeds[..., 1].max(axis=1)}
    units = {"fastest body": "m/s", "fastest spin": "rad/s"}
    if "joint_f" in fields and fields["joint_f"].any():
        efforts = np.abs(fields["joint_f"]).max(axis=1)
        series["largest effort"], units["largest effort"] = np.append(efforts, efforts[-1]), "N·m or N"
    is_charted = np.logical_and.accumulate(series["fastest spin"] < _CHARTED)
    is_charted[: subject.stretch.fault_step + 2] = True
    return {name: np.where(is_charted, values, np.nan).astype(np.float32) for name, values in series.items()}, units
