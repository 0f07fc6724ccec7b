"""Real robots' steps and loading, as ratios to MuJoCo's. `python -m benchmarks.real_robots PATTERN` takes only some."""

import functools
import logging
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco

import steelviz as sv
from benchmarks.robots.catalog import robot_files
from benchmarks.robots.reference import compiled, has_mechanism, quietly
from steelviz_solver.engines.steel.gap_cost import SMALL_GAP
from steelviz_solver.scene.base import contents_of

STEPS, ROUNDS = 120, 3
MEDIAN_GOAL, WORST_GOAL, LOADING_GOAL = 15, 200, 2
_ENOUGH_SECONDS = 1.0  # Work that takes this long is timed well enough in one round.


@dataclass(frozen=True)
class Times:
    """Seconds of processor time."""

    name: str
    compile: float
    load: float
    their_step: float
    small_gap_step: float
    default_step: float
    has_gap_note: bool


def measure(patterns: Iterable[str] = ("*",)) -> bool:
    print(f"Real robots: {STEPS} steps, and loading, in processor time and as multiples of MuJoCo's")
    print(f"  {'MuJoCo':>9} {f'gap {SMALL_GAP}':>9} {'defaults':>9}   {'compile':>9} {'loading':>8}")
    robots = []
    for file in (file for file in robot_files(patterns) if file.format == "MJCF" and _is_a_robot(file.path)):
        robots.append(each := _times_of(file.name, file.path))
        steps = (f"{step / each.their_step:9.1f}" for step in (each.small_gap_step, each.default_step))
        print(
            f"  {each.their_step * 1e6:6.0f} µs {' '.join(steps)}{'*' if each.has_gap_note else ' '}  "
            f"{each.compile * 1e3:6.0f} ms {each.load / each.compile:8.1f}  {each.name}",
            flush=True,
        )
    print("  * The run has the note on the contact gap.")
    median = statistics.median(each.small_gap_step / each.their_step for each in robots)
    print(f"  A step at contact_gap={SMALL_GAP}: a median of {median:.1f} over {len(robots)} (goal: {MEDIAN_GOAL})")
    are_steps_fast = _report(
        "A step at the defaults", {e.name: e.default_step / e.their_step for e in robots}, WORST_GOAL
    )
    are_loads_fast = _report("Loading", {each.name: each.load / each.compile for each in robots}, LOADING_GOAL)
    print(f"  Loading them all: {sum(each.load for each in robots) / sum(each.compile for each in robots):.2f}")
    return median <= MEDIAN_GOAL and are_steps_fast and are_loads_fast


def _report(title: str, ratios: dict[str, float], goal: float) -> bool:
    worst, over = max(ratios, key=ratios.__getitem__), sum(ratio > goal for ratio in ratios.values())
    print(
        f"  {title}: a median of {statistics.median(ratios.values()):.1f}, and {ratios[worst]:.1f} for {worst}; "
        f"{over} over {goal} (goal: none)"
    )
    return not over


def _is_a_robot(path: Path) -> bool:
    try:
        return has_mechanism(compiled(path))
    except ValueError:
        return False


def _times_of(name: str, path: Path) -> Times:
    def forget_meshes() -> None:
        mujoco.mj_clearCache(mujoco.mj_getCache())

    scene = sv.Scene.load(path)
    loading = _least_seconds([(forget_meshes, lambda: compiled(path)), (forget_meshes, lambda: sv.Scene.load(path))])
    model, data, start = _beside(scene, path)
    small, default = scene.build(contact_gap=SMALL_GAP), scene.build()

    def their_steps() -> None:
        with quietly():
            mujoco.mj_step(model, data, STEPS)

    works = [(simulation.reset, functools.partial(simulation.step, steps=STEPS)) for simulation in (small, default)]
    for _, work in works:  # This finds their capacities, which a reset keeps.
        work()
    steps = _least_seconds([(lambda: mujoco.mj_copyData(data, model, start), their_steps), *works])
    has_gap_note = any("contact_gap=" in note for note in default.run.notes)
    return Times(name, loading[0], loading[1], steps[0] / STEPS, steps[1] / STEPS, steps[2] / STEPS, has_gap_note)


def _beside(scene: sv.Scene, path: Path) -> tuple[Any, Any, Any]:
    """MuJoCo's model of the file, and two copies of its start, on the ground if steelviz gave the robot one."""
    contents = contents_of(scene)
    with quietly():
        spec = mujoco.MjSpec.from_file(str(path))
        if "ground" in contents.bodies:
            spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1))
        model = spec.compile()
    start = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, start, 0)
    for joint in (
        model.joint(each) for each in range(model.njnt) if model.jnt_type[each] == mujoco.mjtJoint.mjJNT_FREE
    ):
        if body := contents.bodies.get(f"{path.stem}/{model.body(joint.bodyid[0]).name}"):
            start.joint(joint.id).qpos[2] = body.pose[2]
    return model, mujoco.MjData(model), start


def _least_seconds(works: list[tuple[Callable[[], object], Callable[[], object]]]) -> list[float]:
    """Each is a preparation, which is not timed, and the work. They take turns, so that a busy spell slows them all."""
    least = [math.inf] * len(works)
    for _ in range(ROUNDS):
        for number, (prepare, work) in enumerate(works):
            if not _ENOUGH_SECONDS < least[number] < math.inf:
                prepare()
                started = time.process_time()
                work()
                least[number] = min(least[number], time.process_time() - started)
    return least


if __name__ == "__main__":
    for logger in ("steelviz", "steelviz.progress"):
        logging.getLogger(logger).setLevel(logging.ERROR)
    sys.exit(0 if measure(sys.argv[1:] or ["*"]) else 1)
