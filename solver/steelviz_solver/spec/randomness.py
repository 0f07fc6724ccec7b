"""Random fields: their rules, and their draws."""

import zlib
from typing import Any, get_args

import numpy as np

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import full_name
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Joint, RandomField, Randomization
from steelviz_solver.spec.measures import mass_of, volume_of

_KINDS = {"position": kinds.VECTOR, "density": kinds.POSITIVE, "mass": kinds.POSITIVE, "restitution": kinds.SHARE}


def add_randomization(contents: Contents, name: Any, field: Any, low: Any, high: Any, when: Any) -> None:
    fields = get_args(RandomField)
    if field not in fields:
        raise SceneError(
            f"{shown(field)} cannot be randomized.{did_you_mean(field, fields)} These can: {', '.join(fields)}."
        )
    subject = "Random gravity" if field == "gravity" else f"Random {field} of {shown(name)}"
    if when not in ("build", "reset"):
        raise SceneError(f"{subject}: when must be 'build' or 'reset'; got {shown(when)}.")
    is_vector = field == "gravity" and isinstance(low, list | tuple | np.ndarray)
    kind = kinds.VECTOR if is_vector else _KINDS.get(field, kinds.NON_NEGATIVE)
    low, high = kind.check(low, subject, "lo"), kind.check(high, subject, "hi")
    if np.any(np.greater(low, high)):
        raise SceneError(f"{subject}: lo is above hi. Swap them.")
    name = _checked_name(contents, name, field, subject)
    if field in ("mass", "density") and (name, "density" if field == "mass" else "mass") in contents.randomizations:
        raise SceneError(f"{subject}: mass and density cannot both be random. Keep one of them.")
    contents.randomizations[name, field] = Randomization(name=name, field=field, low=low, high=high, when=when)


def _checked_name(contents: Contents, name: Any, field: str, subject: str) -> str | None:
    if field == "gravity":
        if name not in (None, "world", "gravity"):
            raise SceneError(f"{subject} belongs to a whole world, not to {shown(name)}. Pass None as the name.")
        return None
    if field in ("kp", "kd"):
        if not driven_axes(contents, name):
            raise SceneError(f"{subject}: it has no drive. Give the joint kp= or kd=.")
        return (
            str(name) if name in contents.groups else full_name(name, {**contents.joints, **contents.axes()}, "joint")
        )
    bodies = contents.members(name)
    if field in ("mass", "density"):
        dynamic = [body for body in bodies if body.motion == "dynamic" and mass_of(body)]
        if not dynamic or (field == "density" and not any(map(volume_of, dynamic))):
            raise SceneError(f"{subject}: it has no {field} that matters. Choose a body that is free to move.")
    return str(name) if name in contents.groups else bodies[0].name


def driven_axes(contents: Contents, name: Any) -> list[tuple[Joint, int]]:
    """The axes with a drive, of one axis, one joint or a whole robot."""
    axes = contents.axes()
    if not (isinstance(name, str) and name in contents.groups):
        name = full_name(name, {**contents.joints, **axes}, "joint")
    return [
        (joint, index)
        for axis_name, (joint, index) in axes.items()
        if name in (axis_name, joint.name, joint.name.partition("/")[0])
        and (joint.axes[index].kp or joint.axes[index].kd)
    ]


def generator(contents: Contents, purpose: str, *counts: int) -> np.random.Generator:
    """A stream for each purpose, so that adding one random field leaves the others' values alone."""
    return np.random.default_rng([contents.seed, zlib.crc32(purpose.encode(errors="replace")), *counts])


def draw_all(contents: Contents, episode: int) -> dict[tuple[str | None, str], Array]:
    """Each random field's value in each world. World w gets the same value however many worlds there are."""
    return {
        key: generator(contents, f"{each.name} {each.field}", episode if each.when == "reset" else 0).uniform(
            each.low, each.high, size=(contents.worlds, *np.shape(each.low))
        )
        for key, each in contents.randomizations.items()
    }
