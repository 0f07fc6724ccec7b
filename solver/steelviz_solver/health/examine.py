"""Running the checks."""

import itertools
from collections.abc import Iterable

import numpy as np

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.health.cautions import capacity_notes, cautions_of
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding, Health
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.results.run_record import RunRecord

MOST_OF_A_SYMPTOM = 5


def findings_in(evidence: Evidence, names: Iterable[str] = SYMPTOMS) -> tuple[Finding, ...]:
    """The worst few of each symptom, and for a body that is in several worlds only the worst world."""
    findings: list[Finding] = []
    with np.errstate(all="ignore"):  # A run may be on its way to blowing up.
        for symptom in (SYMPTOMS[name] for name in names):
            if (evidence.samples and evidence.names) or not symptom.needs_motion:
                by_body: dict[str | None, Finding] = {}
                for finding in itertools.islice(symptom.check(evidence), 200):
                    by_body.setdefault(finding.body, finding)
                findings += map(symptom.label, list(by_body.values())[:MOST_OF_A_SYMPTOM])
    return tuple(findings)


def examine(record: RunRecord) -> Health:
    with np.errstate(all="ignore"):
        evidence = evidence_of(record)
        cautions = cautions_of(evidence) if evidence.samples else []
    notes = notes_of("caution", None, [*cautions, *capacity_notes(evidence, dict(record.asked_settings))])
    notes += [note for note in record.notes if not _is_told_otherwise(note)]
    unchecked = [name for name, each in SYMPTOMS.items() if each.needs_every_step and record.keep_every > 1]
    if unchecked:
        text = f"With keep_every above 1, these are not checked: {', '.join(unchecked)}."
        notes.append(Note("unchecked", "keep_every", text))
    return Health(findings_in(evidence, [name for name in SYMPTOMS if name not in unchecked]), tuple(notes))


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
