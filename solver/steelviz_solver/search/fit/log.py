"""A robot's log: which column is which joint's, in SI units and in the order of time."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.files import PathLike
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.search.fit.table import Heading, Table, read_table
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import CommandKind

_FEWEST_ROWS = 10
# The words beside a joint's name. "measured" is its position, and the others are kinds of command.
_WORDS = {
    "measured": ("", "position", "pos", "q", "qpos", "angle"),
    "position": ("target", "position_target", "target_position", "target_pos", "setpoint", "cmd", "des", "q_des"),
    "velocity": ("target_velocity", "velocity_target", "target_vel"),
    "effort": ("effort", "torque", "force", "tau"),
    "control": ("control", "ctrl"),
}
_ANGLES = {"rad": 1.0, "radians": 1.0} | dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
_LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_TORQUES = dict.fromkeys(("nm", "n·m", "n*m", "n.m", "n m", "n-m"), 1.0)


@dataclass(frozen=True)
class Log:
    """Attributes:
    start: The first row's time on the log's own clock, from which `time` counts.
    positions: By axis. NaN stands for an empty cell, here and in `commands`.
    commands: By axis or actuator, and kind.
    """

    start: float
    time: Array
    positions: dict[str, Array]
    commands: dict[tuple[str, CommandKind], Array]
    notes: list[str]


def read_log(path: PathLike, contents: Contents) -> Log:
    table = read_table(path)
    columns, notes = _columns(table, contents)
    values = {key: table.numbers(at) * _to_si(table, at, key, contents) for key, at in columns.items()}
    for key, column in columns.items():
        if (count := np.isfinite(values[key]).sum()) < (fewest := _FEWEST_ROWS if key[1] == "measured" else 1):
            heading = shown(table.headings[column].text)
            raise SteelvizError(f"{path} has {count} number(s) under {heading}, and a fit needs {fewest} or more.")
    times = table.times()
    rows = _in_order(table, times, np.column_stack(list(values.values())))
    if (spacing := np.median(np.diff(times[rows]))) >= 1:
        raise SteelvizError(
            f"{path}: its rows are {spacing:g} s apart, which is too far for a fit. If its times are not in seconds, "
            "put their unit in the header: 'time (ms)'."
        )
    positions = {
        name: _unwrapped(table, columns[name, kind], each[rows], name, contents)
        for (name, kind), each in values.items()
        if kind == "measured"
    }
    commands = {key: each[rows] for key, each in values.items() if key[1] != "measured"}
    start = float(times[rows[0]])
    return Log(start, times[rows] - start, positions, commands, table.notes + notes)  # type: ignore[arg-type]


def _folded(text: str) -> str:
    return re.sub(r"[\W_]+", "_", normalize("NFKC", text).casefold()).strip("_")


def _spellings(names: Iterable[str], kinds: Iterable[str]) -> dict[str, set[tuple[str, str]]]:
    """What each heading could mean. A name may leave out its robot's."""
    meanings, words = defaultdict(set), [(kind, word) for kind in kinds for word in _WORDS[kind]]
    for name in names:
        parts = name.split("/")
        for short in (_folded("/".join(parts[at:])) for at in range(len(parts))):
            for kind, word in words:
                meanings[f"{short}_{word}".strip("_")].add((name, kind))
                meanings[f"{word}_{short}".strip("_")].add((name, kind))
    return meanings


