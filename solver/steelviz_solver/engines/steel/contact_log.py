"""Recording single contacts: where, in which direction, and how hard."""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.gap_cost import SMALL_GAP
from steelviz_solver.results.contact_history import COLLIDERS, CONTACT_COLUMNS, FORCE, ContactHistory
from steelviz_solver.results.pair_contacts import packed


class ContactLog:
    def __init__(self, model: Any, samples: int, sample: Any) -> None:
        self._model, self._sample = model, sample
        self.distances = wp.zeros(model.rigid_contact_max, dtype=float)
        self._points = wp.zeros(model.rigid_contact_max, dtype=wp.vec3)
        self.counts = wp.zeros(samples, dtype=int)
        self._table = wp.empty((samples, model.rigid_contact_max, CONTACT_COLUMNS), dtype=float)
        self.near_and_far = wp.zeros(2, dtype=wp.int64)  # In all steps: what a small gap would find, and the rest.

    def begin(self, keep_every: int) -> None:
        self.near_and_far.zero_()
        self.history = ContactHistory(self._model.shape_body.numpy(), self._model.body_world.numpy(), keep_every)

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
            inputs=[*pairs, self._sample, *geometry, wrenches, 2 * SMALL_GAP],
            outputs=[self.counts, self._table, self.near_and_far],
        )

    def drain(self, samples: slice) -> Array:
        """Returns the sums by pair of these samples."""
        counts = self.counts.numpy()[samples]
        table = np.zeros((0, CONTACT_COLUMNS), np.float32)
        if most := int(counts.max()):
            table = self._table[samples, :most].numpy()[np.arange(most) < counts[:, None]]
        self.history.add(counts, table)
        return packed(len(counts), np.repeat(np.arange(len(counts)), counts), table[:, COLLIDERS], table[:, FORCE])
