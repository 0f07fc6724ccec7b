"""The world that an incident is about: its stretch, the names of its parts, and what is usual beside it."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.watching.explicit_pd import Controller, identify
from steelviz_solver.watching.stretch import Stretch


@dataclass(frozen=True)
class Parts:
    """A world's bodies and degrees of freedom, with those that all worlds share. Indices are the world's own.

    Attributes:
        bodies, axes, shapes: Names, as in the incident's scene. Those of shapes are of the whole model's.
        in_model: For "body" and "joint_dof", each one's number in the whole model.
        body_of, coordinate_of, is_linear: For each degree of freedom. That of a free or ball joint has −1.
    """

    bodies: list[str]
    axes: list[str]
    shapes: Mapping[int, str]
    in_model: Mapping[str, Array]
    is_movable: Array
    radii: Array
    body_of: Array
    coordinate_of: Array
    is_linear: Array

    def own(self, kind: str, index: int) -> int:
        return min(int(np.searchsorted(self.in_model[kind], index)), len(self.in_model[kind]) - 1)


@dataclass(frozen=True)
class Subject:
    """Attributes:
    usual_model: Some of the model's arrays, for this world's parts: as most worlds have them, or else as they were.
    usual_inputs: By field, the largest input that three in four worlds stay under.
    contact_room: The size of the program's contact buffer.
    """

    stretch: Stretch
    parts: Parts
    solver: str
    options: Mapping[str, Any]
    worlds: int
    usual_model: Mapping[str, Array]
    is_usual_among_worlds: bool
    usual_inputs: Mapping[str, float]
    contact_room: int | None

    def along_axes(self, name: str) -> Array:
        """A field that has an entry for each coordinate, by degree of freedom. NaN is an axis that has none."""
        places = self.parts.coordinate_of
        return np.where(places >= 0, self.stretch.fields[name][:, places], np.nan)

    @functools.cached_property
    def speeds(self) -> Array:
        """(samples, bodies, 2): each body's speed and spin."""
        twists = self.stretch.fields["body_qd"].astype(float)
        return np.asarray(np.linalg.norm(twists.reshape(*twists.shape[:2], 2, 3), axis=-1))

    @functools.cached_property
    def controller(self) -> Controller | None:
        stretch = self.stretch
        if "joint_f" not in stretch.fields:
            return None
        motion = self.along_axes("joint_q")[:-1], stretch.fields["joint_qd"][:-1]
        return identify(*motion, stretch.fields["joint_f"], stretch.undisturbed_from, stretch.fault_step)
