"""A grid of heights as triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.arrays import Floats


def grid_triangles(heights: NDArray[Any], half_x: float, half_y: float) -> tuple[Floats, NDArray[np.intp]]:
    """Vertices and faces, with each cell split as Newton splits it. Rows run along x, and follow each other in y."""
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows))
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return np.stack([x, y, heights], axis=-1, dtype=np.float32).reshape(-1, 3), faces.reshape(-1, 3)
