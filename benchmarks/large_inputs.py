"""Growth at sizes where a cost in the square of the size would show: the doctor on recordings, and crowded worlds."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

import steelviz as sv
from benchmarks.episodes import quadrupeds
from benchmarks.plain_newton import boxes_scene
from benchmarks.timing import seconds_by_round
from steelviz.showable import as_replay
from steelviz_replay.format import Replay

WORLDS, BOXES = (8, 64, 256), (3000, 9999)
_SLACK = 1.25  # On proportion, for the machine's noise.


def recording(worlds: int) -> Replay:
    """As a program's own loop records it: with poses, and none of a run's findings."""
    scene = quadrupeds(worlds)
    scene.randomize("dog", "z", 0, 0.1)
    replay = as_replay(sv.simulate(scene, seconds=1, device="cpu"))
    bare = replay.variants[0].model_copy(update={"states": None, "events": []})
    return replay.model_copy(update={"variants": [bare]})


def _doctor() -> bool:
    works = [partial(sv.doctor, recording(count)) for count in WORLDS]
    seconds = [median(each) for each in seconds_by_round(*works, rounds=3)]
    print("The doctor on a recording of quadrupeds (goal: growth in proportion)")
    for count, own in zip(WORLDS, seconds, strict=True):
        print(f"  {count:4} worlds  {own:6.2f} s   {own / seconds[0]:5.1f} times, for {count // WORLDS[0]} the worlds")
    return seconds[2] / seconds[1] <= _SLACK * WORLDS[2] / WORLDS[1]


def _peak_megabytes(boxes: int) -> float:
    """Of a process that runs and checks so many boxes, beyond what it took for a few."""
    command = [sys.executable, "-m", __name__, str(boxes)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])


def _crowd() -> bool:
    few, many = map(_peak_megabytes, BOXES)
    print(f"{BOXES[0]:,} and {BOXES[1]:,} boxes in one world (goal: {BOXES[1] / BOXES[0]:.1f} times or less)")
    print(f"  peak memory  {few:6.0f} and {many:6.0f} MB   {many / few:.1f} times")
    return many / few <= _SLACK * BOXES[1] / BOXES[0]


def measure() -> bool:
    return all([_doctor(), _crowd()])


if __name__ == "__main__":
    peaks = []
    for count in (10, int(sys.argv[1])):
        centers = [(index % 100 * 0.4, index // 100 * 0.4, 0.05) for index in range(count)]
        assert sv.simulate(boxes_scene(centers), seconds=0.1, device="cpu").health.ok
        # Not `ru_maxrss`, which starts from the peak of the parent process.
        peaks.append(int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024)
    print(peaks[1] - peaks[0])
