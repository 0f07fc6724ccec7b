"""What a search came to, in words."""

from collections.abc import Iterator

from steelviz_solver.health.edits import Edit
from steelviz_solver.health.examine import findings_in
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.search.candidates import MARGIN
from steelviz_solver.search.diagnosis import Fix
from steelviz_solver.search.fixing import Search
from steelviz_solver.search.formatting import spelt
from steelviz_solver.search.report import abridged, by_onset, edit_lines

_OF_THE_START = ("pos", "position", "target")

ISAAC_LAB_CODE = "For Isaac Lab"  # The heading of the one section that is code, and not a list.


def leading_symptom(search: Search) -> str | None:
    """The one whose cure took the most others with it, and else the earliest."""
    first = [name for name in by_onset(search.first.run.health.findings) if name in search.first.symptoms]
    reach = {step.purpose: len(step.removed) for step in search.best.steps if step.purpose in first}
    return max(first, key=lambda symptom: max(1, reach.get(symptom, 1)), default=None)


def sections_of(search: Search, fix: Fix | None) -> dict[str, list[str]]:
    """`fix` is the best that was found, whether or not it passes the task."""
    if fix is None:
        is_sick = search.first.symptoms or not search.first.serves_the_task
        return {"No fix": list(_without_a_fix(search)) if is_sick else [], **_untried(search)}
    heading = "Fix" if search.best.serves_the_task else "No change passes the task. The closest"
    settings = [spelt(fix.changes)] if fix.changes else []
    return {
        heading: [*settings, *edit_lines(fix.edits), *_effect(search, fix)],
        "In the file": abridged(fix.lines, "fix.lines"),
        ISAAC_LAB_CODE: fix.to_isaaclab().splitlines() if "isaaclab" in fix.settings else [],
        **_untried(search),
    }


def _without_a_fix(search: Search) -> Iterator[str]:
    what = "helps" if search.first.serves_the_task else "passes the task"
    yield f"No setting or edit that was tried {what}. Changes tried: {search.tried}."
    yield from _early_end(search)


def _early_end(search: Search) -> Iterator[str]:
    if search.stopped_by:
        yield f"The search was ended by {search.stopped_by}, so there may be a better fix."


def _effect(search: Search, fix: Fix) -> Iterator[str]:
    first, best = search.first, search.best
    gone = ", ".join(symptom for symptom in first.symptoms if symptom not in best.symptoms)
    effects = [f"removed {gone}"] * bool(gone) + ["passed the task"] * (best.serves_the_task > first.serves_the_task)
    cost = "about the same cost" if 0.9 < fix.cost < 1.1 else f"{fix.cost:.2g} times the cost"
    yield f"In a new run, this {' and '.join(effects) or 'removed a part of the fault'}, at {cost}."
    if any(map(changes_the_robot, fix.edits)):
        yield "This changes the robot, and not only the solver. Check the new values against the real one."
    elif fix.edits:
        yield "This changes how the scene starts, and leaves the robot as it is."
    if fix.remaining:
        yield f"What is left: {', '.join(fix.remaining)}."
    yield from _early_end(search)


def changes_the_robot(edit: Edit) -> bool:
    return edit.field not in _OF_THE_START


def _untried(search: Search) -> dict[str, list[str]]:
    """A builder cannot be edited, so its repairs can only be suggested."""
    if search.may_edit:
        return {}
    evidence = search.best.evidence.tightened(MARGIN)
    left = [name for name in search.best.symptoms if findings_in(evidence, [name])]
    repairs = (next(filter(None, SYMPTOMS[name].repairs(evidence)), ()) for name in left)
    lines = [line for repair in repairs for line in edit_lines(repair)]
    return {"Suggested, but not tried. To have them tried, give the finalized model in place of its builder": lines}
