"""Trying remedies, one symptom at a time and the cheapest first."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.health.clearance import start_poses
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.examined_run import examined
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptoms.dropped_rows import ENOUGH_ROOM, needs
from steelviz_solver.health.symptoms.joint_limit import starts_outside
from steelviz_solver.health.symptoms.start_overlap import overlaps
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.search.candidates import MARGIN, Candidates
from steelviz_solver.search.cells import Job
from steelviz_solver.search.conditions import OutOfTime
from steelviz_solver.search.cost import effort_of
from steelviz_solver.search.editing import edited
from steelviz_solver.search.trials import Candidate, Trials

# The searches have to run what these would refuse.
UNCHECKED = {"sanity_check": False, "strict": False}
_WORTH_THE_MARGIN = 3  # Times the effort of a change that passes without it.
_DEAREST = 40  # Times the scene's own effort.
_BUDGET = 100  # The same, for all trials together, unless the budget is in seconds.
_MOST_ROUNDS = 3  # Of repairs against one symptom.
_AT_THE_START = ("dropped_rows", "bad_inertia", "start_overlap", "ejection")
_LEFT_OUT = ("joint_limit", "ignored")
# Their repairs are quick to try, and what they do to a robot often brings on the solver's own symptoms.
_OF_THE_MODEL = ("escaped", "saturation", "ringing", "tracking", "slip")
_BLOW_UPS = ("runaway", "non_finite")


@dataclass(frozen=True)
class Step:
    """One part of a fix, with the symptoms that went with it. `purpose` is a symptom, or None for the task."""

    purpose: str | None
    candidate: Candidate
    removed: tuple[str, ...]


@dataclass(frozen=True)
class Case:
    """The scene after some steps. `symptoms` are those that count."""

    steps: tuple[Step, ...]
    run: Run
    evidence: Evidence
    symptoms: tuple[str, ...]
    serves_the_task: bool

    @property
    def candidate(self) -> Candidate:
        return sum((step.candidate for step in self.steps), Candidate())

    @property
    def badness(self) -> tuple[bool, bool, int]:
        return not self.serves_the_task, any(SYMPTOMS[each].invalidates for each in self.symptoms), len(self.symptoms)

    def finding_of(self, symptom: str) -> Finding:
        return next(each for each in self.run.health.findings if each.symptom == symptom)


class Search:
    """The job's metric "required", if it has one, is the user's task.

    Attributes:
        first, best: The scene as it was given, and the best that has been seen.
        tried: How many trials there have been.
        stopped_by: "Ctrl-C" or "the budget", if that ended the search.
    """

    def __init__(
        self,
        job: Job,
        rerunner: Rerunner,
        first: Run,
        tolerate: Collection[str] = (),
        deadline: float = math.inf,
        workers: int | None = None,
    ) -> None:
        self._job, self._tolerate, self._trials = job, tolerate, Trials(job, rerunner, deadline, workers)
        built = rerunner.built_for(job.values)
        self.scene = built if isinstance(built, EditableScene) else None
        self.first = self.best = self._case = self._case_of((), first)
        self.tried, self.stopped_by = 0, ""
        self._spent, self._allowance = 0.0, _BUDGET if deadline == math.inf else math.inf
        self._seen: set[str] = set()
        self._rounds = Counter[tuple[str, bool]]()
        self._progress = TaskProgress("Trying changes")
        self._say: Callable[[str], None] = lambda _text: None
        self._may_spend = self._may_edit = True

    def cure(self, say: Callable[[str], None]) -> None:
        self._say = say
        try:
            with self._progress:
                self._treat_all()
                self._clear_the_start(robots_only=False)
                self._serve_the_task()
                self._drop_what_is_needless()
        except KeyboardInterrupt:
            self.stopped_by = "Ctrl-C"
        except OutOfTime:
            self.stopped_by = "the budget"
        finally:
            self._trials.close()

    def apply_free_remedies(self) -> None:
        """Only settings, and none that costs."""
        self._may_spend = self._may_edit = False
        try:
            with self._progress:
                self._treat_all()
        finally:
            self._trials.close()

    def _treat_all(self) -> None:
        """After each success it starts again, since one fault often hides another."""
        while any(treat() for treat in self._treatments()):
            pass

    def _treatments(self) -> Iterator[Callable[[], bool]]:
        def of(names: Collection[str], *, with_effort: bool) -> Iterator[Callable[[], bool]]:
            return (functools.partial(self._treat, each, with_effort) for each in self._case.symptoms if each in names)

        # A cap on the ejection is kept beside a better start: the settings then serve the user's own scene too.
        yield from of(_AT_THE_START, with_effort=not self._start_poses(robots_only=True))
        yield functools.partial(self._clear_the_start, robots_only=True)
        yield from of(_LEFT_OUT, with_effort=False)
        if not set(_BLOW_UPS) & set(self._case.symptoms):
            yield from of(_OF_THE_MODEL, with_effort=False)
        yield from of(SYMPTOMS, with_effort=True)

    def _treat(self, symptom: str, with_effort: bool) -> bool:
        case, key = self._case, (symptom, with_effort and self._may_spend and SYMPTOMS[symptom].effort != "none")
        self._rounds[key] += 1
        if self._rounds[key] > (1 if key[1] else _MOST_ROUNDS):
            return False
        finding = case.finding_of(symptom)
        if symptom == "start_overlap":
            return self._lessen_overlaps(self._candidates().against(finding, with_effort=False))
        if symptom == "joint_limit" and starts_outside(case.evidence):
            return self._start_within_limits(finding)
        if self._try(symptom, self._candidates().against(finding, with_effort=key[1])):
            return True
        self._rounds[key] = _MOST_ROUNDS if symptom not in _OF_THE_MODEL else self._rounds[key]
        return False

    def _try(self, symptom: str, candidates: list[Candidate]) -> bool:
        before, passable, unmasking, dearest = self._case, None, None, float(_DEAREST)
        # An overlap from the start looks like sinking until it has had time to clear.
        is_early = SYMPTOMS[symptom].shows_early and not (symptom == "sinking" and "start_overlap" in before.symptoms)
        fatal = [symptom] * is_early + ["non_finite"] * ("non_finite" not in (*before.symptoms, *self._tolerate))

        def is_worthwhile(candidate: Candidate) -> bool:
            return self._effort(candidate) <= dearest and not (passable and candidate.edits)

        for case in self._cases(symptom, candidates, fatal, is_worthwhile):
            if symptom in case.symptoms or case.badness[:2] > before.badness[:2]:
                continue
            step, new = case.steps[-1].candidate, set(case.symptoms) - set(before.symptoms)
            if new and (step.edits or symptom in _LEFT_OUT):
                unmasking = unmasking or case
                if not passable and new <= {*_OF_THE_MODEL, *_LEFT_OUT, "start_overlap"}:
                    break
            elif not new:
                if step.edits or not findings_in(case.evidence.tightened(MARGIN), [symptom]):
                    return self._adopt(case)
                passable, dearest = passable or case, min(dearest, _WORTH_THE_MARGIN * self._effort(step))
                self._keep_if_best(case)
        return self._adopt(passable or unmasking)

    def _start_within_limits(self, finding: Finding) -> bool:
        """If no other start will do, the joints still need their limits once the user has found one."""
        repairs = [each for each in self._candidates().against(finding, with_effort=False) if each.edits]
        for case in self._cases("joint_limit", repairs, []):
            if not starts_outside(case.evidence) and "joint_separation" not in set(case.symptoms) - set(
                self._case.symptoms
            ):
                return self._adopt(case)
        switch = [Candidate({"enable_joint_limits": True})] * self._case.evidence.leaves_out("limits")
        return self._adopt(next(filter(self._is_no_worse, self._cases("joint_limit", switch, [])), None))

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

        cases = self._cases("start_overlap", candidates, [])
        return self._adopt(next((case for case in cases if depth(case) < depth(self._case)), None))

    def _serve_the_task(self) -> None:
        if self.best.serves_the_task:
            return
        self._case, serving = self.best, None
        for case in self._cases(None, self._candidates().for_the_task(), ["non_finite"]):
            if case.serves_the_task:
                self._keep_if_best(case)
                if self._is_no_worse(serving := serving or case) or self._is_no_worse(case):
                    serving = case
                    break
        self._rounds.clear()
        if self._adopt(serving):
            self._treat_all()

    def _drop_what_is_needless(self) -> None:
        """A later step may do the work of an earlier one that costs, or that changes the robot."""
        for step in self.best.steps[:-1]:
            kept = tuple(each for each in self.best.steps if each is not step)
            has_a_price = step.candidate.edits or self._effort(step.candidate, self.first) > 1
            is_for_the_start = step.purpose in ("bad_inertia", "start_overlap", "joint_limit")
            later = [each.purpose for each in kept[self.best.steps.index(step) :]]
            if has_a_price and not is_for_the_start and set(later) != {"start_overlap"}:
                self._case = Case(kept[:-1], *(getattr(self.first, key) for key in _FIELDS))
                for case in self._cases(kept[-1].purpose, [kept[-1].candidate], []):
                    if set(case.symptoms) <= set(self.best.symptoms) and case.badness <= self.best.badness:
                        self.best = case

    def _cases(
        self,
        purpose: str | None,
        candidates: Sequence[Candidate],
        fatal: Sequence[str],
        is_worthwhile: Callable[[Candidate], bool] = lambda _candidate: True,
    ) -> Iterator[Case]:
        """The trials that ran to their end. None is made twice."""
        before = self._case
        new = {repr(before.candidate + each): each for each in candidates if self._effort(each) <= _DEAREST}
        candidates = [each for key, each in new.items() if key not in self._seen]
        pace = self.first.run.wall_seconds
        trials = self._trials.each(
            [before.candidate + each for each in candidates],
            [pace * self._effort(each) for each in candidates],
            fatal,
            purpose if purpose != "start_overlap" else "non_finite",
        )
        for candidate in candidates:
            # Edits come last, and cost no more than the run itself, so the search always gets to them.
            if not is_worthwhile(candidate) or self._spent > self._allowance * (2 if candidate.edits else 1):
                return
            self._seen.add(repr(before.candidate + candidate))
            self._progress.show(f"{self.tried + 1}, {_for(purpose)}")
            done = next(trials)
            self.tried, self._spent = self.tried + bool(done.share), self._spent + done.share * self._effort(candidate)
            if (
                done.run
                and done.run.overflow
                and not before.run.overflow
                and not ENOUGH_ROOM.items() <= candidate.changes.items()
            ):
                yield from self._cases(purpose, [candidate + Candidate(ENOUGH_ROOM)], fatal)  # It needs more rows.
                continue
            case = self._case_after(before, purpose, candidate, done.run) if done.run else None
            if done.share:
                self._say(f"Trial {self.tried}, {_for(purpose)}: {candidate}. {_result(case, purpose)}")
            yield from [case] if case else []

    def _case_after(self, before: Case, purpose: str | None, candidate: Candidate, run: Run) -> Case:
        case = self._case_of((), run)
        removed = tuple(each for each in before.symptoms if each not in case.symptoms)
        step = Step(purpose, _as_used(candidate, before.run, case), removed)
        return Case((*before.steps, step), *(getattr(case, key) for key in _FIELDS))

    def _case_of(self, steps: tuple[Step, ...], run: Run) -> Case:
        evidence, task = examined(run), self._job.metrics.get("required")
        symptoms = tuple(each for each in run.health.symptoms if each not in self._tolerate)
        with np.errstate(all="ignore"):
            return Case(steps, run, evidence, symptoms, task is None or bool(task(run)))

    def _candidates(self) -> Candidates:
        scene = edited(self.scene, self._case.candidate.edits) if self.scene and self._may_edit else None
        return Candidates(self._case.run, self._case.evidence, scene)

    def _effort(self, candidate: Candidate, case: Case | None = None) -> float:
        settings = dict((case or self._case).run.settings) | dict(candidate.changes)
        return effort_of(settings) / effort_of(dict(self.first.run.settings))

    def _is_no_worse(self, case: Case) -> bool:
        return set(case.symptoms) <= set(self._case.symptoms) and case.badness <= self._case.badness

    def _adopt(self, case: Case | None) -> bool:
        """Go on from it. A step that only trades one symptom for another counts once something has come of it."""
        if case is None:
            return False
        if self._is_no_worse(case) and case.badness <= self.best.badness and case.badness < self.first.badness:
            self.best = case
        elif self._is_no_worse(case) and self._case is self.best:
            self.best = case  # It mends a part of a symptom.
        self._keep_if_best(case)
        self._case = case
        return True

    def _keep_if_best(self, case: Case) -> None:
        if case.badness < self.best.badness:
            self.best = case


_FIELDS = ("run", "evidence", "symptoms", "serves_the_task")


def _for(purpose: str | None) -> str:
    return f"against {purpose}" if purpose else "for the task"


def _result(case: Case | None, purpose: str | None) -> str:
    if case is None:
        return "It does not help."
    left = f"That leaves {', '.join(case.symptoms)}" if case.symptoms else "The run is healthy"
    return left + (
        ", but fails the task." if not case.serves_the_task else "." if purpose else ", and passes the task."
    )


def _as_used(candidate: Candidate, before: Run, after: Case) -> Candidate:
    """Capacities as numbers, which plain Newton takes too, and only those that had to change."""
    asked = record_of(before).asked_settings
    used = {
        key: getattr(after.run.settings, key) if key in ENOUGH_ROOM else value
        for key, value in candidate.changes.items()
    }
    for key, needed in needs(after.evidence).items():
        if key in used and (getattr(asked, key) or math.inf) > needed:
            del used[key]
        elif key in used:
            used[key] = max(used[key] or 0, 1 << needed.bit_length())
    return Candidate(used, candidate.edits)
