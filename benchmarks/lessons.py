"""How long each lesson takes to show."""

import time

from steelviz.course.catalog import all_lessons
from steelviz.lessons.lesson import plan_of

_GOAL = 5
_LONGER_GOALS = {"45": 30, "46": 30, "50": 120, "51": 120, "52": 120}


def measure() -> bool:
    seconds = {}
    for lesson in all_lessons():
        plan = plan_of(lesson)
        plan.first_steps("cpu")
        started = time.perf_counter()
        plan.record(device="cpu")
        seconds[lesson] = time.perf_counter() - started
    print("The lessons' variants: the slowest for each goal")
    goals = {lesson: _LONGER_GOALS.get(lesson.number, _GOAL) for lesson in seconds}
    for goal in sorted(set(goals.values())):
        slowest = max((lesson for lesson in seconds if goals[lesson] == goal), key=seconds.__getitem__)
        print(f"  {slowest.stem:<28} {seconds[slowest]:5.1f} s (goal: under {goal})")
    return all(seconds[lesson] < goals[lesson] for lesson in seconds)
