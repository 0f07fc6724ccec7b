"""Which steps of a run go into a replay's `states`, and how finely."""

import math
from collections.abc import Iterable

import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_replay.slips import packed_slips, slip_speeds
from steelviz_replay.snapshots import contact_rows
from steelviz_replay.states import BODY_COLUMNS, CONTACT_COLUMNS, MAX_NUMBERS, States, deflated, rounded
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.health.fixtures import relative_surface_twists
from steelviz_solver.results.run_record import RunRecord

# Up to this many bodies × steps, a replay keeps every step unasked.
BODY_STEPS = 10_000
_CONTACTS_A_BODY = 4
_AROUND = np.arange(-2, 3)


def kept_steps(record: RunRecord, frames: Array, notable: Iterable[int], every_step: bool) -> Array:
    """All of a small run's. Of a large one, evenly spaced steps and those around each `notable` one."""
    count, bodies = record.trajectory.awake.shape
    if every_step and count * bodies * BODY_COLUMNS > MAX_NUMBERS:
        raise SteelvizError(f"{count:,} steps of {bodies:,} bodies are too many for every_step. Run a shorter time.")
    even = np.arange(0, count, 1 if every_step else math.ceil(count * bodies / BODY_STEPS))
    around = np.add.outer(np.fromiter(notable, int), _AROUND).ravel()
    return np.unique(np.clip([*max(even, frames, key=len), *around, count - 1], 0, count - 1))


def states_of(record: RunRecord, steps: Array, every_step: bool) -> States:
    path = record.trajectory
    poses, twists = path.poses[steps], path.twists[steps]
    columns = [
        rounded(poses[..., :3], bits=20),
        rounded(poses[..., 3:], bits=16),
        rounded(twists[..., :3], bits=11, finest=2**-14),
        rounded(twists[..., 3:], bits=11, finest=2**-10),
        rounded(path.contact_forces[steps], bits=11),
        rounded(path.penetrations[steps, :, None], bits=10, finest=2**-23),
        path.awake[steps, :, None],
    ]
    room = MAX_NUMBERS // CONTACT_COLUMNS if every_step else _CONTACTS_A_BODY * max(BODY_STEPS, poses[..., 0].size)
    chosen, is_whole = _strongest_contacts(record, steps, room // len(steps))
    return States(
        time=record.trajectory.time[steps].astype(np.float32),
        bodies=deflated(np.concatenate(columns, axis=-1, dtype=np.float32)),
        contact_counts=list(map(len, chosen)),
        contacts=deflated(_contact_table(record, np.concatenate(chosen))),
        contacts_left_out=not is_whole,
        slips=packed_slips(_slips(record, chosen, steps)),
    )


def _strongest_contacts(record: RunRecord, steps: Array, most: int) -> tuple[list[Array], bool]:
    contacts = record.contacts
    if not len(contacts.counts):
        return [np.zeros(0, int)], True
    steps = np.minimum(steps, len(contacts.counts) - 1)  # No step starts from the last sample.
    ends = np.cumsum(contacts.counts)[steps]
    chosen = [np.arange(end - count, end) for end, count in zip(ends, contacts.counts[steps], strict=True)]
    is_whole = bool(contacts.is_whole[steps].all() and contacts.counts[steps].max() <= most)
    for sample, each in enumerate(chosen):
        if len(each) > most:
            chosen[sample] = np.sort(each[np.argsort(-np.abs(contacts.forces[each]).sum(axis=1))[:most]])
    return chosen, is_whole


def _contact_table(record: RunRecord, chosen: Array) -> Array:
    contacts = record.contacts
    first, second = record.layout.shape_body[contacts.shapes[chosen]].T
    table = contact_rows(contacts.points[chosen], contacts.normals[chosen], contacts.forces[chosen], first, second)
    for start, bits in ((0, 14), (3, 7), (6, 6)):
        table[:, start : start + 3] = rounded(table[:, start : start + 3], bits=bits)
    return table


def _slips(record: RunRecord, chosen: list[Array], steps: Array) -> Array:
    """A step's contacts are in the pose that it starts from, and slip at the velocities that it ends with."""
    layout, path, contacts, entries = record.layout, record.trajectory, record.contacts, np.concatenate(chosen)
    before = np.repeat(np.minimum(steps, max(len(contacts.counts) - 1, 0)), list(map(len, chosen)))
    after = np.minimum(before + 1, len(path.time) - 1) if record.keep_every == 1 else before
    shapes, points = contacts.shapes[entries].T, contacts.points[entries]
    bodies = layout.shape_body[shapes]
    moves = bodies[..., None] >= 0
    poses = np.where(moves, path.poses[before, bodies], np.array(IDENTITY_POSE, np.float32))
    twists = np.where(moves, path.twists[after, bodies], 0)
    if layout.colliders and layout.colliders().surface_twist is not None:
        twists[1, :, :3] += relative_surface_twists(layout.colliders(), shapes, poses, points)[:, :3]
    return slip_speeds(points, contacts.normals[entries], poses, twists, layout.center_of_mass[bodies])
