"""A simulation that the user steps, for closed-loop control."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import OverflowWarning, SceneError, UnhealthyError
from steelviz_solver.core.names import full_name
from steelviz_solver.engines.engine import Session
from steelviz_solver.health.examine import refuse_if_unsound
from steelviz_solver.plan.request import Request
from steelviz_solver.results.model_info import Command
from steelviz_solver.results.readings import State
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.results.trajectory import Trajectory, WorldIndex
from steelviz_solver.runtime.run import Run
from steelviz_solver.scene.keywords import orientation_of
from steelviz_solver.scene.motion import checked_kind, require_drive
from steelviz_solver.settings import Settings
from steelviz_solver.settings.other import EngineSettings
from steelviz_solver.spec import kinds
from steelviz_solver.spec.data import TargetKind


class Simulation:
    """What `scene.build()` returns, and what a controller is given.

    Commands go to all worlds unless `world` names one. A value is the same for each, or has a first axis with
    one for each.
    """

    def __init__(self, request: Request, session: Session, expected_steps: int = 0) -> None:
        self._request, self._session = request, session
        self._commands: list[Command] = []  # So that the health checks do not blame the solver for them.
        self._pushed: list[Array] = []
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
    def state(self) -> State:
        """The present moment, with readings such as `state.position(body)` and `state.joint_position(joint)`."""
        return State(self._session.layout, self._session.latest())

    @property
    def run(self) -> Run:
        """The steps since the start or the last `reset`."""
        outcome = self._session.outcome()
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
        self, targets: Mapping[str, ArrayLike], *, kind: TargetKind = "position", world: WorldIndex = "all"
    ) -> None:
        """Set joints' "position" or "velocity" targets, or their "effort". They hold, in place of the scene's own."""
        if not isinstance(targets, Mapping):
            raise SceneError(f'set_targets takes values by joint, such as {{"elbow": 0.5}}; got {shown(targets)}.')
        joints, kind = self._session.layout.joints, checked_kind(kind)
        commands = []
        for name, value in targets.items():
            entries = np.atleast_1d(joints.name_index.find(name, world))
            joint, axis = joints.joint[entries], joints.axis[entries]
            if axis[0] < 0:
                raise SceneError(
                    f"Joint {shown(name)} has no single axis. Name a hinge, a slider or one axis of a joint."
                )
            dofs = joints.qd_start[joint] + axis
            require_drive(name, kind, joints.kp[dofs].max(), joints.kd[dofs].max())
            places = joints.q_start[joint] + axis if kind == "position" else dofs
            commands.append((places, _for_each(value, (len(places),), f"The target of {shown(name)}")))
            self._note("steer", joints.child[joint], self._session.steps_done + 1)
        if commands:
            self._session.set_targets(kind, *(np.concatenate(column) for column in zip(*commands, strict=True)))

    def set_control(self, actuator: str, control: ArrayLike, *, world: WorldIndex = "all") -> None:
        """Drive one of an MJCF file's actuators, in that file's units. It holds, in place of the scene's own."""
        layout, actuators = self._session.layout, self._request.contents.actuators
        name = full_name(actuator, actuators, "actuator")
        worlds = np.arange(layout.bodies.worlds) if layout.bodies.checked(world) == "all" else np.array([world])
        values = _for_each(control, worlds.shape, f"The control of {shown(name)}")
        self._session.set_targets("control", worlds * len(actuators) + list(actuators).index(name), values)
        for axis, _ in actuators[name].ratios:
            joints = layout.joints.joint[np.atleast_1d(layout.joints.name_index.find(axis, world))]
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
        world: WorldIndex = "all",
    ) -> None:
        """Put a free body somewhere at once, at rest unless `velocity` or `spin` is given.

        A kinematic body travels there during the next `step` call, pushing and dragging what it touches, and
        leaves its path for good. What is not given of the pose stays as it is.
        """
        layout, subject = self._session.layout, f"The pose of {shown(body)}"
        bodies = np.atleast_1d(layout.bodies.find(body, world))
        if np.isin(bodies, layout.joints.child).any():
            raise SceneError(f"{shown(body)} is held by a joint, so it cannot be put elsewhere. Use set_targets.")
        if layout.is_kinematic[bodies].any() and not (velocity is None and spin is None):
            raise SceneError(f"{shown(body)} is kinematic, so its velocity follows from its poses. Give only those.")
        poses = np.full((len(bodies), 7), np.nan)
        if pos is not None:
            poses[:, :3] = _for_each(pos, (len(bodies), 3), f"{subject}: pos")
        rotations = {"quat_xyzw": quat_xyzw, "quat_wxyz": quat_wxyz, "rpy": rpy}
        for index in range(len(bodies)):
            own = {key: _per_world(rotation, index, len(bodies)) for key, rotation in rotations.items()}
            poses[index, 3:] = orientation_of(own, subject) or np.nan
        self._session.set_poses(bodies, poses, _pair(velocity, spin, len(bodies), f"{subject}: velocity and spin"))
        if not layout.is_kinematic[bodies].any():
            self._note("teleport", bodies, self._session.steps_done)

    def apply_wrench(
        self, body: str, force: ArrayLike | None = None, *, torque: ArrayLike | None = None, world: WorldIndex = "all"
    ) -> None:
        """Add a force [N] at the centre of mass and a torque [N·m], in the world's frame, for the next `step` call."""
        layout = self._session.layout
        bodies = np.atleast_1d(layout.bodies.find(body, world))
        if layout.is_kinematic[bodies].any():
            raise SceneError(f"{shown(body)} is kinematic, so a force would not move it. Use set_pose.")
        self._session.add_wrenches(bodies, _pair(force, torque, len(bodies), f"The force and torque on {shown(body)}"))
        self._pushed.append(bodies)

    def reset(self) -> None:
        """Go back to the start, forget all commands, and draw the fields that are random at each reset again."""
        self._session.reset()
        self._commands, self._pushed = [], []

    def _note(self, kind: Literal["teleport", "steer"], bodies: Array, sample: int) -> None:
        self._commands.append(Command(kind, sample, sample, bodies))

    def __repr__(self) -> str:
        return f"<Simulation at {self.time:g} s>"


def run_so_far(simulation: Simulation) -> Run:
    """Unlike `Simulation.run`, this shares the session's arrays, and neither warns nor raises."""
    return Run(simulation._session.outcome(), simulation._request, simulation._commands)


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


def _for_each(value: Any, shape: tuple[int, ...], subject: str) -> Array:
    try:
        given = np.asarray(value, dtype=float)
        if given.shape in (shape, shape[1:]) and (np.abs(given) < 1e12).all():
            return np.full(shape, given)
    except (TypeError, ValueError):
        pass
    one = "three finite numbers" if shape[1:] else "a finite number"
    raise SceneError(f"{subject} must be {one}, or that for each of {shape[0]} world(s); got {shown(value)}.")


def _pair(first: Any, second: Any, count: int, subject: str) -> Array:
    return np.hstack([_for_each((0, 0, 0) if part is None else part, (count, 3), subject) for part in (first, second)])
