"""Running the checks."""

import importlib
import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from steelviz_solver.errors import SceneError, UnhealthyError
from steelviz_solver.health.cautions import capacity_notes, cautions_of
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import LESSONS, Finding, Health
from steelviz_solver.health.from_run import evidence_of

if TYPE_CHECKING:
    from steelviz_solver.run import Run

_CHECKS = {name: importlib.import_module(f"steelviz_solver.health.checks.{name}").check for name in LESSONS}
_NEED_NO_MOTION = ("dropped_rows", "non_finite")
_NEED_EVERY_STEP = ("ejection", "tunnelling", "energy_gain", "creep", "jitter", "frozen", "never_sleeps")
MOST_OF_A_SYMPTOM = 5


def findings_in(evidence: Evidence, symptoms: Iterable[str] = LESSONS) -> tuple[Finding, ...]:
    """The worst few of each symptom, and for a body that is in several worlds only the worst world."""
    findings: list[Finding] = []
    with np.errstate(all="ignore"):  # A run may be on its way to blowing up.
        for symptom in symptoms:
            if (evidence.rows and evidence.names) or symptom in _NEED_NO_MOTION:
                by_body: dict[str | None, Finding] = {}
                for finding in itertools.islice(_CHECKS[symptom](evidence), 200):
                    by_body.setdefault(finding.body, finding)
                findings += list(by_body.values())[:MOST_OF_A_SYMPTOM]
    return tuple(findings)


def examine(run: "Run") -> Health:
    with np.errstate(all="ignore"):
        evidence = evidence_of(run)
        cautions = cautions_of(evidence) if evidence.rows else []
    notes = [*cautions, *capacity_notes(evidence, dict(run._request.settings))]
    # The cautions have their own word on limits.
    notes += [
        note for note in run.notes if note not in run._overflow_notes and "enable_joint_limits is off" not in note
    ]
    unchecked = _NEED_EVERY_STEP if run._request.keep_every > 1 else ()
    if unchecked:
        notes.append(f"With keep_every above 1, these are not checked: {', '.join(unchecked)}.")
    return Health(findings_in(evidence, [each for each in LESSONS if each not in unchecked]), tuple(notes))


def refuse_if_unsound(start: "Run") -> None:
    """`start` is the first step of a run, which finds its contacts."""
    evidence = evidence_of(start)
    faults = [finding.message for finding in findings_in(evidence, ["start_overlap", "penetration"])] + cautions_of(
        evidence
    )
    faults += [note for note in start.notes if "Newton: " in note and "inertia" in note.lower()]
    if faults:
        listed = "".join(f"\n- {fault}" for fault in faults)
        raise SceneError(f"sanity_check refuses this scene:{listed}\nMend it, or turn sanity_check off.")


def raise_if_strict(run: "Run") -> "Run":
    if getattr(run.settings, "strict", False) and not run.health.ok:
        listed = "".join(f"\n- {finding}" for finding in run.health.findings)
        raise UnhealthyError(f"The run is unhealthy, and strict is on:{listed}\nsteelviz.doctor looks for a fix.", run)
    return run
