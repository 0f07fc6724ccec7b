"""Trying remedies, one symptom at a time and the cheapest first."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptom import Change
from steelviz_solver.health.symptoms.dropped_rows import ENOUGH_ROOM, needs
from steelviz_solver.health.symptoms.joint_limit import starts_outside
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.cost import effort_of
from steelviz_solver.search.remedies import direct_remedies, efforts
from steelviz_solver.settings import Settings

# The searches have to run what these would refuse.
UNCHECKED = {"sanity_check": False, "strict": False}
# A fix should not pass by a hair, so it is held to thresholds this much tighter where a change can meet them.
_MARGIN = 0.25
_WORTH_THE_MARGIN = 3  # Times the effort of a change that passes without it.
_DEAREST = 40  # Times the scene's own effort.
_BUDGET = 100  # The same, for all trials together.
_LOOKS = (0.1, 0.35)  # Shares of a trial after which it is given up if the symptom is back.


class Search:
    """Attributes:
    changes: What has helped so far, and `run` the run with those.
    tried: How many runs that took.
    """

    def __init__(self, rerunner: Rerunner, values: Mapping[str, Any], first: Run) -> None:
        self._rerunner, self._values, self.run = rerunner, values, first
        self.changes: Change = {}
        self.tried, self._spent = 0, 0.0
        self._own_effort = effort_of(dict(first.settings))

    def cure(self, *, with_effort: bool = True) -> None:
        faced = {"start_overlap"}  # No setting moves a body.
        with TaskProgress("Trying changes") as progress:
            while finding := next((each for each in self.run.health.findings if each.symptom not in faced), None):
                faced.add(finding.symptom)
                if found := self._cure(finding, with_effort, progress):
                    self.changes, self.run = self.changes | found[0], found[1]

    def _cure(self, finding: Finding, with_effort: bool, progress: TaskProgress) -> tuple[Change, Run] | None:
        if finding.symptom == "joint_limit" and starts_outside(evidence_of(record_of(self.run))):
            return self._with_limits_on()
        passable: tuple[Change, Run] | None = None
        dearest = float(_DEAREST)
        for change in self._candidates(finding, with_effort):
            if self._effort(change) > dearest or self._spent > _BUDGET:
                break
            progress.show(f"{self.tried + 1}, against {finding.symptom}")
            run = self._trial(change, finding.symptom)
            if run is not None and run.overflow and not self.run.overflow:  # The change needs more rows.
                change = change | ENOUGH_ROOM
                run = self._trial(change, finding.symptom)
            if run is None or not set(run.health.symptoms) <= set(self.run.health.symptoms) - {finding.symptom}:
                continue
            found = (self._as_used(change, run), run)
            if not findings_in(dataclasses.replace(evidence_of(record_of(run)), margin=_MARGIN), [finding.symptom]):
                return found
            passable, dearest = passable or found, min(dearest, _WORTH_THE_MARGIN * self._effort(change))
        return passable

    def _with_limits_on(self) -> tuple[Change, Run] | None:
        """No setting removes a start past the limits, but once that is mended the joints still need them."""
        change: Change = {"enable_joint_limits": True}
        if dict(self.run.settings).get("enable_joint_limits", True):
            return None
        run = self._trial(change, None)
        return (change, run) if run and set(run.health.symptoms) <= set(self.run.health.symptoms) else None

    def _candidates(self, finding: Finding, with_effort: bool) -> list[Change]:
        evidence, now = evidence_of(record_of(self.run)), dict(self.run.settings)

        def is_new(change: Change) -> bool:
            return change.keys() <= now.keys() and any(now[key] != value for key, value in change.items())

        direct = list(filter(is_new, direct_remedies(finding, evidence)))
        needed = direct[0] if direct and SYMPTOMS[finding.symptom].needs_first_remedy else {}
        dearer = [needed | change for change in efforts(finding, evidence) if with_effort and is_new(change)]
        return sorted([*direct, *dearer], key=self._effort)

    def _effort(self, change: Change) -> float:
        return effort_of(dict(self.run.settings) | change) / self._own_effort

    def _trial(self, change: Change, symptom: str | None) -> Run | None:
        """None if it is refused, or if `symptom` soon shows."""
        try:
            running = self._rerunner.start(Settings.flatten(self._values, self.changes, change))
        except SteelvizError:  # The engine cannot run this combination.
            return None
        self.tried += 1
        # An overlap from the start looks like sinking until it has had time to clear.
        is_early = symptom == "never_sleeps" or (symptom == "sinking" and "start_overlap" in self.run.health.symptoms)
        try:
            for share in () if is_early or symptom is None else _LOOKS:
                running.advance(math.ceil(share * running.steps) - running.session.steps_done)
                if findings_in(evidence_of(record_of(running.so_far())), [str(symptom)]):
                    return None
            return running.finish()
        finally:
            self._spent += self._effort(change) * (1 - running.steps_left / running.steps)

    def _as_used(self, change: Change, run: Run) -> Change:
        """Capacities as numbers, which plain Newton takes too, and only those that had to change."""
        asked = record_of(self.run).asked_settings
        used = {key: getattr(run.settings, key) if key in ENOUGH_ROOM else value for key, value in change.items()}
        for key, needed in needs(evidence_of(record_of(run))).items():
            if key in used and (getattr(asked, key) or math.inf) > needed:
                del used[key]
            elif key in used:
                used[key] = max(used[key] or 0, 1 << needed.bit_length())
        return used
