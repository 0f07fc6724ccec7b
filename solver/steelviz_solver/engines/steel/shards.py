"""Splitting a model's worlds into shards: smaller models that share its memory, and can be stepped on a thread each."""

import copy
import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.cores import usable_cores

LEAST_BODIES = 512  # In a shard. With fewer, waking a thread takes a noticeable share of a step.
_OF_WORLDS = ("body_", "shape_", "joint_", "rigid_body_", "gravity")


@dataclass(frozen=True)
class Shard:
    """Attributes:
    worlds: Its own, among `all_worlds`.
    """

    model: Any
    worlds: range
    all_worlds: int

    @classmethod
    def whole(cls, model: Any) -> "Shard":
        return cls(model, range(worlds := max(1, model.world_count)), worlds)

    @property
    def is_whole(self) -> bool:
        return len(self.worlds) == self.all_worlds

    def part(self, count: int) -> slice:
        """Its part of so many things, of which all worlds have the same number."""
        return slice(count * self.worlds.start // self.all_worlds, count * self.worlds.stop // self.all_worlds)

    def view(self, whole: Any) -> Any:
        """A state, a control or a model's values, as this shard sees them. It is the same memory."""
        if self.is_whole:
            return whole
        own = copy.copy(whole)
        for name, value in vars(whole).items():
            if isinstance(value, newton.Model.AttributeNamespace):
                setattr(own, name, self.view(value))
            elif isinstance(value, wp.array) and len(value):
                setattr(own, name, value[self.part(len(value))])
        return own

    def mask(self, whole: Any) -> Any:
        """Of worlds, as Newton takes it."""
        if self.is_whole or whole is None:
            return whole
        return wp.array(np.append(whole.numpy()[self.part(self.all_worlds)], False), dtype=wp.bool)


def most_shards(bodies: int, worlds: int) -> int:
    return min(bodies // LEAST_BODIES, worlds // 2)


class Splitter:
    """For a model whose worlds are copies of one. `build` makes a model of so many of them."""

    def __init__(self, model: Any, build: Callable[[int], Any]) -> None:
        self._model, self._build = model, functools.cache(build)

    def shards(self) -> list[Shard]:
        model, worlds = self._model, self._model.world_count
        if (most := most_shards(model.body_count, worlds)) < 2 or (count := min(most, usable_cores())) < 2:
            return [Shard.whole(model)]
        ends = [worlds * number // count for number in range(count + 1)]
        shards = [Shard(copy.copy(self._build(b - a)), range(a, b), worlds) for a, b in itertools.pairwise(ends)]
        for shard in shards:
            shard.model.steel = copy.copy(shard.model.steel)
            _share_values(shard, shard.model, model)
            _share_values(shard, shard.model.steel, model.steel)
        return shards


def _share_values(shard: Shard, own: Any, whole: Any) -> None:
    """So that draws and edits reach it. Whole numbers are indices, and stay its own."""
    for name, array in vars(whole).items():
        if not (isinstance(array, wp.array) and len(array) and name.startswith(_OF_WORLDS)):
            continue
        if name == "gravity":  # Its last entry is for bodies of no world, of which there are none.
            own.gravity = array[shard.worlds.start : shard.worlds.start + len(own.gravity)]
        elif array.numpy().dtype.kind in "fb":
            setattr(own, name, array[shard.part(len(array))])
