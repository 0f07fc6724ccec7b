"""The moments of a run that get a mark on the player's timeline."""

from collections.abc import Iterator

import numpy as np

from steelviz_replay.format import Event
from steelviz_solver.health.draws import sick_episodes
from steelviz_solver.health.examined_run import ExaminedRun
from steelviz_solver.health.findings import Finding, body_index
from steelviz_solver.health.from_run import evidence_of
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.results.run_record import RunRecord

_MOST_SLEEP_MARKS, _MOST_RESET_MARKS, _MOST_WORLDS_NAMED = 20, 200, 4


def events_of(run: ExaminedRun) -> list[Event]:
    path, names = record_of(run).trajectory, record_of(run).layout.bodies.names
    events = list(map(event_of, run.health.findings))
    _list_sick_worlds(events, record_of(run))
    changes = path.awake[1:] != path.awake[:-1]
    for step in np.flatnonzero(changes.any(axis=1))[:_MOST_SLEEP_MARKS] + 1:
        first, *others = np.flatnonzero(changes[step - 1])
        who = names[first] + (f" and {len(others)} more" if others else "")
        verb = "woke" if path.awake[step, first] else "fell asleep"
        events.append(Event(time=float(run.time[step]), label=f"{who} {verb}", body=int(first), fault=False))
    return sorted([*events, *_resets(record_of(run))], key=lambda event: event.time)


@np.errstate(all="ignore")
def _list_sick_worlds(events: list[Event], record: RunRecord) -> None:
    """A finding names only the worst world, so the first of each symptom gets the list of all that have it."""
    firsts = {event.symptom: event for event in reversed(events) if event.symptom}
    if firsts and record.layout.bodies.worlds > 1 and record.layout.colliders:
        for symptom, episodes in sick_episodes(evidence_of(record).parts, list(firsts)).items():
            firsts[symptom].worlds = sorted({world for world, _ in episodes})


def _resets(record: RunRecord) -> Iterator[Event]:
    """One mark for all that are reset at one time."""
    by_time: dict[float, set[int]] = {}
    for change in record.changes:
        if change.kind == "reset":
            by_time.setdefault(change.time, set()).update(change.worlds.tolist())
    for count, (time, worlds) in enumerate(list(by_time.items())[:_MOST_RESET_MARKS], start=1):
        named, later = ", ".join(map(str, sorted(worlds))), len(by_time) - count
        label = f"{len(worlds):,} worlds" if len(worlds) > _MOST_WORLDS_NAMED else f"Worlds {named}"
        label = f"World {named} was reset" if len(worlds) == 1 else f"{label} were reset"
        label += f"; {later:,} later resets have no mark" if later and count == _MOST_RESET_MARKS else ""
        yield Event(time=time, label=label, fault=False, world=min(worlds) if len(worlds) == 1 else None)


def event_of(finding: Finding) -> Event:
    return Event(
        time=finding.time,
        label=finding.message.removesuffix("."),
        body=body_index(finding),
        symptom=finding.symptom,
        value=finding.value,
        unit=finding.unit,
        world=finding.world,
        joint=finding.joint,
        cause=finding.cause,
    )
