"""Cutting a run into parts that each have one episode and one model, which is what the checks assume."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.notes import Note
from steelviz_solver.health.contact_table import ContactTable
from steelviz_solver.health.evidence import Evidence, Part, links_of
from steelviz_solver.health.geometry import Geometry
from steelviz_solver.results.changes import parameters_of, with_parameters
from steelviz_solver.results.history import kept_samples
from steelviz_solver.results.model_info import Change
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.results.selection import Selection
from steelviz_solver.results.trajectory import Layout, Trajectory

FLAGS = ("pushed", "teleported", "steered")
_SHORT = 0.5  # Seconds: the longest that any check has to watch.
# From a part's layout, its samples, their times in its episode, and the flags of a controller's commands: all `FLAGS`.
Disturbances = Callable[[Layout, Trajectory, Array, Mapping[str, Array]], dict[str, Any]]


def parts_of(whole: Evidence, record: RunRecord, commands: Mapping[str, Array], disturbed: Disturbances) -> list[Part]:
    """In the order of their starts. A layout is the run's last, so this undoes the changes from the last one back."""
    changes, layout = record.changes, record.layout
    values = {name: each.copy() for name, each in parameters_of(layout).items()}
    ends = np.full(layout.bodies.worlds, len(changes))  # For each world, the change that ends its present part.
    times = np.array([*(each.time for each in changes), whole.whole.time[-1]])
    resets: list[list[float]] = [[0.0] for _ in ends]
    for change in (each for each in changes if each.kind == "reset"):
        for world in change.worlds.tolist():
            resets[world].append(change.time)
    start = Change("edit", 0, 0.0, np.arange(len(ends)), {}, {})
    parts = []
    for number, change in reversed(list(enumerate([start, *changes], start=-1))):
        groups: dict[tuple[int, float], list[int]] = {}
        for world in change.worlds.tolist():
            if times[ends[world]] > change.time:
                groups.setdefault((int(ends[world]), resets[world][-1]), []).append(world)
            if change.kind == "reset":
                resets[world].pop()
        then = with_parameters(layout, values) if groups else layout
        for (end, began), worlds in groups.items():
            ending = changes[end] if end < len(changes) else None
            cut = _Cut(whole, record, then, np.array(worlds), change, ending)
            parts.append(cut.part(began, commands, disturbed))
        ends[change.worlds] = number
        for name, (places, old) in change.undo.items():
            values[name][places] = old
    return parts[::-1]


class _Cut:
    """Some worlds, from the first sample that was kept after `start`, to the one that they had just before `end`."""

    def __init__(
        self, whole: Evidence, record: RunRecord, layout: Layout, worlds: Array, start: Change, end: Change | None
    ) -> None:
        self._whole, self._record, self._layout, self._worlds = whole, record, layout, worlds
        self._chosen, self._end = Selection(layout, worlds), end
        last = kept_samples(end.step, record.keep_every) if end else len(whole.whole.time)
        self._samples = slice(kept_samples(start.step, record.keep_every) - 1, last)

    def part(self, began: float, commands: Mapping[str, Array], disturbed: Disturbances) -> Part:
        path, first, contacts = self._path(), self._samples.start, self._record.contacts
        time, flags = path.time, {name: each[self._samples, self._chosen.bodies] for name, each in commands.items()}
        evidence = _selected(
            self._whole,
            self._layout,
            self._chosen,
            self._samples,
            lambda layout: disturbed(layout, path, time - began, flags),
            whole=replace(path, time=time - time[0]),
            is_start=bool(time[0] == began and first < len(contacts.counts)),
        )
        drawn = {key: values[self._worlds] for key, values in self._layout.randomized.items()}
        return Part(evidence, self._worlds, self._chosen.bodies, float(time[0]), began, drawn)

    def _path(self) -> Trajectory:
        path = self._chosen.trajectory(self._whole.whole, self._samples)
        if self._end:
            among = Selection(self._layout, self._end.worlds).columns
            for name, values in self._end.ended.items():
                getattr(path, name)[-1] = values[among[name].searchsorted(self._chosen.columns[name])]
            path.time[-1] = self._end.time
        return path


