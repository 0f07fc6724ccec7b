"""The health checks, the doctor and a sweep."""

import contextlib
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_scene
from benchmarks.timing import seconds_by_round
from steelviz_solver.engines.steel.contact_log import ContactLog
from steelviz_solver.engines.steel.recording import Recording

SCENES = Path(__file__).parents[1] / "tests" / "samples" / "scenes"
FAULTY: dict[str, dict[str, Any]] = {
    "wedged": {},
    "mass_ratio": {},
    "grasp": {},
    "thin_wall": {"contact_gap": 0.005},
    "pile_12": {"free_body_constraint_max": 512, "warn_constraint_overflow": False},
    "sleep_roll": {"enable_sleeping": True},
}


def measure() -> bool:
    return all([_health(), _doctor(), _sweep()])


@contextlib.contextmanager
def _recording_only_the_motion() -> Iterator[None]:
    with (
        mock.patch.object(Recording, "overlaps"),
        mock.patch.object(Recording, "_for_each_contact"),
        mock.patch.multiple(ContactLog, record=mock.DEFAULT, drain=mock.DEFAULT),
    ):
        yield


def _health() -> bool:
    print("Health: recording contacts and overlaps, and all checks, over a run without them (goal: under 25%)")
    scenes = {"lesson 18": boxes_scene(OVERLAPPING_STACK)} | {
        name: sv.Scene.load(SCENES / f"{name}.xml") for name in ("mass_ratio", "pile_12")
    }
    shares = []
    for name, scene in scenes.items():

        def without(scene: sv.Scene = scene) -> None:
            with _recording_only_the_motion():
                sv.simulate(scene)

        times = seconds_by_round(without, lambda scene=scene: sv.simulate(scene).health, rounds=9)  # type: ignore[misc]
        shares.append(statistics.median(np.divide(times[1], times[0])) - 1)
        print(f"  {name:<17}  {1000 * statistics.median(times[0]):6.0f} ms   {shares[-1]:+.0%}")
    return bool(max(shares) < 0.25)


def _doctor() -> bool:
    print("The doctor, in runs of `simulate` on the same scene (goal: 30 or fewer)")
    ratios = []
    for name, settings in FAULTY.items():
        scene = sv.Scene.load(SCENES / f"{name}.xml")
        works = [lambda call=call, scene=scene, own=settings: call(scene, own) for call in (sv.simulate, sv.doctor)]
        plain, doctor = map(statistics.median, seconds_by_round(*works, rounds=3))
        ratios.append(doctor / plain)
        print(f"  {name:<17}  {1000 * doctor:6.0f} ms   {ratios[-1]:.1f}")
    return max(ratios) <= 30


def _sweep() -> bool:
    grid = {"iterations": range(10, 50, 2), "baumgarte": np.linspace(0.05, 0.5, 20)}
    seconds = []
    for workers in (1, 2):
        started = time.perf_counter()
        sv.sweep(boxes_scene(OVERLAPPING_STACK), grid, workers=workers)
        seconds.append(time.perf_counter() - started)
    print(f"A sweep of 400 cells, the second process's start included\n  one core           {seconds[0]:6.1f} s")
    print(
        f"  two cores          {seconds[1]:6.1f} s    {seconds[0] / seconds[1]:.2f} times as fast (goal: 1.6 or more)"
    )
    return seconds[0] / seconds[1] >= 1.6
