"""Rapier and Jolt bound a body's spin by default, which holds small balls and wheels back."""

import numpy as np
from numpy.typing import ArrayLike

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.common.model import RigidModel

_NEAR = 0.95  # The bound is applied before a solve, in which friction then changes the spin a little.


def spin_notes(model: RigidModel, states: Array, bounds: ArrayLike, bound: str) -> tuple[str, ...]:
    """A note if a body spins at its bound [rad/s] in any of `states`. `bound` is the words for that."""
    is_held = (np.linalg.norm(states[..., 10:13], axis=-1) >= _NEAR * np.asarray(bounds)).any(axis=0)
    is_held[model.kinematic] = False
    return (f"A body spins about as fast as {bound}",) if is_held.any() else ()
