"""Random fields: their rules, the parts that they go to, and their draws."""

import zlib
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis, RandomField, Randomization
from steelviz_solver.spec.measures import mass_of, volume_of
from steelviz_solver.spec.patterns import Matches, find

Drawn = Mapping[tuple[str | None, str], Array]
OF_PLACES = ("position", "x", "y", "z")
OF_MASSES = ("mass", "density", "mass_scale", "inertia_scale", "center_of_mass")
OF_SHAPES = ("friction", "restitution")
OF_DRIVES = ("kp", "kd", "kp_scale", "kd_scale", "effort_limit")
OF_AXES = (*OF_DRIVES, "armature", "damping", "joint_friction", "velocity_limit", "joint_position", "limits")
KINDS = {
    **dict.fromkeys(get_args(RandomField), kinds.NON_NEGATIVE),
    **dict.fromkeys(("position", "center_of_mass"), kinds.VECTOR),
    **dict.fromkeys(("x", "y", "z", "joint_position"), kinds.NUMBER),
    **dict.fromkeys(
        ("density", "mass", "mass_scale", "inertia_scale", "effort_limit", "velocity_limit"), kinds.POSITIVE
    ),
    "restitution": kinds.SHARE,
}


def add_randomization(
    contents: Contents, name: Any, field: Any, low: Any, high: Any, when: Any, *, each: Any = None
) -> None:
    fields = get_args(RandomField)
    if field not in fields:
        raise SceneError(
            f"{shown(field)} cannot be randomized.{did_you_mean(field, fields)} These can: {', '.join(fields)}."
        )
    subject = "Random gravity" if field == "gravity" else f"Random {field} of {shown(name)}"
    if when not in ("build", "reset"):
        raise SceneError(f"{subject}: when must be 'build' or 'reset'; got {shown(when)}.")
    each = field == "joint_position" if each is None else kinds.SWITCH.check(each, subject, "each")
    is_vector = field == "gravity" and isinstance(low, list | tuple | np.ndarray)
    kind = kinds.VECTOR if is_vector else KINDS[field]
    low, high = kind.check(low, subject, "lo"), kind.check(high, subject, "hi")
    if np.any(np.greater(low, high)):
        raise SceneError(f"{subject}: lo is above hi. Swap them.")
    if field != "gravity":
        name = _in_full(contents, name, field, subject)
        parts_of(contents, name, field, subject)
    elif each or name not in (None, "world", "gravity"):
        raise SceneError(f"{subject} belongs to a whole world. Pass None as the name, and leave out each=.")
    else:
        name = None
    if field in ("mass", "density") and (name, "density" if field == "mass" else "mass") in contents.randomizations:
        raise SceneError(f"{subject}: mass and density cannot both be random. Keep one of them.")
    contents.randomizations[name, field] = Randomization(
        name=name, field=field, low=low, high=high, when=when, each=each
    )


def _in_full(contents: Contents, name: Any, field: str, subject: str) -> str:
    """A plain name is looked for among what can have the field, so that a joint may share it with a link."""
    if isinstance(name, str) and name in contents.groups:
        return name
    try:
        if field in OF_AXES:
            return full_name(name, {**contents.joints, **contents.axes()}, "joint")
        return contents.body(name).name
    except SceneError as error:
        if isinstance(name, str) and set(name) & set("*?["):
            return name
        try:
            matches = find(contents, name, subject)
        except SceneError:
            raise error from None
        if field in OF_SHAPES and matches.shapes:
            return str(name)
        raise


def parts_of(contents: Contents, pattern: str, field: str, subject: str) -> list[Any]:
    """What takes the field: names of bodies, a body's name with a shape's number, or a joint's with an axis's."""
    matches = _matches(contents, pattern, field, subject)
    parts: list[Any]
    if field in OF_AXES:
        parts, lack = _axes(contents, matches, field)
    elif field in OF_SHAPES:
        parts, lack = matches.shapes, "it has no shape. Name a body or a shape"
    elif field in OF_PLACES:
        parts, lack = [name for name in matches.bodies if contents.root_of(name) == name], "it has no body. Name one"
    else:
        bodies = (contents.bodies[name] for name in matches.bodies)
        parts = [
            body.name
            for body in bodies
            if body.motion == "dynamic" and mass_of(body) and (field != "density" or volume_of(body))
        ]
        lack = (
            f"it has no {'density' if field == 'density' else 'mass'} that matters. Choose a body that is free to move"
        )
    for name in matches.bodies if field in OF_PLACES else ():
        if (root := contents.root_of(name)) not in matches.bodies:
            raise SceneError(f"{name!r} hangs on {root!r}, so its position cannot be random. Randomize {root!r}.")
    if not parts:
        raise SceneError(f"{subject}: {lack}.")
    return parts


def _matches(contents: Contents, pattern: str, field: str, subject: str) -> Matches:
    is_also_a_body = pattern in contents.groups and pattern in contents.bodies
    return find(contents, f"{pattern}/*" if is_also_a_body and field in OF_AXES else pattern, subject)


def _axes(contents: Contents, matches: Matches, field: str) -> tuple[list[Any], str]:
    axes: dict[tuple[str, int], Axis] = {(name, at): contents.joints[name].axes[at] for name, at in matches.axes}
    if field not in ("armature", "damping", "joint_friction"):
        axes = {key: axis for key, axis in axes.items() if contents.joints[key[0]].kind != "ball"}
    if field in ("kp_scale", "kd_scale"):
        gain = field[:2]
        return [key for key in axes if getattr(axes[key], gain)], f"it has no {gain}. Give the joint {gain}="
    if field in OF_DRIVES:
        return [key for key in axes if axes[key].kp or axes[key].kd], "it has no drive. Give the joint kp= or kd="
    if field == "joint_position":
        bound = {each.follower for each in contents.mimics.values()} | joints_in_loops(contents)
        lack = "it has no hinge or slider that can move alone. A mimic follows its leader, and a loop must stay closed"
        return [key for key in axes if key[0] not in bound], lack
    return list(axes), "it has no hinge, slider or joint axis. Name one"


def joints_in_loops(contents: Contents) -> set[str]:
    """Those between the two ends of a joint that closes a loop."""

    def above(name: str | None) -> set[str]:
        joint = contents.carrier.get(name or "")
        return {joint.name} | above(joint.parent) if joint else set()

    closures = (joint for joint in contents.joints.values() if joint.closes_loop)
    return set[str]().union(*(above(joint.parent) ^ above(joint.child) for joint in closures))


def generator(contents: Contents, purpose: str, *counts: int) -> np.random.Generator:
    """A stream for each purpose, so that adding one random field leaves the others' values alone."""
    return np.random.default_rng([contents.seed, zlib.crc32(purpose.encode(errors="replace")), *counts])


def draw(contents: Contents, random: Randomization, parts: int, episode: int) -> Array:
    """Its value in each world, or with `each` for each part in each. More worlds leave those as they are."""
    stream = generator(contents, f"{random.name} {random.field}", episode if random.when == "reset" else 0)
    return stream.uniform(
        random.low, random.high, size=(contents.worlds, *[parts] * random.each, *np.shape(random.low))
    )
