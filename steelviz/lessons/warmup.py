"""Compiling the lessons' kernels ahead of time: the tour's first, and then the rest on every core."""

import contextlib
import io
import logging
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from steelviz.course.catalog import LessonFile, all_lessons
from steelviz.lessons.lesson import plan_of
from steelviz_solver.core.cores import usable_cores
from steelviz_solver.search.workers import ctrl_c_held_back, new_pool

_TOUR = "56"  # The start notebook has this lesson's scene.
_SLOWEST = ("50", "52")  # Cloth and liquid have solvers of their own, which take longer than all else together.
_MOST_PROCESSES = 4  # More would only wait for those.


def warm_up(device: str | None) -> None:
    """Processes that need the same module share it through the cache, and only one compiles it."""
    waiting = deque(sorted(all_lessons(), key=lambda each: (each.number != _TOUR, each.number not in _SLOWEST)))
    _first_steps(waiting.popleft(), device)  # Its own modules go to all cores.
    others = min(usable_cores(), _MOST_PROCESSES) - 1 if device in (None, "cpu") else 0
    with contextlib.ExitStack() as stack:
        lenders = []
        if others:
            threads, pool = stack.enter_context(ThreadPoolExecutor(others)), new_pool(others)
            stack.callback(pool.shutdown, kill_workers=True)

            def lend() -> None:
                while lesson := _next(waiting):
                    pool.submit(_first_steps, lesson, device).result()

            with ctrl_c_held_back():
                lenders = [threads.submit(lend) for _ in range(others)]
        while lesson := _next(waiting):
            _first_steps(lesson, device)
        for each in lenders:
            each.result()


def _next(waiting: deque[LessonFile]) -> LessonFile | None:
    with contextlib.suppress(IndexError):
        return waiting.popleft()
    return None


def _first_steps(lesson: LessonFile, device: str | None) -> None:
    """The lessons' notes mean nothing here, and nor does what their own loops print."""
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, ("steelviz", "steelviz.progress")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        plan_of(lesson).first_steps(device)
