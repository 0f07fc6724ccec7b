"""Device buffers that hold every step, and the launches that fill them from inside the graph."""

from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.engines.steel import kernels
from steelviz_solver.trajectory import Trajectory


class Recording:
    def __init__(self, model: Any, contacts: Any, observed: Any, steps: int) -> None:
        self._model, self._contacts, self._observed = model, contacts, observed
        shape = (steps + 1, model.body_count)
        self._poses = wp.zeros(shape, dtype=wp.transform)
        self._twists = wp.zeros(shape, dtype=wp.spatial_vector)
        self._forces = wp.zeros(shape, dtype=wp.vec3)
        self._depths = wp.zeros(shape, dtype=float)
        self._awake = wp.zeros(shape, dtype=wp.bool)
        # A graph's arguments are frozen, so the row to write is counted on the device. With a count for
        # each body, no thread waits for another.
        self._rows_written = wp.zeros(model.body_count, dtype=int)
        self._distances = wp.zeros(contacts.rigid_contact_max, dtype=float)
        self._awake_now = observed.body_awake
        if self._awake_now is None:
            self._awake_now = wp.ones(model.body_count, dtype=wp.bool)

    def bodies(self, state: Any) -> None:
        """Append a row."""
        wp.launch(
            kernels.record_bodies,
            dim=self._model.body_count,
            inputs=[state.body_q, state.body_qd, self._awake_now],
            outputs=[self._rows_written, self._poses, self._twists, self._awake],
        )

    def overlaps(self, state: Any) -> None:
        """Add the depths of freshly found contacts to the last row."""
        newton.eval_rigid_contact_kinematics(self._model, state, self._contacts, out_distance=self._distances)
        self._for_each_contact(kernels.record_overlaps, self._distances, self._depths)

    def forces(self) -> None:
        """Add the forces of the step just solved to the row that comes next."""
        self._for_each_contact(kernels.record_forces, self._observed.contact_f, self._forces)

    def _for_each_contact(self, kernel: Any, source: Any, target: Any) -> None:
        contacts = self._contacts
        pairs = [contacts.rigid_contact_count, contacts.rigid_contact_shape0, contacts.rigid_contact_shape1]
        wp.launch(
            kernel,
            dim=contacts.rigid_contact_max,
            inputs=[*pairs, self._model.shape_body, self._rows_written, source],
            outputs=[target],
        )

    def trajectory(self) -> Trajectory:
        forces, awake = self._forces.numpy(), self._awake.numpy()
        # Steel solves no rows for a sleeper and reports no force, yet its support has not gone away.
        for row in np.flatnonzero(~awake[1:].all(axis=1)) + 1:
            unsolved = ~awake[row] & ~forces[row].any(axis=1)
            forces[row, unsolved] = forces[row - 1, unsolved]
        return Trajectory(
            poses=self._poses.numpy(),
            twists=self._twists.numpy(),
            contact_forces=forces,
            penetrations=self._depths.numpy(),
            awake=awake,
        )
