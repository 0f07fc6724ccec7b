"""Finding a scene's bodies, shapes and joints by a name or a glob."""

from collections.abc import Collection
from dataclasses import dataclass

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import ending_in, fits, listed
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import GeomReference


@dataclass(frozen=True)
class Matches:
    bodies: list[str]
    shapes: list[GeomReference]  # Those that are named, and those of the bodies.
    joints: list[str]
    axes: list[tuple[str, int]]  # By joint: those that are named, and those of the joints.
    is_glob: bool
    is_group: bool


def find(contents: Contents, pattern: str, subject: str) -> Matches:
    """A pattern is held against whole names, and against what follows a `/` in them. A robot's name means all of it."""
    kinds.NAME.check(pattern, subject, "the pattern")
    shapes = {
        (body.name, place): f"{body.name.partition('/')[0]}/{geom.name}" if "/" in body.name else geom.name
        for body in contents.bodies.values()
        for place, geom in enumerate(body.geoms)
        if geom.name
    }
    axes = {(joint.name, place): name for name, (joint, place) in contents.axes().items()}
    names = list(dict.fromkeys([*contents.bodies, *contents.joints, *axes.values(), *shapes.values()]))
    is_group = pattern in contents.groups and pattern not in names
    found = [name for name in names if name.startswith(f"{pattern}/")] if is_group else _named(pattern, names, subject)
    is_glob = not found
    chosen = set(found or (name for name in names if fits(pattern, name)))
    if not chosen:
        hint = did_you_mean(pattern, [*names, *(name.rpartition("/")[2] for name in names), *contents.groups])
        raise SceneError(
            f"{subject}: no body, shape or joint matches {shown(pattern)}.{hint} There are {listed(names)}."
        )
    return Matches(
        bodies=[name for name in contents.bodies if name in chosen],
        shapes=[
            (name, place)
            for name, body in contents.bodies.items()
            for place in range(len(body.geoms))
            if name in chosen or shapes.get((name, place)) in chosen
        ],
        joints=[name for name in contents.joints if name in chosen],
        axes=[
            (joint.name, place)
            for joint in contents.carrier.values()
            for place in range(len(joint.axes))
            if joint.name in chosen or axes.get((joint.name, place)) in chosen
        ],
        is_glob=is_glob,
        is_group=is_group,
    )


def _named(name: str, names: Collection[str], subject: str) -> list[str]:
    found = [name] if name in names else ending_in(name, names)
    if len(found) > 1:
        raise SceneError(f"{subject}: {listed(found)} are all called {shown(name)}. Say which, or '*/{name}' for all.")
    return found
