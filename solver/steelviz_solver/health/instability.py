"""Joints whose springs or efforts overcorrect from step to step."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.axes import Axes, axes_of
from steelviz_solver.health.edits import Repair
from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.gains import raised
from steelviz_solver.health.statics import Stance

# Of the speed at which a link of its size swings: for a chatter from step to step, and for a swing that grows.
_CHATTER, _WILD = 0.5, 8
_SWINGS, _GROWTH = 4, 5
_CHATTER_SWINGS, _CHATTER_STEPS = 12, 5
_OWN_DOING = 0.01  # Of the impulse that would move all that hangs on it. Loose links beyond it take far less.
_FEEDBACK = 0.7  # The correlation from which a force is taken to follow from the joint's state.


@dataclass(frozen=True)
class Instability:
    """Attributes:
    inertia: With which the same forces would be stable.
    """

    axis: int
    sample: int
    speed: float
    inertia: float
    is_spring: bool


def instabilities(evidence: Evidence) -> list[Instability]:
    return evidence.derived(_instabilities)


def _instabilities(evidence: Evidence) -> list[Instability]:
    axes = axes_of(evidence)
    if axes is None:
        return []
    reach, g = evidence.reach[axes.body], evidence.g[axes.body]
    natural = np.sqrt(g * reach) / np.where(axes.is_linear, 1, reach)
    is_explicit = (axes.stiffness > 0) | (np.ptp(axes.effort, axis=0) > 0)
    suspects = np.flatnonzero(is_explicit & (np.abs(axes.speed).max(axis=0) > _CHATTER * natural))
    found = (_instability(evidence, axes, axis, natural[axis]) for axis in suspects.tolist())
    return sorted(filter(None, found), key=lambda each: each.sample)


def _instability(evidence: Evidence, axes: Axes, axis: int, natural: float) -> Instability | None:
    speed, q = axes.speed[:, axis].astype(float), axes.q[:, axis].astype(float)
    edges = np.concatenate([[0], 1 + np.flatnonzero(np.diff(speed > 0)), [len(speed)]])
    peaks = np.maximum.reduceat(np.abs(speed), edges[:-1])
    spring = axes.stiffness[axis] * (axes.rest[axis] - q[:-1])
    force = axes.effort[1:, axis] + spring  # What each sample's state was answered with.
    for first, count, is_chatter in _wild_stretches(peaks, edges, natural):
        if is_chatter and not np.ptp(axes.effort[:, axis]):
            continue  # A stiff spring that does not gain may well be meant to hum.
        span = slice(edges[first], min(edges[first + count], len(force)))
        against_speed, against_position = (-_correlation(force[span], each[span]) for each in (speed, q))
        jolts = np.abs(np.diff(speed)[span]).sum() * evidence.derived(Stance, axes, 0).inertia(axis)
        if np.abs(force[span]).sum() * evidence.dt < _OWN_DOING * jolts:
            continue  # Something else is throwing it about.
        if against_speed > _FEEDBACK or (against_position > _FEEDBACK and not is_chatter):
            damper = np.abs(force[span]).sum() / np.abs(speed[span]).sum()
            is_spring = not np.ptp(axes.effort[span, axis])
            inertia = axes.stiffness[axis] * evidence.dt**2 if is_spring else damper * evidence.dt
            return Instability(axis, span.start, float(peaks[first:].max()), float(inertia), is_spring)
    return None


def _wild_stretches(peaks: Array, edges: Array, natural: float) -> Iterator[tuple[int, int, bool]]:
    """The first swing of each, how many it has, and whether it is a chatter."""
    if len(peaks) >= _SWINGS:
        runs = sliding_window_view(peaks, _SWINGS)
        grows = (np.diff(runs, axis=1) > 0).all(axis=1) & (runs[:, -1] > _WILD * natural)
        grows &= runs[:, -1] > _GROWTH * np.minimum.accumulate(np.where(peaks > 0, peaks, np.inf))[: len(runs)]
        yield from ((first, _SWINGS, False) for first in np.flatnonzero(grows).tolist())
    if len(peaks) >= _CHATTER_SWINGS:
        runs = sliding_window_view(peaks, _CHATTER_SWINGS)
        is_quick = edges[_CHATTER_SWINGS:] - edges[:-_CHATTER_SWINGS] <= _CHATTER_SWINGS * _CHATTER_STEPS
        lasts = (np.median(runs, axis=1) > _CHATTER * natural) & (runs[:, -3:].max(axis=1) > 0.8 * runs.max(axis=1))
        starts = np.flatnonzero(is_quick & lasts)[::_CHATTER_SWINGS]
        yield from ((first, _CHATTER_SWINGS, True) for first in starts.tolist())


def _correlation(first: Array, second: Array) -> float:
    return float(np.nan_to_num(np.corrcoef(first, second)[0, 1])) if len(first) > 2 else 0.0


def more_armature(evidence: Evidence) -> Iterator[Repair]:
    """A spring or a damper that acts once a step is stable on enough inertia."""
    if (axes := axes_of(evidence)) is None:
        return
    needs = {each.axis: each.inertia for each in instabilities(evidence)}
    for axis in np.flatnonzero(axes.stiffness).tolist():  # Such a run may be over before it has swung.
        if (need := axes.stiffness[axis] * evidence.dt**2) > evidence.derived(Stance, axes, 0).inertia(axis):
            needs[axis] = need
    for factor in (1, 3, 10, 30) if needs else ():
        yield raised(axes, ((axis, {"armature": factor * need}) for axis, need in needs.items()))
