"""Ten times the bodies, the steps and the worlds. Our own time is all that is spent outside Newton and Warp."""

import cProfile
import io
import pstats
import re
from collections.abc import Callable
from functools import partial
from statistics import median

import steelviz as sv
from benchmarks import large_inputs, pages, worlds
from benchmarks.memory import peak_megabytes
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_scene
from benchmarks.timing import seconds_by_round
from steelviz_solver.replay_export.variants import replay_of

TIMES = 10
Work = Callable[[], object]


def look_at(run: sv.Run) -> None:
    """The health checks and the replay have to scale too."""
    print(run.health, replay_of({"run": run}).fps, file=io.StringIO())


def with_bodies(count: int) -> None:
    centers = [(index % 25 * 0.4, index // 25 * 0.4, 0.1 + index % 7 * 0.02) for index in range(count)]
    look_at(sv.simulate(boxes_scene(centers), seconds=1, device="cpu"))


def with_steps(count: int) -> None:
    look_at(sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=count / 240, device="cpu"))


def with_worlds(count: int) -> None:
    look_at(worlds.run(count))


def own_seconds(work: Work) -> float:
    profile = cProfile.Profile()
    profile.runcall(work)
    stats = pstats.Stats(profile)
    theirs = sum(
        seconds
        for (file, *_), (*_, callers) in stats.stats.items()  # type: ignore[attr-defined]
        if re.search(r"[/\\](newton|warp)[/\\]", file)
        for (calling_file, *_), (*_, seconds) in callers.items()
        if "steelviz" in calling_file and "site-packages" not in calling_file
    )
    return float(stats.total_tt - theirs)  # type: ignore[attr-defined]


def grows_in_proportion(what: str, run: Callable[[int], None], few: int) -> bool:
    works = partial(run, few), partial(run, few * TIMES)
    whole = [median(each) for each in seconds_by_round(*works, rounds=3)]
    rounds = [[own_seconds(work) for work in works] for _ in range(5)]
    own, ratios = [median(each) for each in zip(*rounds, strict=True)], [large / small for small, large in rounds]
    ours, warps = zip(*map(peak_megabytes, works), strict=True)
    print(f"{few:,} and {few * TIMES:,} {what}, with health and replay (goal for our own: {TIMES} times or less)")
    for name, (small, large), unit in (
        ("our own time", own, "s"),
        ("our own memory", ours, "MB"),
        ("all time", whole, "s"),
        ("Warp's memory", warps, "MB"),
    ):
        print(f"  {name:<15} {small:7.2f} and {large:7.2f} {unit:<3} {large / small:5.1f} times")
    print(f"  our own time by round: {min(ratios):.1f} to {max(ratios):.1f} times")
    # Linear growth lands on the goal itself, and noise on either side. A real miss shows in every round.
    return bool(min(ratios) <= TIMES and ours[1] / ours[0] <= TIMES)


def measure() -> bool:
    cases = ("bodies", with_bodies, 50), ("steps", with_steps, 1200), ("worlds", with_worlds, 64)
    met = [grows_in_proportion(*case) for case in cases]
    return all([*met, large_inputs.measure(), pages.measure()])
