"""Getting inputs into a captured graph: a table with a sample for each step, which a kernel copies from."""

from typing import Any

import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.cuda import write_rows


class InputTable:
    """Values for `places` in a flat array of floats. NaN leaves a place as it is."""

    def __init__(self, places: Array, samples: int, sample: Any) -> None:
        self.places, self._sample = places.ravel(), sample
        self._places = wp.array(self.places, dtype=wp.int32)
        self._table = wp.zeros((samples, places.size), dtype=float)

    def load(self, first_sample: int, values: Array) -> None:
        write_rows(self._table, slice(first_sample, first_sample + len(values)), values.reshape(len(values), -1))

    def launch(self, target: Any) -> None:
        flat = target if target.dtype == wp.float32 else target.view(wp.float32).flatten()
        wp.launch(
            kernels.read_inputs, dim=len(self.places), inputs=[self._sample, self._table, self._places], outputs=[flat]
        )
