"""The times of a run's steps, and of each world's episode."""

import dataclasses

import numpy as np

from steelviz_solver.core.arrays import Array


@dataclasses.dataclass
class Clock:
    """Counts steps since `dt` last changed, so that times do not depend on how steps were batched."""

    origin: float = 0.0
    dt: float = 0.0
    count: int = 0

    @property
    def now(self) -> float:
        return self.origin + self.count * self.dt

    def advance(self, steps: int, dt: float) -> Array:
        """The present time, and that after each step."""
        if dt != self.dt:
            self.origin, self.dt, self.count = self.now, dt, 0
        self.count += steps
        return self.origin + np.arange(self.count - steps, self.count + 1) * dt


class Episodes:
    """Attributes:
    numbers: For each world, that of its episode, which chooses its draws.
    starts: When each world's episode began. What a scene does over time counts from there.
    """

    def __init__(self, worlds: int, first: int) -> None:
        self.numbers, self.starts = np.full(worlds, first), np.zeros(worlds)

    def begin(self, worlds: Array, time: float) -> None:
        self.numbers[worlds] += 1
        self.starts[worlds] = time
