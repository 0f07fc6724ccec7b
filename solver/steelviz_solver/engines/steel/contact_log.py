"""Recording single contacts: where, in which direction, and how hard."""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.limits import MAX_CONTACTS_A_STEP
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.gap_cost import SMALL_GAP
from steelviz_solver.results.history import ContactHistory
from steelviz_solver.results.pair_contacts import no_pairs, packed
from steelviz_solver.results.trajectory import Contacts


class ContactLog:
    def __init__(self, model: Any, samples: int, sample: Any) -> None:
        self._model, self._sample = model, sample
        self.distances = wp.zeros(model.rigid_contact_max, dtype=float)
        self._points = wp.zeros(model.rigid_contact_max, dtype=wp.vec3)
        self.counts = wp.zeros(samples, dtype=int)
        self._table = wp.zeros((samples, min(model.rigid_contact_max, MAX_CONTACTS_A_STEP), 4), dtype=wp.vec3)
        # With room for every contact, which the readings by pair need: its two shapes, and its force.
        self._pairs = wp.empty((samples, model.rigid_contact_max, 5), dtype=float)
        self.near_and_far = wp.zeros(2, dtype=wp.int64)  # In all steps: what a small gap would find, and the rest.

    def begin(self, keep_every: int) -> None:
        self.near_and_far.zero_()
        self._history = ContactHistory(np.zeros((0, 4, 3), np.float32), self._table.shape[1], keep_every)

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
            outputs=[self.counts, self._table, self._pairs, self.near_and_far],
        )

    def drain(self, samples: slice) -> None:
        is_kept = np.arange(self._table.shape[1]) < self._history.admit(self.counts.numpy()[samples])[:, None]
        self._history.contacts.extend({"table": self._table.numpy()[samples][is_kept]})

    def pairs(self, samples: slice) -> Array:
        counts = self.counts.numpy()[samples]
        if not (most := int(counts.max())):
            return no_pairs(len(counts))
        is_used = np.arange(most) < counts[:, None]
        rows = self._pairs[samples, :most].numpy()[is_used]
        return packed(len(counts), np.nonzero(is_used)[0], rows[:, :2], rows[:, 2:])

    def so_far(self) -> Contacts:
        points, normals, forces, rest = self._history.contacts.filled()["table"].transpose(1, 0, 2)
        return Contacts(
            **self._history.steps.filled(),
            shapes=rest[:, 1:].astype(np.intp),
            points=points,
            normals=normals,
            forces=forces,
            distances=rest[:, 0],
        )
