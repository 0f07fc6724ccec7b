"""A run in progress on an engine other than Steel."""

import time
from collections.abc import Iterable

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.core.pacing import Pace
from steelviz_solver.core.progress import RunProgress
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.backend import Backend, MakeBackend
from steelviz_solver.engines.common.commands import Commands
from steelviz_solver.engines.common.free_bodies import FreeBodies
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.notes import scene_notes, short_way_notes, unknown_force_notes
from steelviz_solver.engines.common.recording import Recording
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.engines.inputs.clock import Clock
from steelviz_solver.plan.request import Request
from steelviz_solver.results.trajectory import Outcome, Trajectory
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.spec.data import CommandKind
from steelviz_solver.translation.for_a_run import settings_of_a_body

_BODY_STEPS_A_BATCH = 4096


class OtherSession:
    """Building a world takes milliseconds, so every start builds a new one."""

    def __init__(self, make_backend: MakeBackend, abilities: Abilities, request: Request, expected_steps: int) -> None:
        self._make_backend, self._abilities = make_backend, abilities
        self.restart(request, expected_steps)

    def restart(self, request: Request, expected_steps: int) -> None:
        self._request, self._expected_steps = request, expected_steps
        self.reset()

    def reset(self) -> None:
        assert isinstance(self._request.engine_settings, OtherSettings)
        settings = self.settings = self._request.engine_settings
        self._clock, self.steps_done, self._wall_seconds = Clock(), 0, 0.0
        self._progress, self._pace = RunProgress(self._expected_steps), Pace()
        model = self._model = RigidModel(self._request.contents, settings, self._abilities)
        self.layout, self._commands = model.layout, Commands(model)
        poses, twists = self._commands.kinematics(np.array([0, settings.dt]), settings.dt, 1)
        model.poses[model.kinematic], model.twists[model.kinematic] = poses[0], twists[0]
        model.place_children()
        own = [settings_of_a_body(settings, body.overrides) for body in model.bodies[: model.moving]]
        drag_key = self._abilities.drag_key
        drags = np.array([getattr(each, drag_key) if drag_key else 0.0 for each in own])
        self._recording = Recording(model, drags, self._expected_steps, self._request.keep_every)
        self._backend: Backend = (
            FreeBodies(self._make_backend, model, settings, own)
            if model.links and not self._abilities.joint_coordinates
            else self._make_backend(model, settings, own)
        )
        self.notes: tuple[Note, ...] = ()
        self._say([*scene_notes(model, settings.title, self._abilities), *model.notes])

    @property
    def time(self) -> float:
        return self._clock.now

    def advance(self, steps: int, dt: float) -> None:
        if self.steps_done + steps > self._progress.last:
            self._progress = RunProgress(self.steps_done + steps)
        self._progress.reach(self.steps_done)
        while steps:
            batch = min(steps, self._pace.steps, max(1, _BODY_STEPS_A_BATCH // self._model.moving))
            times = self._clock.advance(batch, dt)
            inputs = self._commands.inputs(times, dt, steps)
            started = time.perf_counter()
            done = self._backend.advance(inputs)
            self._wall_seconds += (seconds := time.perf_counter() - started)
            self._pace.record(batch, seconds)
            self._commands.paths.arrive(inputs.kinematic_poses)
            angles = self._recording.add(times[1:], inputs, done, self._backend.knows_forces)
            self._say(done.notes)
            if self._model.carriers and not self._abilities.joint_coordinates:
                self._say(short_way_notes(self._model, self.settings.title, inputs.targets, angles))
            self.steps_done, steps = self.steps_done + batch, steps - batch
            self._progress.reach(self.steps_done)
        self._commands.wrenches[:] = 0

    def set_targets(self, kind: CommandKind, places: Array, values: Array) -> None:
        self._commands.set_targets(kind, places, values)

    def set_poses(self, bodies: Array, poses: Array, twists: Array) -> None:
        for body, pose, twist in zip(bodies.tolist(), poses, twists, strict=True):
            if self.layout.is_kinematic[body]:
                self._commands.paths.send(np.array([body]), pose[None])
                continue
            if any(link.parent == body for link in self._model.links):
                raise SceneError(
                    f"On {self.settings.title}, steelviz cannot put {self.layout.bodies.names[body]!r} elsewhere, "
                    "because joints hang on it. Build the scene with it there."
                )
            pose = np.where(np.isnan(pose), self._recording.state[body, :7], pose)
            self._backend.put(body, pose, twist)
            self._recording.amend(body, pose, twist)

    def add_wrenches(self, bodies: Array, wrenches: Array) -> None:
        self._commands.wrenches[bodies] += wrenches

    def set_joints(self, worlds: Array, positions: tuple[Array, Array], velocities: tuple[Array, Array]) -> None:
        raise self._refusal("set joints while it runs", "Set their start with scene.edit(joint, position=...)")

    def edit(self, worlds: Array, edits: list[ModelEdit]) -> None:
        raise self._refusal("edit a model while it runs", "Use scene.edit and build it again")

    def reset_worlds(self, worlds: Array) -> None:
        raise self._refusal("reset a world while time goes on", "Call reset() without world=")

    def _refusal(self, what: str, instead: str) -> SceneError:
        return SceneError(f"On {self.settings.title}, steelviz cannot {what}. {instead}, or run it on Steel.")

    def latest(self) -> Trajectory:
        return self._recording.latest()

    def outcome(self) -> Outcome:
        trajectory = self._recording.trajectory(self._backend.contacts_now(self.settings.dt))
        unknown = unknown_force_notes(self._model, self.settings.title, trajectory)
        return Outcome(
            layout=self.layout,
            trajectory=trajectory,
            contacts=self._recording.contacts(),
            settings=self.settings,
            device_name="cpu",
            wall_seconds=self._wall_seconds,
            watermarks={},
            notes=(*self.notes, *notes_of("engine", self.settings.engine, unknown)),
        )

    def _say(self, texts: Iterable[str]) -> None:
        self.notes = tuple(dict.fromkeys([*self.notes, *notes_of("engine", self.settings.engine, texts)]))
