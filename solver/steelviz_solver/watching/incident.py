"""An incident as it is read from a replay: what was found, and the scene that goes through it again."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationError

from steelviz_replay.errors import ReplayError
from steelviz_replay.format import Replay
from steelviz_replay.reader import first_fault, parse_replay, replay_text
from steelviz_replay.record import Anything, Count, Finite, Items, Record
from steelviz_solver.health.findings import Finding, rounded
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.watching.causes import Origin
from steelviz_solver.watching.checks import REVERSALS
from steelviz_solver.watching.findings import labelled

_NEAR = 0.5  # A run shows the fault again if it reaches this share of the recorded speed.
_BUZZING, _LEAST_BUZZ = 32, 0.5  # Steps, and the change of speed in each [rad/s or m/s].
_MOMENT, _OVERLAP = 0.02, 0.002  # s, m


class RecordedFinding(Record):
    symptom: str
    body: str | None
    time: Finite
    value: Finite
    unit: str
    message: str
    world: Count | None
    joint: str | None
    cause: str | None


class IncidentData(Record):
    """A replay's key `incident`. `site/watching.md` describes it."""

    world: Count
    worlds: Count
    solver: str
    began: Finite
    scene_began: Finite
    seconds: Annotated[Finite, Field(gt=0)]
    findings: Items[RecordedFinding]
    origin: Origin | None = None
    missing: str | None = None
    scene: dict[str, Anything] | None = Field(default=None, exclude_if=lambda scene: scene is None)


@dataclass(frozen=True)
class Reproduction:
    """`sentence` says whether a run went wrong as the program did. If so, `finding` is that fault in the run."""

    reproduced: bool
    sentence: str
    finding: Finding | None = None


class Incident:
    """Attributes:
    findings: As the watch made them, with the program's times. The first is the fault that the incident is about.
    seconds: From the start of its scene to the end of the recording.
    origin: What was bad first: "input", "state", "model", "controller" or "solver". None if nothing went wrong.
    has_scene: False if its world holds what no scene can. It then only plays, and its replay's notes say why.
    """

    def __init__(self, replay: Replay, source: str = "The replay") -> None:
        try:
            self._data = data = IncidentData.model_validate(replay.incident)
        except ValidationError as error:
            raise ReplayError(f"{source}: in 'incident', {first_fault(error)}. Copy or record it again.") from None
        self.replay, self._source = replay, source
        self.world, self.seconds, self.origin, self.has_scene = data.world, data.seconds, data.origin, bool(data.scene)
        self.findings = tuple(
            labelled(Finding(**{key: getattr(each, key) for key in RecordedFinding.model_fields}, lesson=0))
            for each in data.findings
        )

    @property
    def settings_can_cure(self) -> bool:
        """False if the program's own input was at fault, or if the cause is not in the scene."""
        return self.has_scene and self.origin != "input" and self._data.missing is None

    def scene(self) -> Scene:
        """With the program's settings."""
        return Scene._from_document({"incident": self.replay.incident}, self._source)

    def reproduced_by(self, run: Run) -> Reproduction:
        """`run` is of the scene, under any settings."""
        data = self._data
        if not self.findings:
            return Reproduction(False, "The watch had found no fault in this world, so there is none to reproduce.")
        fault, on_steel = (
            self.findings[0],
            "" if data.solver == "SolverSteel" else f" on Steel, in place of {data.solver},",
        )
        with np.errstate(all="ignore"):
            shows = _shown_in(run, fault, fault.time - data.scene_began)
        if shows:
            time, what = shows
            when = f"at {time:.3g} s of the run, and the program had it at {fault.time - data.scene_began:.3g} s"
            sentence = f"Running it again{on_steel} reproduces the fault: {what} {when}."
            body = run.names.index(fault.body) if fault.body in run.names else None
            return Reproduction(True, sentence, replace(fault, time=time, _index=body))
        start = f"Running it again{on_steel} does not reproduce the fault"
        if data.missing:
            return Reproduction(
                False, f"{start}, because {data.missing}.{' Nothing else goes wrong in it.' * run.health.ok}"
            )
        return Reproduction(
            False, f"{start}: the run has no {fault.symptom}. Its notes say how it differs from the program."
        )


def _shown_in(run: Run, fault: Finding, due: float) -> tuple[float, str] | None:
    """When and how. A speed is measured, since one world by itself has no others to be unlike."""
    if fault.symptom in ("runaway", "ejection", "jitter") and (rates := _rates(run, fault)) is not None:
        is_fast = ~(np.abs(rates) < _NEAR * fault.value)
        if fault.symptom == "ejection":  # A foot may be as fast at any time, but not on its way out of an overlap.
            depths = record_of(run).trajectory.penetrations[:, run.names.index(fault.body or "")]
            is_near = np.abs(run.time - due) < _MOMENT
            is_fast &= is_near & (depths[is_near].max(initial=0) > _OVERLAP)
        if fault.symptom == "jitter":
            is_fast[is_fast] = np.cumsum(np.diff(np.sign(rates[is_fast]), prepend=0) != 0) > REVERSALS / 2
        if is_fast.any():
            at = int(max(is_fast.argmax(), (is_fast & ~(np.abs(rates) < 0.95 * fault.value)).argmax()))
            how = f"reaches {rounded(abs(rates[at]))} {fault.unit}" if np.isfinite(rates[at]) else "blows up"
            return float(run.time[at]), f"{fault.joint or fault.body!r} {how}"
    if fault.symptom in ("runaway", "jitter") and (buzz := _buzz(run)):
        return buzz
    wanted = {fault.symptom, *(["non_finite"] if fault.symptom == "runaway" else [])}
    return min(
        ((each.time, f"it has {each.symptom}") for each in run.health.findings if each.symptom in wanted), default=None
    )


def _buzz(run: Run) -> tuple[float, str] | None:
    """A shorter step first makes an unstable controller's swings smaller, and only then ends them."""
    for name in run.joint_names:
        if (rates := run.joint_velocity(name)).ndim == 1 and len(rates) > _BUZZING + 2:
            kicks = np.diff(rates)
            turns = (kicks[1:] * kicks[:-1] < 0) & (np.abs(kicks[1:]) > _LEAST_BUZZ)
            if (is_buzzing := np.convolve(turns, np.ones(_BUZZING), "valid") >= 0.9 * _BUZZING).any():
                at = int(is_buzzing.argmax())
                return float(run.time[at]), f"{name!r} buzzes to and fro"
    return None


def _rates(run: Run, fault: Finding) -> Any:
    if fault.symptom != "ejection" and fault.joint in run.joint_names:
        return run.joint_velocity(fault.joint)
    if fault.body in run.names:
        return np.linalg.norm((run.velocity if fault.unit == "m/s" else run.spin)(fault.body), axis=1)
    return None


def incident_in(target: object) -> Incident | None:
    """That of a `Replay` or of a file's path; None for anything that is not an incident."""
    if isinstance(target, Replay):
        return None if target.incident is None else Incident(target)
    if isinstance(target, str | os.PathLike) and Path(target).suffix.lower() == ".json":
        text = replay_text(target)
        if '"incident"' in text and '"script_sha256"' in text and (replay := parse_replay(text, str(target))).incident:
            return Incident(replay, str(target))
    return None
