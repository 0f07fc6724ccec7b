"""Checking the values that a simulation's commands are given, for some of its worlds."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name, listed
from steelviz_solver.results.trajectory import Joints
from steelviz_solver.spec.contents import Contents

Worlds = int | Literal["all"] | ArrayLike
_LARGEST = 1e12


def for_each(value: Any, shape: tuple[int, ...], subject: str) -> Array:
    try:
        given = np.asarray(value, dtype=float)
        if given.shape in (shape, shape[1:]) and (np.abs(given) < _LARGEST).all():
            return np.full(shape, given)
    except (TypeError, ValueError):
        pass
    one = f"{'two' if shape[1] == 2 else 'three'} finite numbers" if shape[1:] else "a finite number"
    raise SceneError(f"{subject} must be {one}, or that for each of {shape[0]} world(s); got {shown(value)}.")


def axis_values(joints: Joints, given: Any, worlds: Array, method: str, noun: str) -> tuple[list[str], Array, Array]:
    """From values by joint, or an array for all axes: the names, and their entries and values as (worlds, axes)."""
    if not isinstance(given, Mapping):
        return list(joints.axis_names), joints.axis_entries[worlds], _whole(joints, given, worlds, method, noun)
    entries = [joints.name_index.find_in(name, worlds) for name in given]
    for name, own in zip(given, entries, strict=True):
        if (joints.axis[own] < 0).any():
            raise SceneError(f"Joint {shown(name)} has no single axis. Name a hinge, a slider or one axis of a joint.")
    values = [
        for_each(given[name], own.shape, f"The {noun} of {shown(name)}")
        for name, own in zip(given, entries, strict=True)
    ]
    return list(given), np.array(entries, int).T, np.array(values).T


def _whole(joints: Joints, given: Any, worlds: Array, method: str, noun: str) -> Array:
    names, shape = joints.axis_names, (len(worlds), len(joints.axis_names))
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        values = np.zeros(())
    if values.shape not in (shape, shape[1:]):
        got = f"the shape {values.shape}" if values.ndim else shown(given)
        raise SceneError(
            f'{method} takes values by joint, such as {{"elbow": 0.5}}, or an array of the shape {shape} or '
            f"{shape[1:]} with a column for each of {listed(names) or 'no axes'}; got {got}."
        )
    values = np.full(shape, values)
    for row, column in np.argwhere(~(np.abs(values) < _LARGEST))[:1]:
        raise SceneError(
            f"The {noun} of {shown(names[column])} in world {worlds[row]} must be a finite number; got "
            f"{values[row, column]}. If that world has blown up, reset it before you read its state."
        )
    return values


def joint_state(
    joints: Joints, contents: Contents, positions: Any, velocities: Any, worlds: Array
) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """Places and values for `joint_q`, and for `joint_qd`."""
    q, qd = (
        _by_name(joints, given, worlds, noun) for given, noun in ((positions, "position"), (velocities, "velocity"))
    )
    qd = {name: (entries, 0 * values) for name, (entries, values) in q.items()} | qd
    for each in contents.mimics.values():
        for columns, offset in ((q, each.offset), (qd, 0)):
            if each.leader in columns and each.follower not in columns:
                entries = joints.name_index.find_in(each.follower, worlds)
                columns[each.follower] = (entries, offset + each.ratio * columns[each.leader][1])

    def flat(columns: dict[str, tuple[Array, Array]], starts: Array) -> tuple[Array, Array]:
        entries, values = (np.array([each[part] for each in columns.values()]).ravel() for part in (0, 1))
        return starts[joints.joint[entries.astype(int)]] + joints.axis[entries.astype(int)], values

    return flat(q, joints.q_start), flat(qd, joints.qd_start)


def _by_name(joints: Joints, given: Any, worlds: Array, noun: str) -> dict[str, tuple[Array, Array]]:
    names, entries, values = axis_values(joints, {} if given is None else given, worlds, "set_joints", noun)
    known = joints.name_index.by_name
    return {full_name(name, known, "joint"): (entries[:, at], values[:, at]) for at, name in enumerate(names)}
