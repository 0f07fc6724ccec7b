"""What an engine must supply."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.results.contact_history import CONTACT_COLUMNS

TOUCHING = 1e-4  # A contact that is this near [m] counts, although the engine may not say that it pushed.


@dataclass(frozen=True)
class Inputs:
    """For a batch of steps, which is the first axis of each array."""

    dt: float
    targets: Array  # (steps, degrees of freedom, 3): position, velocity and effort
    wrenches: Array  # (steps, moving bodies, 6), at the centre of mass
    kinematic_poses: Array  # (steps + 1, kinematic bodies, 7), starting with the present
    kinematic_twists: Array  # (steps, kinematic bodies, 6)
    activations: Array = field(default_factory=lambda: np.zeros((0, 0)))  # (steps, actuators of the kind "force")

    def of_step(self, step: int) -> "Inputs":
        one, ends = slice(step, step + 1), slice(step, step + 2)
        kinematics = self.kinematic_poses[ends], self.kinematic_twists[one]
        return Inputs(self.dt, self.targets[one], self.wrenches[one], *kinematics, self.activations[one])


@dataclass(frozen=True)
class Steps:
    states: Array  # (steps, moving bodies, 14): pose, twist and whether it is awake, after each step
    contacts: list[Array]  # For each step, the table of those that it started from.
    notes: tuple[str, ...] = ()


class Backend(Protocol):
    knows_forces: bool  # Whether the forces in its tables are whole. If not, they serve only to draw arrows.

    def advance(self, inputs: Inputs) -> Steps: ...
    def put(self, body: int, pose: Array, twist: Array) -> None: ...
    def contacts_now(self, dt: float) -> Array:
        """The table that the next step would start from. Asking for it must not change that step."""


# It takes the model, the run's settings, and each moving body's own.
MakeBackend = Callable[[RigidModel, Any, list[Any]], Backend]


def table_of(rows: object) -> Array:
    return np.array(rows, dtype=float).reshape(-1, CONTACT_COLUMNS)
