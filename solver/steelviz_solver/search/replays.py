"""The doctor on a replay, which can be read but not run again."""

import dataclasses
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from steelviz_replay.format import Replay, Variant
from steelviz_replay.reader import load, replay_text
from steelviz_solver.core.notes import Note
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.findings import Finding, Health, body_index
from steelviz_solver.health.from_replay import evidence_of
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptoms.non_finite import is_sudden
from steelviz_solver.replay_export.events import event_of
from steelviz_solver.scene.document import KIND
from steelviz_solver.search.advice import scene_advice
from steelviz_solver.search.diagnosis import Diagnosis
from steelviz_solver.search.formatting import spelt
from steelviz_solver.search.remedies import direct_remedies, efforts
from steelviz_solver.search.report import report_for, without
from steelviz_solver.settings import Settings
from steelviz_solver.settings.keys.capacities import NEWTON_FREE_BODY_ROWS

_KEYS = (("variants", "script_sha256"), ("model", "states"))
_BARE = Note(
    "unchecked",
    None,
    "This replay has only poses at its frames. Every shape was taken to collide, gravity and the step to be the "
    "defaults. It was not checked for creep, slip, energy_gain, bad_inertia or the symptoms of joints and drives. "
    "Overlaps with a mesh that is not convex were not measured. Give the scene for those.",
)


def replay_in(target: object) -> Replay | None:
    """A replay, or that of a file: one of ours, or a recording of Newton's. None for a scene."""
    if isinstance(target, str | os.PathLike) and (suffix := Path(target).suffix.lower()) in (".json", ".bin"):
        text = replay_text(target) if suffix == ".json" else ""
        is_replay = any(all(f'"{key}"' in text for key in keys) for keys in _KEYS)
        return load(target) if suffix == ".bin" or (is_replay and f'"{KIND}"' not in text[:1000]) else None
    return target if isinstance(target, Replay) else None


@np.errstate(all="ignore")  # The run may have blown up.
def diagnose_replay(replay: Replay, tolerate: Collection[str] = ()) -> Diagnosis:
    findings, advice, variants = [], [], []
    suggestions: dict[str, dict[str, Any]] = {}
    for variant in replay.variants:
        if not variant.frames:
            variants.append(variant)
            continue
        prefix = f"{variant.label}: " if len(replay.variants) > 1 else ""
        evidence = evidence_of(variant)
        own = _recorded(variant) if variant.states else findings_in(evidence)
        if any(finding.symptom == "start_overlap" for finding in own):
            advice += scene_advice(evidence)
        findings += [dataclasses.replace(finding, message=prefix + finding.message) for finding in own]
        marks = [event for event in variant.events if not event.symptom] + list(map(event_of, own))
        variants.append(variant.model_copy(update={"events": marks}))
        for finding in own:
            if finding.symptom not in {*suggestions, *tolerate} and (change := _suggestion(finding, evidence)):
                suggestions[finding.symptom] = {"symptom": finding.symptom, "settings": change}
    notes = [note for variant in replay.variants for note in (*variant.notes, *(() if variant.states else (_BARE,)))]
    health, advice = (
        without(Health(tuple(findings), tuple(dict.fromkeys(notes))), tolerate),
        list(dict.fromkeys(advice)),
    )
    untried = [f"Against {each['symptom']}: {spelt(each['settings'])}" for each in suggestions.values()]
    return Diagnosis(
        health,
        replay.model_copy(update={"variants": variants}),
        report_for(health, health.status, {"To mend in the scene": advice, "Suggested, but not tried": untried}),
        tuple(advice),
        suggestions=tuple(suggestions.values()),
    )


def _recorded(variant: Variant) -> tuple[Finding, ...]:
    """A replay of one of our runs has the findings that were made from every step."""
    findings = []
    for symptom in SYMPTOMS.values():
        for event in (event for event in variant.events if event.symptom == symptom.name):
            name = None if event.body is None or not variant.body_names else variant.body_names[event.body]
            facts = (event.time, event.value or 0.0, event.unit or "", f"{event.label}.")
            place = (event.world, event.joint, event.cause, event.body)
            findings.append(symptom.label(Finding("", name, *facts, 0, *place)))
    return tuple(findings)


def _is_steels_number(key: str, value: Any) -> bool:
    """A file spells some values as words, and may hold anything."""
    declared = Settings.declarations().get(key)
    low, high = (declared and declared.within) or (False, True)
    return declared is not None and isinstance(value, int | float) and low <= value <= high


def _suggestion(finding: Finding, evidence: Evidence) -> dict[str, Any] | None:
    if finding.symptom == "start_overlap" or not evidence.samples:
        return None
    if finding.symptom == "non_finite" and is_sudden(evidence, body_index(finding) or 0):
        return None
    known = {key: value for key, value in evidence.settings.items() if _is_steels_number(key, value)}
    if finding.symptom == "dropped_rows":
        return {"free_body_constraint_max": 4 * int(known.get("free_body_constraint_max", NEWTON_FREE_BODY_ROWS))}
    evidence = dataclasses.replace(evidence, settings={"contact_gap": 0.0} | known, dt=known.get("dt") or evidence.dt)
    direct = [] if finding.symptom == "sinking" else direct_remedies(finding, evidence)
    change = next(iter([*direct, *list(efforts(finding, evidence))[1:2]]), None)
    return change and {key: Settings.declaration(key).to_json(value) for key, value in change.items()}
