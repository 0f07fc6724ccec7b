"""Driven wheels that turn, and take their vehicle nowhere."""

from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.axes import Axes, axes_of
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.sliding import by_key, loaded_contacts, sliding_of
from steelviz_solver.health.statics import Topology

_WINDOW = 0.5  # Seconds.
_LEAST_TURN = 1.0  # Radians, in that time.
_PROGRESS = 0.25  # The hub's speed, as a share of the rim's.


@dataclass(frozen=True)
class Spin:
    axis: int
    shape: int
    sample: int
    slip: float
    load: float
    friction: float


def spinning_wheels(evidence: Evidence) -> list[Spin]:
    return evidence.derived(_spinning_wheels)


def _spinning_wheels(evidence: Evidence) -> list[Spin]:
    axes, span = axes_of(evidence), evidence.samples_in(_WINDOW, 16)
    if axes is None or evidence.solved is None or evidence.samples <= span:
        return []
    is_powered = axes.is_driven | axes.effort.any(axis=0) | np.isin(axes.body, evidence.pulled)
    turning = np.abs(axes.q[span:] - axes.q[:-span]).max(axis=0) > _LEAST_TURN
    wheels = np.flatnonzero(is_powered & turning & ~axes.is_linear & (axes.high - axes.low > 4 * np.pi)).tolist()
    if not wheels:
        return []
    loaded, groups = loaded_contacts(evidence), np.append(evidence.articulation, -1)
    pairs = groups[evidence.contacts.bodies[loaded]]
    is_outside = pairs[:, 0] != pairs[:, 1]
    touching = by_key(np.tile(loaded[is_outside], 2), pairs[is_outside].T.ravel())
    found = (_spin(evidence, axes, axis, touching.get(groups[axes.body[axis]], loaded[:0]), span) for axis in wheels)
    return sorted(filter(None, found), key=lambda spin: -spin.slip)


def _spin(evidence: Evidence, axes: Axes, axis: int, entries: Array, span: int) -> Spin | None:
    """`entries` are the contacts of its whole vehicle."""
    topology, table, body = evidence.derived(Topology), evidence.contacts, int(axes.body[axis])
    parts, above = topology.below(body), topology.above(body)
    is_mounted = above[-1] in topology.carrier and not np.isin(axes.body[axes.is_linear], above).any()
    if is_mounted or not np.isin(table.bodies[entries], parts).any():
        return None  # It is a roller or a stirrer, or it touches nothing.
    up = -evidence.layout.gravity[body] / evidence.g[body]
    is_second = (table.bodies[entries, 1] >= 0) & (
        evidence.articulation[table.bodies[entries, 1]] == evidence.articulation[body]
    )
    is_level = np.abs(table.normals[entries] @ up) > 0.5
    is_own = np.isin(table.bodies[entries, is_second.astype(int)], parts) & is_level
    sliding, count = sliding_of(evidence, entries[is_own], is_second[is_own]), evidence.samples - 1
    is_blocked = np.isin(np.arange(count), table.samples[entries[~is_level]])  # It is then pressing on something.
    slips, loads = (
        np.linalg.norm(sliding.mean(sliding.velocities, count), axis=1),
        sliding.total(sliding.pressing, count),
    )
    hub = np.linalg.norm(evidence.path.twists[1:, body, :3], axis=1)
    for first, last in evidence.windows(span):
        is_down = loads[first:last] > 0
        turn = abs(axes.q[last, axis] - axes.q[first, axis])
        if is_down.mean() < 0.5 or is_blocked[first:last].mean() > 0.2 or turn < _LEAST_TURN:
            continue
        slip, later = float(slips[first:last][is_down].mean()), hub[first:].max()
        # One that spins as it starts, and then catches up, is doing no harm.
        if max(later, 2 * hub[last - 1] - hub[first]) < _PROGRESS * (slip + later) and slip > 0.01:
            chosen = (sliding.samples >= first) & (sliding.samples < last)
            load, friction = float(loads[first:last].mean()), sliding.friction(evidence, chosen)
            return Spin(int(axis), int(sliding.shapes[chosen][0, 0]), first, slip, load, friction)
    return None
