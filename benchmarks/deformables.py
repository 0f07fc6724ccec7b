"""Cloth, a soft body, a rod and a liquid. Each plain loop has the same model and solver options as `simulate`."""

import functools
from collections.abc import Callable
from typing import Any

import newton

import steelviz as sv
from benchmarks.plain_newton import plain_loop
from benchmarks.timing import report_speed
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.deformables import elastics, liquids
from steelviz_solver.engines.steel.model import build_model
from steelviz_solver.plan.deformable_info import effort_for
from steelviz_solver.runtime.requests import make_request
from steelviz_solver.spec.accuracy import LIQUID

DT, STEPS, STEPS_A_FRAME = 1 / 240, 96, 8


def draped_cloth(scene: sv.Scene) -> None:
    scene.add_sphere("ball", 0.08, pos=(0, 0, 0.2), static=True)
    scene.add_cloth("towel", (0.4, 0.4), pos=(0, 0, 0.3), resolution=12, self_contact=False)


def loaded_cube(scene: sv.Scene) -> None:
    scene.add_box("cube", (0.1, 0.1, 0.1), pos=(0, 0, 0.05), material="foam", rigid=False)
    scene.add_box("load", (0.14, 0.14, 0.02), pos=(0, 0, 0.11), mass=2)


def cantilever(scene: sv.Scene) -> None:
    scene.add_rod("rod", length=0.6, radius=0.003, pos=(0, 0, 0.2), material="plastic", clamp="start")


def cup_of_water(scene: sv.Scene) -> None:
    scene.add_open_cylinder("cup", 0.03, 0.07, pos=(0, 0, 0.035), static=True)
    scene.add_liquid("water", (0.045, 0.045, 0.038), "cylinder", pos=(0, 0, 0.04))


def plain_steel(built: BuiltModel) -> None:
    pipeline, solver = newton.CollisionPipeline(built.model), newton.solvers.SolverSteel(built.model)
    plain_loop(built.model, pipeline, solver, dt=DT, steps=STEPS, every=STEPS_A_FRAME)


def plain_vbd(built: BuiltModel) -> None:
    model, substeps = elastics.elastic_model(built, ~built.layout.is_kinematic, DT), effort_for(built.contents, DT)[0]
    pipeline = newton.CollisionPipeline(model, **elastics.pipeline_arguments(DT))
    contacts, states, control = pipeline.contacts(), [model.state(), model.state()], model.control()
    solver = newton.solvers.SolverVBD(model, **elastics.solver_arguments(built, DT))
    frames = []
    for step in range(STEPS):
        pipeline.collide(states[0], contacts)
        for _ in range(substeps):
            solver.step(*states, control, contacts, DT / substeps)
            states.reverse()
        if step % STEPS_A_FRAME == 0:
            frames.append(states[0].particle_q.numpy().copy())


def plain_mpm(built: BuiltModel) -> None:
    model, (cell, stride) = liquids.liquid_model(built), LIQUID["default"]
    solver, state = liquids.liquid_solver(model, cell), model.state()
    frames = []
    for step in range(0, STEPS, stride):
        solver.step(state, state, None, None, stride * DT)
        if step % STEPS_A_FRAME == 0:
            frames.append(state.particle_q.numpy().copy())


CASES: dict[str, tuple[Callable[[sv.Scene], None], Callable[[BuiltModel], Any]]] = {
    "Cloth over a ball": (draped_cloth, plain_vbd),
    "Soft cube under a load": (loaded_cube, plain_vbd),
    "Cantilever": (cantilever, plain_steel),
    "Water in a cup": (cup_of_water, plain_mpm),
}


def _measure(title: str) -> bool:
    (fill, loop), scene = CASES[title], sv.Scene()
    scene.add_ground()
    fill(scene)
    return report_speed(
        f"{title}: {STEPS} steps, building included",
        lambda: loop(build_model(make_request(scene, {}), 0)),
        functools.partial(sv.simulate, scene, seconds=STEPS * DT),
        goal=1,
    )


def measure() -> bool:
    return all(list(map(_measure, CASES)))
