"""A log's targets and efforts, as what each step of a run is given."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.search.fit.log import Log
from steelviz_solver.spec.actuation import output_of
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Track

Tracks = dict[tuple[str, str], Track]


@dataclass(frozen=True)
class Timing:
    """A log does not say what its commands did between its rows. `at` is where in a step they are read, from 0 to 1."""

    between: Literal["held", "held before", "smooth"]
    at: float
    words: str


_HELD = Timing("held", 0.5, "held from each row until the next")
_SMOOTH = Timing("smooth", 0.0, "changing smoothly between rows")
_OTHERS = (
    Timing("held before", 0.5, "held up to the row that has them"),
    Timing("smooth", 0.5, "changing smoothly, also within a step"),
    Timing("smooth", 1.0, "changing smoothly, and logged after the step that used them"),
)


def efforts_in_use(log: Log, contents: Contents, fits_gains: bool) -> tuple[Log, list[str]]:
    """A logged effort is all that a motor gave, so it and a target cannot both act. Returns the log with one of
    them, and the axes whose drives are then off."""
    commands, notes, unpowered, measured = dict(log.commands), list(log.notes), [], []
    controlled = {output_of(contents.actuators[name]) for name, kind in commands if kind == "control"}
    for name in [name for name, kind in commands if kind == "effort"]:
        axis, targets = contents.axis(name)[1], commands.keys() & {(name, "position"), (name, "velocity")}
        if name in controlled or (targets and (axis.kp or axis.kd or fits_gains)):
            del commands[name, "effort"]
            measured.append(name)
        else:
            commands = {key: values for key, values in commands.items() if key not in targets}
            unpowered.append(name)
    if measured:
        notes.append(f"The efforts of {listed(measured)} were not used: their targets or controls drive them.")
    if driven := [name for name in unpowered if contents.axis(name)[1].kp or contents.axis(name)[1].kd]:
        notes.append(f"The logged efforts of {listed(driven)} were applied in place of their drives.")
    return Log(log.start, log.time, log.positions, commands, notes), unpowered


def require_drives(log: Log, contents: Contents) -> None:
    for name, kind in log.commands:
        if (gain := {"position": "kp", "velocity": "kd"}.get(kind)) and not getattr(contents.axis(name)[1], gain):
            raise SteelvizError(
                f"The log has {kind} targets for {shown(name)}, which has no {gain} to follow them with. "
                f"Give the joint one, or fit {gain!r} too."
            )


def undriven_notes(log: Log, contents: Contents, unpowered: Collection[str]) -> list[str]:
    commanded = {
        output_of(contents.actuators[name]) if kind == "control" else name
        for name, kind in [*log.commands, *contents.tracks]
    }
    held = [name for name in log.positions if contents.axis(name)[1].kp and name not in {*commanded, *unpowered}]
    note = f"The log has no targets for {listed(held)}, so their drives hold the scene's. If they were off, set kp=0."
    return [note] * bool(held)


def timings_of(log: Log, dt: float, steps: int) -> dict[Timing, Tracks]:
    """Those that differ for this log, with the likeliest first. Commands that often repeat were held."""
    repeats = [np.mean(np.diff(values) == 0) for values in log.commands.values() if np.nanstd(values) > 0]
    likeliest = (_HELD, _SMOOTH) if repeats and min(repeats) > 0.4 else (_SMOOTH, _HELD)
    tables: dict[Timing, Array] = {}
    for timing in (*likeliest, *_OTHERS):
        times = (np.arange(steps) + timing.at) * dt
        table = np.array([_sampled(log.time, values, times, timing) for values in log.commands.values()])
        if not any(np.allclose(table, other, rtol=0, atol=1e-6) for other in tables.values()):
            tables[timing] = table
    return {timing: _tracks(log, table, dt) for timing, table in tables.items()}


def _sampled(times: Array, values: Array, at: Array, timing: Timing) -> Array:
    times, values = times[np.isfinite(values)], values[np.isfinite(values)]
    if timing.between == "smooth":
        return np.asarray(np.interp(at, times, values))
    return np.asarray(values[np.clip(np.searchsorted(times, at) - (timing.between == "held"), 0, len(times) - 1)])


def _tracks(log: Log, table: Array, dt: float) -> Tracks:
    """With a keyframe just where each step reads one: an effort in its middle, and the others at its start."""
    return {
        (name, kind): Track.model_construct(
            of=name,
            quantity=kind,
            times=tuple(((np.arange(len(values)) + (kind == "effort") / 2) * dt).tolist()),
            values=tuple(zip(values.tolist())),
        )
        for (name, kind), values in zip(log.commands, table, strict=True)
    }
