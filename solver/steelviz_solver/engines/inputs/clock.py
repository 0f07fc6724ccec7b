"""The times of a run's steps."""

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
