"""Arrays that grow together, a row at a time."""

from collections.abc import Mapping

import numpy as np

from steelviz_solver.rotations import Array


class History:
    def __init__(self, first_rows: Mapping[str, Array], expected_length: int) -> None:
        self.arrays = {
            name: np.empty((expected_length, *rows.shape[1:]), rows.dtype) for name, rows in first_rows.items()
        }
        self.length = 0
        self.extend(first_rows)

    def extend(self, rows: Mapping[str, Array]) -> None:
        start = self.length
        self.length += len(next(iter(rows.values())))
        for name, array in self.arrays.items():
            if self.length > len(array):
                self.arrays[name] = np.empty((2 * self.length, *array.shape[1:]), array.dtype)
                self.arrays[name][:start] = array[:start]
            self.arrays[name][start : self.length] = rows[name]

    def filled(self) -> dict[str, Array]:
        return {name: array[: self.length] for name, array in self.arrays.items()}
