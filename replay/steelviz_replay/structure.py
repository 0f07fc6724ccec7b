"""How a variant's bodies are joined, their inertias, and what each joint did. `site/replays.md` has the columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from steelviz_replay.arrays import Floats, PackedFloats
from steelviz_replay.record import Count, Items, Record, check_times
from steelviz_replay.states import check_table, deflated, inflated, rounded

BODY_COLUMNS = 25  # parent, kind of joint, its frame in the parent 7 and in the body 7, centre of mass 3, inertia 6
AXIS_COLUMNS = 11  # body, name, whether it slides, direction 3, limits 2, effort limits 2, speed limit
NO_BOUND = 1e6  # What Newton gives a joint for an effort limit or a speed limit where it has none.
Array = NDArray[Any]
Quantity = Literal["position", "target", "velocity", "target_velocity", "effort", "load"]

# Significant bits, and the finest step in SI units. The noise below those would not compress.
_PRECISION: dict[Quantity, tuple[int, float]] = {
    "position": (14, 2**-18),
    "target": (14, 2**-18),
    "velocity": (11, 2**-12),
    "target_velocity": (11, 2**-12),
    "effort": (11, 2**-16),
    "load": (11, 2**-16),
}


class JointKind(IntEnum):
    FREE = 0
    FIXED = 1
    BALL = 2
    AXES = 3


class Structure(Record):
    """`bodies` is deflated (bodies, 25), `axes` (axis_count, 11), and each of `series` (samples, axis_count).

    `unenforced` has "limits" and "speed limits" if the solver was set to ignore those.
    """

    bodies: str
    axis_count: Count
    axes: str
    names: Items[str]
    time: PackedFloats
    series: dict[str, str]
    unenforced: Items[str] = Field(default=[], exclude_if=lambda unenforced: not unenforced)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_times("time", self.time)
        return self

    def table_shapes(self, bodies: int) -> dict[str, tuple[int, ...]]:
        each = {f"series.{name}": (len(self.time), self.axis_count) for name in self.series}
        return {"bodies": (bodies, BODY_COLUMNS), "axes": (self.axis_count, AXIS_COLUMNS), **each}

    def table(self, key: str, bodies: int) -> Floats:
        """`key` is one of `table_shapes`."""
        return inflated(key, self._text(key), self.table_shapes(bodies)[key])

    def check_tables(self, bodies: int) -> None:
        for key, shape in self.table_shapes(bodies).items():
            check_table(key, self._text(key), shape)

    def _text(self, key: str) -> str:
        return {"bodies": self.bodies, "axes": self.axes}.get(key) or self.series.get(key.partition(".")[2], "")


@dataclass(frozen=True)
class CarryingJoints:
    """The joint by which each of `child` hangs on its parent, or with −1 on the world."""

    parent: Array
    child: Array
    kind: Array
    parent_frame: Array
    child_frame: Array


@dataclass(frozen=True)
class JointAxes:
    """The axes of hinges, sliders and compound joints, a joint's in their order. Limits are (axes, 2)."""

    names: Sequence[str]
    body: Array
    is_linear: Array
    direction: Array
    limits: Array
    effort_limits: Array
    speed_limit: Array


def packed_structure(
    centers: Array,
    inertias: Array,
    joints: CarryingJoints,
    axes: JointAxes,
    time: Array,
    series: Mapping[Quantity, Array],
    unenforced: Sequence[str] = (),
) -> Structure:
    """A series that is known for no axis is left out."""
    bodies = np.zeros((len(centers), BODY_COLUMNS), np.float32)
    bodies[:, [0, 8, 15]] = -1, 1, 1
    bodies[joints.child, :16] = np.column_stack([joints.parent, joints.kind, joints.parent_frame, joints.child_frame])
    bodies[:, 16:] = np.column_stack([centers, inertias[:, [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]])
    numbers = {name: number for number, name in enumerate(dict.fromkeys(axes.names))}
    bounds = np.column_stack([axes.limits, axes.effort_limits, axes.speed_limit])
    bounds = np.where(np.abs(bounds) < NO_BOUND, bounds, np.copysign(np.inf, bounds))
    table = np.column_stack([axes.body, [numbers[name] for name in axes.names], axes.is_linear, axes.direction, bounds])
    known = {name: values for name, values in series.items() if not np.isnan(values).all()}
    return Structure(
        bodies=deflated(bodies),
        axis_count=len(table),
        axes=deflated(table.astype(np.float32)),
        names=list(numbers),
        time=np.asarray(time if known else (), np.float32),
        series={name: _packed_series(name, values) for name, values in known.items()},
        unenforced=list(unenforced) if len(table) else [],
    )


@np.errstate(all="ignore")  # A run may have blown up.
def _packed_series(name: Quantity, values: Array) -> str:
    bits, finest = _PRECISION[name]
    return deflated(rounded(values.astype(np.float32)[..., None], bits=bits, finest=finest)[..., 0])


@np.errstate(all="ignore")
def drive_series(
    position: Array, velocity: Array, commands: Sequence[Array], kp: Array, kd: Array, effort_limit: Array
) -> dict[Quantity, Array]:
    """From the position targets, the velocity targets and the efforts that a program gave.

    The effort is the drive's law within its limit, plus the given one. A target that no gain acts on is NaN.
    """
    target, target_velocity, given = commands
    drive = np.where(kp > 0, kp * (target - position), 0) + np.where(kd > 0, kd * (target_velocity - velocity), 0)
    limit = np.where(effort_limit > 0, effort_limit, np.inf)
    return {
        "target": np.where(kp > 0, target, np.nan),
        "target_velocity": np.where((kd > 0) & target_velocity.any(axis=0), target_velocity, np.nan),
        "effort": np.clip(drive, -limit, limit) + given,
    }
