"""Newton's quadruped in a new process with an empty kernel cache."""

import os
import statistics
import subprocess
import sys
import tempfile

from benchmarks.driven_robot import URDF
from benchmarks.timing import seconds_by_round

# With nothing of ours imported.
PLAIN = """
import sys, newton, warp as wp
builder = newton.ModelBuilder()
builder.add_ground_plane()
builder.add_urdf(sys.argv[1], floating=True, xform=wp.transform((0, 0, 0.7), wp.quat_identity()))
model = builder.finalize()
pipeline, solver, state = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model), model.state()
newton.eval_fk(model, model.joint_q, model.joint_qd, state)
pipeline.collide(state, contacts := pipeline.contacts())
solver.step(state, model.state(), None, contacts, 1 / 240)
"""
OURS = """
import sys, steelviz as sv
scene = sv.Scene()
scene.add_ground()
scene.add_robot("dog", sys.argv[1], floating=True, pos=(0, 0, 0.7))
sv.simulate(scene, seconds=1 / 240)
"""
GOAL = 0.5


def from_nothing(program: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WARP_CACHE_PATH": cache}
        subprocess.run([sys.executable, "-c", program, URDF], env=environment, capture_output=True, check=True)


def measure() -> bool:
    rounds = seconds_by_round(lambda: from_nothing(PLAIN), lambda: from_nothing(OURS), rounds=3, warm_up=False)
    plain, ours = map(statistics.median, rounds)
    print(f"The first use: from the start of Python to the end of a robot's step\n  plain Newton       {plain:6.1f} s")
    print(f"  simulate           {ours:6.1f} s    {ours / plain:.2f} of that (goal: {GOAL} or less)")
    return ours / plain <= GOAL
