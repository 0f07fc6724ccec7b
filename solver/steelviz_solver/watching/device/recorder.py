"""The buffers of one watch, and the launches before and after each step."""

from collections.abc import Mapping
from typing import Any

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.importers.newton_world import array_of, quietly
from steelviz_solver.watching import checks
from steelviz_solver.watching.checks import Check
from steelviz_solver.watching.device import after_step, arrays, before_step, keeping
from steelviz_solver.watching.device.layout import Layout
from steelviz_solver.watching.device.structure import Structure
from steelviz_solver.watching.stretch import INPUT_FIELDS, STATE_FIELDS, Stretch, Trip

_IN_JOINT_SPACE = {"SolverSteel", "SolverFeatherstone", "SolverMuJoCo"}
_ASKED = 2 * checks.KEPT  # The slot for a world that has not tripped.
_COPY_THREADS = 8


class Recorder:
    """Attributes:
    in_joint_space: Whether the solver's state is `joint_q` and `joint_qd`, and not the bodies' own.
    bytes: All that this takes on the device.
    """

    def __init__(self, solver: Any, steps: int, megabytes: float) -> None:
        self._solver, self.model, self.device = solver, solver.model, solver.model.device
        ancestry = {each.__name__ for each in type(solver).__mro__}
        self.is_steel, self.in_joint_space = "SolverSteel" in ancestry, bool(ancestry & _IN_JOINT_SPACE)
        self.structure = Structure(self.model, in_joint_space=self.in_joint_space)
        self.layout = Layout(self.model, in_joint_space=self.in_joint_space)
        self.compares_worlds = self.model.world_count >= checks.FEWEST_WORLDS and self.layout.worlds_are_alike
        self.bytes: int = 0
        self.contact_room: int | None = None
        with quietly(), wp.ScopedDevice(self.device):
            self._allocate_memories()
            self.steps: int = self.layout.steps_within(steps, int(megabytes * 2**20) - self.bytes, megabytes)
            self._allocate_rows()
            self._point_at_model()
            for module in (before_step, after_step, keeping):  # Not every CUDA driver can load one during a capture.
                wp.load_module(module, device=self.device, block_dim=256 if self.device.is_cuda else 1)

    def _new(self, values: Any, dtype: Any) -> Any:
        """From its values, or as zeros of that shape."""
        array = wp.array(values, dtype=dtype) if isinstance(values, np.ndarray) else wp.zeros(values, dtype=dtype)
        self.bytes += array.capacity
        return array

    def _allocate_memories(self) -> None:
        model, structure, new = self.model, self.structure, self._new
        bodies, worlds = model.body_count, model.world_count
        self._bodies, self._dofs = new(structure.bodies, arrays.BodyInfo), new(structure.dofs, arrays.DofInfo)
        self._is_carried, self._body_of = new(structure.is_carried, bool), new(structure.body_of_coordinate, int)
        unwritten = arrays.zeroed(bodies, arrays.BodyMemory)
        unwritten["written_at"] = -1
        self._body_memory, self._dof_memory = new(unwritten, arrays.BodyMemory), new(len(self._dofs), arrays.DofMemory)
        memory = arrays.zeroed(worlds, arrays.WorldMemory)
        memory["extent"], memory["slot"] = structure.extents, -1
        self._worlds = new(memory, arrays.WorldMemory)
        self._poses, self._depths, self._partners = new(bodies, wp.transform), new(bodies, float), new(bodies, int)
        self._speeds, self._bins = new(worlds, wp.int64), new(worlds, int)
        self._histogram = new(np.array([worlds] + [0] * (checks.BINS - 1))[: checks.BINS * self.compares_worlds], int)
        self._clock, self._no_contacts, self._no_flags = new(1, wp.float64), new(np.array([-1]), int), new(0, bool)
        self._tally = tally = arrays.Tally()
        tally.marks, tally.worst = new(worlds, int), new((worlds, checks.CHECKS), wp.int64)
        tally.given, tally.fastest = new((worlds, 2), float), new((worlds, 2), float)
        self._starts = new(self.layout.starts, int)
        self._ring_fields = new(np.array(list(self.layout.ring.values())), wp.vec4i)
        self._model_fields = new(np.array(list(self.layout.model.values())), wp.vec4i)
        self._pointers = new(len(self.layout.model), wp.uint64)
        self._sources: list[Any] = []

        self._slots = slots = keeping.Slots()
        slots.cases = new(np.full((_ASKED + 1, arrays.CASE), -1) * (np.arange(arrays.CASE) != arrays.IS_OPEN), int)
        slots.findings = new(np.full((_ASKED + 1, checks.CHECKS, arrays.FINDING), -1.0), wp.float64)
        slots.models = new((_ASKED + 1, self.layout.model_width), int)
        slots.taken, slots.counts = new(2, int), new(checks.CHECKS, int)
        # A GPU writes straight into pinned memory, so the host looks at this without a copy and without waiting.
        self._news = wp.zeros(1, dtype=int, device="cpu", pinned=self.device.is_cuda)
        slots.news = wp.array(ptr=self._news.ptr, shape=1, dtype=int, device=self.device)
        self.news = self._news.numpy()

    def _allocate_rows(self) -> None:
        layout = self.layout
        self._ring = ring = arrays.Ring()
        ring.rows, ring.steps = self._new((self.steps, layout.ring_width), float), self._new(1, int)
        for name in STATE_FIELDS + INPUT_FIELDS:
            setattr(ring, name, layout.ring[name].in_ring if name in layout.ring else -1)
        first = np.zeros(layout.ring_width, np.float32)  # What the first step's state is compared with.
        for name in layout.ring.keys() & STATE_FIELDS:
            values = getattr(self.model, name).numpy().ravel()
            first[layout.ring[name].in_ring :][: values.size] = values
        ring.rows[0].assign(first)
        self._slots.rows = self._new((_ASKED + 1, self.steps + checks.STEPS_AFTER, layout.slot_width), float)

    def _point_at_model(self) -> None:
        """A program may replace one of the model's arrays. The old ones live on, as they do for its own graphs."""
        sources = [array_of(self.model, name) for name in self.layout.model]
        if any(new is not old for new, old in zip(sources, self._sources or [None] * len(sources), strict=True)):
            self._pointers.assign(np.array([each.ptr or 0 for each in sources], np.uint64))
            self._sources = sources

    @property
    def is_capturing(self) -> bool:
        return bool(self.device.is_capturing)

    def fits(self, state: Any) -> bool:
        return isinstance(state, newton.State) and state.body_count == self.model.body_count

    def _launch(self, kernel: Any, dim: Any, *arguments: Any) -> None:
        wp.launch(kernel, dim=dim, inputs=arguments, device=self.device, record_tape=False)

    def before(self, state: Any, control: Any) -> None:
        model, shared = self.model, (self._ring, self._tally, self._bodies)
        if not self.is_capturing:
            self._point_at_model()
        masses = model.body_mass, model.body_inertia, model.body_com
        bodies = state.body_q, state.body_qd, state.body_f, *masses, self._body_memory, self._poses
        self._launch(before_step.record_bodies, model.body_count, *shared, *bodies)
        if model.joint_coord_count:
            self._launch(
                before_step.record_joints,
                model.joint_coord_count,
                *(*shared, self._dofs, self._body_of, state.joint_q, state.joint_qd),
                *(self._input(control, name) for name in ("joint_f", "joint_target_q", "joint_target_qd")),
                *(model.joint_target_ke, model.joint_target_kd, model.joint_armature),
                *(model.joint_damping, model.joint_stiffness, self._body_memory, self._dof_memory),
            )

    def _input(self, control: Any, name: str) -> Any:
        array = getattr(control, name, None)
        return getattr(self.model, name) if array is None else array

    def after(self, before: Any, after: Any, control: Any, contacts: Any, dt: float) -> None:
        model, ring, tally = self.model, self._ring, self._tally
        # Steel works body_q out anew from joint_q, in the state that it is given.
        poses = before.body_q if self.is_steel and before is not after else self._poses
        generation = count = self._no_contacts
        if isinstance(contacts, newton.Contacts) and contacts.rigid_contact_max:
            generation, count = contacts.contact_generation, contacts.rigid_contact_count
            self.contact_room = contacts.rigid_contact_max
            self._check_contacts(contacts, poses, after, dt)
        bodies = self._bodies, self._is_carried, poses, self._poses, after.body_q, after.body_qd, model.gravity
        memories = self._worlds, self._body_memory, self._depths, self._speeds
        self._launch(after_step.check_bodies, model.body_count, ring, tally, dt, *bodies, *memories)
        if "joint_q" in self.layout.ring:
            joints = self._dofs, after.joint_q, after.joint_qd, self._input(control, "joint_f")
            limits = model.joint_limit_lower, model.joint_limit_upper, self._dof_memory
            self._launch(after_step.check_joints, model.joint_coord_count, ring, tally, dt, *joints, *limits)
        if self.compares_worlds:
            self._launch(
                keeping.count_speeds, model.world_count, self._clock, dt, self._speeds, self._bins, self._histogram
            )
        overflow = self._solver.constraint_overflow if self.is_steel else self._no_flags
        self._launch(
            keeping.judge_worlds,
            model.world_count,
            *(ring, tally, self._slots, self._clock, dt, generation, count, overflow),
            *(self._histogram, self._partners, self._speeds, self._worlds),
        )
        self._copy_out(_ASKED, 0)
        self._launch(keeping.tick, 1, dt, ring.steps, self._clock)

    def _check_contacts(self, contacts: Any, poses: Any, after: Any, dt: float) -> None:
        threads = contacts.rigid_contact_max if self.device.is_cuda else 1
        names = ("count", "shape0", "shape1", "point0", "point1", "normal", "margin0", "margin1")
        self._launch(
            after_step.check_contacts,
            threads,
            *(self._ring.steps, self._tally, threads, dt, self._solver.baumgarte if self.is_steel else 1.0),
            contacts.contact_generation,
            *(getattr(contacts, f"rigid_contact_{name}") for name in names),
            *(self.model.shape_body, self.model.body_com, poses, after.body_qd, self._bodies, self._body_memory),
            *(self._worlds, self._depths, self._partners),
        )

    def _copy_out(self, slots: int, step_offset: int) -> None:
        tables = self._starts, self._ring_fields, self._model_fields, self._pointers
        self._launch(
            keeping.copy_out, (slots, _COPY_THREADS), self._ring, self._slots, step_offset, _COPY_THREADS, *tables
        )

    # What follows waits for the device, and copies from it.

    def wait(self) -> None:
        wp.synchronize_device(self.device)

    def progress(self) -> tuple[int, float]:
        """The steps so far, and their time [s]."""
        return int(self._ring.steps.numpy()[0]), float(self._clock.numpy()[0])

    def versions(self) -> dict[int, tuple[int, int, int]]:
        """For each slot in use, in the order of their trips: what changes whenever it gains a step or a finding."""
        cases, found = self._slots.cases.numpy()[:_ASKED], (self._slots.findings.numpy()[..., arrays.STEP] >= 0).sum(1)
        order = np.lexsort((cases[:, arrays.WORLD], cases[:, arrays.TRIP_STEP]))
        return {
            int(slot): (int(cases[slot, arrays.IS_OPEN]), int(cases[slot, arrays.LAST_STEP]), int(found[slot]))
            for slot in order
            if cases[slot, arrays.WORLD] >= 0
        }

    def counted(self) -> dict[Check, int]:
        """The incidents that were not kept, by their first check."""
        return {check: int(count) for check, count in zip(Check, self._slots.counts.numpy(), strict=True) if count}

    def latest_inputs(self) -> Mapping[str, Array]:
        """Of all worlds, in the last step."""
        row = self._ring.rows[(self.progress()[0] - 1) % self.steps].numpy()
        return {name: self.layout.of_all_worlds(row, name) for name in self.layout.ring.keys() & INPUT_FIELDS}

    def latest_stretch(self, world: int) -> Stretch:
        step, cases = self.progress()[0] - 1, self._slots.cases.numpy().copy()
        asked = cases.copy()
        asked[:, arrays.IS_OPEN] = 0
        asked[_ASKED] = world, max(0, step + 2 - self.steps), step, step, 1
        self._slots.cases.assign(asked)
        self._copy_out(_ASKED + 1, -1)
        stretch = self.stretch(_ASKED)
        self._slots.cases.assign(cases)
        return stretch

    def stretch(self, slot: int) -> Stretch:
        world, first, _, last, _ = map(int, self._slots.cases.numpy()[slot])
        fields = self.layout.of_world(self._slots.rows[slot].numpy()[: last + 2 - first], self.layout.ring, world)
        dts, marks, generations, counts = fields.pop("header")[:-1, 0].T
        dts = np.array([_as_typed(dt) for dt in dts])
        trips = sorted(
            (
                Trip(check, int(step) - first, float(time), int(element), float(value), float(other))
                for check, (step, time, element, value, other) in zip(
                    Check, self._slots.findings.numpy()[slot], strict=True
                )
                if step >= 0
            ),
            key=lambda trip: trip.step,
        )
        if thrown := [trip.step for trip in trips if trip.check is Check.EJECTION]:  # That says why it is the fastest.
            trips = [trip for trip in trips if trip.check is not Check.UNLIKE_OTHERS or trip.step < thrown[0]]
        began = trips[0].time - dts[: trips[0].step].sum() if trips else self.progress()[1] - dts.sum()
        return Stretch(
            world,
            max(0.0, round(float(began), 9)),
            dts,
            marks.astype(int),
            generations.astype(int),
            counts.astype(int),
            fields={name: values if name in STATE_FIELDS else values[:-1] for name, values in fields.items()},
            model=self.layout.of_world(self._slots.models[slot].numpy(), self.layout.model, world),
            trips=tuple(trips),
        )


def _as_typed(dt: np.float32) -> float:
    """1/240 or 0.003, from the float32 that a kernel kept."""
    rate = round(1 / float(dt)) if dt > 0 else 0
    return 1 / rate if rate and np.float32(1 / rate) == dt else float(str(dt))
