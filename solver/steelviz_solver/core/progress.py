"""Word of the progress of slow work."""

import contextlib
import logging
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Self

_log = logging.getLogger("steelviz.progress")
_is_shown_elsewhere = ContextVar("is_shown_elsewhere", default=False)
_task: ContextVar["TaskProgress | None"] = ContextVar("task", default=None)
LONG_RUN_SECONDS = 2.0
SECONDS_BETWEEN_REPORTS = 2.0
SECONDS_BETWEEN_TASK_REPORTS = 2.0
_SECONDS_TO_JUDGE = 0.25  # Of stepping, before its pace is trusted.
_SECONDS_WITHOUT_A_PACE = 1.0


class RunProgress:
    """Speaks as soon as the pace shows that a run will be long, and says nothing of any other."""

    def __init__(self, last_step: int) -> None:
        self.last = last_step
        self._started: float | None = None
        # Two times, with the steps reached at them. The first step is slower, and so is left out of the pace.
        self._earlier = self._latest = (0.0, 0)
        self._reported: float | None = None

    def reach(self, step: int, *, had_to_compile: bool = False) -> None:
        """Called before the first step, after some, and while a slow one is under way."""
        now = time.monotonic()
        if self._started is None or had_to_compile:
            self._started, self._earlier, self._latest = now, (now, step), (now, step)
        if step != self._latest[1]:
            starts_anew = not self._earlier[1] or step < self._latest[1]  # An overflow plays the steps again.
            self._earlier, self._latest = (now, step) if starts_anew else self._earlier, (now, step)
        if _is_shown_elsewhere.get():
            return
        spent = now - self._started
        if step >= self.last:
            if self._reported is not None and not _task.get():
                _log.info("Simulated %d steps in %.0f s.", self.last, spent)
            self._reported = None
        elif self._reported is None or now - self._reported >= SECONDS_BETWEEN_REPORTS:
            left = self._seconds_left()
            if spent >= _SECONDS_WITHOUT_A_PACE if left is None else spent + left > LONG_RUN_SECONDS:
                self._reported = now
                _say(f"step {step} of {self.last}" + ("" if left is None else f", about {left:.0f} s left"))

    def _seconds_left(self) -> float | None:
        (since, first), (now, step) = self._earlier, self._latest
        if step == first or now - since < _SECONDS_TO_JUDGE:
            return None
        return (now - since) * (self.last - step) / (step - first)


def _say(text: str) -> None:
    if task := _task.get():
        task.show_detail(text)
    else:
        _log.info("Simulating: %s", text, extra={"transient": True})


class TaskProgress:
    """For a search or a build. Says nothing of one that ends before its first report is due."""

    def __init__(self, title: str) -> None:
        self._title, self._last, self._has_spoken = title, "", False
        self._started = self._spoke = time.monotonic()
        self._outer = _task.get()

    def __enter__(self) -> Self:
        _task.set(self)
        return self

    def show(self, text: str) -> None:
        self._last = text
        self._say(text)

    def show_detail(self, text: str) -> None:
        """Of the run that it is waiting for."""
        self._say(", ".join(filter(None, [self._last, text])))

    def _say(self, text: str) -> None:
        if time.monotonic() - self._spoke > SECONDS_BETWEEN_TASK_REPORTS:
            self._spoke, self._has_spoken = time.monotonic(), True
            _log.info("%s: %s", self._title, text, extra={"transient": True})

    def __exit__(self, *_: object) -> None:
        _task.set(self._outer)
        if self._has_spoken:
            _log.info("%s: %s, in %.0f s.", self._title, self._last or "done", time.monotonic() - self._started)


class Commentary:
    """Lines that stay, of what a search has found so far. A notebook shows them together, and then folds them."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._started = time.monotonic()

    def tell(self, text: str, *, is_last: bool = False) -> None:
        if not _is_shown_elsewhere.get():
            self._lines.append(text)
            _log.info("%s", text, extra={"commentary": self._lines, "is_last": is_last})

    def end(self, trials: int) -> None:
        if self._lines:
            count = "1 trial" if trials == 1 else f"{trials} trials"
            self.tell(f"The doctor made {count}, in {time.monotonic() - self._started:.1f} s.", is_last=True)


@contextlib.contextmanager
def shown_elsewhere() -> Iterator[None]:
    """For a caller that has a progress bar of its own."""
    token = _is_shown_elsewhere.set(True)
    try:
        yield
    finally:
        _is_shown_elsewhere.reset(token)