def _columns(table: Table, contents: Contents) -> tuple[dict[tuple[str, str], int], list[str]]:
    axes = contents.axes()
    if not axes:
        raise SteelvizError("The scene has no hinge or slider, so there is nothing that a log could be of.")
    meanings = _spellings(contents.actuators, ["control"]) | _spellings(axes, _WORDS.keys() - {"control"})
    columns: dict[tuple[str, str], int] = {}
    unused: list[Heading] = []
    for at, heading in enumerate(table.headings):
        found = meanings.get(_folded(heading.name)) or meanings.get(_folded(heading.text), set())
        found = {key for key in found if f"/{key[0]}".endswith(f"/{heading.text}")} or found
        if at == table.time_column or not heading.text:
            continue
        if len(found) > 1:
            raise SteelvizError(
                f"{table.path}: the column {shown(heading.text)} could be of "
                f"{listed(sorted(name for name, _ in found))}. Give it the whole name."
            )
        if not found:
            unused.append(heading)
        elif (earlier := columns.setdefault(found.pop(), at)) != at:
            raise SteelvizError(
                f"{table.path}: the columns {shown(table.headings[earlier].text)} and {shown(heading.text)} hold the "
                "same thing. Delete or rename one."
            )
    texts = [heading.text for heading in unused]
    if not any(kind == "measured" for _, kind in columns):
        hint = did_you_mean(texts[0], [name.rpartition("/")[2] for name in axes]) if texts else ""
        others = f" It has {listed(texts)}.{hint}" if texts else ""
        raise SteelvizError(
            f"{table.path} has no column of a joint's positions.{others} The joints are {listed(axes)}."
        )
    note = f"These columns were not used, as they are no joint's position, target or effort: {listed(texts)}."
    return dict(sorted(columns.items(), key=lambda item: [*axes, *contents.actuators].index(item[0][0]))), [
        note
    ] * bool(texts)


def _to_si(table: Table, column: int, key: tuple[str, str], contents: Contents) -> float:
    heading, (name, kind) = table.headings[column], key
    only_ends_like_a_unit = heading.name != heading.text and f"/{name}".endswith(f"/{heading.text}")
    if not heading.unit or only_ends_like_a_unit:
        return 1.0
    if kind == "control":
        raise SteelvizError(
            f"{table.path}: a control is in its file's units, so take the unit off {shown(heading.text)}."
        )
    is_linear = contents.axis(name)[1].linear
    units = _LENGTHS if is_linear else _ANGLES
    if kind == "velocity":
        units = {f"{unit}/s": factor for unit, factor in units.items()}
    elif kind == "effort":
        units = {"n": 1.0} if is_linear else _TORQUES
    if heading.unit not in units:
        raise SteelvizError(f"{table.path}: the unit of {shown(heading.text)} must be one of {listed(units)}.")
    return units[heading.unit]


def _in_order(table: Table, times: Array, values: Array) -> Array:
    """The rows from first to last, without those that only repeat the one before."""
    rows = np.arange(len(times))[:: -1 if (np.diff(times) <= 0).all() else 1]
    gaps, values = np.diff(times[rows]), values[rows]
    is_repeat = (gaps == 0) & np.isclose(values[1:], values[:-1], rtol=0, atol=0, equal_nan=True).all(axis=1)
    for at in np.flatnonzero((gaps <= 0) & ~is_repeat):
        what = (
            "is earlier than the row before. Keep one recording in a file, in the order of time"
            if gaps[at]
            else "is also the time of the row before, which has other values. Save the times with more digits"
        )
        raise table.fault(rows[at + 1], table.time_column, what)
    if (~is_repeat).sum() + 1 < _FEWEST_ROWS:
        raise SteelvizError(f"{table.path} has fewer than the {_FEWEST_ROWS} different rows that a fit needs.")
    return np.asarray(rows[np.r_[True, ~is_repeat]])


def _unwrapped(table: Table, column: int, positions: Array, name: str, contents: Contents) -> Array:
    """An encoder's angle jumps by a turn where the simulation's goes on."""
    axis, heading, known = contents.axis(name)[1], table.headings[column], np.isfinite(positions)
    reach, largest = np.abs(axis.limits or np.inf).max(), np.abs(positions[known]).max()
    if not heading.unit and largest > (3 * reach if axis.linear else max(3 * reach, 2 * math.pi)):
        unit = "mm" if axis.linear else "deg"
        raise SteelvizError(
            f"{table.path}: {shown(heading.text)} reaches {largest:g}, far past the joint's limits. Put its unit in "
            f"the header, as in {shown(f'{heading.text} ({unit})')}."
        )
    if not axis.linear and largest < 2.01 * math.pi:
        positions[known] = np.unwrap(positions[known])
    return positions
