"""Giving a robot the values that `fit` found, from the result or from its file."""

import os
from typing import Any, Literal, Protocol, runtime_checkable

from pydantic import BaseModel, ConfigDict, ValidationError

from steelviz_replay.errors import shown
from steelviz_replay.files import PathLike, read_text
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_LOG_MEGABYTES
from steelviz_solver.core.names import listed
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.kinds import Name, NonNegative, Positive
from steelviz_solver.spec.measures import mass_of, with_mass_times

FORMAT, VERSION = "steelviz-fit", 1
FitField = Literal["damping", "armature", "friction", "kp", "kd", "mass"]


@runtime_checkable
class FitResult(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class _Estimate(BaseModel):
    model_config = ConfigDict(defer_build=True)
    target: Name
    field: FitField
    value: NonNegative


class SavedFit(BaseModel):
    """What a robot needs of a fit. The rest of the file is for its reader."""

    model_config = ConfigDict(defer_build=True)
    format: Literal["steelviz-fit"]
    version: Literal[1]
    estimates: dict[str, _Estimate]
    problems: list[str] = []
    values_for: Literal["steel", "robot"] = "robot"
    dt: Positive | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """Those without which a value would have no effect."""
        has_friction = any(each.field == "friction" and each.value for each in self.estimates.values())
        return {"enable_joint_friction": True} if has_friction else {}

    def notes(self, dt: float) -> list[str]:
        notes = [f"its fit had a problem. {problem}" for problem in self.problems]
        if self.values_for == "steel" and self.dt and abs(self.dt - dt) > 1e-3 * dt:
            notes.append(f"its values were fitted at dt={self.dt:.4g}, and the scene has dt={dt:.4g}.")
        return notes


def read_fit(sysid: FitResult | PathLike) -> SavedFit:
    is_file = isinstance(sysid, str | os.PathLike)
    try:
        if isinstance(sysid, str | os.PathLike):
            return SavedFit.model_validate_json(read_text(sysid, max_megabytes=MAX_LOG_MEGABYTES))
        return SavedFit.model_validate(sysid.to_dict() if isinstance(sysid, FitResult) else sysid)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",) and first["type"] != "missing":
            raise SceneError(
                f"{sysid} has version {shown(first['input'])}, and this steelviz reads {VERSION}. Upgrade it."
            ) from None
        where = "".join(f"{part}: " for part in first["loc"])
        raise SceneError(
            f"sysid takes what steelviz.fit returns, or the file that it saved. {sysid if is_file else shown(sysid)} "
            f"is neither ({where}{first['msg']})."
        ) from None


def apply_fit(part: Contents, robot: str, fit: SavedFit) -> None:
    """`part` is the imported file, whose names lack the robot's. The robot may have had another name in the fit."""
    estimates = list(fit.estimates.values())
    robots = list(dict.fromkeys(each.target.partition("/")[0] for each in estimates if "/" in each.target))
    if len(robots) > 1:
        if robot not in robots:
            raise SceneError(f"its sysid is of several robots, {listed(robots)}. Give it the name of one of them.")
        estimates = [each for each in estimates if each.target.startswith(f"{robot}/")]
    for each in estimates:
        try:
            set_fitted(part, each.target.partition("/")[2] or each.target, each.field, each.value)
        except SceneError as error:
            raise SceneError(f"its sysid does not suit this file. {error}") from None


def set_fitted(contents: Contents, target: str, field: str, value: float) -> None:
    """A link's inertia scales with its mass, and a new drive holds the position that its joint starts in."""
    if field == "mass":
        body = contents.body(target)
        if not (value and mass_of(body)):
            raise SceneError(f"The mass of {shown(target)} cannot go from {mass_of(body):g} to {value:g} kg.")
        contents.bodies[body.name] = with_mass_times(body, value / mass_of(body))
        return
    name, axis = contents.axis(target)
    held = {"target": axis.position} if field == "kp" and not axis.kp else {}
    contents.change_axes([(name, {field: value, **held})])
