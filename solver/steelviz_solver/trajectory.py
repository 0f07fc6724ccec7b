"""What an engine hands back."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats
from steelviz_replay.format import Shape
from steelviz_solver.settings import Settings


@dataclass(frozen=True)
class Bodies:
    """What does not change during a run. The first axis is the body."""

    names: tuple[str, ...]
    mass: Floats
    inertia: Floats  # (bodies, 3, 3), about the centre of mass, in the body's frame
    center_of_mass: Floats  # (bodies, 3), in the body's frame
    shapes: list[Shape]


@dataclass(frozen=True)
class Trajectory:
    """The start and every step. The first two axes are (steps + 1, bodies)."""

    poses: Floats  # position, quaternion
    twists: Floats  # velocity of the centre of mass, spin
    contact_forces: Floats
    penetrations: Floats
    awake: NDArray[np.bool_]


@dataclass(frozen=True)
class Outcome:
    bodies: Bodies
    trajectory: Trajectory
    settings: Settings  # with the capacities that were used
    device_name: str
    wall_seconds: float
    overflow: tuple[str, ...]  # a message for each capacity that was too small
    watermarks: Mapping[str, int]
    notes: tuple[str, ...]
