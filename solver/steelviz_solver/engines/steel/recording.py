"""Recording every step: from inside the graph into a small device buffer, and from there to the host."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel import kernels
from steelviz_solver.engines.steel.contact_log import ContactLog, drained
from steelviz_solver.engines.steel.cuda import read_rows
from steelviz_solver.engines.steel.physics import ShardPhysics
from steelviz_solver.results.contact_history import COLLIDERS, FORCE, ContactHistory
from steelviz_solver.results.history import StepHistory
from steelviz_solver.results.pair_contacts import carried_over, no_pairs, packed
from steelviz_solver.results.trajectory import Trajectory

BATCH = 32  # Steps between two checks for an overflow, which so wastes at most this many.
# Emptying the buffers costs much the same however little they hold, so a small scene's hold several batches.
_MOST_BATCHES, _SMALL = 16, 1024  # Bodies and contacts.


class Recording:
    """A sample holds one step: the overlaps that it started from, its forces, and the state that it ended in."""

    def __init__(self, model: Any, parts: Sequence[ShardPhysics], has_joints: bool) -> None:
        self._model, self._has_joints = model, has_joints
        size = model.body_count + sum(part.contacts.rigid_contact_max for part in parts)
        self.room = room = BATCH * min(max(1, _SMALL // size), _MOST_BATCHES)
        bodies = (room, model.body_count)
        self._buffers = {
            "poses": wp.zeros(bodies, dtype=wp.transform),
            "twists": wp.zeros(bodies, dtype=wp.spatial_vector),
            "contact_forces": wp.zeros(bodies, dtype=wp.vec3),
            "awake": wp.ones(bodies, dtype=wp.bool),
            "joint_q": wp.zeros((room, model.joint_coord_count * has_joints), dtype=float),
            "joint_qd": wp.zeros((room, model.joint_dof_count * has_joints), dtype=float),
            "joint_wrenches": wp.zeros((room, model.body_count * has_joints), dtype=wp.spatial_vector),
            "joint_commands": wp.zeros((room, model.joint_dof_count * has_joints), dtype=wp.vec3),
            "penetrations": wp.zeros(bodies, dtype=float),
            "overflowed": wp.zeros(room, dtype=wp.bool),
        }
        self._coordinates = wp.array(_coordinates_of_dofs(model), dtype=int) if has_joints else None
        # A graph's arguments are frozen, so the sample to write is counted on the device.
        self.sample = wp.zeros(1, dtype=int)
        self._logs = {
            part: ContactLog(part.shard.model, part.shard.part(model.shape_count).start, room, self.sample)
            for part in parts
        }
        self._first_sample = {name: read_rows(buffer, slice(0, 1)).copy() for name, buffer in self._buffers.items()}
        self._first_sample["pair_contacts"], self._shape_body = no_pairs(1), model.shape_body.numpy()

    def begin(self, start: Any, expected_steps: int, keep_every: int) -> None:
        """Start a new history. Runs that were made from the old one keep it."""
        self._times: list[float] = []  # Of the samples that have been written or promised.
        self._drained = 0
        self._history = StepHistory({"time": np.zeros(1), **self._first_sample}, expected_steps, keep_every)
        self.contacts = ContactHistory(self._shape_body, self._model.body_world.numpy(), keep_every)
        for log in self._logs.values():
            log.near_and_far.zero_()
        self._rewind()
        self.amend(start)

    def make_room(self, times: Array) -> int:
        """The sample at which the steps that end at `times` will start."""
        if len(self._times) + len(times) > self.room:
            self._rewind()
        self._times += times.tolist()
        return len(self._times) - len(times)

    def near_and_far(self) -> list[int]:
        """The contacts of all steps so far that a small gap would find, and the others."""
        return list(map(int, np.sum([log.near_and_far.numpy() for log in self._logs.values()], axis=0)))

    def overlaps(self, part: ShardPhysics, state: Any, contacts: Any) -> None:
        """`state` is the shard's own."""
        self._logs[part].measure(state, contacts)
        self._for_each_contact(kernels.record_overlaps, part, contacts, self._logs[part].distances, "penetrations")

    def commands(self, control: Any) -> None:
        if dofs := self._buffers["joint_commands"].shape[1]:
            inputs = [self.sample, self._coordinates, control.joint_target_q, control.joint_target_qd, control.joint_f]
            wp.launch(kernels.record_commands, dim=dofs, inputs=inputs, outputs=[self._buffers["joint_commands"]])

    def solved(self, part: ShardPhysics) -> None:
        """What a shard's solver has observed."""
        observed = part.observed
        self._for_each_contact(kernels.record_forces, part, part.contacts, observed.contact_f, "contact_forces")
        self._logs[part].record(part.contacts, observed.contact_f)
        self._copy(observed.body_awake, self._columns(part, "awake"))
        if self._has_joints:
            self._copy(observed.body_parent_f, self._columns(part, "joint_wrenches"))

    def step(self, state: Any) -> None:
        """Complete the sample, and move on to the next."""
        for name, source in self._arrays_of(state).items():
            self._copy(source, self._buffers[name])
        for part in self._logs:
            losses = [part.solver.constraint_overflow, part.contacts.rigid_contact_count]
            losses += [part.contacts.rigid_contact_max, part.peaks, wp.vec2i(part.pair_room)]
            wp.launch(kernels.record_losses, dim=1, inputs=[self.sample, *losses, self._buffers["overflowed"]])
        wp.launch(kernels.next_sample, dim=1, outputs=[self.sample])

    def amend(self, state: Any) -> None:
        """The present state was set from outside."""
        self._drain()
        for name, array in self._arrays_of(state).items():
            self._history.recent[name][-1] = array.numpy()

    def forget_forces(self, bodies: Array) -> None:
        """These bodies are at a start, which no step has led to."""
        self.contacts.start_again(bodies)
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

    def trajectory(self, measure: Callable[[], None]) -> Trajectory:
        """`measure` finds the `overlaps` of the present."""
        self._rewind()
        measure()
        self._history.recent["penetrations"][-1] = read_rows(self._buffers["penetrations"], slice(0, 1))[0]
        self._buffers["penetrations"].zero_()
        return Trajectory(**self._history.kept())

    def _arrays_of(self, state: Any) -> dict[str, Any]:
        joints = {"joint_q": state.joint_q, "joint_qd": state.joint_qd} if self._has_joints else {}
        return {"poses": state.body_q, "twists": state.body_qd} | joints

    def _columns(self, part: ShardPhysics, name: str) -> Any:
        """Of a buffer that is by body."""
        buffer = self._buffers[name]
        return buffer if part.shard.is_whole else buffer[:, part.shard.part(buffer.shape[1])]

    def _copy(self, source: Any, table: Any) -> None:
        if source is not None and len(source):
            wp.launch(kernels.RECORDERS[source.dtype], dim=len(source), inputs=[self.sample, source], outputs=[table])

    def _for_each_contact(self, kernel: Any, part: ShardPhysics, contacts: Any, source: Any, name: str) -> None:
        pairs = [contacts.rigid_contact_count, contacts.rigid_contact_shape0, contacts.rigid_contact_shape1]
        inputs = [*pairs, part.shard.model.shape_body, self.sample, source]
        wp.launch(kernel, dim=contacts.rigid_contact_max, inputs=inputs, outputs=[self._columns(part, name)])

    def _rewind(self) -> None:
        self._drain()
        self._times, self._drained = [], 0
        sums = (self._buffers[name] for name in ("contact_forces", "penetrations", "overflowed"))
        for array in (self.sample, *sums, *(log.counts for log in self._logs.values())):
            array.zero_()

    def _drain(self) -> None:
        samples = slice(self._drained, len(self._times))
        if samples.start == samples.stop:
            return
        self._drained = samples.stop
        counts, table = drained(list(self._logs.values()), samples)
        self.contacts.add(counts, table)
        sums = packed(len(counts), np.repeat(np.arange(len(counts)), counts), table[:, COLLIDERS], table[:, FORCE])
        self._history.extend(
            {"time": np.array(self._times[samples]), "pair_contacts": sums}
            | {name: read_rows(buffer, samples) for name, buffer in self._buffers.items()}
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
