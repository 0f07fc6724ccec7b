"""The doctor's trial runs: here, and ahead of time on this machine's other cores."""

import concurrent.futures
import contextlib
import math
import pickle
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.progress import shown_elsewhere
from steelviz_solver.health.edits import Repair
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.cells import Job, packed, unpacked
from steelviz_solver.search.conditions import OutOfTime
from steelviz_solver.search.editing import edited, merged
from steelviz_solver.search.formatting import spelt
from steelviz_solver.search.report import edit_lines
from steelviz_solver.search.workers import WORTH_A_POOL, ctrl_c_held_back, new_pool, other_cores
from steelviz_solver.settings import Settings

_LOOKS = (0.1, 0.35, 0.65)  # Shares of a trial after which it is given up if it has failed.
_STEPS_AT_ONCE = 32
_MOST_SPELT = 2


@dataclass(frozen=True)
class Candidate:
    """Changes to the settings, and edits to the scene."""

    changes: Mapping[str, Any] = field(default_factory=dict)
    edits: Repair = ()

    def __add__(self, later: "Candidate") -> "Candidate":
        return Candidate({**self.changes, **later.changes}, merged(self.edits, later.edits))

    @property
    def plain_changes(self) -> dict[str, Any]:
        """Less the Isaac Lab task, which only repeats the edits."""
        return {key: value for key, value in self.changes.items() if key != "isaaclab"}

    def __bool__(self) -> bool:
        return bool(self.changes or self.edits)

    def __str__(self) -> str:
        edits = edit_lines(self.edits)
        more = ["and more"] * (len(edits) > _MOST_SPELT)
        return "; ".join(filter(None, [spelt(self.plain_changes), *edits[:_MOST_SPELT], *more]))


@dataclass(frozen=True)
class Attempt:
    """Attributes:
    run: None if the trial was given up, or refused.
    share: How much of it was run.
    """

    run: Run | None
    share: float


def attempt(
    job: Job, rerunner: Rerunner, candidate: Candidate, fatal: Sequence[str], meanwhile: Callable[[], bool]
) -> Attempt | None:
    """It is given up once it has one of the `fatal` symptoms. It is dropped, for None, if `meanwhile` says False."""
    values = Settings.flatten(job.values, candidate.changes)
    try:
        if candidate.edits:
            rerunner = rerunner.with_scene(edited(rerunner.built_for(values), candidate.edits))
        running = rerunner.start(values)
    except SteelvizError:  # The engine cannot run this combination.
        return Attempt(None, 0)
    try:
        for share in (*(_LOOKS if fatal else ()), 1):
            while (steps := math.ceil(share * running.steps) - running.session.steps_done) > 0:
                if not meanwhile():
                    return None
                running.advance(min(steps, _STEPS_AT_ONCE))
            if share < 1 and findings_in(evidence_of(record_of(running.so_far())), fatal):
                return Attempt(None, share)
        return Attempt(running.finish(), 1)
    except BaseException:
        rerunner.forget()
        raise


def scout(packed_job: bytes, question: bytes) -> float | None:
    """A worker's entry point. Returns the share of the trial that showed it to fail, or None if it is promising."""
    job, rerunner = unpacked(packed_job)
    candidate, fatal, symptom = pickle.loads(question)
    with shown_elsewhere():
        done = attempt(job, rerunner, candidate, fatal, lambda: True)
    assert done is not None
    if done.run is None:
        return done.share
    has_failed = symptom in done.run.health.symptoms if symptom else not job.metrics["required"](done.run)
    return 1 if has_failed else None


def warm_up(packed_job: bytes) -> None:
    job, rerunner = unpacked(packed_job)
    rerunner.start(job.values).advance(1)


class Trials:
    """Gives the trials of some candidates in their order, so that the answer does not depend on the cores.

    A run cannot travel between processes. So the others only rule candidates out, and what is left is run here.
    """

    def __init__(self, job: Job, rerunner: Rerunner, deadline: float, workers: int | None) -> None:
        self._job, self._rerunner, self._deadline, self._workers = job, rerunner, deadline, workers
        self._pool: Any = None  # False if it cannot be had.
        self._packed, self._others = b"", 0
        self._busy: list[Future[Any]] = []

    def each(
        self, candidates: Sequence[Candidate], seconds: Sequence[float], fatal: Sequence[str], symptom: str | None
    ) -> Iterator[Attempt]:
        """`seconds` is about what each will take. Without a `symptom`, it is the task that they are to serve."""
        lent: dict[int, Future[float | None]] = {}
        ahead: dict[int, Attempt] = {}

        def unclaimed(after: int) -> list[int]:
            return [at for at in range(after + 1, len(candidates)) if at not in lent and at not in ahead]

        def run(place: int, is_wanted: Callable[[], bool] = lambda: True) -> Attempt | None:
            def meanwhile() -> bool:
                self._check_the_time()
                for other in unclaimed(place)[: self._idle()]:
                    lent[other] = self._submit(scout, packed((candidates[other], fatal, symptom)))
                return is_wanted()

            return attempt(self._job, self._rerunner, candidates[place], fatal, meanwhile)

        def is_promising(place: int) -> bool:
            return lent[place].done() and (lent[place].exception() is not None or lent[place].result() is None)

        for place in range(len(candidates)):
            # Most symptoms yield to their first remedy, so the workers wait until that has failed.
            if self._pool is None and (self._workers or (place and sum(seconds[place:][:4]) > WORTH_A_POOL)):
                self._start_pool()
            while place in lent and not lent[place].done():
                self._check_the_time()
                if not (others := unclaimed(place)):
                    concurrent.futures.wait([lent[place]], 0.1)
                elif done := run(others[0], lambda place=place: not is_promising(place)):  # type: ignore[misc]
                    ahead[others[0]] = done
            if place in lent and not is_promising(place):
                yield Attempt(None, lent[place].result() or 0)
            else:
                yield ahead.pop(place) if place in ahead else run(place) or Attempt(None, 0)

    def close(self) -> None:
        pool, self._pool = self._pool, False
        if pool:
            pool.shutdown(kill_workers=True)

    def _check_the_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def _idle(self) -> int:
        self._busy = [each for each in self._busy if not each.done()]
        return self._others - len(self._busy)

    def _submit(self, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            future: Future[Any] = self._pool.submit(work, self._packed, *arguments)
        except Exception as error:  # The pool has broken, and this process does the rest.
            future, self._others = Future(), len(self._busy)
            future.set_exception(error)
        self._busy.append(future)
        return future

    def _start_pool(self) -> None:
        self._pool = False
        with contextlib.suppress(Exception):  # A newton.ModelBuilder does not pickle.
            self._packed = packed(self._job)
        if self._packed and (others := other_cores(self._workers, self._rerunner)):
            self._pool, self._others = new_pool(others), others
            with ctrl_c_held_back():
                for _ in range(others):
                    self._submit(warm_up)
