"""The order in which the doctor treats symptoms, and which of its trials it keeps."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from steelviz_solver.health.clearance import start_poses
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptoms.joint_limit import starts_outside
from steelviz_solver.health.symptoms.start_overlap import overlaps
from steelviz_solver.search.candidates import MARGIN, Candidates
from steelviz_solver.search.cases import DEAREST, Case, Cases
from steelviz_solver.search.conditions import OutOfTime
from steelviz_solver.search.report import by_onset
from steelviz_solver.search.trials import Candidate

# The searches have to run what these would refuse.
UNCHECKED = {"sanity_check": False, "strict": False}
_WORTH_THE_MARGIN = 3  # Times the effort of a change that passes without it.
_MOST_ROUNDS = 3  # Of repairs against one symptom.
_AT_THE_START = ("dropped_rows", "bad_inertia", "start_overlap", "ejection")
_LEFT_OUT = ("joint_limit", "ignored")
# Their repairs are quick to try, and what they do to a robot often brings on the solver's own symptoms.
_OF_THE_MODEL = ("escaped", "saturation", "ringing", "tracking", "slip")
_BLOW_UPS = ("runaway", "non_finite")


class Search:
    """Attributes:
    first, best: The scene as it was given, and the best that has been seen.
    stopped_by: "Ctrl-C" or "the budget", if that ended the search.
    """

    def __init__(self, cases: Cases, *, may_edit: bool, may_spend: bool = True) -> None:
        self._cases, self.may_edit, self._may_spend = cases, may_edit, may_spend
        self.first = self.best = self._case = cases.first
        self.stopped_by = ""
        self._rounds = Counter[tuple[str, bool]]()

    @property
    def tried(self) -> int:
        return self._cases.tried

    def cure(self) -> None:
        try:
            with self._cases.progress:
                self._treat_all()
                # A loose body is moved last, so that the settings alone serve the scene as the user has it.
                while self._clear_the_start(robots_only=False):
                    pass
                self._serve_the_task()
        except KeyboardInterrupt:
            self.stopped_by = "Ctrl-C"
        except OutOfTime:
            self.stopped_by = "the budget"
        finally:
            self._cases.trials.close()

    def _treat_all(self) -> None:
        """After each success it starts again, since one fault often hides another."""
        while any(treat() for treat in self._treatments()):
            pass
        self._drop_what_is_needless()
        self._case = self.best

    def _treatments(self) -> Iterator[Callable[[], bool]]:
        def of(names: Collection[str], *, with_effort: bool) -> Iterator[Callable[[], bool]]:
            return (functools.partial(self._treat, each, with_effort) for each in self._case.symptoms if each in names)

        # An ejection gets its cap even if the robot is then raised, since the cap also serves for resets.
        yield from of(_AT_THE_START, with_effort=not self._start_poses(robots_only=True))
        yield functools.partial(self._clear_the_start, robots_only=True)
        yield from of(_LEFT_OUT, with_effort=False)
        if not set(_BLOW_UPS) & set(self._case.symptoms):
            yield from of(_OF_THE_MODEL, with_effort=False)
        elif by_onset(self._case.run.health.findings)[0] == "runaway":
            yield from of(["runaway"], with_effort=True)
        yield from of(SYMPTOMS, with_effort=True)

    def _treat(self, symptom: str, with_effort: bool) -> bool:
        spends = with_effort and self._may_spend and SYMPTOMS[symptom].effort != "none"
        self._rounds[symptom, spends] += 1
        if self._rounds[symptom, spends] > (1 if spends else _MOST_ROUNDS):
            return False
        finding, tried = self._case.finding_of(symptom), self.tried
        if symptom == "start_overlap":
            is_helped = self._lessen_overlaps(self._candidates().against(finding, with_effort=False))
        elif symptom == "joint_limit" and starts_outside(self._case.evidence):
            is_helped = self._start_within_limits(finding)
        else:
            is_helped = self._try(symptom, self._candidates().against(finding, with_effort=spends))
        if not is_helped and symptom not in _OF_THE_MODEL:
            self._rounds[symptom, spends] = _MOST_ROUNDS
        elif self.tried == tried:
            self._rounds[symptom, spends] -= 1
        return is_helped

    def _try(self, symptom: str, candidates: list[Candidate]) -> bool:
        before, dearest = self._case, float(DEAREST)
        passable: Case | None = None  # It passes the check, but only by a hair.
        unmasking: Case | None = None  # It trades the symptom for another.
        # An overlap from the start looks like sinking until it has had time to clear.
        is_early = SYMPTOMS[symptom].shows_early and not (symptom == "sinking" and "start_overlap" in before.symptoms)
        fatal = [symptom] * is_early + ["non_finite"] * ("non_finite" not in (*before.symptoms, *self._cases.tolerate))

        def is_worthwhile(candidate: Candidate) -> bool:
            return self._cases.effort(before, candidate) <= dearest and not (passable and candidate.edits)

        for case in self._cases.after(before, symptom, candidates, fatal, is_worthwhile):
            if symptom in case.symptoms or case.badness[:2] > before.badness[:2]:
                continue
            step, new = case.steps[-1].candidate, case.new_symptoms(before)
            if new and (step.edits or symptom in _LEFT_OUT):
                unmasking = unmasking or case
                if not passable and new <= {*_OF_THE_MODEL, *_LEFT_OUT, "start_overlap"}:
                    break
            elif not new:
                if step.edits or not findings_in(case.evidence.tightened(MARGIN), [symptom]):
                    return self._adopt(case)
                passable, dearest = passable or case, min(dearest, _WORTH_THE_MARGIN * self._cases.effort(before, step))
                self._keep_if_best(case)
        return self._adopt(passable or unmasking)

    def _start_within_limits(self, finding: Finding) -> bool:
        """If no other start will do, the joints still need their limits once the user has found one."""
        before = self._case
        repairs = [each for each in self._candidates().against(finding, with_effort=False) if each.edits]
        for case in self._cases.after(before, "joint_limit", repairs):
            if not starts_outside(case.evidence) and "joint_separation" not in case.new_symptoms(before):
                return self._adopt(case)
        switch = [Candidate({"enable_joint_limits": True})] * before.evidence.leaves_out("limits")
        cases = self._cases.after(before, "joint_limit", switch)
        return self._adopt(next((case for case in cases if case.is_no_worse(before)), None))

    def _start_poses(self, *, robots_only: bool) -> list[Candidate]:
        evidence = self._case.evidence
        if "start_overlap" not in self._case.symptoms:
            return []
        repair = start_poses(evidence, lambda group: not robots_only or (evidence.articulation == group).sum() > 1)
        return self._candidates().of_repairs([repair], {})

    def _clear_the_start(self, *, robots_only: bool) -> bool:
        self._rounds["start pose", robots_only] += bool(candidates := self._start_poses(robots_only=robots_only))
        return self._rounds["start pose", robots_only] <= _MOST_ROUNDS and self._lessen_overlaps(candidates)

    def _lessen_overlaps(self, candidates: list[Candidate]) -> bool:
        def depth(case: Case) -> float:
            return sum(depth for _, _, depth, _ in overlaps(case.evidence))

        cases = self._cases.after(self._case, "start_overlap", candidates)
        return self._adopt(next((case for case in cases if depth(case) < depth(self._case)), None))

    def _serve_the_task(self) -> None:
        if self.best.serves_the_task:
            return
        self._case, serving = self.best, None
        for case in self._cases.after(self.best, None, self._candidates().for_the_task(), ["non_finite"]):
            if case.serves_the_task:
                serving = serving or case
                if case.is_no_worse(self._case):
                    serving = case
                    break
                self._keep_if_best(case)
        if self._adopt(serving):
            self._rounds.clear()
            self._treat_all()

    def _drop_what_is_needless(self) -> None:
        """A later step may do the work of an earlier one that costs, or that changes the robot."""
        for step in self.best.steps[:-1]:
            *earlier, last = (each for each in self.best.steps if each is not step)
            has_a_price = step.candidate.edits or self._cases.effort(self.first, step.candidate) > 1
            # Nothing else changes how a run starts, and a later step repeats an Isaac Lab task's earlier changes.
            is_needed = step.purpose in ("bad_inertia", "start_overlap") or "isaaclab" in step.candidate.changes
            if has_a_price and not is_needed and not (step.purpose == "joint_limit" and step.candidate.edits):
                before = replace(self.first, steps=tuple(earlier))
                for case in self._cases.after(before, last.purpose, [last.candidate]):
                    self.best = case if case.is_no_worse(self.best) else self.best

    def _candidates(self) -> Candidates:
        return Candidates(self._case.run, self._case.evidence, may_edit=self.may_edit)

    def _adopt(self, case: Case | None) -> bool:
        """Go on from it. A step that only trades one symptom for another counts once something has come of it."""
        if case is None:
            return False
        is_as_good = case.badness <= self.best.badness and case.badness < self.first.badness
        if case.is_no_worse(self._case) and (is_as_good or self._case is self.best):
            self.best = case
        self._keep_if_best(case)
        self._case = case
        return True

    def _keep_if_best(self, case: Case) -> None:
        if case.badness < self.best.badness:
            self.best = case
