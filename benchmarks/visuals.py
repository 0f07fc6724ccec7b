"""What a humanoid's visuals cost: the size of its page, and the time of a slider's re-run."""

import statistics
import time

import steelviz as sv
from benchmarks.robots.catalog import robot_path
from benchmarks.timing import seconds_by_round
from steelviz.player.embed import html_page
from steelviz.showable import as_replay
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.scene.base import contents_of

PAGE_GOAL, RERUN_GOAL = 3e6, 1.05
_VARIANTS = {"8": {"iterations": 8}, "12": {"iterations": 12}, "16": {"iterations": 16}}


def measure() -> bool:
    print("Visuals")
    sizes = []
    for package, name in (("mjlab", "g1.xml"), ("example_robot_data", "talos_reduced.urdf")):
        runs = sv.compare(_scene(package, name), _VARIANTS, seconds=1)
        started = time.process_time()
        sizes.append(len(html_page(as_replay(runs), name).encode()))
        print(f"  {name}, three variants of 1 s: a page of {sizes[-1] / 1e6:.2f} MB (goal: under {PAGE_GOAL / 1e6:g}),")
        print(f"    which takes {time.process_time() - started:.1f} s to make the first time")
    dressed, bare = _scene("mjlab", "g1.xml"), _scene("mjlab", "g1.xml")
    bodies = contents_of(bare).bodies
    bodies |= {name: body.but(looks=()) for name, body in bodies.items()}
    rerunners = [Rerunner(scene, 0.5, None, "steel", None) for scene in (dressed, bare)]
    works = [lambda each=each: as_replay(each.run({"baumgarte": 0.1})) for each in rerunners]
    with_visuals, without = map(statistics.median, seconds_by_round(*works, rounds=7, clock=time.process_time))
    ratio = with_visuals / without
    print(f"  G1's re-run and its replay take {ratio:.2f} of their time without visuals (goal: {RERUN_GOAL} or less)")
    return max(sizes) < PAGE_GOAL and ratio <= RERUN_GOAL


def _scene(package: str, name: str) -> sv.Scene:
    scene = sv.Scene({"contact_gap": 0.01})
    scene.add_ground()
    scene.add_robot("robot", robot_path(package, name), kp=200, kd=5)
    return scene
