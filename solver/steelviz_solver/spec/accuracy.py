"""What the accuracy levels of cloth and liquid mean."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Of SolverVBD, for each step of the run. The substeps are even, so that the solver's two states swap back."""

    substeps: int
    iterations: int


class Fineness(NamedTuple):
    cell: float  # Of SolverImplicitMPM's grid [m].
    stride: int  # Steps of the run for each step of the liquid.

    @property
    def spacing(self) -> float:
        """Of the particles. With fewer than 27 to a cell, the liquid shrinks by a quarter."""
        return self.cell / 3

    @property
    def narrowest_opening(self) -> float:
        """In less than three cells, every cell feels a wall."""
        return 3 * self.cell


CLOTH = {"fast": Effort(4, 2), "default": Effort(4, 4), "super": Effort(8, 5)}
LIQUID = {"default": Fineness(0.01, 2), "super": Fineness(0.006, 1)}
