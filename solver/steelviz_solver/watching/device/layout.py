"""Where each array lies in a row of the ring, and in the copy that is kept of one world."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.arrays import Array
from steelviz_solver.importers.newton_world import KIND_OF, array_of, members, world_starts
from steelviz_solver.watching.checks import KEPT, STEPS_AFTER
from steelviz_solver.watching.device.arrays import HEADER
from steelviz_solver.watching.stretch import INPUT_FIELDS

FEWEST_STEPS = 8
_KINDS = ("world", "body", "shape", "joint", "joint_coord", "joint_dof")
_SLOTS = 2 * KEPT + 1


class Field(NamedTuple):
    kind: int  # Of element, as a row of `starts`.
    width: int  # Numbers for an element.
    in_ring: int
    in_slot: int


class Layout:
    """Attributes:
    starts: For each kind of element, where each world's begin.
    ring, model: The fields of a step, and those of the model, by Newton's names.
    """

    def __init__(self, model: Any, *, in_joint_space: bool) -> None:
        self.starts = np.array([world_starts(model, kind) for kind in _KINDS])
        own = np.diff(self.starts[:, :-1], axis=1)
        self.worlds_are_alike = bool((own == own[:, :1])[[_KINDS.index("body"), _KINDS.index("joint_dof")]].all())
        self._largest = self.starts[:, -1] - own.sum(axis=1) + own.max(axis=1)
        self._items: dict[str, tuple[Any, tuple[int, ...]]] = {
            "header": (np.float32, (HEADER,)),
            "body_f": (np.float32, (6,)),
        }
        for name in KIND_OF:
            if (array := array_of(model, name)) is not None and array.size:
                sample = array[:1].numpy()
                self._items[name] = sample.dtype, sample.shape[1:]
        state = ("joint_q", "joint_qd", "body_q") if in_joint_space else ("body_q", "body_qd")
        self.ring, self.ring_width, self.slot_width = self._placed(["header", *state, *INPUT_FIELDS])
        # Whole numbers are the model's structure, which a program does not change.
        numbers = [name for name in KIND_OF if self._items.get(name, [None])[0] == np.float32]
        self.model, _, self.model_width = self._placed(numbers)

    def _placed(self, names: list[str]) -> tuple[dict[str, Field], int, int]:
        fields, in_ring, in_slot = {}, 0, 0
        for name in (name for name in names if name in self._items):
            kind = _KINDS.index((KIND_OF | {"header": "world", "body_f": "body"})[name])
            fields[name] = field = Field(kind, int(np.prod(self._items[name][1])), in_ring, in_slot)
            in_ring += field.width * int(self.starts[kind, -1])
            in_slot += field.width * int(self._largest[kind])
        return fields, in_ring, in_slot

    def steps_within(self, asked: int, room: int, megabytes: float) -> int:
        """How many fit into `room` bytes, with the slots that go with them."""
        for_a_step, for_the_rest = 4 * (self.ring_width + _SLOTS * self.slot_width), 4 * _SLOTS * self.slot_width
        fitting = min((room - for_the_rest * STEPS_AFTER - 4) // for_a_step, (2**31 - 1) // (4 * self.ring_width))
        if fitting < FEWEST_STEPS:
            needed = megabytes + ((FEWEST_STEPS - fitting) * for_a_step) / 2**20
            raise SteelvizError(
                f"{megabytes:g} MB cannot hold {FEWEST_STEPS} steps of this model. "
                f"Give megabytes={np.ceil(needed):g} or more."
            )
        return min(asked, fitting)

    def of_world(self, table: Array, fields: Mapping[str, Field], world: int) -> dict[str, Array]:
        """Copies of a slot's fields, from the last axis of `table`."""
        found = {}
        for name, field in fields.items():
            count, (dtype, shape) = len(members(self.starts[field.kind], world)), self._items[name]
            words = table[..., field.in_slot : field.in_slot + count * field.width].copy()
            found[name] = words.view(dtype).reshape(*table.shape[:-1], count, *shape)
        return found

    def of_all_worlds(self, row: Array, name: str) -> Array:
        """As `by_world`, from a row of the ring."""
        field = self.ring[name]
        return by_world(row[field.in_ring :][: field.width * self.starts[field.kind, -1]], self.starts[field.kind])


def by_world(values: Array, starts: Array) -> Array:
    """(worlds, numbers): each world's own, without what all share. It has no rows unless the worlds are alike."""
    counts = np.diff(starts[:-1])
    if not counts[0] or (counts != counts[0]).any():
        return np.zeros((0, 0))
    return values.reshape(starts[-1], -1)[starts[0] : starts[-2]].reshape(len(counts), -1)
