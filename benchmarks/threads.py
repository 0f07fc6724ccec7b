"""The lessons' quadruped in 256 worlds, on one core and on two, beside MuJoCo's threaded rollout of the same file."""

import os
from collections.abc import Callable
from statistics import median
from unittest import mock

import mujoco
import numpy as np
from mujoco import rollout

import steelviz as sv
from benchmarks.timing import seconds_by_round

WORLDS, STEPS, DT, GOAL = 256, 480, 1 / 240, 1.6
FILE = sv.example_robot("quadruped")


def with_steel(threads: int) -> sv.Run:
    scene = sv.Scene({"dt": DT, "enable_joint_limits": True}, worlds=WORLDS)
    scene.add_ground()
    scene.add_robot("dog", FILE)
    with mock.patch.dict(os.environ, STEELVIZ_THREADS=str(threads)):
        return sv.simulate(scene, seconds=STEPS * DT, device="cpu")


def with_mujoco(threads: int) -> Callable[[], object]:
    spec = mujoco.MjSpec.from_file(str(FILE))
    spec.option.timestep = DT
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    model, whole = spec.compile(), mujoco.mjtState.mjSTATE_FULLPHYSICS
    datas, start = [mujoco.MjData(model) for _ in range(threads)], np.zeros(mujoco.mj_stateSize(model, whole))
    mujoco.mj_resetDataKeyframe(model, datas[0], 0)
    mujoco.mj_getState(model, datas[0], start, whole)
    controls = np.tile(model.key_ctrl[0], (WORLDS, STEPS, 1))
    return lambda: rollout.rollout(model, datas, np.tile(start, (WORLDS, 1)), controls)


def measure() -> bool:
    one, two = (with_steel(threads).joint_positions("all") for threads in (1, 2))
    is_same = np.array_equal(one, two)
    works = (lambda: with_steel(1), lambda: with_steel(2), with_mujoco(1), with_mujoco(2))
    seconds = [median(each) for each in seconds_by_round(*works, rounds=5, warm_up=False)]
    print(f"A quadruped in {WORLDS} worlds: {STEPS} steps, on one core and on two (goal: {GOAL} times as fast)")
    for name, (slow, fast) in (("simulate, with building", seconds[:2]), ("MuJoCo's rollout", seconds[2:])):
        print(f"  {name:<24} {slow:6.2f} and {fast:6.2f} s   {slow / fast:.2f} times")
    print(f"  steelviz's results are {'the same, bit for bit' if is_same else 'NOT the same'}")
    return is_same and seconds[0] / seconds[1] >= GOAL
