"""Grips that fail. A grip is a loose part with driven or kinematic bodies that press on it from opposite sides."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.energy import powered
from steelviz_solver.health.evidence import Evidence, stretches
from steelviz_solver.health.sliding import Sliding, by_key, loaded_contacts, sliding_of

_SLIDE, _LEAST_SLIDE = 0.2, 0.001  # Of the part's size, or a finger's length if that is less; and metres.
_TURN = np.radians(15)
_MOMENT, _SUSTAINED = 0.04, 0.1  # Seconds.
_RELEASED = 0.7  # Of the force that the grip has sustained.


@dataclass(frozen=True)
class Grip:
    """Attributes:
    amount: How far the part slid [m], or turned [rad].
    force, need: What each holder pressed with, and what would have held the part [N].
    """

    part: int
    holders: list[int]
    shapes: list[int]  # The holders'.
    sample: int
    turns: bool
    amount: float
    force: float
    need: float
    friction: float
    is_solvers_fault: bool


def failing_grips(evidence: Evidence) -> list[Grip]:
    return evidence.derived(_failing_grips, evidence.margin)


def _failing_grips(evidence: Evidence, _margin: float) -> list[Grip]:
    if evidence.solved is None or (evidence.mechanism is None and evidence.is_dynamic.all()):
        return []
    groups = np.append(evidence.articulation, -1)
    can_hold = np.append(powered(evidence) | ~evidence.is_dynamic, False)
    is_loose = np.append(evidence.is_dynamic & ~evidence.is_mounted, False) & ~can_hold
    if not (is_loose.any() and can_hold.sum() > 1):
        return []
    loaded = loaded_contacts(evidence)
    pairs = evidence.contacts.bodies[loaded]
    is_held = (is_loose[pairs] & can_hold[pairs[:, ::-1]]).any(axis=1)
    entries, pairs = loaded[is_held], pairs[is_held]
    grips = []
    for group, own in by_key(entries, groups[np.where(is_loose[pairs[:, 1]], pairs[:, 1], pairs[:, 0])]).items():
        sliding = sliding_of(evidence, own, groups[evidence.contacts.bodies[own, 1]] == group)
        if len(np.unique(sliding.other)) > 1 and (grip := _failure(evidence, group, sliding)):
            grips.append(grip)
    return sorted(grips, key=lambda grip: grip.sample)


def _failure(evidence: Evidence, group: int, sliding: Sliding) -> Grip | None:
    count, members = evidence.samples - 1, np.flatnonzero(evidence.articulation == group)
    part = int(members[np.argmax(evidence.layout.mass[members])])
    pressing, steps = sliding.total(sliding.pressing, count), np.diff(evidence.time)[:, None]
    is_pinched = (pressing > 0) & (np.linalg.norm(sliding.mean(sliding.normals, count), axis=1) < 0.5)
    velocities, spins = sliding.mean(sliding.velocities, count), sliding.mean(sliding.spins, count)
    weight = float(evidence.layout.mass[members].sum() * evidence.g[part])
    # What else touches it may be pushing it along the fingers, as when it is set down or pressed home.
    others = evidence.path.contact_forces[1:, members].sum(axis=1) - sliding.total(sliding.forces, count)
    is_pushed = (others * velocities).sum(axis=1) > 0.1 * weight * np.linalg.norm(velocities, axis=1)
    is_alone = np.linalg.norm(others, axis=1) < 0.1 * weight
    length = min(evidence.size[part], 2 * evidence.reach[sliding.other].max())
    allowed = evidence.margin**0.5 * np.array([max(_SLIDE * length, _LEAST_SLIDE), _TURN])
    moment = evidence.samples_in(_MOMENT, 2)
    for start, end in stretches(np.convolve(is_pinched, np.ones(moment))[:count] > 0):
        is_held = is_pinched[start:end] & _is_kept_up(evidence, pressing[start:end], moment)
        if is_held.sum() < moment:
            continue
        rates = (velocities[start:end] * ~is_pushed[start:end, None], spins[start:end] * is_alone[start:end, None])
        slid, turned = (
            np.linalg.norm(np.cumsum(each * steps[start:end] * is_held[:, None], 0), axis=1) for each in rates
        )
        scores = np.column_stack([slid, turned]) / allowed
        if scores.max() > 1:
            failed = int(np.argmax(scores.max(axis=1) > 1))
            turns = bool(scores[failed, 1] > scores[failed, 0])
            began = int(np.argmax(scores[:, int(turns)] > 0.1))
            during = start + began + np.flatnonzero(is_held[began : failed + 1])
            return _grip(evidence, part, members, sliding, during, turns, float((turned if turns else slid).max()))
    return None


def _is_kept_up(evidence: Evidence, pressing: Array, moment: int) -> Array:
    """False once the grip has slackened, since a part that is let go is meant to slide."""
    smooth, span = np.convolve(pressing, np.ones(moment) / moment)[: len(pressing)], evidence.samples_in(_SUSTAINED, 4)
    sustained = sliding_window_view(np.concatenate([np.zeros(span - 1), smooth]), span).min(axis=1)
    return np.asarray(smooth >= _RELEASED * np.maximum.accumulate(sustained))


def _grip(
    evidence: Evidence, part: int, members: Array, sliding: Sliding, during: Array, turns: bool, amount: float
) -> Grip:
    chosen, count = np.isin(sliding.samples, during), evidence.samples - 1
    holders, friction = np.unique(sliding.other[chosen]), sliding.friction(evidence, chosen)
    pressing = float(np.median(sliding.total(sliding.pressing, count)[during]))
    # The part has to follow the fingers, so their acceleration adds to its weight.
    span = slice(max(0, during[0] - evidence.samples_in(_MOMENT, 2)), during[-1] + 2)
    lag, time = min(evidence.samples_in(_MOMENT, 2), span.stop - span.start - 1), evidence.time[span]
    velocity = evidence.path.twists[span, holders, :3].mean(axis=1)
    pulls = (velocity[lag:] - velocity[:-lag]) / (time[lag:] - time[:-lag])[:, None] - evidence.layout.gravity[part]
    load = evidence.layout.mass[members].sum() * np.linalg.norm(pulls, axis=1).max()
    rubbing = np.linalg.norm(sliding.total(sliding.forces, count)[during], axis=1).mean()
    is_in_hand = max(load, rubbing) < 0.8 * friction * pressing and not evidence.pushed[span][:, members].any()
    return Grip(
        part=part,
        holders=holders.tolist(),
        shapes=np.unique(sliding.shapes[chosen, 1]).tolist(),
        sample=int(during[0]),
        turns=turns,
        amount=amount,
        force=pressing / len(holders),
        need=float(load / (friction or np.inf) / len(holders)),
        friction=friction,
        is_solvers_fault=bool(is_in_hand and not turns),
    )
