"""What the doctor's trials come to: each is a case, and there is a limit to how many it makes."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from steelviz_solver.core.progress import TaskProgress
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.examined_run import examined
from steelviz_solver.health.findings import Finding, Health
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptoms.dropped_rows import ENOUGH_ROOM, needs
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.cells import Job
from steelviz_solver.search.cost import effort_of
from steelviz_solver.search.trials import Candidate, Trials

DEAREST = 40  # Times the scene's own effort.
_BUDGET = 100  # The same, for all trials together, unless the budget is in seconds.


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

    def new_symptoms(self, before: "Case") -> set[str]:
        return set(self.symptoms) - set(before.symptoms)

    def is_no_worse(self, before: "Case") -> bool:
        return not self.new_symptoms(before) and self.badness <= before.badness


class Cases:
    """The job's metric "required", if it has one, is the user's task.

    Attributes:
        first: The scene as it was given.
        tried: How many trials there have been.
        say: Is told of each as it ends.
    """

    def __init__(
        self,
        job: Job,
        rerunner: Rerunner,
        first: Run,
        tolerate: Collection[str] = (),
        deadline: float = math.inf,
        workers: int | None = None,
        recheck: Callable[[Run], Finding | None] = lambda _run: None,
    ) -> None:
        """`recheck` looks for one more fault, which the health checks may not see."""
        self._recheck = recheck
        self.tolerate, self._task = tolerate, job.metrics.get("required")
        self.trials, self.progress = Trials(job, rerunner, deadline, workers), TaskProgress("Trying changes")
        self.first, self.tried = self._case_of(first), 0
        self.say: Callable[[str], None] = lambda _text: None
        self._spent, self._allowance = 0.0, _BUDGET if deadline == math.inf else math.inf
        self._seen: set[str] = set()

    def effort(self, before: Case, candidate: Candidate) -> float:
        """As a multiple of the first run's."""
        return effort_of({**dict(before.run.settings), **candidate.changes}) / effort_of(dict(self.first.run.settings))

    def after(
        self,
        before: Case,
        purpose: str | None,
        candidates: Sequence[Candidate],
        fatal: Sequence[str] = (),
        is_worthwhile: Callable[[Candidate], bool] = lambda _candidate: True,
    ) -> Iterator[Case]:
        """The trials that ran to their end, up to the first candidate that is not worthwhile. None is made twice."""
        by_key = {repr(before.candidate + each): each for each in candidates if self.effort(before, each) <= DEAREST}
        new = {key: each for key, each in by_key.items() if key not in self._seen}
        efforts = [self.effort(before, each) for each in new.values()]
        attempts = self.trials.each(
            [before.candidate + each for each in new.values()],
            [self.first.run.wall_seconds * each for each in efforts],
            fatal,
            "non_finite" if purpose == "start_overlap" else purpose,  # An overlap may go bit by bit.
        )
        for (key, candidate), effort in zip(new.items(), efforts, strict=True):
            # An edit costs no more than the run itself, so there is always room for a few.
            if not is_worthwhile(candidate) or self._spent > self._allowance * (2 if candidate.edits else 1):
                return
            self._seen.add(key)
            self.progress.show(f"{self.tried + 1}, {_for(purpose)}")
            done = next(attempts)
            if not done.share:
                continue
            self.tried, self._spent = self.tried + 1, self._spent + done.share * effort
            if done.run and done.run.overflow and not before.run.overflow:  # The change needs more rows.
                yield from self.after(before, purpose, [candidate + Candidate(ENOUGH_ROOM)], fatal)
                continue
            case = self._case_after(before, purpose, candidate, done.run) if done.run else None
            self.say(f"Trial {self.tried}, {_for(purpose)}: {candidate}. {_result(case, purpose)}")
            yield from [case] if case else []

    def _case_after(self, before: Case, purpose: str | None, candidate: Candidate, run: Run) -> Case:
        case = self._case_of(run)
        removed = tuple(each for each in before.symptoms if each not in case.symptoms)
        return replace(case, steps=(*before.steps, Step(purpose, _as_used(candidate, before.run, case), removed)))

    def _case_of(self, run: Run) -> Case:
        evidence = examined(run)
        if fault := self._recheck(run):
            others = (each for each in run.health.findings if each.symptom != fault.symptom)
            run.health = Health((fault, *others), run.health.notes)
        symptoms = tuple(each for each in run.health.symptoms if each not in self.tolerate)
        with np.errstate(all="ignore"):
            return Case((), run, evidence, symptoms, self._task is None or bool(self._task(run)))


def _for(purpose: str | None) -> str:
    return f"against {purpose}" if purpose else "for the task"


def _result(case: Case | None, purpose: str | None) -> str:
    if case is None or purpose in case.symptoms:
        return "That is not enough."
    left = f"That leaves {', '.join(case.symptoms)}" if case.symptoms else "The run is healthy"
    if not case.serves_the_task:
        return f"{left}, but the task fails."
    return f"{left}." if purpose else f"{left}, and the task is done."


def _as_used(candidate: Candidate, before: Run, after: Case) -> Candidate:
    """Capacities as numbers, which plain Newton takes too, and only those that had to change."""
    asked, sized = record_of(before).asked_settings, dict(after.run.settings)
    used = {key: sized[key] if key in ENOUGH_ROOM else value for key, value in candidate.changes.items()}
    for key, needed in needs(after.evidence).items():
        if key in used and (getattr(asked, key) or math.inf) > needed:
            del used[key]
        elif key in used:
            used[key] = max(used[key] or 0, 1 << needed.bit_length())
    return Candidate(used, candidate.edits)
