"""Running the checks."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.health.axes import axes_of
from steelviz_solver.health.cautions import capacity_notes, cautions_of
from steelviz_solver.health.draws import draw_notes
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, Health, symptoms_of
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.health.parts import unchecked_parts
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.shortfalls import SHORTEST_RUN
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.spec.scaling import servo_gains

MOST_OF_A_SYMPTOM, _MOST_JOINTS = 5, 30


def findings_in(evidence: Evidence, names: Iterable[str] = SYMPTOMS) -> tuple[Finding, ...]:
    """The worst few of each symptom, and for a body that is in several worlds only the worst world."""
    findings: list[Finding] = []
    with np.errstate(all="ignore"):  # A run may be on its way to blowing up.
        parts = evidence.parts
        for symptom in (SYMPTOMS[name] for name in names):
            found = [
                part.in_the_run(each)
                for part in parts
                for each in itertools.islice(symptom.findings(part.evidence), 200)
            ]
            by_place: dict[tuple[str | None, str | None], Finding] = {}
            for finding in sorted(found, key=lambda each: -each.value) if len(parts) > 1 else found:
                by_place.setdefault((finding.body, finding.joint), finding)
            most = _MOST_JOINTS if symptom.is_of_joints else MOST_OF_A_SYMPTOM
            findings += map(symptom.label, list(by_place.values())[:most])
    return tuple(findings)


def examine(record: RunRecord, evidence: Evidence | None = None) -> Health:
    with np.errstate(all="ignore"):
        evidence = evidence or evidence_of(record)
        cautions = cautions_of(evidence) if evidence.samples else []
    notes = notes_of("caution", None, [*cautions, *capacity_notes(evidence, dict(record.asked_settings))])
    notes += [note for note in record.notes if not _is_told_otherwise(note)]
    unchecked = [name for name, each in SYMPTOMS.items() if each.needs_every_step and record.keep_every > 1]
    if unchecked:
        text = f"With keep_every above 1, these are not checked: {', '.join(unchecked)}."
        notes.append(Note("unchecked", "keep_every", text))
    checked = [name for name in SYMPTOMS if name not in unchecked]
    findings = findings_in(evidence, checked)
    notes += [*_unchecked_drives(evidence), *unchecked_parts(evidence), *_unchecked_times(evidence)]
    return Health(findings, (*draw_notes(evidence, symptoms_of(findings), checked), *notes))


def _unchecked_times(evidence: Evidence) -> Iterator[Note]:
    if evidence.layout.bodies.worlds > 1 and evidence.samples < len(evidence.whole.time) and not evidence.cut:
        text = f"A world blows up at {evidence.whole.time[evidence.samples]:.3g} s, and no world is checked after that."
        yield Note("unchecked", None, text)
    if evidence.listed < evidence.samples:
        yield Note(
            "unchecked",
            None,
            f"From {evidence.time[evidence.listed]:.3g} s on, the run had room for only the deepest contact of each "
            "world, so creep and slip are not checked there. Run fewer worlds or a shorter time for those.",
        )


def _unchecked_drives(evidence: Evidence) -> Iterator[Note]:
    if (axes := axes_of(evidence)) is None:
        return
    has_efforts = (np.ptp(axes.effort, axis=0) > 0) & ~axes.is_driven & ~np.isin(axes.body, evidence.pulled)
    servos = [name for name, each in evidence.contents.actuators.items() if any(servo_gains(each))]
    every = "tracking, ringing and saturation"
    texts = {
        f"In a run of under {SHORTEST_RUN} s, tracking and saturation are not checked.": (
            axes.is_driven.any() and evidence.whole.time[-1] < SHORTEST_RUN
        ),
        f"The servos {listed(servos)} are applied as forces, so their {every} are not checked.": servos,
        f"Joints that are given only efforts have no target, so their {every} are not checked.": has_efforts.any(),
        "Targets that dart about, as a policy's do, are not checked for tracking or ringing.": axes.is_erratic.any(),
    }
    yield from (Note("unchecked", None, text) for text, holds in texts.items() if holds)


def _is_told_otherwise(note: Note) -> bool:
    """An overflow is a finding, and the cautions have their own word on limits."""
    return note.kind == "overflow" or (note.kind, note.subject) == ("ignored", "enable_joint_limits")


def refuse_if_unsound(start: RunRecord) -> None:
    """`start` is the first step of a run, which finds its contacts."""
    evidence = evidence_of(start)
    faults = [finding.message for finding in findings_in(evidence, ["start_overlap", "penetration"])]
    faults += [*cautions_of(evidence), *(note for note in start.notes if note.kind == "inertia")]
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults)
        raise SceneError(f"sanity_check refuses this scene:{listed}\nMend it, or turn sanity_check off.")
