"""A replay laid out as the player lays it out: its variants in views, and its worlds in a grid."""

import numpy as np

from steelviz.pictures.framing import action_of
from steelviz.pictures.pieces import PieceMaker
from steelviz.pictures.scenery import Cast
from steelviz_replay.format import Replay
from steelviz_replay.worlds import only_world
from steelviz_solver.core.rotations import transform

_ROOM_BETWEEN_WORLDS = 1.3
_GRID_SHAPE = 1.25  # It is this much wider than deep, as a picture is.
_MOST_COMPARED = 256


def views_of(replay: Replay) -> list[list[Cast]]:
    """Each view's variants. A ghost joins the run in place `slot`."""
    variants = [only_world(each, replay.opening.world) for each in replay.variants]
    solids = [variant for variant in variants if not variant.ghost]
    segments = 32 if sum(len(variant.shapes) for variant in variants) < 100 else 12
    maker = PieceMaker(segments, is_tinted=len(solids) > 1 and not replay.opening.overlay)
    claimed = {variant.slot for variant in solids}
    free = (place for place in range(2 * len(variants)) if place not in claimed)
    places: dict[int, list[Cast]] = {}
    place = 0
    for index, variant in enumerate(variants):
        if not replay.opening.overlay:
            place = variant.slot if variant.slot is not None else place if variant.ghost else next(free)
        is_ghost = variant is not next(iter(solids), None) if replay.opening.overlay else variant.ghost
        places.setdefault(place, []).append(Cast(variant, index, is_ghost, maker))
    views = [places[place] for place in sorted(places)]
    _set_out_worlds([cast for view in views for cast in view])
    return views


def _set_out_worlds(casts: list[Cast]) -> None:
    worlds = 1 + max((cast.instances.worlds.max(initial=0) for cast in casts), default=0)
    # Worlds that share one terrain stay where they are on it.
    is_shared = any(shape.g and shape.w is None for cast in casts for shape in cast.variant.shapes)
    if worlds == 1 or is_shared or any(map(_are_apart, casts)):
        return
    x, y, _ = np.ptp(action_of(casts), axis=0)
    across, deep = _ROOM_BETWEEN_WORLDS * max(x, y / 8), _ROOM_BETWEEN_WORLDS * max(y, x / 8)
    columns = int(np.clip(np.ceil(np.sqrt(_GRID_SHAPE * worlds * deep / (across or 1)) - 0.25), 1, worlds))
    for cast in casts:
        cast.grid = (columns, across, deep)


def _are_apart(cast: Cast) -> bool:
    """Whether the program has spaced its worlds itself: seen from above, no two of them overlap at the start."""
    points, bodies, worlds = cast.outline
    points, worlds = transform(cast.poses_at(0)[bodies], points)[bodies >= 0, :2], worlds[bodies >= 0]
    known, places = np.unique(worlds, return_inverse=True)
    low, high = np.full((len(known), 2), np.inf), np.full((len(known), 2), -np.inf)
    np.fmin.at(low, places, points)
    np.fmax.at(high, places, points)
    low, high = low[:_MOST_COMPARED], high[:_MOST_COMPARED]
    overlaps = ((low[:, None] < high) & (low < high[:, None])).all(axis=-1)
    return len(known) > 1 and not np.triu(overlaps, 1).any()
