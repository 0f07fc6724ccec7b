"""What a scene needs to go through an incident again: the recorded inputs as tracks, and the solver's options."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SettingsError
from steelviz_solver.core.names import listed
from steelviz_solver.scene.motion import add_track
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import ZERO, Actuator, Track
from steelviz_solver.watching.causes import steps_between_collisions
from steelviz_solver.watching.checks import MODEL_CHANGED, WRITTEN
from steelviz_solver.watching.subject import Subject

_LARGEST = 1e12  # That a scene takes.
_EDGE = 1e-4  # Of a step: how long before it an input changes, so that rounding cannot make it a step late.
# These change no motion, or Steel reports the value that it chose by itself.
_NOT_KEPT = {"warn_constraint_overflow", "row_watermark", "deterministic"}
_OWN_CHOICE = {"friction_anchor_beta": 0.2}


def first_step(subject: Subject) -> int:
    """That from which the scene starts."""
    stretch = subject.stretch
    if subject.controller:
        return subject.controller.first
    if stretch.last_step_with(WRITTEN | MODEL_CHANGED) is not None:
        return stretch.undisturbed_from
    passes = np.flatnonzero(np.diff(stretch.generations[: stretch.fault_step + 1])) + 1  # A run begins with one.
    return int(passes[0]) if len(passes) and steps_between_collisions(subject) > 1 else 0


def held_finite(values: Array, fallback: Array | float = 0.0) -> Array:
    """Along the first axis, the last finite value stands in for one that is not."""
    held = np.array(values, float)
    for step, row in enumerate(held):
        held[step] = np.where(np.isfinite(row), row, held[step - 1] if step else fallback)
    return np.asarray(np.clip(held, -_LARGEST, _LARGEST))


def add_inputs(contents: Contents, subject: Subject) -> None:
    """Targets keep their last value after the recording. Efforts and forces end with it, or they would wind up."""
    stretch, parts, first = subject.stretch, subject.parts, first_step(subject)
    times = stretch.times[first:] - stretch.times[first]
    wrenches = held_finite(stretch.fields["body_f"])[first:]
    if "joint_f" in stretch.fields:
        efforts = held_finite(stretch.fields["joint_f"])[first:]
        _add_joint_inputs(contents, subject, efforts, times)
        for body in set(parts.body_of[(parts.coordinate_of < 0) & efforts.any(axis=0)]):
            if parts.bodies[body] in contents.carrier:
                contents.notes.append(f"not honoured: the efforts on the ball joint of {listed([parts.bodies[body]])}.")
            else:  # A free joint's are a force and a torque on its body.
                wrenches[:, body] += efforts[:, (parts.body_of == body) & (parts.coordinate_of < 0)][:, :6]
    poses = held_finite(stretch.fields["body_q"])[first:]
    for body, name in enumerate(parts.bodies):
        if contents.bodies[name].motion == "dynamic":
            for quantity, values in {"force": wrenches[:, body, :3], "torque": wrenches[:, body, 3:]}.items():
                if values.any():
                    _add_held(contents, name, quantity, times, np.vstack([values, ZERO]))
            continue
        contents.bodies[name] = contents.bodies[name].but(velocity=ZERO, spin=ZERO)
        for quantity, values in {"pos": poses[:, body, :3], "quat_xyzw": poses[:, body, 3:]}.items():
            if np.ptp(values, axis=0).any():
                add_track(contents, Track(of=name, quantity=quantity, times=times.tolist(), values=values.tolist()))  # type: ignore[arg-type]
    contents.notes.append(
        f"the recording ends at {times[-1]:.3g} s. From there targets hold, and recorded efforts stop."
    )


def _add_joint_inputs(contents: Contents, subject: Subject, efforts: Array, times: Array) -> None:
    first, controller, axes = first_step(subject), subject.controller, contents.axes()
    positions = held_finite(subject.along_axes("joint_target_q"))[first:]
    velocities = held_finite(subject.stretch.fields["joint_target_qd"])[first:]
    as_recorded = []
    for dof, name in enumerate(subject.parts.axes):
        if name not in axes:
            continue
        axis = contents.axis(name)[1]
        start = {"target": float(positions[0, dof]), "target_velocity": float(velocities[0, dof]), "effort": 0.0}
        contents.change_axes([(name, start)])
        for quantity, values, gain in (("position", positions, axis.kp), ("velocity", velocities, axis.kd)):
            if gain and np.ptp(values[:, dof]):
                _add_held(contents, name, quantity, times, values[:, dof, None])
        if controller and (pd := controller.axes.get(dof)):
            period = controller.period * float(subject.stretch.dts[first]) if controller.period > 1 else 0.0
            gain, limits = pd.kp or pd.kd, pd.limit and (-pd.limit, pd.limit)
            made = Actuator(
                name=name,
                ratios=((name, 1.0),),
                kind="force",
                gain=(gain, 0.0, 0.0),
                bias=(0.0, -pd.kp, -pd.kd),
                force_range=limits or None,
                update_period=period,
            )
            contents.add_transmissions([made], contents.actuators)
            targets = np.clip(pd.biases[:, None] / gain, -_LARGEST, _LARGEST)
            _add_held(contents, name, "control", times[:: controller.period], targets)
            if not (axis.kp or axis.kd):  # An actuator keeps to the axis's limit, and the program's efforts did not.
                contents.change_axes([(name, {"effort_limit": None})])
        elif efforts[:, dof].any():
            _add_held(contents, name, "effort", times, np.append(efforts[:, dof], 0)[:, None])
            as_recorded.append(name)
    if contents.actuators:
        contents.notes.append(
            f"the efforts on {listed(contents.actuators)} come from an explicit PD controller, whose gains and targets "
            "were worked out from the recording. kp_scale and kd_scale change its gains."
        )
    if as_recorded:
        contents.notes.append(f"the efforts on {listed(as_recorded)} are as recorded, and do not react to the motion.")


def _add_held(contents: Contents, name: str, quantity: Any, times: Array, values: Array) -> None:
    """Each value holds from its time until the next, whatever the step of a later run."""
    edge = _EDGE * np.diff(times).min(initial=1)
    keyframes = [(0.0, values[0])]
    for at in np.flatnonzero(np.diff(values, axis=0).any(axis=1)) + 1:
        keyframes += [(times[at] - 2 * edge, values[at - 1]), (times[at] - edge, values[at])]
    at_times, rows = zip(*((float(time), tuple(row.tolist())) for time, row in keyframes), strict=True)
    add_track(contents, Track(of=name, quantity=quantity, times=at_times, values=rows))


def settings_of(subject: Subject, of_the_model: Mapping[str, Any], notes: list[str]) -> Settings:
    stretch, first = subject.stretch, first_step(subject)
    dt = float(stretch.dts[stretch.fault_step])
    settings = Settings(**of_the_model, dt=dt)
    if (stretch.dts[first:] != dt).any():
        notes.append(f"the program's steps differ in length, and the scene takes that of the fault, {dt:.3g} s.")
    if (stretch.generations < 0).all() and subject.solver != "SolverMuJoCo":  # That one finds its own.
        settings = settings.replace(enable_contact=False)
    elif (every := steps_between_collisions(subject)) > 1:
        settings = settings.replace(collision_interval=every)
        if first and stretch.generations[first] == stretch.generations[first - 1]:
            notes.append("the scene starts between two of the program's collision passes, and not with one.")
    if subject.solver != "SolverSteel":
        notes.append(f"the program ran on {subject.solver}, and the scene runs on Steel, with joint limits.")
        return settings.replace(enable_joint_limits=True)
    wanted, lost = _steel_options(subject), []
    for key in [key for key in wanted if Settings.declaration(key).cuda_only]:
        lost.append(f"{key}={wanted.pop(key)!r}")
    for key in [*wanted, *wanted]:  # Twice, since one option may need another that comes after it.
        with contextlib.suppress(SettingsError):
            settings = settings.replace(**{key: wanted[key]})
    lost += [f"{key}={value!r}" for key, value in wanted.items() if key not in settings.explicit()]
    if lost:
        notes.append(f"not honoured: {', '.join(lost)}, which cannot be set for a run on the CPU.")
    return settings


def _steel_options(subject: Subject) -> dict[str, Any]:
    declared, options = Settings.declarations(), dict(subject.options)
    if options.get("contact_friction_gap_max") == "-inf":
        del options["contact_friction_gap_max"]
        options["enable_friction"] = False
    if subject.stretch.has_dropped_rows:
        options |= {"rigid_contact_max": subject.contact_room} if subject.worlds == 1 and subject.contact_room else {}
    else:  # They were large enough, and a run with other settings may need more.
        options = {key: value for key, value in options.items() if not key.endswith("_constraint_max")}
    return {
        key: value
        for key, value in options.items()
        if key in declared
        and key not in _NOT_KEPT
        and value != _OWN_CHOICE.get(key, declared[key].to_json(declared[key].default))
    }
