"""The things in a scene, each of which checks its own values."""

import itertools
import math
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from steelviz_replay.errors import shown
from steelviz_solver.errors import SceneError
from steelviz_solver.rotations import rotate
from steelviz_solver.settings.declaration import plain


def _normalized(quaternion: tuple[float, ...]) -> tuple[float, ...]:
    length = math.hypot(*quaternion)
    if length < 1e-6:
        raise ValueError
    return tuple(part / length for part in quaternion)


_Plain = BeforeValidator(plain)
_Number = Annotated[float, Field(ge=-1e9, le=1e9)]
_Length = Annotated[float, Field(ge=1e-6, le=1e6)]
_Positive = Annotated[float, Field(ge=1e-12, le=1e12)]
Vector = Annotated[
    tuple[_Number, _Number, _Number], _Plain, Field(description="three finite numbers, such as (0, 0, 0.5)")
]
Quaternion = Annotated[
    tuple[_Number, _Number, _Number, _Number],
    _Plain,
    AfterValidator(_normalized),
    Field(description="four numbers that are not all zero, such as (0, 0, 0, 1)"),
]


class SceneObject(BaseModel):
    """A field's description completes the sentence "must be ..." in its error."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: Annotated[str, Field(min_length=1, description="text that is not empty")]
    friction: Annotated[float, _Plain, Field(ge=0, le=1e6, description="a number, 0 or more")]
    restitution: Annotated[float, _Plain, Field(ge=0, le=1, description="a number from 0 to 1")]

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            key = str(error.errors()[0]["loc"][0])
            raise SceneError(
                f"{cls.__name__} {shown(values['name'])}: {key} must be {cls.model_fields[key].description}; "
                f"got {shown(values[key])}."
            ) from None


class Ground(SceneObject):
    """An endless horizontal plane."""

    z: Annotated[_Number, _Plain, Field(description="a finite number of metres")]


class Box(SceneObject):
    """A free box. It has a `mass` or a `density`; `overrides` are its own per-body settings."""

    size: Annotated[tuple[_Length, _Length, _Length], _Plain, Field(description="three lengths, each 1e-6 to 1e6 m")]
    pos: Vector
    quat_xyzw: Quaternion
    velocity: Vector
    spin: Vector
    mass: Annotated[_Positive | None, _Plain, Field(description="a positive number of kilograms")]
    density: Annotated[_Positive | None, _Plain, Field(description="a positive number, in kg/m³")]
    overrides: dict[str, Annotated[float, Field(allow_inf_nan=True)]]  # Checked as settings.

    def corners(self) -> NDArray[np.float64]:
        """The eight corners at the start, in the world's frame."""
        signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
        return np.asarray(self.pos + rotate(self.quat_xyzw, signs * self.size))
