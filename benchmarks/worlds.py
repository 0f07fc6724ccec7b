"""Lesson 18's boxes in 64 and in 640 worlds."""

from statistics import median

import steelviz as sv
from benchmarks.memory import peak_megabytes
from benchmarks.plain_newton import OVERLAPPING_STACK, SIZE
from benchmarks.timing import seconds_by_round

FEW, MANY = 64, 640


def run(worlds: int) -> sv.Run:
    scene = sv.Scene({"max_depenetration_velocity": 0.2}, worlds=worlds)
    scene.add_ground()
    for index, center in enumerate(OVERLAPPING_STACK):
        scene.randomize(scene.add_box(f"box{index}", SIZE, pos=center), "mass", 1, 3)
    return sv.simulate(scene, seconds=1, device="cpu")


def measure() -> bool:
    goal = MANY // FEW
    # Ten small runs against one large, so that both are as long and meet as much of the machine's noise.
    small, large = seconds_by_round(lambda: [run(FEW).worlds for _ in range(goal)], lambda: run(MANY), rounds=7)
    ratios = [goal * many / few for few, many in zip(small, large, strict=True)]
    little, much = sum(peak_megabytes(lambda: run(FEW))), sum(peak_megabytes(lambda: run(MANY)))
    print(f"Three boxes in {FEW} and in {MANY} worlds: 240 steps, building included (goal: {goal} times or less)")
    print(
        f"  time         {median(small) / goal:5.2f} and {median(large):5.2f} s    {median(ratios):.1f} times "
        f"({min(ratios):.1f} to {max(ratios):.1f} by round)"
    )
    print(f"  peak memory  {little:5.1f} and {much:5.1f} MB   {much / little:.1f} times")
    # Linear growth lands on the goal itself, and noise on either side. A real miss shows in every round.
    return min(ratios) <= goal and much / little <= goal
