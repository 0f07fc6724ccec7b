"""Lesson 18's boxes in 64 and in 640 worlds."""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, SIZE
from benchmarks.timing import median_seconds

FEW, MANY = 64, 640


def run(worlds: int) -> None:
    scene = sv.Scene({"max_depenetration_velocity": 0.2}, worlds=worlds)
    scene.add_ground()
    for index, center in enumerate(OVERLAPPING_STACK):
        scene.randomize(scene.add_box(f"box{index}", SIZE, pos=center), "mass", 1, 3)
    sv.simulate(scene, seconds=1, device="cpu")


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _added_megabytes(worlds: int) -> float:
    run(2)
    before = _peak_megabytes()
    run(worlds)
    return _peak_megabytes() - before


def measure() -> bool:
    seconds = median_seconds(lambda: run(FEW), lambda: run(MANY), rounds=5)
    # A process's peak never falls, so each size gets a process of its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1) as pool:
        megabytes = list(pool.map(_added_megabytes, (FEW, MANY)))
    print(f"Three boxes in {FEW} and in {MANY} worlds: 240 steps, building included")
    for what, (few, many), unit in (("time", seconds, "s"), ("added memory", megabytes, "MB")):
        print(
            f"  {what:<13} {few:6.2f} and {many:6.2f} {unit:<2}   {many / few:.1f} times (goal: {MANY // FEW} or less)"
        )
    return all(many / few <= MANY / FEW for few, many in (seconds, megabytes))
