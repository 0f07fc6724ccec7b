"""Lesson 18's boxes in 64 and in 640 worlds."""

import gc
import re
import tracemalloc

import warp as wp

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


def peak_megabytes(worlds: int) -> float:
    """The peak of what Python and NumPy allocate, plus the peak of what Warp does."""
    reports: list[str] = []
    tracker = wp.ScopedMemoryTracker("worlds", report_func=reports.append)
    gc.collect()
    tracemalloc.start()
    with tracker:
        tracker.clear()
        run(worlds)
    _, python_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    ((amount, unit),) = re.findall(r"Peak usage:\s+cpu\s+([\d.]+) (\w+)", reports[0])
    return python_bytes / 2**20 + float(amount) * {"KB": 2**-10, "MB": 1, "GB": 2**10}[unit]


def measure() -> bool:
    # Ten small runs against one large, so that both are as long and meet as much of the machine's noise.
    ten_small, large = median_seconds(lambda: list(map(run, [FEW] * 10)), lambda: run(MANY), rounds=5)
    seconds = [ten_small / 10, large]
    megabytes = [peak_megabytes(FEW), peak_megabytes(MANY)]
    print(f"Three boxes in {FEW} and in {MANY} worlds: 240 steps, building included")
    for what, (few, many), unit in (("time", seconds, "s"), ("peak memory", megabytes, "MB")):
        print(
            f"  {what:<13} {few:6.2f} and {many:6.2f} {unit:<2}   {many / few:.1f} times (goal: {MANY // FEW} or less)"
        )
    return all(many / few <= MANY / FEW for few, many in (seconds, megabytes))
