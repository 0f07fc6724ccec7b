"""Marks for a recording that blew up. This sees only what is plain, and leaves the rest to the doctor."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats
from steelviz_replay.format import Event, Variant

MOST_MARKS = 5  # Of each kind.
_FAST = 100.0  # rad/s or m/s. Nothing slower is marked.
_TIMES_THE_OTHERS = 10
_REVERSALS = 3


@np.errstate(all="ignore")
def blow_ups(variant: Variant, twists: Floats | None) -> list[Event]:
    """For each world, its first runaway and its first value that is not finite. `twists` is (frames, bodies, 6)."""
    if not variant.poses.size:
        return []
    worlds = np.array([world or 0 for world in variant.body_worlds or [0] * variant.bodies])
    is_broken = np.asarray(~np.isfinite(variant.poses).all(axis=-1))
    if twists is not None:
        is_broken |= ~np.isfinite(twists).all(axis=-1)
    events = [
        _event(variant, frame, body, f"{_name_of(variant, body)!r} is no longer finite")
        for frame, body in _first_of_each_world(is_broken, worlds)
    ]
    runaways: dict[int | None, Event] = {}
    for event in sorted(_runaways(variant, twists, worlds), key=lambda event: event.time):
        runaways.setdefault(event.world, event)
    return sorted([*_first_few(events), *_first_few(list(runaways.values()))], key=lambda event: event.time)


def _first_few(events: list[Event]) -> list[Event]:
    """Where some get no mark, the first one lists the worlds of all."""
    if len(events) > MOST_MARKS:
        events[0].worlds = sorted(event.world or 0 for event in events)
    return events[:MOST_MARKS]


def _runaways(variant: Variant, twists: Floats | None, worlds: NDArray[np.intp]) -> Iterator[Event]:
    if joints := variant.joints:
        speeds, own = np.abs(joints.velocities), worlds[joints.bodies]
        is_fast = np.isfinite(speeds) & (speeds > _FAST)
        # A wheel may well be fast, but only an unstable joint is so in each direction by turns.
        reverses = is_fast[1:] & is_fast[:-1] & (joints.velocities[1:] * joints.velocities[:-1] < 0)
        is_wild = _is_unlike_the_others(speeds, own) | (is_fast & (reverses.sum(axis=0) >= _REVERSALS))
        for frame, axis in _first_of_each_world(is_wild, own):
            unit = "m/s" if joints.linear[axis] else "rad/s"
            what = f"{joints.names[axis]!r} runs away, up to {_peak(speeds[:, axis]):.3g} {unit}"
            yield _event(variant, frame, joints.bodies[axis], what, joint=joints.names[axis])
    if twists is not None:
        speeds = np.linalg.norm(twists[..., :3], axis=-1)
        for frame, body in _first_of_each_world(_is_unlike_the_others(speeds, worlds), worlds):
            what = f"{_name_of(variant, body)!r} runs away, up to {_peak(speeds[:, body]):.3g} m/s"
            yield _event(variant, frame, body, what)


def _is_unlike_the_others(speeds: Floats, worlds: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Far above the most that the middle one of the worlds ever reaches. Of two, the slower is taken."""
    speeds = np.nan_to_num(speeds, nan=0, posinf=0)
    peaks = np.zeros(worlds.max() + 1)
    np.maximum.at(peaks, worlds, speeds.max(axis=0))
    usual = np.quantile(peaks[np.unique(worlds)], 0.5, method="lower")
    return np.asarray(speeds > max(_FAST, _TIMES_THE_OTHERS * usual))


def _first_of_each_world(flags: NDArray[np.bool_], worlds: NDArray[np.intp]) -> list[tuple[int, int]]:
    """The frame and the column of each world's first flag, the earliest first."""
    columns = np.flatnonzero(flags.any(axis=0))
    firsts: dict[int, tuple[int, int]] = {}
    for frame, column in sorted(zip(flags[:, columns].argmax(axis=0).tolist(), columns.tolist(), strict=True)):
        firsts.setdefault(worlds[column], (frame, column))
    return list(firsts.values())


def _peak(speeds: Floats) -> float:
    return float(speeds[np.isfinite(speeds)].max())


def _name_of(variant: Variant, body: int) -> str:
    return variant.body_names[body] if variant.body_names else f"body {body}"


def _event(variant: Variant, frame: int, body: int, what: str, joint: str | None = None) -> Event:
    world = variant.body_worlds[body] if variant.body_worlds else None
    label = f"{'The run' if world is None else f'World {world}'} blew up: {what}"
    return Event(time=frame / variant.fps, label=label, body=body, world=world, joint=joint)
