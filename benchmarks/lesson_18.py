"""Lesson 18's scene: a run, a run again as the lab does it, and the other engines for scale."""

import itertools
from collections.abc import Callable
from statistics import median

import newton

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop
from benchmarks.timing import seconds_by_round
from steelviz_solver.runtime.running import Rerunner

SECONDS = 1.5


def with_plain_newton() -> None:
    model = boxes_builder(OVERLAPPING_STACK).finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
    # Poses are read only at 30 frames a second, while `simulate` keeps every step.
    plain_loop(model, pipeline, solver, dt=1 / 240, steps=360, every=8)


def simulating(engine: str) -> Callable[[], object]:
    return lambda: sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=SECONDS, engine=engine)


def changing(key: str, first: float) -> Callable[[], object]:
    rerunner, values = Rerunner(boxes_scene(OVERLAPPING_STACK), SECONDS, None, "steel", None), itertools.count()
    return lambda: rerunner.run({key: first * 1.01 ** next(values)})


def measure() -> bool:
    works: dict[str, tuple[Callable[[], object], float]] = {
        "simulate": (simulating("steel"), 20),
        "after baumgarte": (changing("baumgarte", 0.2), 20),
        "after the cap": (changing("max_depenetration_velocity", 0.5), 50),
        "on Rapier": (simulating("rapier"), 0),
        "on MuJoCo": (simulating("mujoco"), 0),
    }
    plain, *ours = map(median, seconds_by_round(with_plain_newton, *(work for work, _ in works.values()), rounds=11))
    print(f"Lesson 18: 360 steps, building included\n  plain Newton loop  {plain * 1000:6.0f} ms")
    is_met = True
    for (name, (_, goal)), own in zip(works.items(), ours, strict=True):
        aim = f"goal: {goal} or more" if goal else "for scale"
        print(f"  {name:<17}  {own * 1000:6.0f} ms   {plain / own:.1f} times as fast ({aim})")
        is_met &= plain / own >= goal
    return is_met
