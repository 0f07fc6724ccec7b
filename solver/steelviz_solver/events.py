"""The moments of a run that get a mark on the player's timeline."""

from typing import TYPE_CHECKING

import numpy as np

from steelviz_replay.format import Event

if TYPE_CHECKING:
    from steelviz_solver.run import Run

_MOST_SLEEP_MARKS = 20


def events_of(run: "Run") -> list[Event]:
    path, names = run._trajectory, run._layout.bodies.names
    events = [
        Event(time=float(run.time[step]), label="Rows were first dropped")
        for step in np.flatnonzero(path.overflowed)[:1]
    ]
    events += [
        Event(time=float(run.time[step]), label=f"{names[body]} blew up", body=int(body))
        for step, body in np.argwhere(~np.isfinite(path.poses).all(axis=-1))[:1]
    ]
    changes = path.awake[1:] != path.awake[:-1]
    for step in np.flatnonzero(changes.any(axis=1))[:_MOST_SLEEP_MARKS] + 1:
        first, *others = np.flatnonzero(changes[step - 1])
        who = names[first] + (f" and {len(others)} more" if others else "")
        verb = "woke" if path.awake[step, first] else "fell asleep"
        events.append(Event(time=float(run.time[step]), label=f"{who} {verb}", body=int(first), fault=False))
    return sorted(events, key=lambda event: event.time)
