"""From actuators' controls to what an engine takes: drive targets, efforts and activations."""

from collections.abc import Iterable
from typing import get_args

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Actuator, ActuatorKind, Axis
from steelviz_solver.spec.keyframes import sampler_of, since

_UNBOUNDED = (-np.inf, np.inf)
_AXIS_FIELDS = {"position": "target", "velocity": "target_velocity", "effort": "effort"}


class Actuation:
    """The controls and activations of a scene's actuators, in each of its worlds.

    Attributes:
        outputs: By kind, the axes that get such a target. For "force" it is the actuators, which get activations.
    """

    def __init__(self, contents: Contents) -> None:
        actuators, worlds = list(contents.actuators.values()), contents.worlds
        self._actuators, self._axes = actuators, {name: j.axes[i] for name, (j, i) in contents.axes().items()}
        self._controls = np.tile([each.control for each in actuators], (worlds, 1)).astype(float)
        self._activations = np.tile([each.activation for each in actuators], (worlds, 1)).astype(float)
        self._is_commanded = np.zeros(self._controls.shape, bool)
        self._control_range = _ranges(each.control_range for each in actuators)
        self._activation_range = _ranges(each.activation_range for each in actuators)
        self._tracks = {
            index: sampler_of(track)
            for index, each in enumerate(actuators)
            if (track := contents.tracks.get((each.name, "control")))
        }
        self._filters, self._integrators = (
            np.flatnonzero([each.dynamics == kind for each in actuators]) for kind in ("filter", "integrator")
        )
        self._time_constants = np.array([actuators[index].time_constant for index in self._filters])
        self.outputs: dict[ActuatorKind, list[str]] = {}
        self._members: dict[ActuatorKind, Array] = {}  # (actuators, outputs): who has a part in which.
        self._is_driving: dict[ActuatorKind, Array] = {}  # (worlds, outputs)
        changes = np.array([index in self._tracks or each.dynamics != "none" for index, each in enumerate(actuators)])
        for kind in (kind for kind in get_args(ActuatorKind) if any(each.kind == kind for each in actuators)):
            own = [output_of(each) if each.kind == kind else None for each in actuators]
            names = self.outputs[kind] = [name for name in dict.fromkeys(own) if name]
            self._members[kind] = np.array([[each == name for name in names] for each in own])
            is_free = np.array([(name, kind) not in contents.tracks for name in names])
            self._is_driving[kind] = np.tile(changes @ self._members[kind] & is_free, (worlds, 1))
        self._maps = {kind: self._linear_map(kind) for kind in self.outputs}
        self._began, self._first_rows = np.zeros(worlds), [each[0].copy() for each in self._by_world()]

    def restart(self, worlds: Array, time: float) -> None:
        """These worlds begin again at `time`."""
        self._began[worlds] = time
        for array, row in zip(self._by_world(), self._first_rows, strict=True):
            array[worlds] = row

    def _by_world(self) -> list[Array]:
        return [self._controls, self._activations, self._is_commanded, *self._is_driving.values()]

    @property
    def is_active(self) -> bool:
        """Whether `advance` has anything to say. Until then the axes' own targets hold."""
        return any(flags.any() for flags in self._is_driving.values())

    def set_controls(self, places: Array, values: Array) -> None:
        """A place is the world times the number of actuators, plus the actuator's number."""
        chosen = np.zeros(self._controls.shape, bool)
        chosen.flat[places], self._controls.flat[places] = True, values
        self._is_commanded |= chosen
        for kind, members in self._members.items():
            self._is_driving[kind] |= chosen @ members

    def release(self, kind: ActuatorKind, chosen: Array) -> None:
        """These (worlds, outputs) have been given targets directly, which hold until the next control."""
        self._is_driving[kind] &= ~chosen

    def advance(self, times: Array) -> dict[ActuatorKind, Array]:
        """(steps, worlds, outputs) of each kind, for the steps between `times`. NaN leaves a target as it is."""
        controls = np.tile(self._controls, (len(times) - 1, 1, 1))
        for index, sample in self._tracks.items():
            planned = since(self._began, sample, times[:-1])[..., 0]
            controls[..., index] = np.where(self._is_commanded[:, index], controls[..., index], planned)
        activations = self._activations_for(np.clip(controls, *self._control_range), np.diff(times))
        return {
            kind: np.where(self._is_driving[kind], self._outputs_for(kind, activations), np.nan)
            for kind in self.outputs
        }

    def at_start(self) -> dict[ActuatorKind, Array]:
        """(outputs,) of each kind."""
        activations = self._activations_for(np.clip(self._controls, *self._control_range)[None], np.zeros(1))
        return {kind: self._outputs_for(kind, activations)[0, 0] for kind in self.outputs}

    def _activations_for(self, controls: Array, lengths: Array) -> Array:
        """A step acts with the activation that it starts from."""
        filters, integrators, state = self._filters, self._integrators, self._activations
        for row, dt in zip(controls, lengths, strict=True) if len(filters) + len(integrators) else ():
            before = state.copy()
            state[:, filters] -= (row[:, filters] - state[:, filters]) * np.expm1(-dt / self._time_constants)
            state[:, integrators] += dt * row[:, integrators]
            np.clip(state, *self._activation_range, out=state)
            row[:, filters], row[:, integrators] = before[:, filters], before[:, integrators]
        return controls

    def _linear_map(self, kind: ActuatorKind) -> tuple[Array, Array, Array, Array, Array]:
        """An actuator's force at rest is clamp(gain × activation + bias). Outputs are weighted sums of those."""
        actuators, members = self._actuators, self._members[kind]
        gains = np.array([each.gain[0] for each in actuators])
        biases = np.array([each.bias[0] + each.bias[1] * each.offset for each in actuators])
        # A drive's force is clamped by the engine, once its position and velocity are in it.
        force_range = _ranges(each.force_range if kind == "effort" else None for each in actuators)
        names = self.outputs[kind]
        weights = members * np.array([each.ratios[0][1] for each in actuators])[:, None]
        gains_by_axis = drive_gains(actuators)
        if kind in ("position", "velocity"):
            weights = weights / [gains_by_axis[name][int(kind == "velocity")] for name in names]
        # With a drive on the axis, the effort limit is that drive's.
        limits = [kind == "effort" and name not in gains_by_axis and self._axes[name].effort_limit for name in names]
        return gains, biases, force_range, weights, np.array([limit or np.inf for limit in limits])

    def _outputs_for(self, kind: ActuatorKind, activations: Array) -> Array:
        if kind == "force":
            return np.asarray(activations @ self._members[kind])
        gains, biases, force_range, weights, limits = self._maps[kind]
        return np.asarray(np.clip(np.clip(gains * activations + biases, *force_range) @ weights, -limits, limits))


