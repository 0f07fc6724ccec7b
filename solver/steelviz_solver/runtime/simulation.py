"""A simulation that the user steps, for closed-loop control."""

import dataclasses
import logging
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import OverflowWarning, SceneError, UnhealthyError
from steelviz_solver.core.names import full_name, listed
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.engine import Session
from steelviz_solver.health.examine import refuse_if_unsound
from steelviz_solver.plan.request import Request
from steelviz_solver.results.model_info import Command
from steelviz_solver.results.readings import State
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.results.trajectory import NameIndex, Outcome, Trajectory
from steelviz_solver.runtime.arguments import Worlds, axis_values, for_each, joint_state
from steelviz_solver.runtime.model_edits import model_edits, notes_on
from steelviz_solver.runtime.run import Run
from steelviz_solver.scene.keywords import orientation_of
from steelviz_solver.scene.motion import checked_kind, require_drive
from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import EngineSettings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import TargetKind

_log = logging.getLogger("steelviz")


class Simulation:
    """What `scene.build()` returns, and what a controller is given.

    Commands go to all worlds unless `world` is a number, a list of numbers or a mask. A value is the same for each
    of those, or has a first axis with one for each.
    """

    def __init__(self, request: Request, session: Session, expected_steps: int = 0) -> None:
        self._request, self._session, self._built = request, session, session.layout.joints
        self._commands: list[Command] = []  # So that the health checks do not blame the solver for them.
        self._pushed: list[Array] = []
        self._notes: dict[Note, None] = {}
        if request.settings.sanity_check:
            session.advance(1, session.settings.dt)
            refuse_if_unsound(record_of(Run(session.outcome(), request)))
            session.restart(request, expected_steps)

    @property
    def time(self) -> float:
        return self._session.time

    @property
    def settings(self) -> EngineSettings:
        return self._session.settings

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments of the function that made the scene, by which a variant or a slider can reach a controller."""
        return dict(self._request.parameters)

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The columns of the arrays that `set_targets` and `set_joints` take, and `state.joint_positions` gives."""
        return self._session.layout.joints.axis_names

    @property
    def state(self) -> State:
        """The present moment, with readings such as `state.position(body)` and `state.joint_position(joint)`."""
        return State(self._session.layout, self._session.latest())

    @property
    def run(self) -> Run:
        """The steps since the start or the last `reset()` of the whole simulation."""
        outcome = self._outcome()
        copies = {name: array.copy() for name, array in vars(outcome.trajectory).items()}
        run = Run(dataclasses.replace(outcome, trajectory=Trajectory(**copies)), self._request, self._commands)
        warn_of_overflow(run, stacklevel=2)
        return raise_if_strict(run)

    def step(self, dt: float | None = None, *, steps: int = 1) -> None:
        """Advance by `steps` steps. A `dt` other than the setting's runs outside the captured graph, more slowly."""
        length = self.settings.dt if dt is None else Settings(dt=dt).dt
        count = kinds.COUNT.check(steps, "step", "steps")
        if self._session.steps_done + count > self._request.most_steps:
            raise SteelvizError(
                f"This scene records at most {self._request.most_steps:,} steps. "
                "Call reset() to go on, or build it with a larger keep_every."
            )
        first, pushed, self._pushed = self._session.steps_done + 1, self._pushed, []
        self._commands += [Command("push", first, first + count - 1, bodies) for bodies in pushed]
        self._session.advance(count, length)

    def set_targets(
        self, targets: Mapping[str, ArrayLike] | ArrayLike, *, kind: TargetKind = "position", world: Worlds = "all"
    ) -> None:
        """Set joints' "position" or "velocity" targets, or their "effort". They hold, in place of the scene's own.

        `targets` has values by joint, or is an array (worlds, axes) whose columns are `axis_names`.
        """
        joints, kind, worlds = self._session.layout.joints, checked_kind(kind), self._worlds(world)
        names, entries, values = axis_values(joints, targets, worlds, "set_targets", "target")
        if not entries.size:
            return
        joint, axis = joints.joint[entries], joints.axis[entries]
        dofs = joints.qd_start[joint] + axis
        if kind != "effort":
            # A drive that an edit has switched off keeps its target for when it is switched on again.
            now, built = (getattr(each, "kp" if kind == "position" else "kd") for each in (joints, self._built))
            idle = [names[column] for column in np.flatnonzero(~(now[dofs] + built[dofs]).any(axis=0))]
            if idle and (isinstance(targets, Mapping) or len(idle) == len(names)):
                require_drive(idle[0], kind, 0, 0)
            if idle:
                self._say(Note("scene", None, f"The {kind} targets of {listed(idle)} do nothing: they have no drive."))
        places = joints.q_start[joint] + axis if kind == "position" else dofs
        self._session.set_targets(kind, places.ravel().astype(np.int32), values.ravel())
        self._note("steer", joints.child[joint].ravel(), self._session.steps_done + 1)

    def set_joints(
        self,
        positions: Mapping[str, ArrayLike] | ArrayLike | None = None,
        velocities: Mapping[str, ArrayLike] | ArrayLike | None = None,
        *,
        world: Worlds = "all",
    ) -> None:
        """Put joints somewhere at once, at rest unless they are among `velocities`. Their targets stay.

        Each takes what `set_targets` takes. A mimic joint that is not given follows its leader.
        """
        if positions is None and velocities is None:
            raise SceneError('set_joints needs positions, velocities or both, such as {"knee": -1.8}.')
        layout, worlds = self._session.layout, self._rigid_worlds(world, "set_joints")
        q, qd = joint_state(layout.joints, self._request.contents, positions, velocities, worlds)
        if len(qd[0]):
            self._session.set_joints(worlds, q, qd)

    def edit(self, pattern: str | None = None, *, world: Worlds = "all", **fields: Any) -> None:
        """Change the model from the next step on, until those worlds are reset. `pattern` is as for `Scene.edit`.

        A body has `mass`, and a shape `friction`. A joint has `kp`, `kd`, `damping`, `armature`, `joint_friction`,
        `limits`, `effort_limit` and `velocity_limit`; one that closes a loop, or is detachable, has `enabled`.
        `gravity`, a vector or a strength, takes no pattern. An edit that is refused changes nothing.
        """
        worlds = self._rigid_worlds(world, "edit")
        edits = model_edits(self._request, pattern, fields, len(worlds))
        if len(worlds):
            self._session.edit(worlds, edits)
            for note in notes_on(self._request.contents, edits):
                self._say(note)

    def set_control(self, actuator: str, control: ArrayLike, *, world: Worlds = "all") -> None:
        """Drive one of an MJCF file's actuators, in that file's units. It holds, in place of the scene's own."""
        layout, actuators = self._session.layout, self._request.contents.actuators
        name = full_name(actuator, actuators, "actuator")
        worlds = self._worlds(world)
        values = for_each(control, worlds.shape, f"The control of {shown(name)}")
        self._session.set_targets("control", worlds * len(actuators) + list(actuators).index(name), values)
        for axis, _ in actuators[name].ratios:
            joints = layout.joints.joint[self._find(layout.joints.name_index, axis, world)]
            self._note("steer", layout.joints.child[joints], self._session.steps_done + 1)

    def set_pose(
        self,
        body: str,
        pos: ArrayLike | None = None,
        *,
        quat_xyzw: ArrayLike | None = None,
        quat_wxyz: ArrayLike | None = None,
        rpy: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        spin: ArrayLike | None = None,
        world: Worlds = "all",
    ) -> None:
        """Put a free body somewhere at once, at rest unless `velocity` or `spin` is given.

        A kinematic body travels there during the next `step` call, pushing and dragging what it touches, and
        leaves its path for good. What is not given of the pose stays as it is.
        """
        layout, subject = self._session.layout, f"The pose of {shown(body)}"
        if not len(bodies := self._find(layout.bodies, body, world)):
            return
        if np.isin(bodies, layout.joints.child).any():
            raise SceneError(f"{shown(body)} is held by a joint, so it cannot be put elsewhere. Use set_joints.")
        if layout.is_kinematic[bodies].any() and not (velocity is None and spin is None):
            raise SceneError(f"{shown(body)} is kinematic, so its velocity follows from its poses. Give only those.")
        poses = np.full((len(bodies), 7), np.nan)
        if pos is not None:
            poses[:, :3] = for_each(pos, (len(bodies), 3), f"{subject}: pos")
        rotations = {"quat_xyzw": quat_xyzw, "quat_wxyz": quat_wxyz, "rpy": rpy}
        for index in range(len(bodies)):
            own = {key: _per_world(rotation, index, len(bodies)) for key, rotation in rotations.items()}
            poses[index, 3:] = orientation_of(own, subject) or np.nan
        self._session.set_poses(bodies, poses, _pair(velocity, spin, len(bodies), f"{subject}: velocity and spin"))
        if not layout.is_kinematic[bodies].any():
            self._note("teleport", bodies, self._session.steps_done)

    def apply_wrench(
        self, body: str, force: ArrayLike | None = None, *, torque: ArrayLike | None = None, world: Worlds = "all"
    ) -> None:
        """Add a force [N] at the centre of mass and a torque [N·m], in the world's frame, for the next `step` call."""
        layout = self._session.layout
        bodies = self._find(layout.bodies, body, world)
        if layout.is_kinematic[bodies].any():
            raise SceneError(f"{shown(body)} is kinematic, so a force would not move it. Use set_pose.")
        self._session.add_wrenches(bodies, _pair(force, torque, len(bodies), f"The force and torque on {shown(body)}"))
        self._pushed.append(bodies)

    def reset(self, world: Worlds | None = None) -> None:
        """Go back to the start, forget all commands and edits, and draw the fields that are random at each reset.

        With `world`, only those worlds do that, and begin a new episode while `time` and the `run` go on.
        """
        if world is None:
            self._session.reset()
            self._commands, self._pushed, self._notes = [], [], {}
        elif len(worlds := self._rigid_worlds(world, "reset(world=)")):
            self._session.reset_worlds(worlds)
            world_of = self._session.layout.bodies.world_of
            self._pushed = [bodies[~np.isin(world_of[bodies], worlds)] for bodies in self._pushed]

    def _worlds(self, world: Worlds) -> Array:
        return self._session.layout.bodies.chosen(world)

    def _rigid_worlds(self, world: Worlds, method: str) -> Array:
        if deformables := self._request.contents.deformables:
            raise SceneError(
                f"{method} is for scenes of rigid bodies and rods, and this one has {listed(deformables)}. "
                "Edit the scene and build it again, or go back to its start with reset()."
            )
        return self._worlds(world)

    def _find(self, index: NameIndex, name: str, world: Worlds) -> Array:
        return index.find_in(name, self._worlds(world))

    def _outcome(self) -> Outcome:
        outcome = self._session.outcome()
        return dataclasses.replace(outcome, notes=(*outcome.notes, *self._notes))

    def _say(self, note: Note) -> None:
        if note not in self._notes:
            self._notes[note] = None
            _log.warning("%s", note)

    def _note(self, kind: Literal["teleport", "steer"], bodies: Array, sample: int) -> None:
        if self._commands and np.array_equal(bodies, self._commands[-1].bodies):
            bodies = self._commands[-1].bodies  # A policy steers the same ones for ever, and they are kept once.
        self._commands.append(Command(kind, sample, sample, bodies))

    def __repr__(self) -> str:
        return f"<Simulation at {self.time:g} s>"


def run_so_far(simulation: Simulation) -> Run:
    """Unlike `Simulation.run`, this shares the session's arrays, and neither warns nor raises."""
    return Run(simulation._outcome(), simulation._request, simulation._commands)


def warn_of_overflow(run: Run, prefix: str = "", *, stacklevel: int) -> None:
    for note in record_of(run).notes if run.settings.warn_constraint_overflow else ():
        if note.kind == "overflow":
            warnings.warn(prefix + note, OverflowWarning, stacklevel=stacklevel + 1)


def raise_if_strict(run: Run) -> Run:
    if run.settings.strict and not run.health.ok:
        listed = "".join(f"\n- {finding}" for finding in run.health.findings)
        raise UnhealthyError(f"The run is unhealthy, and strict is on:{listed}\nsteelviz.doctor looks for a fix.", run)
    return run


def _per_world(rotation: Any, index: int, count: int) -> Any:
    shape = np.asarray(rotation, dtype=object).shape
    return rotation[index] if len(shape) == 2 and shape[0] == count else rotation


def _pair(first: Any, second: Any, count: int, subject: str) -> Array:
    return np.hstack([for_each((0, 0, 0) if part is None else part, (count, 3), subject) for part in (first, second)])
