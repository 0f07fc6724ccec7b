"""The joints of a recorded program, at its frames."""

from typing import Self

from pydantic import model_validator

from steelviz_replay.arrays import PackedFloats
from steelviz_replay.record import Count, Items, Record, check_length, shaped


class Joints(Record):
    """One entry for each axis of a hinge, a slider or a compound joint, in all worlds.

    `positions` and `velocities` are (frames, axes), in radians, or for a `linear` axis in metres. `limits` is
    (axes, 2), and infinite where there are none. `bodies` has the body that each axis carries.
    """

    names: Items[str]
    bodies: Items[Count]
    linear: Items[bool]
    limits: PackedFloats
    positions: PackedFloats
    velocities: PackedFloats

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in ("bodies", "linear"):
            check_length(key, getattr(self, key), "names", len(self.names))
        self.limits = shaped("limits", self.limits, axes=len(self.names), ends=2)
        return self
