"""The changes to try against a finding, from its symptom's declaration."""

import math
from collections.abc import Iterator

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptom import Change
from steelviz_solver.settings import Settings

_ITERATIONS = (4, 12, 24, 40, 64, 100, 200, 400)
_STEP_DIVISORS = (1, 2, 4, 8, 16)


def direct_remedies(finding: Finding, evidence: Evidence) -> list[Change]:
    """Those that cost next to nothing, the likeliest first."""
    symptom = SYMPTOMS[finding.symptom]
    defaults = {key: Settings.declaration(key).default for key in symptom.suspects}
    moved = {key: default for key, default in defaults.items() if evidence.settings.get(key, default) != default}
    restored = [{key: default} for key, default in moved.items()] + ([moved] if len(moved) > 1 else [])
    own = list(symptom.remedies(finding, evidence))
    return [*own, *restored] if symptom.needs_first_remedy else [*restored, *own]


def efforts(finding: Finding, evidence: Evidence) -> Iterator[Change]:
    """More iterations and shorter steps."""
    effort = SYMPTOMS[finding.symptom].effort
    if effort == "none" or (finding.symptom == "ejection" and finding.time <= evidence.dt):
        return
    yield from more_work(evidence, iterations=effort == "any")


def more_work(evidence: Evidence, *, iterations: bool) -> Iterator[Change]:
    least = 1.4 * evidence.settings.get("iterations", 12) if iterations else math.inf
    for divisor in _STEP_DIVISORS:
        step = {"dt": evidence.settings.get("dt", evidence.dt) / divisor} if divisor > 1 else {}
        yield from [step] if step else []
        yield from (step | {"iterations": count} for count in _ITERATIONS if count > least)
