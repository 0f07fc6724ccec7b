"""What a watch has kept of one world, on the host."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.watching.checks import BEFORE_THE_STEP, MODEL_CHANGED, OVERFLOWED, WRITTEN, Check

STATE_FIELDS = ("joint_q", "joint_qd", "body_q", "body_qd")
INPUT_FIELDS = ("joint_f", "joint_target_q", "joint_target_qd", "body_f")


@dataclass(frozen=True)
class Trip:
    """A check that tripped. `element` is a body or a degree of freedom, by its number in the whole model."""

    check: Check
    step: int  # Counted from the stretch's first. It may lie past its last.
    time: float  # Of the program, when that step began.
    element: int
    value: float
    other: float  # The shape that a body overlaps, or the speed of the other worlds.

    @property
    def sample(self) -> int:
        """The state in which it shows."""
        return self.step + (not BEFORE_THE_STEP & 1 << self.check)


@dataclass(frozen=True)
class Stretch:
    """Some steps of one world. The states have one sample more than the inputs: what the last step returned.

    Attributes:
        began: The program's time at the first sample [s].
        marks: For each step, the checks that tripped in it and what was written before it.
        generations: For each step, a number that changes whenever contacts are found anew, or −1 without contacts.
        contact_counts: For each step, of all worlds together.
        fields: The states and inputs, by Newton's names.
        model: This world's part of the model's arrays, as they were at the first trip.
        focus: The trip to explain, if not the worst.
    """

    world: int
    began: float
    dts: Array
    marks: Array
    generations: Array
    contact_counts: Array
    fields: Mapping[str, Array]
    model: Mapping[str, Array]
    trips: tuple[Trip, ...]
    focus: Trip | None = None

    @property
    def steps(self) -> int:
        return len(self.dts)

    @property
    def times(self) -> Array:
        """Of the samples, from 0."""
        return np.concatenate([[0], np.cumsum(self.dts)])

    @property
    def fault(self) -> Trip | None:
        """The trip that the stretch is about: the first blow-up, or else the first of all."""
        blow_ups = (trip for trip in self.trips if trip.check.is_blow_up)
        return self.focus or next(blow_ups, self.trips[0] if self.trips else None)

    @property
    def fault_step(self) -> int:
        """The last step, if there is no fault."""
        return min(self.fault.step if self.fault else self.steps, self.steps - 1)

    def when(self, sample: int) -> str:
        """By the program's clock."""
        return f"{self.began + self.times[sample]:.6g} s"

    def last_step_with(self, marks: int) -> int | None:
        """Up to the fault."""
        found = np.flatnonzero(self.marks[: self.fault_step + 1] & marks)
        return int(found[-1]) if len(found) else None

    @property
    def undisturbed_from(self) -> int:
        """From this step on, the program gave the world nothing but inputs."""
        return self.last_step_with(WRITTEN | MODEL_CHANGED) or 0

    @property
    def has_dropped_rows(self) -> bool:
        """By the time of the fault, and perhaps long before it."""
        return self.last_step_with(OVERFLOWED) is not None

    def from_step(self, first: int) -> "Stretch":
        steps = {name: getattr(self, name)[first:] for name in ("dts", "marks", "generations", "contact_counts")}
        return replace(
            self,
            began=round(self.began + float(self.times[first]), 9),
            fields={name: values[first:] for name, values in self.fields.items()},
            trips=tuple(replace(trip, step=trip.step - first) for trip in self.trips),
            **steps,
        )

    def trip_of(self, *checks: Check) -> Trip | None:
        """The first, up to the fault."""
        return next((trip for trip in self.trips if trip.check in checks and trip.step <= self.fault_step), None)
