"""Recording every step: from inside the graph into a small device buffer, and from there to the host."""

from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.contact_log import ContactLog
from steelviz_solver.results.history import StepHistory
from steelviz_solver.results.pair_contacts import carried_over, no_pairs
from steelviz_solver.results.trajectory import Trajectory

# Steps that the device buffers hold. An overflow wastes at most this many.
BATCH = 32


class Recording:
    """A sample holds one step: the overlaps that it started from, its forces, and the state that it ended in."""

    def __init__(self, model: Any, solver: Any, observed: Any, has_joints: bool) -> None:
        self._model, self._solver, self._observed, self._has_joints = model, solver, observed, has_joints
        bodies = (BATCH, model.body_count)
        self._buffers = {
            "poses": wp.zeros(bodies, dtype=wp.transform),
            "twists": wp.zeros(bodies, dtype=wp.spatial_vector),
            "contact_forces": wp.zeros(bodies, dtype=wp.vec3),
            "awake": wp.ones(bodies, dtype=wp.bool),
            "joint_q": wp.zeros((BATCH, model.joint_coord_count * has_joints), dtype=float),
            "joint_qd": wp.zeros((BATCH, model.joint_dof_count * has_joints), dtype=float),
            "joint_wrenches": wp.zeros((BATCH, model.body_count * has_joints), dtype=wp.spatial_vector),
            "joint_commands": wp.zeros((BATCH, model.joint_dof_count * has_joints), dtype=wp.vec3),
            "penetrations": wp.zeros(bodies, dtype=float),
            "overflowed": wp.zeros(BATCH, dtype=wp.bool),
        }
        self._coordinates = wp.array(_coordinates_of_dofs(model), dtype=int) if has_joints else None
        # A graph's arguments are frozen, so the sample to write is counted on the device.
        self.sample = wp.zeros(1, dtype=int)
        self.contacts = ContactLog(model, BATCH, self.sample)
        self._first_sample = {name: buffer.numpy()[:1].copy() for name, buffer in self._buffers.items()}
        self._first_sample["pair_contacts"], self._shape_body = no_pairs(1), model.shape_body.numpy()

    def begin(self, start: Any, expected_steps: int, keep_every: int) -> None:
        """Start a new history. Runs that were made from the old one keep it."""
        self._times: list[float] = []  # Of the samples that have been written or promised.
        self._drained = 0
        self._history = StepHistory({"time": np.zeros(1), **self._first_sample}, expected_steps, keep_every)
        self.contacts.begin(keep_every)
        self._rewind()
        self.amend(start)

    def make_room(self, times: Array) -> int:
        """The sample at which the steps that end at `times` will start."""
        if len(self._times) + len(times) > BATCH:
            self._rewind()
        self._times += times.tolist()
        return len(self._times) - len(times)

    def overlaps(self, state: Any, contacts: Any) -> None:
        self.contacts.measure(state, contacts)
        self._for_each_contact(kernels.record_overlaps, contacts, self.contacts.distances, "penetrations")

    def commands(self, control: Any) -> None:
        if dofs := self._buffers["joint_commands"].shape[1]:
            inputs = [self.sample, self._coordinates, control.joint_target_q, control.joint_target_qd, control.joint_f]
            wp.launch(kernels.record_commands, dim=dofs, inputs=inputs, outputs=[self._buffers["joint_commands"]])

    def step(self, state: Any, contacts: Any) -> None:
        """Complete the sample, and move on to the next."""
        self._for_each_contact(kernels.record_forces, contacts, self._observed.contact_f, "contact_forces")
        self.contacts.record(contacts, self._observed.contact_f)
        sources = {"poses": state.body_q, "twists": state.body_qd, "awake": self._observed.body_awake}
        if self._has_joints:
            sources |= {
                "joint_q": state.joint_q,
                "joint_qd": state.joint_qd,
                "joint_wrenches": self._observed.body_parent_f,
            }
        for name, source in sources.items():
            if source is not None and len(source):
                wp.launch(
                    kernels.RECORDERS[source.dtype],
                    dim=len(source),
                    inputs=[self.sample, source],
                    outputs=[self._buffers[name]],
                )
        losses = [self._solver.constraint_overflow, contacts.rigid_contact_count, contacts.rigid_contact_max]
        wp.launch(kernels.finish_sample, dim=1, inputs=losses, outputs=[self._buffers["overflowed"], self.sample])

    def amend(self, state: Any) -> None:
        """The present state was set from outside."""
        self._drain()
        values = {"poses": state.body_q, "twists": state.body_qd}
        values |= {"joint_q": state.joint_q, "joint_qd": state.joint_qd} if self._has_joints else {}
        for name, array in values.items():
            self._history.recent[name][-1] = array.numpy()

    def forget_forces(self, bodies: Array) -> None:
        """These bodies are at a start, which no step has led to."""
        self.contacts.history.start_again(bodies)
        recent = self._history.recent
        recent["contact_forces"][-1, bodies], recent["awake"][-1, bodies] = 0, True
        pairs = recent["pair_contacts"]
        pairs[-1] = carried_over(b"", pairs[-1], np.append(bodies, False)[self._shape_body])
        if self._has_joints:
            recent["joint_wrenches"][-1, bodies] = 0
            # A joint's force is read in the pose of the sample before, which may not have been finite.
            for name in ("poses", "joint_q"):
                if f"{name}_before" in recent:
                    before = recent[f"{name}_before"][-1]
                    np.copyto(before, recent[name][-1], where=~np.isfinite(before))

    def latest(self) -> Trajectory:
        self._drain()
        return Trajectory(**self._history.latest())

    def trajectory(self, state: Any, contacts: Any) -> Trajectory:
        """`contacts` are those of `state`, the present."""
        self._rewind()
        self.overlaps(state, contacts)
        self._history.recent["penetrations"][-1] = self._buffers["penetrations"].numpy()[0]
        self._buffers["penetrations"].zero_()
        return Trajectory(**self._history.kept())

    def _for_each_contact(self, kernel: Any, contacts: Any, source: Any, name: str) -> None:
        pairs = [contacts.rigid_contact_count, contacts.rigid_contact_shape0, contacts.rigid_contact_shape1]
        inputs = [*pairs, self._model.shape_body, self.sample, source]
        wp.launch(kernel, dim=contacts.rigid_contact_max, inputs=inputs, outputs=[self._buffers[name]])

    def _rewind(self) -> None:
        self._drain()
        self._times, self._drained = [], 0
        for array in (
            self.sample,
            self.contacts.counts,
            self._buffers["contact_forces"],
            self._buffers["penetrations"],
        ):
            array.zero_()

    def _drain(self) -> None:
        samples = slice(self._drained, len(self._times))
        if samples.start == samples.stop:
            return
        self._drained = samples.stop
        self._history.extend(
            {"time": np.array(self._times[samples]), "pair_contacts": self.contacts.drain(samples)}
            | {name: buffer.numpy()[samples] for name, buffer in self._buffers.items()}
        )
        recent = self._history.recent
        recent["penetrations"][:-1] = recent["penetrations"][1:]  # They were measured before their step.
        recent["overflowed"][:] = np.logical_or.accumulate(recent["overflowed"])
        # Steel solves no rows for a sleeper and reports no force, yet its support has not gone away.
        forces, pairs, awake = recent["contact_forces"], recent["pair_contacts"], recent["awake"]
        for sample in np.flatnonzero(~awake[1:].all(axis=1)) + 1:
            unsolved = ~awake[sample] & ~forces[sample].any(axis=1)
            forces[sample, unsolved] = forces[sample - 1, unsolved]
            pairs[sample] = carried_over(pairs[sample - 1], pairs[sample], np.append(unsolved, False)[self._shape_body])


def _coordinates_of_dofs(model: Any) -> Array:
    """The place of each in `joint_q`."""
    q_start, qd_start = model.joint_q_start.numpy(), model.joint_qd_start.numpy()
    return np.asarray(np.arange(model.joint_dof_count) + np.repeat((q_start - qd_start)[:-1], np.diff(qd_start)))
