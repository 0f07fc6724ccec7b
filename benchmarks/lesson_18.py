"""Lesson 18's scene."""

import newton

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder, boxes_scene, plain_loop
from benchmarks.timing import report_speed


def with_plain_newton() -> None:
    model = boxes_builder(OVERLAPPING_STACK).finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model)
    # Poses are read only at 30 frames a second, while `simulate` keeps every step.
    plain_loop(model, pipeline, solver, dt=1 / 240, steps=360, every=8)


def with_steelviz() -> None:
    sv.simulate(boxes_scene(OVERLAPPING_STACK), seconds=1.5)


def measure() -> bool:
    return report_speed("Lesson 18: 360 steps, building included", with_plain_newton, with_steelviz, goal=7)
