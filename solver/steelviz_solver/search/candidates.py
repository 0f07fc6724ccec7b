"""What to try on a patient run: against one symptom, or for the user's task."""

from collections.abc import Iterable

from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptom import Change
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.cost import effort_of
from steelviz_solver.search.editing import in_the_scenes_terms, task_with
from steelviz_solver.search.remedies import direct_remedies, efforts, more_work
from steelviz_solver.search.trials import Candidate

# A fix should not pass by a hair, so it is held to thresholds this much tighter where a change can meet them.
MARGIN = 0.25
# A task may be stricter than the checks. At these margins they show what would be the next thing to go wrong.
_FOR_A_TASK = (MARGIN, 0.01, 0.0004)
_FEATURES: tuple[Change, ...] = ({"enable_joint_limits": True}, {"enable_joint_friction": True}, {"drive_mode": "rows"})


class Candidates:
    """Each list has the cheapest first, and leaves the robot as it is for as long as that may help."""

    def __init__(self, run: Run, evidence: Evidence, *, may_edit: bool) -> None:
        self._run, self._evidence, self._may_edit, self._now = run, evidence, may_edit, dict(run.settings)

    def against(self, finding: Finding, *, with_effort: bool) -> list[Candidate]:
        symptom = SYMPTOMS[finding.symptom]
        direct = list(filter(self._is_new, direct_remedies(finding, self._evidence)))
        needed = direct[0] if direct and symptom.needs_first_remedy else {}
        repairs = self.of_repairs(symptom.repairs(self._evidence.tightened(MARGIN)), needed)
        if repairs and finding.time == 0:  # No setting changes how a run starts.
            return repairs
        dearer = [needed | each for each in efforts(finding, self._evidence) if with_effort and self._is_new(each)]
        return [*self._by_effort([*direct, *dearer]), *repairs]

    def for_the_task(self) -> list[Candidate]:
        found = [Candidate(change) for change in _FEATURES if self._is_new(change) and self._run.joint_names]
        for margin in _FOR_A_TASK:
            evidence = self._evidence.tightened(margin)
            for finding in {each.symptom: each for each in reversed(findings_in(evidence))}.values():
                found += map(Candidate, filter(self._is_new, direct_remedies(finding, evidence)[:1]))
                found += self.of_repairs(SYMPTOMS[finding.symptom].repairs(evidence), {})[:2]
        return [*found, *self._by_effort(filter(self._is_new, more_work(self._evidence, iterations=True)))]

    def of_repairs(self, repairs: Iterable[Repair], changes: Change) -> list[Candidate]:
        record, found = record_of(self._run), []
        for repair in repairs if self._may_edit else ():
            if edits := in_the_scenes_terms(repair, record.contents, record.asked_settings):
                found.append(Candidate({**changes, **task_with(edits, self._run)}, edits))
        return found

    def _is_new(self, change: Change) -> bool:
        return change.keys() <= self._now.keys() and any(self._now[key] != value for key, value in change.items())

    def _by_effort(self, changes: Iterable[Change]) -> list[Candidate]:
        return list(map(Candidate, sorted(changes, key=lambda change: effort_of(self._now | change))))
