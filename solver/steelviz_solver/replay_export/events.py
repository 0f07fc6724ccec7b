"""The moments of a run that get a mark on the player's timeline."""

import numpy as np

from steelviz_replay.format import Event
from steelviz_solver.health.examined_run import ExaminedRun
from steelviz_solver.health.findings import Finding, body_index
from steelviz_solver.results.run_readings import record_of

_MOST_SLEEP_MARKS = 20


def events_of(run: ExaminedRun) -> list[Event]:
    path, names = record_of(run).trajectory, record_of(run).layout.bodies.names
    events = list(map(event_of, run.health.findings))
    changes = path.awake[1:] != path.awake[:-1]
    for step in np.flatnonzero(changes.any(axis=1))[:_MOST_SLEEP_MARKS] + 1:
        first, *others = np.flatnonzero(changes[step - 1])
        who = names[first] + (f" and {len(others)} more" if others else "")
        verb = "woke" if path.awake[step, first] else "fell asleep"
        events.append(Event(time=float(run.time[step]), label=f"{who} {verb}", body=int(first), fault=False))
    return sorted(events, key=lambda event: event.time)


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
