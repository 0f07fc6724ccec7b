"""Timing two pieces of work against each other."""

import statistics
import time
from collections.abc import Callable


def seconds_by_round(
    *works: Callable[[], object], rounds: int, warm_up: bool = True, clock: Callable[[], float] = time.perf_counter
) -> list[list[float]]:
    """After a run of each that loads the kernels, they take turns, so that a busy spell slows them all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + warm_up):
        for work, own in zip(works, times, strict=True):
            started = clock()
            work()
            own.append(clock() - started)
    return [own[warm_up:] for own in times]


def report_speed(title: str, plain: Callable[[], object], ours: Callable[[], object], *, goal: float) -> bool:
    plain_seconds, our_seconds = map(statistics.median, seconds_by_round(plain, ours, rounds=7))
    ratio = plain_seconds / our_seconds
    print(f"{title}\n  plain Newton loop  {plain_seconds * 1000:6.0f} ms")
    print(f"  simulate           {our_seconds * 1000:6.0f} ms   {ratio:.1f} times as fast (goal: {goal:g} or more)")
    return ratio >= goal
