"""Looking at one world of a replay that has many."""

import math
import numbers
from typing import Literal

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.format import Replay, Shape, ShapeType, Variant
from steelviz_replay.visuals import visuals_in

World = int | Literal["all"] | None


def world_count(replay: Replay) -> int:
    of_shapes = (shape.w or 0 for variant in replay.variants for shape in variant.shapes)
    of_bodies = (world or 0 for variant in replay.variants for world in variant.body_worlds or ())
    return 1 + max((*of_shapes, *of_bodies), default=0)


def opened_on(replay: Replay, *, world: World = None, time: float | None = None, caption: str | None = None) -> Replay:
    """The same replay, which opens on only that world, paused at that time [s], and under that caption.

    None leaves each as it is, and the world "all" shows them all again.
    """
    changes: dict[str, object] = {}
    if world is not None:
        count, is_all = world_count(replay), isinstance(world, str) and world == "all"
        if not (is_all or (isinstance(world, numbers.Integral) and not isinstance(world, bool) and 0 <= world < count)):
            there = f"a number from 0 to {count - 1}, or 'all'" if count > 1 else "0, since this has only one"
            raise SteelvizError(f"world must be {there}; got {shown(world)}.")
        changes["world"] = None if is_all or count == 1 else int(world)
        if replay.opening.world not in (None, changes["world"]) and not is_all:
            changes["caption"] = None  # It was about the other world.
    if time is not None:
        if not (isinstance(time, numbers.Real) and math.isfinite(time)):
            raise SteelvizError(f"time must be a number of seconds; got {shown(time)}.")
        changes["time"] = max(0.0, float(time))
    if caption is not None:
        changes["caption"] = str(caption)
    return replay.model_copy(update={"opening": replay.opening.model_copy(update=changes)})


def only_world(variant: Variant, world: int | None) -> Variant:
    """With the shapes, visuals, tethers and conveyors of one world, as `shapes_in` picks them."""
    fixtures = {
        key: [each.model_copy(update={"w": None}) for each in getattr(variant, key) if each.w in (None, world)]
        for key in (("tethers", "conveyors") if world is not None else ())
    }
    drawn = {"shapes": shapes_in(variant, world), "visuals": visuals_in(variant.visuals, world)}
    return variant.model_copy(update=drawn | fixtures)


def first_worlds(variant: Variant, count: int) -> Variant:
    """With the shapes, visuals, tethers and conveyors of only its first `count` worlds."""
    keys = ("shapes", "visuals", "tethers", "conveyors")
    kept = {key: [each for each in getattr(variant, key) if (each.w or 0) < count] for key in keys}
    kept["visuals"] = [each.model_copy(update={"n": min(each.n, count - (each.w or 0))}) for each in kept["visuals"]]
    return variant.model_copy(update=kept)


def shapes_in(variant: Variant, world: int | None) -> list[Shape]:
    """Those of one world and those that all share, as if there were no other. None keeps every world."""
    if world is None:
        return variant.shapes
    # Only world 0 keeps an endless ground, which stands for that of each.
    return [
        shape.model_copy(update={"w": None})
        for shape in variant.shapes
        if shape.w in (None, world) or (shape.t == ShapeType.PLANE and not all(shape.s[:2]))
    ]
