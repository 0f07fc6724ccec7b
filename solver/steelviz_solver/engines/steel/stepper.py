"""Stepping Steel: what a step launches, and the commands between steps."""

import copy
import functools
from typing import Any, Literal

import newton
import numpy as np
import warp as wp

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.engines.inputs.clock import Clock, Episodes
from steelviz_solver.engines.inputs.kinematics import KinematicPaths
from steelviz_solver.engines.inputs.schedule import Schedule, lifting_wrenches
from steelviz_solver.engines.steel import joint_friction
from steelviz_solver.engines.steel.actuator_inputs import ActuatorInputs
from steelviz_solver.engines.steel.built_model import BuiltModel
from steelviz_solver.engines.steel.cuda import kinematics_notes
from steelviz_solver.engines.steel.deformables.elastics import Elastics
from steelviz_solver.engines.steel.deformables.liquids import Liquids
from steelviz_solver.engines.steel.deformables.log import DeformableLog
from steelviz_solver.engines.steel.deformables.solver import DeformableSolver
from steelviz_solver.engines.steel.input_table import InputTable
from steelviz_solver.engines.steel.layout import FreeJoints, WorldPlaces, host, overwrite
from steelviz_solver.engines.steel.live_model import LiveModel, Undo
from steelviz_solver.engines.steel.physics import Physics, ShardPhysics
from steelviz_solver.engines.steel.recording import Recording
from steelviz_solver.engines.steel.shards import Shard
from steelviz_solver.engines.steel.step_graph import Stage, StepGraph, launch
from steelviz_solver.engines.steel.tendon_forces import TendonForces
from steelviz_solver.results.model_info import Change
from steelviz_solver.results.selection import Selection
from steelviz_solver.results.trajectory import Contacts, Layout, Trajectory
from steelviz_solver.settings import Settings
from steelviz_solver.spec.data import CommandKind

_CONTROLS = {"position": "joint_target_q", "velocity": "joint_target_qd", "effort": "joint_f"}
_EXTRA_PASS = Note(
    "engine",
    "collision_interval",
    "A world was reset or moved between two collision passes, so all worlds got an extra pass. To leave the others "
    "exactly as they were, do that after a multiple of collision_interval steps.",
)
_EXTRA_UPDATE = Note(
    "engine",
    "update_mass_matrix_interval",
    "A reset or an edit changed the model of some worlds, and Steel may then update the mass matrices of all at once. "
    "To leave the others exactly as they were, use update_mass_matrix_interval=1.",
)
_MOVED_SCENERY = Note(
    "scene", None, "A reset moved a static body. The run has it there, but a replay draws it where it first was."
)
_MOVED_ANCHOR = Note(
    "scene", None, "A reset moved a tether's anchor. The run has it there, but a replay draws it where it first was."
)


