"""Keeping a run open to Ctrl-C, and to word of its progress, however slow its steps are."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import TypeVar

SECONDS_A_BATCH = 0.1
_MOST_GROWTH = 8
_Result = TypeVar("_Result")


class Pace:
    """How many steps to take at once, so that a batch lasts about `SECONDS_A_BATCH`.

    Attributes:
        steps: For the next batch.
        may_be_slow: Whether a single step is known to outlast a batch's time, or none has been timed yet.
    """

    def __init__(self) -> None:
        self.steps, self.may_be_slow = 1, True

    def record(self, steps: int, seconds: float) -> None:
        fitting = int(steps * SECONDS_A_BATCH / max(seconds, 1e-9))
        self.steps, self.may_be_slow = max(1, min(fitting, max(self.steps, _MOST_GROWTH * steps))), fitting < 1


def interruptibly(work: Callable[[], _Result], meanwhile: Callable[[], None] = lambda: None) -> _Result:
    """Python sees Ctrl-C only between two native calls, so `work` goes to a thread. After Ctrl-C it ends there."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="steelviz step", daemon=True).start()  # A pool would hold up the exit.
    while wait([future], SECONDS_A_BATCH).not_done:
        meanwhile()
    return future.result()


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
