"""A pyramid of 55 boxes, which overflows Newton's default room for rows and our first guess alike."""

import newton

import steelviz as sv
from benchmarks.plain_newton import SIZE, boxes_builder, boxes_scene, plain_loop
from benchmarks.timing import report_speed

BASE = 10
CENTERS = [
    ((place + level / 2) * SIZE[0] * 1.02, 0.0, (level + 0.5) * SIZE[2])
    for level in range(BASE)
    for place in range(BASE - level)
]
ROWS_BY_HAND = 4096


def with_plain_newton() -> None:
    model = boxes_builder(CENTERS).finalize()
    pipeline = newton.CollisionPipeline(model)
    solver = newton.solvers.SolverSteel(model, free_body_constraint_max=ROWS_BY_HAND)
    plain_loop(model, pipeline, solver, dt=1 / 240, steps=360, every=8)
    solver.check_constraint_capacity()


def with_steelviz() -> None:
    sv.simulate(boxes_scene(CENTERS), seconds=1.5)


def measure() -> bool:
    title = f"A pyramid of {len(CENTERS)} boxes: 360 steps, with automatic capacities against enough set by hand"
    return report_speed(title, with_plain_newton, with_steelviz, goal=2)
