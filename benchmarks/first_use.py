"""Lesson 18 in a new process with an empty kernel cache."""

import os
import statistics
import subprocess
import sys
import tempfile

from benchmarks.timing import seconds_by_round

# With nothing of ours imported.
PLAIN = """
import newton, warp as wp
builder = newton.ModelBuilder()
builder.add_ground_plane()
for height in (0.03, 0.10, 0.17):
    body = builder.add_body(xform=wp.transform((0, 0, height), wp.quat_identity()))
    builder.add_shape_box(body, hx=0.08, hy=0.08, hz=0.05)
model = builder.finalize()
pipeline, solver, state = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), model.state()
pipeline.collide(state, contacts := pipeline.contacts())
solver.step(state, model.state(), None, contacts, 1 / 240)
"""
OURS = """
import steelviz as sv
scene = sv.Scene()
scene.add_ground()
for height in (0.03, 0.10, 0.17):
    scene.add_box(f"at {height}", size=(0.16, 0.16, 0.10), pos=(0, 0, height))
sv.simulate(scene, seconds=1 / 240)
"""
GOAL = 0.7


def from_nothing(program: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WARP_CACHE_PATH": cache}
        subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, check=True)


def measure() -> bool:
    rounds = seconds_by_round(lambda: from_nothing(PLAIN), lambda: from_nothing(OURS), rounds=3, warm_up=False)
    plain, ours = map(statistics.median, rounds)
    print(f"The first use: from the start of Python to the end of a step\n  plain Newton       {plain:6.1f} s")
    print(f"  simulate           {ours:6.1f} s    {ours / plain:.2f} of that (goal: {GOAL} or less)")
    return ours / plain <= GOAL
