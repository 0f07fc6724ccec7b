"""Drives, for the engines whose joints have motors."""

from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.spec.data import Axis


def is_driven(axis: Axis) -> bool:
    return bool(axis.kp or axis.kd)


@dataclass(frozen=True)
class Motor:
    """An axis's drive, spring and damping as the one spring that Rapier and Jolt have."""

    axis: Axis

    @property
    def stiffness(self) -> float:
        return self.axis.kp + self.axis.stiffness

    @property
    def damping(self) -> float:
        return self.axis.kd + self.axis.damping

    @property
    def is_on(self) -> bool:
        return bool(self.stiffness or self.damping)

    @property
    def limit(self) -> float | None:
        return self.axis.effort_limit if is_driven(self.axis) else None

    def goals(self, targets: Array) -> Array:
        """From (steps, 3) of the drive's targets to (steps, 2) of the motor's position and velocity."""
        axis = self.axis
        position = (axis.kp * targets[:, 0] + axis.stiffness * axis.rest) / (self.stiffness or 1)
        return np.stack([position, axis.kd * targets[:, 1] / (self.damping or 1)], axis=1)
