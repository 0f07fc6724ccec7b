"""Working on the newest request, a slice at a time, between the kernel's other work.

A thread would be simpler, but a graph capture is process-wide, and one of ours would break the Warp code of a cell
that ran meanwhile. On the kernel's own loop, no cell and no other lab is running.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator

_PAUSE = 0.005  # Lets the kernel take in the messages that are waiting.
_RETRY = 0.1
_REST = 0.25  # Before spare work begins: the player has a picture to draw, and a drag may go on.


class Worker:
    """A job is a generator that yields after each slice. Without a running loop, it is finished at once."""

    def __init__(self, is_blocked: Callable[[], bool]) -> None:
        self._is_blocked = is_blocked
        self._job: Iterator[None] | None = None
        self._spare: Iterator[None] | None = None
        self._spare_from = 0.0
        self._is_scheduled = False
        self._lock = threading.Lock()  # The kernel may deliver a widget's messages on another thread.
        try:
            self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self._loop = None

    def submit(self, job: Iterator[None] | None, spare: Iterator[None] | None = None) -> None:
        """Take `job` in place of whatever is waiting or under way. `spare` follows if the loop has nothing else."""
        with self._lock:
            self._job, self._spare = job, spare
            was_scheduled, self._is_scheduled = self._is_scheduled, True
        if self._loop is None or self._loop.is_closed():
            self.finish()
        elif not was_scheduled:
            self._loop.call_soon_threadsafe(self._take_turn, self._loop)

    def finish(self) -> None:
        while self._job is not None and not self._is_blocked():
            self._work()

    def _take_turn(self, loop: asyncio.AbstractEventLoop) -> None:
        is_due = self._job is not None or (self._spare is not None and time.monotonic() >= self._spare_from)
        is_blocked = is_due and self._is_blocked()
        try:
            if is_due and not is_blocked:
                self._work()
        finally:
            with self._lock:
                self._is_scheduled = not (self._job is None and self._spare is None)
                if self._is_scheduled:
                    loop.call_later(_RETRY if is_blocked else _PAUSE, self._take_turn, loop)

    def _work(self) -> None:
        with self._lock:
            is_spare, job = self._job is None, self._job or self._spare
        if job is not None and next(job, job) is job:
            with self._lock:
                self._job, self._spare = (None if each is job else each for each in (self._job, self._spare))
        if not is_spare:
            self._spare_from = time.monotonic() + _REST