def only(evidence: Evidence, worlds: Array) -> Evidence:
    """The evidence of some of its worlds."""
    chosen, samples = Selection(evidence.layout, worlds), slice(0, len(evidence.whole.time))
    flags = {name: getattr(evidence, name)[:, chosen.bodies] for name in FLAGS}
    path = chosen.trajectory(evidence.whole, samples)
    return _selected(evidence, evidence.layout, chosen, samples, lambda _: flags, whole=path)


def _selected(
    evidence: Evidence,
    layout: Layout,
    chosen: Selection,
    samples: slice,
    flags: Callable[[Layout], Mapping[str, Any]],
    **others: Any,
) -> Evidence:
    assert layout.colliders is not None
    assert evidence.solved is not None
    mechanism = layout.mechanism() if layout.mechanism and evidence.mechanism else None
    shapes, own = chosen.shapes(layout.colliders()), chosen.layout(layout.colliders(), mechanism)
    assert own.colliders is not None
    mechanism, pulled = own.mechanism() if own.mechanism else None, chosen.new_body[list(evidence.pulled)]
    return replace(
        evidence,
        layout=own,
        geometry=Geometry(own.colliders()),
        solved=_contacts(evidence.solved, chosen, shapes, samples),
        listed=max(0, evidence.listed - samples.start),
        late_touches=_touches(evidence.late_touches, chosen, samples),
        links=links_of(own.joints, mechanism),
        mechanism=mechanism,
        pulled=pulled[pulled >= 0].tolist(),
        gravcomp=np.broadcast_to(evidence.gravcomp, len(evidence.names))[chosen.bodies],
        first_poses=(evidence.whole.poses[0] if evidence.first_poses is None else evidence.first_poses)[chosen.bodies],
        cut=None,
        **flags(own),
        **others,
    )


def _contacts(table: ContactTable, chosen: Selection, shapes: Array, samples: slice) -> ContactTable:
    """A sample's contacts are those of the step that starts from it, so the last sample has none."""
    first, end = np.searchsorted(table.samples, (samples.start, samples.stop - 1))
    is_own = chosen.new_body[table.bodies[first:end, 0]] >= 0
    own = table.only(first + np.flatnonzero(is_own | (chosen.new_body[table.bodies[first:end, 1]] >= 0)))
    own = own.only(np.flatnonzero(np.isin(own.shapes, shapes).all(axis=1)))
    return replace(
        own,
        samples=own.samples - samples.start,
        shapes=shapes.searchsorted(own.shapes),
        bodies=chosen.new_body[own.bodies],
    )


def _touches(touches: Array, chosen: Selection, samples: slice) -> Array:
    touches = touches[slice(*np.searchsorted(touches[:, 0], (samples.start, samples.stop - 1)))]
    bodies = chosen.new_body[touches[:, 1:]]
    return np.asarray(np.column_stack([touches[:, 0] - samples.start, bodies])[bodies.min(axis=1) >= 0])


def unchecked_parts(whole: Evidence) -> Iterator[Note]:
    if not whole.cut:
        return
    parts = whole.parts
    if short := sum(len(each.worlds) for each in parts if each.evidence.whole.time[-1] < 0.999 * _SHORT):
        yield Note(
            "unchecked",
            None,
            f"Each stretch between a world's resets, edits and calls of set_joints is checked by itself. {short:,} of "
            f"{sum(len(each.worlds) for each in parts):,} last under {_SHORT} s, which can be too short to show "
            "tracking, saturation, ringing, creep, slip, jitter or an escape.",
        )
    episodes, started = (
        {(world, each.began) for each in parts if each.evidence.is_start or not only_starts for world in each.worlds}
        for only_starts in (False, True)
    )
    if unseen := len(episodes - started):
        text = f"The first contacts of {unseen:,} episode(s) were not kept, so start_overlap is not checked in those."
        yield Note("unchecked", "keep_every", text)
