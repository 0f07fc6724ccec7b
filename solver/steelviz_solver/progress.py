"""Word of the progress of slow work, and stopping a run between two steps."""

import contextlib
import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Self

_log = logging.getLogger("steelviz.progress")
_is_shown_elsewhere = ContextVar("is_shown_elsewhere", default=False)
SECONDS_BETWEEN_REPORTS = 3.0
SECONDS_BETWEEN_TASK_REPORTS = 2.0


class RunProgress:
    """Says nothing of a run that ends before its first report is due."""

    def __init__(self, last_step: int) -> None:
        self._first, self.last = 0, last_step
        self._started: float | None = None
        self._reported = 0.0

    def reach(self, step: int, *, had_to_compile: bool) -> None:
        now = time.monotonic()
        if self._started is None or had_to_compile:  # Such a step says nothing of the pace of the rest.
            self._started, self._first, self._reported = now, step, 0.0
        if _is_shown_elsewhere.get() or step == self._first:
            return
        spent = now - self._started
        if step >= self.last and self._reported:
            _log.info("Simulated %d steps in %.0f s.", self.last, spent)
        elif step < self.last and spent - self._reported >= SECONDS_BETWEEN_REPORTS:
            self._reported, left = spent, spent * (self.last - step) / (step - self._first)
            _log.info("Simulating: step %d of %d, about %.0f s left", step, self.last, left, extra={"transient": True})


class TaskProgress:
    """For a search or a build. Says nothing of one that ends before its first report is due."""

    def __init__(self, title: str) -> None:
        self._title, self._last, self._has_spoken = title, "", False
        self._started = self._spoke = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def show(self, text: str) -> None:
        self._last = text
        if time.monotonic() - self._spoke > SECONDS_BETWEEN_TASK_REPORTS:
            self._spoke, self._has_spoken = time.monotonic(), True
            _log.info("%s: %s", self._title, text, extra={"transient": True})

    def __exit__(self, *_: object) -> None:
        if self._has_spoken:
            _log.info("%s: %s, in %.0f s.", self._title, self._last, time.monotonic() - self._started)


@contextlib.contextmanager
def shown_elsewhere() -> Iterator[None]:
    """For a caller that has a progress bar of its own."""
    token = _is_shown_elsewhere.set(True)
    try:
        yield
    finally:
        _is_shown_elsewhere.reset(token)


@contextlib.contextmanager
def interrupt_held() -> Iterator[None]:
    """Ctrl-C takes effect when the block has ended, so that no step is left half done. A second one does at once."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    held = []

    def hold(number: int, _: object) -> None:
        signal.signal(number, usual)
        held.append(number)

    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        usual(signal.SIGINT, None)
