"""The sentences of a crosscheck's report."""

import math
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.search.crosscheck.parting import Parting, Parts
from steelviz_solver.search.fixing import UNCHECKED
from steelviz_solver.search.formatting import spelt


def headline_of(parts: Parts, parting: Parting | None, seconds: float, tolerance: float) -> str:
    if parting is None:
        return f"Steel and MuJoCo agree for {seconds:g} s, within {100 * tolerance:g}% of how far each part moves."
    if parting.kind == "joint":
        where, unit = f"the joint {shown(parts.axes[parting.index])}", "m" if parts.is_linear[parting.index] else "rad"
    else:
        where = f"the {parting.kind} of {shown(parts.bodies[parting.index])}"
        unit = "m" if parting.kind == "position" else "rad"
    most = f"{parting.largest:.2g} {unit}"
    return f"Steel and MuJoCo part at {parting.time:.3g} s, at {where}, which comes to differ by {most}."


def verdict_of(causes: int, parting: Parting | None, remaining: Parting | None) -> str:
    start = f"In a new run without {'this' if causes == 1 else 'these'}, the two"
    if parting is None or remaining is None:
        return f"{start} agree."
    if not causes:
        return "None was found: the two still part without each difference that was tried."
    factor = parting.mismatch / remaining.mismatch
    less = f", and differ {factor:.2g} times less" if 1.5 < factor < math.inf else ""
    return f"{start} part at {remaining.time:.3g} s{less}. The rest is unexplained."


def remedy_of(settings: Mapping[str, Any], parting: Parting | None, other: str = "the untouched file") -> list[str]:
    outcome = f"still part at {parting.time:.3g} s. A crosscheck with these settings says why" if parting else "agree"
    return [spelt(settings), f"With that, Steel and {other} {outcome}."] if settings else []


def unchecked_notes(given: Mapping[str, Any]) -> list[str]:
    return [f"Setting {key!r} is off during a crosscheck." for key in UNCHECKED if given.get(key)]