def _ranges(ranges: Iterable[tuple[float, float] | None]) -> Array:
    return np.array([each or _UNBOUNDED for each in ranges]).reshape(-1, 2).T


def output_of(actuator: Actuator) -> str:
    return actuator.name if actuator.kind == "force" else actuator.ratios[0][0]


def drive_gains(actuators: Iterable[Actuator]) -> dict[str, Array]:
    """By axis, the kp and kd that its servos add up to."""
    gains: dict[str, Array] = {}
    for each in actuators:
        if each.kind in ("position", "velocity"):
            ((name, ratio),) = each.ratios
            gains[name] = gains.get(name, 0) - ratio**2 * np.array(each.bias[1:])
    return gains


def write_start_targets(contents: Contents, kinds: Iterable[ActuatorKind] = ("position", "velocity", "effort")) -> None:
    """Give the axes the targets and efforts that the actuators' start controls mean."""
    actuation = Actuation(contents)
    start = actuation.at_start()
    contents.change_axes(
        (name, {_AXIS_FIELDS[kind]: value + 0})
        for kind in kinds
        if kind in start
        for name, value in zip(actuation.outputs[kind], start[kind].tolist(), strict=True)
    )


def hold_target(contents: Contents, name: str, axis: Axis) -> None:
    """Give the position servos of an axis the controls that mean its target, or a filter would move that away."""
    for each in contents.actuators.values():
        if each.kind == "position" and output_of(each) == name and each.gain[0]:
            length = each.offset + each.ratios[0][1] * axis.target
            level = -(each.bias[0] + each.bias[1] * length) / each.gain[0]
            control = 0.0 if each.dynamics == "integrator" else level
            contents.actuators[each.name] = each.but(control=control, activation=level * (each.dynamics != "none"))
