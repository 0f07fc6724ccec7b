"""The keywords that all objects share, and their checks."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError, SettingsError
from steelviz_solver.core.rotations import IDENTITY_QUAT, as_tuple, from_rpy
from steelviz_solver.scene.materials import find_material
from steelviz_solver.settings import Settings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents

COLORS = {
    "black": "#2b2b2b",
    "blue": "#2a8fd0",
    "brown": "#8c5a2b",
    "gray": "#98a1ae",
    "green": "#009e73",
    "grey": "#98a1ae",
    "orange": "#e69f00",
    "pink": "#cc79a7",
    "purple": "#8a63c7",
    "red": "#d5402b",
    "white": "#f5f5f5",
    "yellow": "#f0e442",
}
ORIENTATIONS = ("quat_xyzw", "quat_wxyz", "rpy")


class Keywords(TypedDict, total=False):
    """`pos` may be a list with one position for each world. `rpy` is in radians."""

    pos: ArrayLike
    quat_xyzw: ArrayLike
    quat_wxyz: ArrayLike
    rpy: ArrayLike
    velocity: ArrayLike
    spin: ArrayLike
    material: str
    mass: float
    density: float
    friction: float
    restitution: float
    color: str | Sequence[float]
    contact_gap: float
    static: bool
    kinematic: bool
    max_depenetration_velocity: float | str
    linear_damping: float
    angular_damping: float
    max_linear_velocity: float | str
    max_angular_velocity: float | str


_KINDS = {
    "velocity": kinds.VECTOR,
    "spin": kinds.VECTOR,
    "mass": kinds.POSITIVE,
    "density": kinds.POSITIVE,
    "friction": kinds.NON_NEGATIVE,
    "restitution": kinds.SHARE,
    "contact_gap": kinds.NON_NEGATIVE,
    "static": kinds.SWITCH,
    "kinematic": kinds.SWITCH,
}
_FOR_FREE_BODIES = (
    "mass",
    "density",
    "linear_damping",
    "angular_damping",
    "max_linear_velocity",
    "max_angular_velocity",
)
_NO_USE = {
    "kinematic": _FOR_FREE_BODIES,
    "static": (*_FOR_FREE_BODIES, "velocity", "spin", "max_depenetration_velocity"),
}


@dataclass(frozen=True)
class Choices:
    """Checked keywords. What is None or missing here leaves an object as it was."""

    subject: str
    pose: Any
    shifts: Any
    velocity: Any
    spin: Any
    motion: str | None
    mass: float | None
    density: float | None
    surface: dict[str, Any]  # Changes to each geom.
    overrides: dict[str, Any]


def choices_of(
    given: Mapping[str, Any],
    subject: str,
    contents: Contents,
    allowed: Collection[str] = Keywords.__annotations__,
    *,
    has_joints: bool = False,
) -> Choices:
    for key in given:
        if key not in allowed:
            hint = did_you_mean(key, allowed)
            raise SceneError(f"{subject} has no keyword {shown(key)}.{hint} It takes {', '.join(allowed)}.")
    given = {key: value for key, value in given.items() if value is not None}
    values = {key: kind.check(given[key], subject, key) for key, kind in _KINDS.items() if key in given}
    # A mechanism's links still move when its base does not.
    motion = _motion(values, given.keys() & {"velocity", "spin"} if has_joints else given, subject)
    if "mass" in values and "density" in values:
        raise SceneError(f"{subject} has both a mass and a density. Give one of them.")
    if "material" in given:
        values = dict(find_material(contents, given["material"], subject)) | values
    if "color" in given:
        values["color"] = _color(given["color"], subject)
    positions = positions_of(given.get("pos", (0, 0, 0)), subject)
    return Choices(
        subject=subject,
        pose=(*positions[0], *(orientation_of(given, subject) or IDENTITY_QUAT)),
        shifts=tuple(map(as_tuple, np.subtract(positions, positions[0]))) if len(positions) > 1 else (),
        velocity=values.get("velocity"),
        spin=values.get("spin"),
        motion=motion,
        mass=values.get("mass"),
        density=values.get("density"),
        surface={key: values[key] for key in ("friction", "restitution", "contact_gap", "color") if key in values},
        overrides=checked_overrides({key: given[key] for key in Settings.per_body_keys() if key in given}, subject),
    )


def checked_overrides(values: Mapping[str, Any], subject: str) -> dict[str, Any]:
    for key in values.keys() - Settings.per_body_keys():
        raise SceneError(f"{subject}: a body can override {', '.join(Settings.per_body_keys())}, but not {shown(key)}.")
    try:
        return Settings(**values).to_dict() if values else {}
    except SettingsError as error:
        raise SettingsError(f"{subject}: {error}") from None


def positions_of(value: Any, subject: str, key: str = "pos") -> list[Any]:
    """One vector, or one for each world."""
    several = isinstance(value, list | tuple | np.ndarray) and np.asarray(value, dtype=object).ndim == 2 and len(value)
    return [kinds.VECTOR.check(each, subject, key) for each in (value if several else [value])]


def orientation_of(given: Mapping[str, Any], subject: str) -> Any:
    """A unit quaternion xyzw from whichever of the three spellings was given, or None."""
    keys = [key for key in ORIENTATIONS if given.get(key) is not None]
    if len(keys) > 1:
        raise SceneError(f"{subject} has two orientations, {keys[0]} and {keys[1]}. Give one of them.")
    if not keys:
        return None
    (key,) = keys
    if key == "rpy":
        return as_tuple(from_rpy(kinds.VECTOR.check(given[key], subject, key)))
    parts = kinds.unit_length(kinds.QUATERNION.check(given[key], subject, key), subject, key)
    return (*parts[1:], parts[0]) if key == "quat_wxyz" else parts


def _motion(values: Mapping[str, Any], given: Collection[str], subject: str) -> str | None:
    chosen = [motion for motion in ("static", "kinematic") if values.get(motion)]
    if len(chosen) > 1:
        raise SceneError(f"{subject} is both static and kinematic. Choose one: kinematic bodies can be moved.")
    for motion in chosen:
        for key in _NO_USE[motion]:
            if key in given:
                raise SceneError(f"{subject} is {motion}, so {key} would have no effect. Leave it out.")
        return motion
    return "dynamic" if values.get("static") is False else None


def _color(value: Any, subject: str) -> str:
    if isinstance(value, str):
        text = COLORS.get(value.lower(), value.lower())
        if re.fullmatch("#([0-9a-f]{3}){1,2}", text):
            return text if len(text) == 7 else re.sub(r"\w", r"\g<0>\g<0>", text)
    kind = kinds.Kind(
        tuple[kinds.Share, kinds.Share, kinds.Share],
        f"'#rrggbb', three numbers from 0 to 1, or one of {', '.join(COLORS)}",
    )
    return "#" + "".join(f"{round(255 * part):02x}" for part in kind.check(value, subject, "color"))
