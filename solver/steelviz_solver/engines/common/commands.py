"""A scene's schedule and a user's commands, as a backend's inputs."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.common.backend import Inputs
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.inputs.clock import Episodes
from steelviz_solver.engines.inputs.kinematics import KinematicPaths
from steelviz_solver.engines.inputs.schedule import TARGET_KINDS, Schedule, lifting_wrenches
from steelviz_solver.spec.actuation import Actuation
from steelviz_solver.spec.data import CommandKind


class Commands:
    def __init__(self, model: RigidModel) -> None:
        contents, layout, kinematic = model.contents, model.layout, np.asarray(model.kinematic, int)
        self._joints, self._schedule = layout.joints, Schedule(contents, layout, Episodes(worlds=1, first=0))
        self._own = np.array([(axis.target, axis.target_velocity, axis.effort) for axis in model.axes]).reshape(-1, 3)
        self._commanded = np.full_like(self._own, np.nan)
        start, shifts = (model.poses[kinematic], model.twists[kinematic]), np.zeros((len(kinematic), 3))
        self.paths = KinematicPaths(contents, layout, kinematic, start, model.centers[kinematic], shifts)
        self.wrenches, self._lifts = np.zeros((model.moving, 6)), lifting_wrenches(contents, layout)
        self._actuation = Actuation(model.contents)
        self._actuated = {
            kind: [model.dofs[name] for name in names]
            for kind, names in self._actuation.outputs.items()
            if kind != "force"
        }
        self._activations = self._actuation.at_start().get("force", np.zeros(0))

    def set_targets(self, kind: CommandKind, places: Array, values: Array) -> None:
        if kind == "control":
            self._actuation.set_controls(places, values)
            return
        dofs = self._dofs(kind, places)
        self._commanded[dofs, TARGET_KINDS.index(kind)] = values
        if kind in self._actuated:
            self._actuation.release(kind, np.isin(self._actuated[kind], dofs)[None])

    def inputs(self, times: Array, dt: float, steps_left: int) -> Inputs:
        """For the steps between `times`. `steps_left` is how many the user's `step` call has, these included."""
        steps = len(times) - 1
        targets, wrenches = (np.tile(each, (steps, 1, 1)) for each in (self._own, self.wrenches + self._lifts))
        for kind, places in self._schedule.places.items():
            if kind == "wrench":
                wrenches.reshape(steps, -1)[:, places] += self._schedule.values(kind, times)
            else:
                targets[:, self._dofs(kind, places), TARGET_KINDS.index(kind)] = self._schedule.values(kind, times)
        targets = np.where(np.isnan(self._commanded), targets, self._commanded)
        activations = np.tile(self._activations, (steps, 1))
        for kind, values in self._actuation.advance(times).items() if self._actuation.is_active else ():
            if kind == "force":
                activations = np.where(np.isnan(values[:, 0]), activations, values[:, 0])
            else:
                at = (slice(None), self._actuated[kind], TARGET_KINDS.index(kind))
                targets[at] = np.where(np.isnan(values[:, 0]), targets[at], values[:, 0])
        return Inputs(dt, targets, wrenches, *self.kinematics(times, dt, steps_left), activations)

    def kinematics(self, times: Array, dt: float, steps_left: int) -> tuple[Array, Array]:
        """The kinematic bodies' poses at `times`, and their twists between those."""
        if not len(self.paths.bodies):
            return np.zeros((len(times), 0, 7)), np.zeros((len(times) - 1, 0, 6))
        poses = self.paths.poses_at(times, steps_left)
        return poses, self.paths.twists_between(poses, dt)

    def _dofs(self, kind: str, places: Array) -> Array:
        """A position's place is in `joint_q`, where a ball joint has one more coordinate than degrees of freedom."""
        if kind != "position":
            return places
        joint = np.searchsorted(self._joints.q_start, places, side="right") - 1
        return np.asarray(places - self._joints.q_start[joint] + self._joints.qd_start[joint])
