"""Cloth, soft bodies, liquids and rods, as plain data. A scene file holds these as JSON."""

from typing import Annotated, Literal

from pydantic import Field

from steelviz_replay.record import Color
from steelviz_solver.core.limits import MAX_CLOTH_CELLS
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.spec.data import ZERO, Data, Material, Several
from steelviz_solver.spec.kinds import Length, Name, Pose, Positive, Switch, Vector, Whole

ClothAccuracy = Literal["fast", "default", "super"]
LiquidAccuracy = Literal["default", "super"]
Clamp = Literal["start", "end", "both"]
Pin = Literal["-x", "+x", "-y", "+y", "-x-y", "-x+y", "+x-y", "+x+y", "corners"]
Cells = Annotated[Whole, Field(ge=1, le=MAX_CLOTH_CELLS)]


class _Placed(Data):
    name: Name
    pose: Pose = IDENTITY_POSE
    color: Color | None = None


class Cloth(_Placed):
    """A rectangle in its own x-y plane."""

    kind: Literal["cloth"]
    size: tuple[Length, Length]
    cells: tuple[Cells, Cells]
    thickness: Length
    material: Material
    pinned: Several[Pin] = ()
    self_contact: Switch = True
    velocity: Vector = ZERO


class SoftBody(_Placed):
    """`size` is that of the box around it."""

    kind: Literal["soft body"]
    shape: Literal["box", "sphere"]
    size: tuple[Length, Length, Length]
    material: Material
    velocity: Vector = ZERO
    spin: Vector = ZERO


class Liquid(_Placed):
    """At rest, filling a box of `size` or the upright cylinder inside that box."""

    kind: Literal["liquid"]
    shape: Literal["box", "cylinder"]
    size: tuple[Length, Length, Length]


class Pour(_Placed):
    """A round stream along its own −z."""

    kind: Literal["pour"]
    volume: Positive
    rate: Positive
    speed: Positive


Deformable = Cloth | SoftBody | Liquid | Pour


class Rod(Data):
    """Marks the bodies `name/0`, `name/1`, ... as one rod. Each is a capsule along its own z."""

    name: Name
    segments: Annotated[Whole, Field(ge=1)]
    clamp: Clamp | None = None

    @property
    def bodies(self) -> list[str]:
        return [f"{self.name}/{index}" for index in range(self.segments)]
