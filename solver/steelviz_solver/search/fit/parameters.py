"""What is to be fitted: from the user's names to fields of joints and links."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.core.limits import MAX_FIT_PARAMETERS
from steelviz_solver.scene.sysid import FitField
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.measures import mass_of
from steelviz_solver.spec.patterns import find

Wanted = str | Iterable[str] | Mapping[str, tuple[float, float] | None]
FIELDS = get_args(FitField)
# Of a hinge, and of a slider.
_UNITS = {
    "damping": ("N·m·s/rad", "N·s/m"),
    "armature": ("kg·m²", "kg"),
    "friction": ("N·m", "N"),
    "kp": ("N·m/rad", "N/m"),
    "kd": ("N·m·s/rad", "N·s/m"),
}
_LEAST_MASS = 1e-3  # Of the scene's.


@dataclass(frozen=True)
class Parameter:
    """`name` is as short as it can be, such as "knee.damping". `start` is the scene's value."""

    name: str
    target: str
    field: FitField
    unit: str
    start: float
    low: float
    high: float


@dataclass(frozen=True)
class Wish:
    """One of the user's names, taken apart."""

    subject: str
    pattern: str | None
    field: FitField
    bounds: tuple[float, float] | None


def wishes_of(wanted: Wanted) -> list[Wish]:
    texts = [wanted] if isinstance(wanted, str) else list(wanted) if isinstance(wanted, Iterable) else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise SteelvizError(f'Name what to fit, such as ["damping", "elbow.friction"]; got {shown(wanted)}.')
    wishes = []
    for text in texts:
        subject = f"Fitting {shown(text)}"
        *pattern, spelt = re.split(r"[./:](?=[^./:]*$)", text.strip())
        field: Any = spelt.casefold().removeprefix("joint_")
        if field not in FIELDS:
            raise SteelvizError(
                f"{subject}: {shown(spelt)} cannot be fitted.{did_you_mean(spelt, FIELDS)} These can: "
                f"{', '.join(FIELDS)}. For one joint or link, write 'elbow.damping'."
            )
        bounds = wanted[text] if isinstance(wanted, Mapping) else None
        if bounds is not None:
            bounds = kinds.INTERVAL.check(bounds, subject, "its bounds")
            if not 0 <= bounds[0] < bounds[1]:
                raise SteelvizError(f"{subject}: its bounds must rise from 0 or more; got {shown(bounds)}.")
        wishes.append(Wish(subject, pattern[0] if pattern else None, field, bounds))
    return wishes


def parameters_of(
    wishes: Iterable[Wish], contents: Contents, logged: Collection[str], unpowered: Collection[str]
) -> list[Parameter]:
    """A field alone is that of each `logged` axis. The drives of the `unpowered` axes are off."""
    found: dict[tuple[str, str], Parameter] = {}
    for wish in wishes:
        subject, field = wish.subject, wish.field
        targets = _targets(wish.pattern, field, contents, logged, subject)
        if field in ("kp", "kd") and not (targets := [name for name in targets if name not in unpowered]):
            raise SteelvizError(f"{subject}: the log gives efforts, so the drive plays no part. Log its targets.")
        for target in targets:
            if (target, field) not in found or wish.bounds:
                found[target, field] = _parameter(target, field, contents, *(wish.bounds or (0.0, math.inf)))
    if len(found) > MAX_FIT_PARAMETERS:
        raise SteelvizError(
            f"{len(found)} parameters are past the limit of {MAX_FIT_PARAMETERS}. Fit a limb at a time."
        )
    return list(found.values())


def short_name(name: str, names: Iterable[str]) -> str:
    """Without its robot's name, unless another has the same rest."""
    rest = name.partition("/")[2]
    return rest if rest and sum(f"/{each}".endswith(f"/{rest}") for each in names) == 1 else name


def _targets(pattern: str | None, field: str, contents: Contents, logged: Collection[str], subject: str) -> list[str]:
    axes, matches = contents.axes(), None if pattern is None else find(contents, pattern, subject)
    if field == "mass":
        names = matches.bodies if matches else [axes[name][0].child for name in logged]
        targets = [
            name for name in names if contents.bodies[name].motion == "dynamic" and mass_of(contents.bodies[name])
        ]
    else:
        chosen = [name for name, (joint, at) in axes.items() if not matches or (joint.name, at) in matches.axes]
        targets = chosen if matches else [name for name in chosen if name in logged]
    if not targets:
        what = "moving link that has a mass" if field == "mass" else "hinge or slider"
        raise SteelvizError(f"{subject}: it names no {what}. `scene.summary()` lists what there is.")
    return targets


def _parameter(target: str, field: FitField, contents: Contents, low: float, high: float) -> Parameter:
    if field == "mass":
        start, name = mass_of(contents.bodies[target]), short_name(target, contents.bodies)
        return Parameter(f"{name}.mass", target, field, "kg", start, low or _LEAST_MASS * min(start, high), high)
    axis, name = contents.axis(target)[1], short_name(target, contents.axes())
    return Parameter(f"{name}.{field}", target, field, _UNITS[field][axis.linear], getattr(axis, field), low, high)
