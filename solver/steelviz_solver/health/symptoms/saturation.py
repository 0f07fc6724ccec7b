"""A drive that stays at its effort limit, and does not get there."""

from collections.abc import Iterator

from steelviz_solver.health.axes import axes_of, figure
from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.gains import raised
from steelviz_solver.health.shortfalls import shortfalls
from steelviz_solver.health.symptom import Symptom

_RESERVE = 1.25  # A drive with nothing to spare could hold its load, but never lift it.


def check(evidence: Evidence) -> Iterator[Finding]:
    axes = axes_of(evidence)
    for each in (each for each in shortfalls(evidence) if each.kind == "saturated"):
        assert axes is not None
        axis, limit = each.axis, float(axes.effort_limit[each.axis])
        off = f"{axes.distance(axis, each.error)} off" if axes.kp[axis] else f"{axes.pace(axis, each.error)} short of"
        message = f"{axes.named(axis)} stays at its effort limit, {off} its target."
        cause = (
            f"It needs {axes.load(axis, each.need)} and has {figure(limit)}."
            if each.need
            else f"Its {axes.load(axis, limit)} are too little to get it there."
        )
        unit, place = "N" if axes.is_linear[axis] else "N·m", {"joint": axes.name(axis), "cause": cause}
        yield evidence.finding(axes.body[axis], each.sample, each.need or limit, unit, message, **place)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    if axes := axes_of(evidence):
        found = [each for each in shortfalls(evidence) if each.kind == "saturated"]
        needs = {each.axis: _RESERVE * each.need or 2 * float(axes.effort_limit[each.axis]) for each in found}
        for factor in (1, 1.6, 3, 10, 100):
            yield raised(axes, ((axis, {"effort_limit": factor * need}) for axis, need in needs.items()))


SYMPTOM = Symptom(
    name="saturation",
    words="A motor is too weak for its load",
    lesson=31,
    check=check,
    repairs=repairs,
    suspects=("mass_scale",),
    effort="none",
    shows_early=False,
    is_of_joints=True,
)
