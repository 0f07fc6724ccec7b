"""Quaternions, as xyzw."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def rotate(quaternion: ArrayLike, vector: ArrayLike) -> NDArray[Any]:
    """Turn vectors (..., 3) by unit quaternions (..., 4)."""
    q, v = np.asarray(quaternion), np.asarray(vector)
    twice_cross = 2 * np.cross(q[..., :3], v)
    turned: NDArray[Any] = v + q[..., 3:] * twice_cross + np.cross(q[..., :3], twice_cross)
    return turned


def inverse(quaternion: ArrayLike) -> NDArray[Any]:
    return np.asarray(np.multiply(quaternion, (-1, -1, -1, 1)))
