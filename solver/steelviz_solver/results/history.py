"""Arrays that grow together, a sample at a time, and a run's steps in those."""

from collections.abc import Mapping

import numpy as np

from steelviz_solver.core.arrays import Array


class History:
    def __init__(self, first_rows: Mapping[str, Array], expected_length: int) -> None:
        self.arrays = {
            name: np.empty((expected_length, *samples.shape[1:]), samples.dtype) for name, samples in first_rows.items()
        }
        self.length = 0
        self.extend(first_rows)

    def extend(self, samples: Mapping[str, Array]) -> None:
        start = self.length
        self.length += len(next(iter(samples.values())))
        for name, array in self.arrays.items():
            if self.length > len(array):
                self.arrays[name] = np.empty((2 * self.length, *array.shape[1:]), array.dtype)
                self.arrays[name][:start] = array[:start]
            self.arrays[name][start : self.length] = samples[name]

    def filled(self) -> dict[str, Array]:
        return {name: array[: self.length] for name, array in self.arrays.items()}


class StepHistory:
    """Keeps the start, every `every`th step and the present.

    `recent` has the samples of the last `extend` and the one before them. Those may still be changed.
    """

    def __init__(self, start: Mapping[str, Array], expected_steps: int, every: int) -> None:
        self._every, self._first_recent = every, 0
        # A joint's force is read in the pose that its step started from, which is else in the sample before.
        has_joints = "joint_q" in start and start["joint_q"].size > 0
        self._lagged = ("poses", "joint_q") if every > 1 and has_joints else ()
        self.recent = {name: sample.copy() for name, sample in start.items()}
        self.recent |= {f"{name}_before": start[name].copy() for name in self._lagged}
        self._kept = History(
            {name: sample[:0] for name, sample in self.recent.items()}, kept_samples(expected_steps, every)
        )

    def extend(self, samples: Mapping[str, Array]) -> None:
        self._settle()
        joined = {name: np.concatenate([self.recent[name], new]) for name, new in samples.items()}
        for name in self._lagged:
            joined[f"{name}_before"] = np.concatenate([self.recent[f"{name}_before"], joined[name][:-1]])
        self.recent = joined

    def latest(self) -> dict[str, Array]:
        """The last two steps, or at the start the only one."""
        return {name: samples[-2:].copy() for name, samples in self.recent.items()}

    def kept(self) -> dict[str, Array]:
        """Views, whose last samples a later `extend` may write over."""
        length = self._kept.length
        self._kept.extend(self._due())
        self._kept.extend({name: samples[-1:] for name, samples in self.recent.items()})
        arrays, self._kept.length = self._kept.filled(), length
        return arrays

    def _due(self) -> dict[str, Array]:
        return {
            name: samples[-self._first_recent % self._every : -1 : self._every] for name, samples in self.recent.items()
        }

    def _settle(self) -> None:
        self._kept.extend(self._due())
        self._first_recent += len(next(iter(self.recent.values()))) - 1
        self.recent = {name: samples[-1:] for name, samples in self.recent.items()}


def kept_samples(steps: int, every: int) -> int:
    return -(-steps // every) + 1
