"""Contacts or rows that found no room."""

from collections.abc import Iterator

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.findings import Finding
from steelviz_solver.health.symptom import Change, Symptom
from steelviz_solver.settings.keys.capacities import TOO_MANY_TRIANGLES, WATERMARKS

ENOUGH_ROOM: Change = dict.fromkeys(WATERMARKS)  # Each capacity on "auto".


def needs(evidence: Evidence) -> dict[str, int]:
    """For each capacity, the most that a step asked for."""
    return {key: int(evidence.watermarks.get(mark, 0)) for key, mark in WATERMARKS.items()}


def check(evidence: Evidence) -> Iterator[Finding]:
    for sample in np.flatnonzero(evidence.whole.overflowed)[:1]:
        room = {key: evidence.settings.get(key) for key in WATERMARKS}
        short = {key: needed for key, needed in needs(evidence).items() if needed and needed >= (room[key] or np.inf)}
        details = ", and ".join(f"{key} is {room[key]} where a step needed {needed}" for key, needed in short.items())
        message = f"Rows are dropped: {details}." if short else "Rows were dropped, at this time or before it."
        cause = TOO_MANY_TRIANGLES if "dropped_triangles" in evidence.watermarks and not short else None
        yield evidence.finding(None, sample, max(short.values(), default=0), "rows", message, cause=cause)


SYMPTOM = Symptom(
    name="dropped_rows",
    words="Contacts are dropped",
    lesson=27,
    check=check,
    cause="A capacity that was set is too small.",
    remedies=lambda *_: [ENOUGH_ROOM],
    effort="none",
    needs_motion=False,
    invalidates=True,
)
