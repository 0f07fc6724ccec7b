"""The looks of a scene's bodies: packing them, and keeping them in step with edits."""

from collections.abc import Iterable
from dataclasses import replace

from steelviz_replay.format import ShapeType
from steelviz_replay.looks import Look
from steelviz_replay.packing_looks import packed
from steelviz_replay.visuals import Visual
from steelviz_solver.core.rotations import as_tuple, compose
from steelviz_solver.spec.data import Body, Geom


def visuals_of(bodies: Iterable[Body], notes: list[str]) -> dict[str, list[Visual]]:
    """By the name of each body that has looks, all of which could be read. Each robot has a budget of its own."""
    robots: dict[str, list[Body]] = {}
    for body in (body for body in bodies if body.looks):
        robots.setdefault(body.name.partition("/")[0], []).append(body)
    found: dict[str, list[Visual]] = {}
    for members in robots.values():
        done = iter(packed([look for body in members for look in body.looks], notes))
        for body in members:
            if None not in (own := [next(done) for _ in body.looks]):
                found[body.name] = [visual for parts in own for visual in parts or ()]
    return found


def in_parents_frame(body: Body) -> tuple[Look, ...]:
    return tuple(replace(look, pose=as_tuple(compose(body.pose, look.pose))) for look in body.looks)


def painted(looks: tuple[Look, ...], color: str | None) -> tuple[Look, ...]:
    return tuple(look.painted(color) for look in looks) if color else looks


def after_edit(looks: tuple[Look, ...], old: Geom, new: Geom) -> tuple[Look, ...]:
    """A look that is the shape itself takes its new size and colour. Any other colour is for the whole body."""
    if not looks:
        return looks
    kind, color = ShapeType.__members__.get(old.kind.upper()), new.color if new.color != old.color else None
    is_it = [look.kind == kind and _is_near((*look.size, *look.pose), (*old.size, *old.pose)) for look in looks]
    if not any(is_it):
        return painted(looks, color)
    return tuple(
        painted((replace(look, size=new.size),), color)[0] if own else look
        for look, own in zip(looks, is_it, strict=True)
    )


def _is_near(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    """A scene file rounds its visuals."""
    return all(abs(a - b) <= 1e-5 * max(1, abs(a)) for a, b in zip(first, second, strict=True))
