"""Real robots at their work, each with a fault that users report, and how long the doctor takes over them."""

import logging
import statistics
import time
from collections.abc import Callable
from typing import Any

import steelviz as sv
from benchmarks.robots.catalog import robot_path

SETTINGS = {"enable_joint_limits": True, "contact_gap": 0.01}
FINDINGS_GOAL, FIX_GOAL = 1.3, 10
_LEGS = ("FR", "FL", "RR", "RL")
_READY = dict(zip((f"panda_joint{at}" for at in range(1, 8)), (0, -0.3, 0, -2.2, 0, 1.9, 0.785), strict=True))


def go1(kp: float = 200, kd: float = 5, height: float = -0.155, **edit: Any) -> sv.Scene:
    """It stands."""
    scene = sv.Scene(SETTINGS)
    scene.add_ground()
    crouch = {f"{leg}_{part}_joint": q for leg in _LEGS for part, q in (("thigh", 0.9), ("calf", -1.8))}
    scene.add_robot("go1", robot_path("mjlab", "go1.xml"), pos=(0, 0, height), joint_positions=crouch, kp=kp, kd=kd)
    if edit:
        scene.edit("*_calf_joint", **edit)
    return scene


def panda(kp: float = 2000, kd: float = 100, grip: float = 1000, shoulder_limit: float = 87) -> sv.Scene:
    """Its fingers close on a cube of 300 g, and it then lifts that off its pedestal."""
    scene, fingers = sv.Scene(SETTINGS | {"dt": 1 / 500}), {"panda_finger_joint1": 0.022}
    path = robot_path("example_robot_data", "panda.urdf")
    scene.add_robot("panda", path, joint_positions=_READY | fingers, kp=kp, kd=kd)
    scene.edit("panda_joint2", effort_limit=shoulder_limit)
    scene.edit("panda_finger_joint1", kp=grip, kd=20)
    scene.set_target("panda_finger_joint1", {0: 0.022, 0.2: 0})
    scene.set_target("panda_joint2", {0.5: -0.3, 1.2: -0.6})
    scene.edit("panda_link*", gravcomp=1)
    x, y, z = scene.build().state.position("panda_hand_tcp").tolist()
    scene.add_box("pedestal", (0.03, 0.03, 0.1), pos=(x, y, z - 0.07), static=True)
    scene.add_box("cube", (0.04, 0.04, 0.04), pos=(x, y, z), mass=0.3)
    return scene


def lifts_the_cube(run: sv.Run) -> bool:
    return bool(run.position("cube")[-1, 2] > run.position("cube")[0, 2] + 0.08)


def ur5(kp: float = 3000, kd: float = 300, **edit: Any) -> sv.Scene:
    """Stretched out level, it turns on its base."""
    scene = sv.Scene(SETTINGS)
    scene.add_robot("ur", robot_path("robosuite", "ur5e/robot.xml"), kp=kp, kd=kd)
    scene.set_target("shoulder_pan_joint", {0: 0, 0.3: 0.6})
    if edit:
        scene.edit("shoulder_lift_joint", **edit)
    return scene


def _with_inertia_in_grams() -> sv.Scene:
    scene = go1()
    scene.edit("go1/FR_calf", inertia=(1.5, 1.5, 0.05))
    return scene


HEALTHY: dict[str, Callable[[], sv.Scene]] = {"Go1 stands": go1, "Panda lifts a cube": panda, "UR5e turns": ur5}
FAULTY: dict[str, tuple[Callable[[], sv.Scene], str]] = {
    "Go1 on soft gains": (lambda: go1(kp=20, kd=1), "tracking"),
    "Go1 with weak knees": (lambda: go1(effort_limit=3), "saturation"),
    "Go1 in the ground": (lambda: go1(height=-0.22), "start_overlap"),
    "Go1 with an inertia in g·m²": (_with_inertia_in_grams, "bad_inertia"),
    "Panda with a weak grip": (lambda: panda(grip=60), "slip"),
    "UR5e on soft gains": (lambda: ur5(kp=150, kd=40), "tracking"),
    "UR5e without damping": (lambda: ur5(kd=1), "ringing"),
    "UR5e with a weak shoulder": (lambda: ur5(effort_limit=25), "saturation"),
}


class _FirstLine(logging.Handler):
    time: float | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.time = self.time or (time.process_time() if hasattr(record, "commentary") else None)


def _ratios(scene: sv.Scene) -> tuple[float, float, sv.Run | None]:
    """Processor times until the findings are told and until the fix, over that of one `simulate`."""
    logger, listener = logging.getLogger("steelviz.progress"), _FirstLine()
    handlers, level, logger.handlers = logger.handlers, logger.level, [listener]
    logger.setLevel(logging.INFO)
    try:
        started = time.process_time()
        sv.simulate(scene)
        middle = time.process_time()
        fix = sv.doctor(scene).fix
        ended = time.process_time()
    finally:
        logger.handlers = handlers
        logger.setLevel(level)
    plain = middle - started
    return ((listener.time or ended) - middle) / plain, (ended - middle) / plain, fix.run if fix else None


def measure() -> bool:
    print(f"The doctor on real robots, in runs of `simulate`\n  {'':<30} findings    fix")
    found, fixed = [], []
    for name, (make, _) in FAULTY.items():
        scene = make()
        *times, runs = zip(*(_ratios(scene) for _ in range(5)), strict=True)
        found.append(statistics.median(times[0]))
        fixed.append(statistics.median(times[1]) if runs[0] and runs[0].health.ok else float("inf"))
        print(f"  {name:<30} {found[-1]:8.2f} {fixed[-1]:6.1f}", flush=True)
    print(f"  Findings: at most {max(found):.2f} (goal: {FINDINGS_GOAL})")
    print(f"  A fix: a median of {statistics.median(fixed):.1f} (goal: {FIX_GOAL})")
    return max(found) <= FINDINGS_GOAL and statistics.median(fixed) <= FIX_GOAL
