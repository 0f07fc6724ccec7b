"""A scene's tracks and a user's commands, worked out into an engine's inputs."""

import numpy as np

from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.world import Inputs
from steelviz_solver.rotations import Array, from_rotation_vector, inverse, multiply, to_rotation_vector, transform
from steelviz_solver.scene.actuation import Actuation
from steelviz_solver.scene.data import CommandKind
from steelviz_solver.scene.keyframes import sampler_of

_TARGETS = ("position", "velocity", "effort")
_POSE_PARTS = {"pos": slice(0, 3), "quat_xyzw": slice(3, 7)}
_WRENCH_PARTS = {"force": slice(0, 3), "torque": slice(3, 6)}


class Commands:
    def __init__(self, model: RigidModel) -> None:
        self._model, self._joints = model, model.layout.joints
        self._tracks = [(track, sampler_of(track)) for track in model.contents.tracks.values()]
        self._own = np.array([(axis.target, axis.target_velocity, axis.effort) for axis in model.axes]).reshape(-1, 3)
        self._commanded = np.full_like(self._own, np.nan)
        self._origins, self._drifts = model.poses[model.kinematic], model.twists[model.kinematic]
        self._present = self._on_their_paths(np.zeros(1))[0]
        self._sent = np.full_like(self._present, np.nan)
        self.wrenches = np.zeros((model.moving, 6))
        self.begin_call(1)
        shares = np.array([body.gravcomp * (body.motion == "dynamic") for body in model.bodies[: model.moving]])
        self._lifts = -(shares * model.layout.mass)[:, None] * model.layout.gravity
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
        if kind == "position":  # A ball joint has one more coordinate than degrees of freedom.
            joint = np.searchsorted(self._joints.q_start, places, side="right") - 1
            places = places - self._joints.q_start[joint] + self._joints.qd_start[joint]
        self._commanded[places, _TARGETS.index(kind)] = values
        if kind in self._actuated:
            self._actuation.release(kind, np.isin(self._actuated[kind], places)[None])

    def send(self, body: int, pose: Array) -> None:
        """A kinematic body leaves its path for good. NaN keeps that part of where it was going."""
        row = np.searchsorted(self._model.kinematic, body)
        for earlier in (self._sent[row], self._present[row]):
            pose = np.where(np.isnan(pose), earlier, pose)
        self._sent[row] = pose

    def begin_call(self, steps: int) -> None:
        """A body that was sent somewhere arrives after so many steps."""
        self._departure, self._steps_in_call, self._steps_taken = self._present, steps, 0

    def inputs(self, times: Array, dt: float) -> Inputs:
        """For the steps between `times`."""
        middles = (times[:-1] + times[1:]) / 2  # A force taken here gives the right impulse.
        targets, wrenches = (np.tile(each, (len(middles), 1, 1)) for each in (self._own, self.wrenches))
        wrenches[..., :3] += self._lifts
        for track, sample in self._tracks:
            if track.quantity in _WRENCH_PARTS:
                wrenches[:, self._model.index[track.of], _WRENCH_PARTS[track.quantity]] += sample(middles)
            elif track.quantity in _TARGETS:
                at = middles if track.quantity == "effort" else times[:-1]
                targets[:, self._model.dofs[track.of], _TARGETS.index(track.quantity)] = sample(at)[:, 0]
        targets = np.where(np.isnan(self._commanded), targets, self._commanded)
        activations = np.tile(self._activations, (len(middles), 1))
        for kind, values in self._actuation.advance(times).items() if self._actuation.is_active else ():
            if kind == "force":
                activations = np.where(np.isnan(values[:, 0]), activations, values[:, 0])
            else:
                places = (slice(None), self._actuated[kind], _TARGETS.index(kind))
                targets[places] = np.where(np.isnan(values[:, 0]), targets[places], values[:, 0])
        return Inputs(dt, targets, wrenches, *self.kinematics(times, dt), activations)

    def arrive(self, inputs: Inputs) -> None:
        self._present = inputs.kinematic_poses[-1]
        self._steps_taken += len(inputs.targets)

    def kinematics(self, times: Array, dt: float) -> tuple[Array, Array]:
        """The kinematic bodies' poses at `times`, and their twists between those."""
        if not len(self._present):
            return np.zeros((len(times), 0, 7)), np.zeros((len(times) - 1, 0, 6))
        way = _between(self._departure, self._sent) / self._steps_in_call
        on_the_way = _moved(self._departure, way, self._steps_taken + np.arange(len(times)))
        poses = np.where(np.isnan(self._sent), self._on_their_paths(times), on_the_way)
        twists = _between(poses[:-1], poses[1:])
        twists[..., :3] = np.diff(transform(poses, self._model.centers[self._model.kinematic]), axis=0)
        return poses, twists / dt

    def _on_their_paths(self, times: Array) -> Array:
        poses = _moved(self._origins, self._drifts, times)
        for track, sample in self._tracks:
            if track.quantity in _POSE_PARTS:
                row = np.searchsorted(self._model.kinematic, self._model.index[track.of])
                poses[:, row, _POSE_PARTS[track.quantity]] = sample(times)
        return poses


def _between(start: Array, end: Array) -> Array:
    """The shift and the rotation vector from one pose to another."""
    turn = to_rotation_vector(multiply(end[..., 3:], inverse(start[..., 3:])))
    return np.concatenate([end[..., :3] - start[..., :3], turn], axis=-1)


def _moved(poses: Array, rates: Array, amounts: Array) -> Array:
    shift, turn = np.split(np.multiply.outer(amounts, rates), 2, axis=-1)
    return np.concatenate([poses[:, :3] + shift, multiply(from_rotation_vector(turn), poses[:, 3:])], axis=-1)
