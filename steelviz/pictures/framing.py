"""What a picture must take in, as points in the world."""

import numpy as np

from steelviz.pictures.scenery import Cast
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import transform

_RUNAWAY = 100  # Motion that spans this many times the start has blown up.
_OUTLIERS = 0.05
_ROOM_IN_A_STILL = 3  # How far around the moving things a still reaches, in their radii.
_ROOM_TO_FOLLOW = 1.3
_SMALLEST, _FURTHEST = 1e-9, 1e9  # Metres. What is beyond these cannot be framed.
_MOST_POINTS, _MOST_TIMES = 40_000, 50
_UNIT_BOX = np.array(list(np.ndindex(2, 2, 2))) - (0.5, 0.5, 0)


def action_of(casts: list[Cast]) -> Array:
    """Points around all that ever moves, and around the fixed shapes unless they dwarf it."""
    start = _sane([moving_at(cast, 0) for cast in casts])
    start = _sane([start, *(_ground_under(cast, start) for cast in casts)])
    moving = _sane([start, *map(_motion, casts)])
    fixed = _sane([_fixed(cast) for cast in casts])
    first = radius_of(np.vstack([start, fixed]))
    if len(start) and radius_of(moving) > _RUNAWAY * first:
        moving = np.clip(moving, start.min(axis=0) - 3 * first, start.max(axis=0) + 3 * first)
    everything = np.vstack([moving, fixed])
    points = moving if 0 < radius_of(moving) < radius_of(everything) / 3 else everything
    return points if radius_of(points) > _SMALLEST * max(1, np.abs(points).max(initial=0)) else _UNIT_BOX


def action_at(casts: list[Cast], time: float) -> Array:
    """For a still: the part of the action that is around the moving things at that time."""
    action = action_of(casts)
    low, high = action.min(axis=0), action.max(axis=0)
    now = _sane([moving_at(cast, time) for cast in casts])
    slack = radius_of(action)  # The action has only some of the times.
    now = now[((low - slack <= now) & (now <= high + slack)).all(axis=1)]
    if (reach := _ROOM_IN_A_STILL * radius_of(now)) <= _SMALLEST * max(1, np.abs(now).max(initial=0)):
        return action
    middle = (now.min(axis=0) + now.max(axis=0)) / 2
    return np.vstack([now, action.clip(middle - reach, middle + reach)])


def action_around(followed: list[tuple[Cast, int]]) -> Array:
    """What stays near each cast's body, as seen from that body's position."""
    parts = []
    for cast, body in followed:
        _, bodies, worlds = cast.outline
        own = np.flatnonzero((bodies >= 0) & np.isin(worlds, worlds[bodies == body][:1]))
        paths = np.array([_placed(cast, time, own) - position_of(cast, body, time) for time in _times(cast)])
        distances = np.nan_to_num(np.linalg.norm(paths, axis=-1))
        stays = distances.max(axis=0) <= _ROOM_TO_FOLLOW * distances[0].max(initial=0)
        parts.append(paths[:, stays].reshape(-1, 3))
    points = _sane(parts)
    return points if radius_of(points) > _SMALLEST else _UNIT_BOX - (0, 0, 0.5)


def position_of(cast: Cast, body: int, time: float) -> Array:
    """Where it is drawn. One that has blown up stays where it was last seen."""
    position, path = cast.poses_at(time)[body, :3], cast.variant.poses[: cast.frame_at(time) + 1, body, :3]
    worlds = cast.instances.worlds[cast.instances.bodies == body]
    return np.asarray(_sane([np.zeros(3), path, position])[-1] + cast.offsets(worlds[0] if len(worlds) else 0))


def moving_at(cast: Cast, time: float) -> Array:
    """Points around its bodies, its particles and its tethers."""
    points = _placed(cast, time, np.flatnonzero(cast.outline[1] >= 0))
    if cast.grounds and all(np.hypot(*pose[3:5]) < 0.007 for pose in cast.grounds):  # What falls through is hidden.
        lowest = np.fmin.reduce(cast.poses_at(0)[:-1, 2], initial=min(pose[2] for pose in cast.grounds))
        points[:, 2] = np.maximum(points[:, 2], lowest)
    cloud = cast.particles_at(time)
    anchors = [each.anchor + cast.offsets(each.w or 0) for each in cast.variant.tethers]
    return np.vstack([points, cloud[:: 1 + len(cloud) // _MOST_POINTS], *anchors])


def radius_of(points: Array) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) / 2 if len(points) else 0.0


def _motion(cast: Cast) -> Array:
    """Points around all that moves, at many times. Of many worlds, the few that get furthest are left out."""
    paths = np.array([moving_at(cast, time) for time in _times(cast)])
    _, bodies, worlds = cast.outline
    known, places = np.unique(worlds[bodies >= 0], return_inverse=True)
    if spared := int(_OUTLIERS * len(known)):
        own, travel = paths[:, : len(places)], np.zeros(len(known))
        np.fmax.at(travel, places, np.fmax.reduce(np.linalg.norm(own - own[0], axis=-1)))
        own[:, travel[places] > 2 * np.sort(travel)[-1 - spared]] = np.nan
    return paths.reshape(-1, 3)


def _times(cast: Cast) -> Array:
    variant = cast.variant
    points = 1 + len(cast.outline[0]) + (variant.particles.count // 4 if variant.particles else 0)
    count = np.clip(_MOST_POINTS // points, 3, _MOST_TIMES)
    return np.asarray(np.unique(np.linspace(0, max(0, variant.frames - 1), count).round()) / variant.fps)


def _placed(cast: Cast, time: float, chosen: Array) -> Array:
    points, bodies, worlds = (each[chosen] for each in cast.outline)
    return np.asarray(transform(cast.poses_at(time)[bodies], points) + cast.offsets(worlds))


def _fixed(cast: Cast) -> Array:
    return _placed(cast, 0, np.flatnonzero(cast.outline[1] < 0))


def _ground_under(cast: Cast, points: Array) -> Array:
    return np.reshape([(*points.mean(axis=0)[:2], pose[2]) for pose in cast.grounds if len(points)], (-1, 3))


def _sane(parts: list[Array]) -> Array:
    points = np.vstack([np.zeros((0, 3)), *parts])
    return np.asarray(points[(np.abs(points) < _FURTHEST).all(axis=1)])
