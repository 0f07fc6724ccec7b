"""The moment that a still shows, unless it is told one."""

import numpy as np

from steelviz.pictures.framing import moving_at, radius_of
from steelviz.pictures.scenery import Cast
from steelviz_solver.core.arrays import Array

_FAR = 6  # In radii of the start. A body that gets further is no more telling, and makes the rest small.
_SLIGHT = 0.02
_MOST_TIMES, _MOST_POSES = 240, 1_000_000


def telling_time(casts: list[Cast], world: int | None) -> float:
    """When the variants are furthest apart; or else the first fault; or else when most has changed since the start."""
    casts = [cast for cast in casts if cast.variant.frames]
    if not casts:
        return 0.0
    longest = max((cast.variant for cast in casts), key=lambda variant: (variant.frames - 1) / variant.fps)
    count = np.clip(_MOST_POSES // (1 + sum(len(_drawn(cast)) + _particles(cast) for cast in casts)), 8, _MOST_TIMES)
    times = np.unique(np.linspace(0, longest.frames - 1, count).round()) / longest.fps
    paths = [_paths(cast, times) for cast in casts]
    # What is no longer finite cannot be drawn, so a run that blows up is shown just before.
    bodies = np.concatenate([path[:, : len(_drawn(cast))] for cast, path in zip(casts, paths, strict=True)], axis=1)
    seen = max(1, int(np.cumprod(np.isfinite(bodies).all(axis=(1, 2))).sum()))
    size = max(radius_of(np.nan_to_num(moving_at(cast, 0))) for cast in casts)
    alike = [path for path in paths if path.shape == paths[0].shape]
    apart = np.max([_distances(path[:seen], alike[0][:seen]) for path in alike], axis=0)
    if apart.max() > apart[0] + _SLIGHT * size:
        return float(times[_peak(apart - apart[0], size)])
    events = [event for cast in casts for event in cast.variant.events if event.fault]
    if faults := [event.time for event in events if world is None or event.world in (None, world)]:
        return min(*faults, float(times[seen - 1]))
    changes = np.max([_distances(path[:seen], _first_seen(path)) for path in paths], axis=0)
    return float(times[_peak(changes, size)])


def _first_seen(paths: Array) -> Array:
    """A liquid's particle is nowhere until it is poured."""
    return np.take_along_axis(paths, np.isfinite(paths[..., :1]).argmax(axis=0, keepdims=True), axis=0)


def _peak(distances: Array, size: float) -> int:
    return int(np.argmax(distances >= min(0.98 * distances.max(), _FAR * size or np.inf)))


def _drawn(cast: Cast) -> Array:
    return np.unique(cast.instances.bodies[cast.instances.bodies >= 0])


def _particles(cast: Cast) -> int:
    return cast.variant.particles.count if cast.variant.particles else 0


def _paths(cast: Cast, times: Array) -> Array:
    """(times, things, 8): each body's or particle's pose, and how far it reaches from its origin."""
    variant, drawn = cast.variant, _drawn(cast)
    frames = np.array([cast.frame_at(time) for time in times])
    points, bodies, _ = cast.outline
    reaches = np.zeros(variant.bodies + 1)
    np.maximum.at(reaches, bodies, np.linalg.norm(points, axis=1))
    paths = np.zeros((len(times), len(drawn) + _particles(cast), 8))
    paths[:, : len(drawn), :7], paths[:, : len(drawn), 7] = variant.poses[frames[:, None], drawn], reaches[drawn]
    if variant.particles:
        paths[:, len(drawn) :, :3] = variant.particles.frames[frames]
    return paths


def _distances(paths: Array, others: Array) -> Array:
    """For each time, the most that any thing is moved or turned from its other self [m]."""
    turns = np.sqrt(np.clip(1 - (paths[..., 3:7] * others[..., 3:7]).sum(axis=-1) ** 2, 0, 1))
    moves = np.maximum(np.linalg.norm(paths[..., :3] - others[..., :3], axis=-1), turns * paths[..., 7])
    return np.asarray(np.nan_to_num(moves).max(axis=1, initial=0))
