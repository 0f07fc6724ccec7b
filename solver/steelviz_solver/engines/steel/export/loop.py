"""The code for what changes from step to step: targets, controls, forces, gravity compensation and tendons."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.engines.steel.export.matching import Places
from steelviz_solver.engines.steel.export.writer import Writer, literal
from steelviz_solver.engines.steel.model import BuiltWorld
from steelviz_solver.settings import Settings
from steelviz_solver.spec.actuation import Actuation
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.keyframes import sampler_of

_ARRAYS = {"position": "joint_target_q", "velocity": "joint_target_qd", "effort": "joint_f"}
_MOST_KEYFRAMES = 200
_TOLERANCE = 1e-4  # Of a value's range.
_KEYFRAMES = """

def before_step(state, control, time):
    arrays = {name: getattr(state if name == "body_f" else control, name) for name, *_ in keyframes}
    values = {name: array.numpy().reshape(model.world_count, -1) for name, array in arrays.items()}
    for name, place, times, levels in keyframes:
        values[name][:, place] = np.interp(time, times, levels)"""
_TENDONS = """\
    q, qd = (array.numpy().reshape(model.world_count, -1) for array in (state.joint_q, state.joint_qd))
    for coordinates, dofs, ratios, offset, (constant, by_length, by_speed), bounds in tendons:
        force = constant + by_length * (offset + q[:, coordinates] @ ratios) + by_speed * (qd[:, dofs] @ ratios)
        values["joint_f"][:, dofs] += np.outer(np.clip(force, *bounds), ratios)"""
_ASSIGN = """\
    for name, array in arrays.items():
        array.assign(values[name].reshape(array.numpy().shape))"""


class Loop:
    def __init__(
        self, writer: Writer, contents: Contents, world: BuiltWorld, places: Places, settings: Settings
    ) -> None:
        self._writer, self._contents, self._world, self._places, self._settings = (
            writer,
            contents,
            world,
            places,
            settings,
        )
        joints, starts = world.where.joints, world.builder.joint_qd_start
        self._dofs = {name: starts[joints[joint.name]] + axis for name, (joint, axis) in contents.axes().items()}

    def write(self, seconds: float) -> None:
        writer, dt = self._writer, self._settings.dt
        writer.heading("What changes from step to step. Call before_step(state, control, time) ahead of each step.")
        times = np.arange(max(1, round(seconds / dt)) + 1) * dt
        actuation = Actuation(dataclasses.replace(self._contents, worlds=1))
        driven: dict[tuple[str, str], Array] = {
            (name, kind): values
            for kind, outputs in actuation.advance(times).items()
            for name, values, start in zip(
                actuation.outputs[kind], outputs[:, 0].T, actuation.at_start()[kind], strict=True
            )
            if kind == "force" or not np.isnan(values[0])
            for values in [np.nan_to_num(values, nan=start)]
        }
        tendons, rows = list(self._tendons(driven)), []
        pulled = {axis: np.full(1, self._contents.axis(axis)[1].effort) for axes, _ in tendons for axis in axes}
        signals = {(axis, "effort"): effort for axis, effort in pulled.items()} | self._targets(times) | driven
        for name, array, place, values in [*self._of_axes(signals), *self._of_bodies(times)]:
            if place and (kept := _keyframes_of(values)) is not None:
                rows.append(f"({literal(array)}, {place}, {literal(times[kept])}, {literal(values[kept])})")
            else:
                writer.comment(
                    f"The {array} of {shown(name)} is left to you: it is too long for code, or has no place."
                )
        if rows:
            writer.write(
                "keyframes = [  # An array, a place in it, times and values.", *(f"    {row}," for row in rows), "]"
            )
            if tendons:
                writer.write("tendons = [", *(f"    {row}," for _, row in tendons), "]")
            writer.write(_KEYFRAMES, *[_TENDONS] * bool(tendons), _ASSIGN)

    def _place(self, axis: str, function: str) -> str | None:
        found = self._places.axes.get(self._dofs[axis])
        return found and self._writer.named(function, *found)

    def _targets(self, times: Array) -> dict[tuple[str, str], Array]:
        middles = (times[:-1] + times[1:]) / 2
        return {
            (name, kind): sampler_of(track)(middles if kind == "effort" else times[:-1])[:, 0]
            for (name, kind), track in self._contents.tracks.items()
            if kind in _ARRAYS
        }

    def _of_axes(self, signals: dict[tuple[str, str], Array]) -> Iterator[tuple[str, str, str | None, Array]]:
        for (name, kind), values in signals.items():
            if kind in _ARRAYS:
                yield name, _ARRAYS[kind], self._place(name, "coordinate" if kind == "position" else "dof"), values

    def _of_bodies(self, times: Array) -> Iterator[tuple[str, str, str | None, Array]]:
        middles = (times[:-1] + times[1:]) / 2
        for name, index in self._world.where.bodies.items():
            wrench = np.zeros((len(middles), 6))
            weight = self._world.builder.body_mass[index] * np.array(self._settings.gravity)
            wrench[:, :3] -= self._contents.bodies[name].gravcomp * weight
            for quantity, part in (("force", slice(0, 3)), ("torque", slice(3, 6))):
                if track := self._contents.tracks.get((name, quantity)):
                    wrench[:, part] += sampler_of(track)(middles)
            for part_index in np.flatnonzero(wrench.any(axis=0)):
                body = self._places.bodies.get(index)
                place = None if body is None else f"6 * {self._writer.named('body', body)} + {part_index}"
                yield name, "body_f", place, wrench[:, part_index]

    def _tendons(self, driven: dict[tuple[str, str], Array]) -> Iterator[tuple[list[str], str]]:
        """Each force element's axes, and its row."""
        for element in self._world.elements:
            along = element.along
            axes, ratios = [axis for axis, _ in along.ratios], [ratio for _, ratio in along.ratios]
            activations = driven[along.name, "force"] if element.actuator >= 0 else np.zeros(1)
            places = [[self._place(axis, function) or "" for axis in axes] for function in ("coordinate", "dof")]
            if element.is_limit and not self._settings.enable_joint_limits:
                continue
            if not all(places[0]):
                self._writer.comment(f"The force of {shown(along.name)} is left out, because its joints are.")
                continue
            if np.ptp(activations):
                self._writer.comment(f"The control of {shown(along.name)} changes in the run. Here it keeps its start.")
            if element.held_for:
                self._writer.comment(
                    f"The force of {shown(along.name)} is held for several steps in the run, not here."
                )
            terms = np.multiply(element.gain, activations[0]) + element.bias
            columns = [
                *(f"[{', '.join(each)}]" for each in places),
                *map(literal, (ratios, along.offset, terms, element.bounds)),
            ]
            yield axes, f"({', '.join(columns)})"


def _keyframes_of(values: Array) -> Array | None:
    """The steps between which straight lines give `values`; None if that takes too many."""
    steps, kept = np.arange(len(values)), [0]
    while len(kept) <= _MOST_KEYFRAMES:
        errors = np.abs(np.interp(steps, kept, values[kept]) - values)
        if errors.max() <= _TOLERANCE * np.ptp(values):
            return np.array(kept)
        kept = sorted([*kept, len(values) - 1 if len(kept) == 1 else int(errors.argmax())])
    return None