class Stepper:
    """A solver of fixed capacities on a model, with its inputs and its recording."""

    def __init__(
        self,
        built: BuiltModel,
        shards: list[Shard],
        settings: Settings,
        episode: int,
        expected_steps: int,
        keep_every: int,
    ) -> None:
        self._keep_every = keep_every
        self.settings, self._built, self._layout, model = settings, built, built.layout, built.model
        self._model, self._free = model, FreeJoints(model)
        self._live, self._places = LiveModel(built), WorldPlaces(model)
        self.episodes = Episodes(built.layout.bodies.worlds, episode)
        self.changes: list[Change] = []
        stands_in = joint_friction.needs_stand_in(model, settings)
        self._friction = joint_friction.JointFriction(model, built.layout.joints, settings) if stands_in else None
        self.notes: tuple[Note, ...] = (joint_friction.NOTE,) * stands_in
        has_joints = len(built.layout.joints.child) > 0
        self.physics = Physics(shards, settings, has_joints=has_joints, is_crowded=built.is_crowded)
        self._states, self._control = (model.state(), model.state()), model.control()
        # Steps swap the two states, with a graph for each order. Where the solvers keep nothing that alternates with
        # them, copying the state back is the same, and spares a capture.
        self._period = 2 if model.device.is_cuda or built.contents.deformables else 1
        self._recording = Recording(model, self.physics.parts, has_joints)
        self._schedule = Schedule(built.contents, built.layout, self.episodes)
        self._actuators = ActuatorInputs(built, self._recording)
        self._tendons = TendonForces(built, settings) if built.elements else None
        self._applied = self._control  # With the forces that are worked out anew in each step.
        if self._tendons or self._friction:
            self._applied = copy.copy(self._control)
            self._applied.joint_f = wp.zeros_like(self._control.joint_f)
        self._lift = lifting_wrenches(built.contents, built.layout).astype(np.float32)
        self._begin(expected_steps)
        self._deformables: DeformableSolver | None = None
        self._deformable_log: DeformableLog | None = None
        if built.contents.deformables:
            self._deformables = Elastics(built, settings.dt) if built.contents.elastics() else Liquids(built)
            self._deformables.place_bodies(self._state)
            self._deformable_log = DeformableLog(self._deformables, built.layout, expected_steps, keep_every)
        places = dict(self._schedule.places)
        if len(kinematic := self._paths.bodies):
            places |= {"twist": self._free.velocities(kinematic), "pose": self._free.coordinates(kinematic)}
        self._tables = {
            kind: InputTable(each, self._recording.room, self._recording.sample) for kind, each in places.items()
        }
        self._writes_state = bool("pose" in self._tables or built.contents.elastics())
        self.notes += kinematics_notes(settings, self.physics.parts[0].solver, is_state_written=self._writes_state)
        self._measuring: dict[int, StepGraph] = {}
        self._graphs = {
            (parity, collides): StepGraph(self._stages(parity, collides, settings.dt))
            for collides in ((True, False) if settings.collision_interval > 1 else (True,))
            for parity in range(self._period)
        }

    @property
    def layout(self) -> Layout:
        return self._live.layout

    @functools.cached_property
    def _as_built(self) -> tuple[Any, Any]:
        return self._model.state(), self._model.control()

    def restart(self, settings: Settings, expected_steps: int) -> None:
        """Go back to the start on the same graphs. `settings` may differ only in what a step reads from the model.

        There must have been no `changes`.
        """
        self.settings = settings
        start, control = self._as_built
        for state in self._states:
            state.assign(start)
        for name in _CONTROLS.values():
            getattr(self._control, name).assign(getattr(control, name))
        self._actuators.restart()
        if self._tendons:
            self._tendons.restart()
        if self._friction:
            self._friction.restart()
        self._begin(expected_steps)
        self.physics.reset(self._state)
        if settings.contact_warmstart:
            self.physics.reset_contact_matching()

    def _begin(self, expected_steps: int) -> None:
        self.clock, self.steps_done, self._paths = Clock(), 0, self._kinematic_paths()
        self._was_teleported = False
        self.late_notes: dict[Note, None] = {}
        if len(self._paths.bodies):
            start = self._paths.poses_at(np.array([0, self.settings.dt]), 1)
            self._put(self._paths.bodies, start[0], self._paths.twists_between(start, self.settings.dt)[0])
        self._recording.begin(self._state, expected_steps, self._keep_every)
        self._commanded = {kind: np.zeros(each.size, bool) for kind, each in self._schedule.places.items()}
        self._hold_wrenches(np.zeros((self._model.body_count, 6), np.float32))

    def _kinematic_paths(self) -> KinematicPaths:
        built, free = self._built, self._free
        bodies = np.flatnonzero(built.layout.is_kinematic & (free.of_body >= 0))
        poses = host(built.model, "joint_q")[free.coordinates(bodies)].astype(float)
        twists = host(built.model, "joint_qd")[free.velocities(bodies)].astype(float)
        centers, shifts = built.layout.center_of_mass[bodies], built.shifts[bodies]
        return KinematicPaths(built.contents, built.layout, bodies, (poses, twists), centers, shifts)

    @property
    def _state(self) -> Any:
        return self._states[self.steps_done % self._period]

    def advance(self, steps: int, dt: float, steps_in_call: int) -> None:
        """At most `BATCH` steps. `steps_in_call` is how many the user's `step` call has left, these included."""
        times = self.clock.advance(steps, dt)
        first_sample = self._recording.make_room(times[1:])
        for kind, values in self._inputs(times, dt, steps_in_call).items():
            self._tables[kind].load(first_sample, values)
        self._actuators.load(first_sample, times)
        for time in times[1:]:
            parity = self.steps_done % self._period
            is_due = self.steps_done % self.settings.collision_interval == 0
            collides, self._was_teleported = is_due or self._was_teleported, False
            if collides and not is_due and self._model.world_count > 1:
                self.late_notes[_EXTRA_PASS] = None
            if dt == self.settings.dt:
                self._graphs[parity, collides].launch()
            else:  # A graph keeps the dt that it was captured with.
                launch(self._stages(parity, collides, dt))
            self.steps_done += 1
            if self._deformables and self._deformable_log:
                self._deformables.catch_up(self._state, float(time))
                self._deformable_log.record()
        if steps == steps_in_call and self._wrenches.any():
            self._hold_wrenches(np.zeros_like(self._wrenches))

    def set_targets(self, kind: CommandKind, places: Array, values: Array) -> None:
        if kind == "control":
            self._actuators.set_controls(places, values)
            return
        self._actuators.release(kind, places)
        overwrite(getattr(self._control, _CONTROLS[kind]), places, values)
        if kind in self._tables:
            self._commanded[kind] |= np.isin(self._tables[kind].places, places)

    def set_poses(self, bodies: Array, poses: Array, twists: Array) -> None:
        if (name := self._layout.bodies.names[bodies[0]]) in self._layout.deformables:
            raise SceneError(f"{name!r} is not rigid, so it has no pose to set. Move it with a kinematic body.")
        if (self._free.of_body[bodies] < 0).any():
            raise SceneError(f"{self._layout.bodies.names[bodies[0]]!r} has no free joint. Add it with add_body.")
        if self._layout.is_kinematic[bodies].all():
            self._paths.send(bodies, poses)
            return
        self._put(bodies, poses, twists)
        self._jump(self._layout.bodies.world_of[bodies])

    def set_joints(self, worlds: Array, coordinates: Array, positions: Array, dofs: Array, velocities: Array) -> None:
        ended = self._last_sample(worlds)
        overwrite(self._state.joint_q, coordinates, positions)
        overwrite(self._state.joint_qd, dofs, velocities)
        self._follow_joints(worlds)
        if self._friction:
            self._friction.reset(self._places.dofs(worlds))
        self._jump(worlds)
        self._log("set_joints", worlds, ended, {})

    def edit(self, worlds: Array, edits: list[ModelEdit]) -> None:
        ended = self._last_sample(worlds)
        undo = self._live.edit(worlds, edits, self._state, self.physics)
        self._read_the_model()
        if undo:
            self._log("edit", worlds, ended, undo)

    def reset_worlds(self, worlds: Array) -> None:
        ended, model, state, now = self._last_sample(worlds), self._model, self._state, self.clock.now
        self.episodes.begin(worlds, now)
        undo = self._live.draw_again(worlds, self.episodes.numbers[worlds], self.physics)
        if "shape_transform" in self._live.changed:
            self.late_notes[_MOVED_SCENERY] = None
        if "joint_X_p" in self._live.changed and self._live.shifts[[each.body for each in self._layout.tethers]].any():
            self.late_notes[_MOVED_ANCHOR] = None
        bodies, coordinates, dofs = (each(worlds) for each in (self._places.bodies, self._places.q, self._places.dofs))
        for owner, name, places in (
            (state, "joint_q", coordinates),
            (state, "joint_qd", dofs),
            (self._control, "joint_target_q", coordinates),
            (self._control, "joint_target_qd", dofs),
            (self._control, "joint_f", dofs),
        ):
            overwrite(getattr(owner, name), places, getattr(model, name).numpy()[places])
        for kind, places in (("position", coordinates), ("velocity", dofs), ("effort", dofs)):
            if kind in self._tables:
                self._commanded[kind] &= ~places[self._tables[kind].places]
        self._actuators.reset_worlds(worlds, now)
        if self._tendons:
            self._tendons.reset_worlds(worlds)
        if self._friction:
            self._friction.reset(dofs)
        self._wrenches[bodies] = 0
        self._read_the_model()
        self._follow_joints(worlds)
        if (is_chosen := bodies[kinematic := self._paths.bodies]).any():
            starts = host(model, "joint_q")[self._free.coordinates(kinematic)].astype(float)
            self._paths.restart(is_chosen, now, starts, self._live.shifts[kinematic])
            poses = self._paths.planned(now + np.array([0, self.settings.dt]))
            twists = self._paths.twists_between(poses, self.settings.dt)
            self._put(kinematic[is_chosen], poses[0, is_chosen], twists[0, is_chosen])
        self._jump(worlds)
        self.physics.reset_contact_matching(self._live.mask(worlds))
        self._recording.forget_forces(bodies)
        self._log("reset", worlds, ended, undo)

    def _last_sample(self, worlds: Array) -> dict[str, Array]:
        return Selection(self._layout, worlds).last_sample(self._recording.latest())

    def _log(
        self, kind: Literal["reset", "set_joints", "edit"], worlds: Array, ended: dict[str, Array], undo: Undo
    ) -> None:
        self.changes.append(Change(kind, self.steps_done, self.clock.now, np.sort(worlds), ended, undo))

    def _read_the_model(self) -> None:
        """For what keeps a copy of values that a reset or an edit may have changed."""
        if set(self._live.changed) - {"joint_q"} and self.settings.update_mass_matrix_interval > 1:
            self.late_notes[_EXTRA_UPDATE] = None
        for each in (self._friction, self._tendons):
            if each:
                each.read_the_model()
        if any(body.gravcomp for body in self._built.contents.bodies.values()):
            self._lift = lifting_wrenches(self._built.contents, self.layout).astype(np.float32)
        self._hold_wrenches(self._wrenches)

    def _jump(self, worlds: Array) -> None:
        """The state of these worlds was set from outside."""
        self._was_teleported = True
        # Friction anchors, warm-start impulses and sleep belong to where the bodies were.
        self.physics.reset(self._state, world_mask=self._live.mask(worlds))
        self._recording.amend(self._state)
        if self._deformables:
            self._deformables.place_bodies(self._state)

    def _follow_joints(self, worlds: Array) -> None:
        """Only there, since the solver's own poses differ from these in their last bits."""
        state, mask = self._state, wp.array(self._places.articulations(worlds), dtype=wp.bool)
        newton.eval_fk(self._model, state.joint_q, state.joint_qd, state, mask=mask)

    def add_wrenches(self, bodies: Array, wrenches: Array) -> None:
        self._wrenches[bodies] += wrenches
        self._hold_wrenches(self._wrenches)

    def latest(self) -> Trajectory:
        rigid = self._recording.latest()
        return self._deformable_log.with_latest(rigid) if self._deformable_log else rigid

    def trajectory(self) -> Trajectory:
        # No step has measured the last overlaps yet. An extra pass must not reach the steps to come, as it would
        # through a warm start's contact matching, or through contacts that several steps share.
        is_apart = self.settings.contact_warmstart or self.settings.collision_interval > 1
        parity = self.steps_done % self._period
        if is_apart:
            rigid = self._recording.trajectory(self._measure_apart)
        else:
            if parity not in self._measuring:
                self._measuring[parity] = StepGraph([self._stages(parity, True, self.settings.dt)[1]])
            rigid = self._recording.trajectory(self._measuring[parity].launch)
        return self._deformable_log.with_kept(rigid) if self._deformable_log else rigid

    def _measure_apart(self) -> None:
        for part in self.physics.parts:
            pipeline, state = part.new_pipeline(), part.shard.view(self._state)
            pipeline.collide(state, contacts := pipeline.contacts())
            self._recording.overlaps(part, state, contacts)

    def recorded_contacts(self) -> Contacts:
        """Up to the last call of `trajectory`."""
        return self._recording.contacts.so_far()

    def near_and_far(self) -> list[int]:
        return self._recording.near_and_far()

    def _stages(self, parity: int, collides: bool, dt: float) -> list[Stage]:
        before, after, parts = self._states[parity], self._states[1 - parity], self.physics.parts
        return [
            [functools.partial(self._apply_inputs, before, dt)],
            [functools.partial(self._collide, part, before, collides) for part in parts],
            [functools.partial(self._solve, part, before, after, dt) for part in parts],
            [functools.partial(self._finish, before, after, dt)],
        ]

    def _apply_inputs(self, before: Any, dt: float) -> None:
        targets = {kind: getattr(self._control, name) for kind, name in _CONTROLS.items()}
        for kind, target in (targets | {"wrench": before.body_f, "twist": before.joint_qd}).items():
            if kind in self._tables:
                self._tables[kind].launch(target)
        self._actuators.launch(targets)
        if self._applied is not self._control:
            wp.copy(self._applied.joint_f, self._control.joint_f)
        if self._tendons:
            self._tendons.add(before, self._actuators.activations, dt, self._applied.joint_f)
        self._recording.commands(self._applied)  # With the tendons' forces, but not the stand-in for friction.
        if self._friction:
            self._friction.add(before, self.physics, self._applied.joint_f)
        if self._deformables:
            self._deformables.before_step(before, dt)
        if self._writes_state:  # With reuse_kinematics, Steel would go on from the state as it left it.
            self.physics.notify_state_changed(before)

    def _collide(self, part: ShardPhysics, before: Any, collides: bool) -> None:
        own = part.shard.view(before)
        if collides:
            part.collide(own)
        self._recording.overlaps(part, own, part.contacts)

    def _solve(self, part: ShardPhysics, before: Any, after: Any, dt: float) -> None:
        part.solver.step(
            *map(part.shard.view, (before, after, self._applied)), part.contacts, dt, observables=part.observed
        )
        self._recording.solved(part)

    def _finish(self, before: Any, after: Any, dt: float) -> None:
        if "pose" in self._tables:
            self._tables["pose"].launch(after.joint_q)
            newton.eval_fk(self._model, after.joint_q, after.joint_qd, after)
        if self._deformables:
            self._deformables.after_step(before, after, dt)
        self._recording.step(after)
        if self._period == 1:
            before.assign(after)

    def _inputs(self, times: Array, dt: float, steps_in_call: int) -> dict[str, Array]:
        inputs = {kind: self._schedule.values(kind, times) for kind in self._schedule.places}
        for kind, values in inputs.items():
            values[:, self._commanded[kind]] = np.nan
        if "wrench" in inputs:
            inputs["wrench"] += (self._wrenches + self._lift).ravel()[self._tables["wrench"].places]
        if "pose" in self._tables:
            poses = self._paths.poses_at(times, steps_in_call)
            inputs |= {"pose": poses[1:], "twist": self._paths.twists_between(poses, dt)}
            self._paths.arrive(poses)
        return inputs

    def _hold_wrenches(self, wrenches: Array) -> None:
        self._wrenches = wrenches
        for state in self._states:
            state.body_f.assign(wrenches + self._lift)

    def _put(self, bodies: Array, poses: Array, twists: Array) -> None:
        state, places = self._state, self._free.coordinates(bodies)
        q, qd = state.joint_q.numpy().copy(), state.joint_qd.numpy().copy()
        q[places], qd[self._free.velocities(bodies)] = self._free.moved(bodies, q[places], poses), twists
        state.joint_q.assign(q)
        state.joint_qd.assign(qd)
        self._follow_joints(self._layout.bodies.world_of[bodies])
