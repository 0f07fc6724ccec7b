"""Getting inputs into a captured graph: a table with a row for each step, which a kernel copies from."""

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels


class Feed:
    """Values for `places` in a flat array of floats. NaN leaves a place as it is."""

    def __init__(self, places: Array, rows: int, row: Any) -> None:
        self.places, self._row = places.ravel(), row
        self._places = wp.array(self.places, dtype=wp.int32)
        self._rows = np.zeros((rows, places.size), np.float32)
        self._table = wp.zeros(self._rows.shape, dtype=float)

    def load(self, first_row: int, values: Array) -> None:
        self._rows[first_row : first_row + len(values)] = values.reshape(len(values), -1)
        self._table.assign(self._rows)

    def launch(self, target: Any) -> None:
        flat = target if target.dtype == wp.float32 else target.view(wp.float32).flatten()
        wp.launch(kernels.feed, dim=len(self.places), inputs=[self._row, self._table, self._places], outputs=[flat])
