"""Recording a shard's single contacts: where, in which direction, and how hard."""

from collections.abc import Sequence
from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.gap_cost import SMALL_GAP
from steelviz_solver.results.contact_history import CONTACT_COLUMNS


class ContactLog:
    def __init__(self, model: Any, first_shape: int, samples: int, sample: Any) -> None:
        self._model, self._first_shape, self._sample = model, first_shape, sample
        self.distances = wp.zeros(model.rigid_contact_max, dtype=float)
        self._points = wp.zeros(model.rigid_contact_max, dtype=wp.vec3)
        self.counts = wp.zeros(samples, dtype=int)
        self._table = wp.empty((samples, model.rigid_contact_max, CONTACT_COLUMNS), dtype=float)
        self.near_and_far = wp.zeros(2, dtype=wp.int64)  # In all steps: what a small gap would find, and the rest.

    def measure(self, state: Any, contacts: Any) -> None:
        """Before the step."""
        newton.eval_rigid_contact_kinematics(
            self._model, state, contacts, out_distance=self.distances, out_point0_world=self._points
        )

    def record(self, contacts: Any, wrenches: Any) -> None:
        """After it."""
        pairs = [contacts.rigid_contact_count, contacts.rigid_contact_shape0, contacts.rigid_contact_shape1]
        geometry = [self._points, contacts.rigid_contact_margin0, contacts.rigid_contact_normal, self.distances]
        wp.launch(
            kernels.record_contacts,
            dim=contacts.rigid_contact_max,
            inputs=[*pairs, self._first_shape, self._sample, *geometry, wrenches, 2 * SMALL_GAP],
            outputs=[self.counts, self._table, self.near_and_far],
        )

    def tables(self, samples: slice) -> list[Array]:
        """One for each sample."""
        counts = self.counts.numpy()[samples].tolist()
        table = self._table
        rows = table.numpy()[samples] if table.device.is_cpu else table[samples, : max(1, *counts)].numpy()
        return [each[:count] for each, count in zip(rows, counts, strict=True)]


def drained(logs: Sequence[ContactLog], samples: slice) -> tuple[Array, Array]:
    """How many contacts each sample has in all shards, and their rows."""
    by_sample = list(zip(*(log.tables(samples) for log in logs), strict=True))
    counts = np.array([sum(map(len, tables)) for tables in by_sample])
    return counts, np.concatenate([table for tables in by_sample for table in tables])
