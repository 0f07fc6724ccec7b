"""Times `simulate` against the plain Newton loop on lesson 18's scene. Exits with 1 if it is too slow."""

import os
import statistics
import sys
import time
from collections.abc import Callable

import newton
import warp as wp

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop

ROUNDS = 11
GOAL = 7.0


def with_steelviz() -> None:
    sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=1.5)


def with_plain_newton() -> None:
    model = boxes_builder(OVERLAPPING_STACK).finalize()
    # Poses are read only at 30 frames a second, while `simulate` keeps every step.
    plain_loop(
        model, newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), dt=1 / 240, steps=360, every=8
    )


def seconds_for(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> int:
    wp.config.log_level = wp.LOG_WARNING
    with_steelviz()  # Neither side pays for loading kernels.
    with_plain_newton()
    # Turn and turn about, so that a busy spell on the machine slows both.
    rounds = [(seconds_for(with_plain_newton), seconds_for(with_steelviz)) for _ in range(ROUNDS)]
    plain, ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"Lesson 18, 360 steps, building included. Median of {ROUNDS} rounds.")
    print(f"{wp.get_device().name}, {os.cpu_count()} cores, Newton {newton.__version__}, Warp {wp.__version__}")
    print(f"  plain Newton loop  {plain * 1000:6.0f} ms")
    print(f"  simulate           {ours * 1000:6.0f} ms   {plain / ours:.1f} times as fast (goal: {GOAL:g})")
    return 0 if plain / ours >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
