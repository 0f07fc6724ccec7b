"""Actuators. One that is a servo or a motor on one axis becomes that axis's drive; the others stay forces."""

from collections import defaultdict
from typing import Any

import mujoco
import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed, unused
from steelviz_solver.importers.mjcf.joints import interval, largest
from steelviz_solver.importers.mjcf.lengths import Length, by_leaders, joint_length, tendon_length
from steelviz_solver.importers.mjcf.omissions import omit_actuator
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.actuation import drive_gains, hold_target, write_start_targets
from steelviz_solver.spec.data import ZERO, Actuator, ActuatorKind

_Off = mujoco.mjtDisableBit
_DYNAMICS: dict[str, Any] = {"NONE": "none", "INTEGRATOR": "integrator", "FILTER": "filter", "FILTEREXACT": "filter"}


def add_actuators(tree: Tree) -> None:
    model, contents, lost = tree.model, tree.contents, defaultdict[str, list[int]](list)
    names = [model.actuator(index).name for index in range(model.nactuator)]
    for index in range(model.nactuator):
        names[index] = names[index] or unused(f"actuator_{index}", names)
        if _is_disabled(tree, index):
            continue
        try:
            length = _length(tree, index)
            contents.actuators[names[index]] = _actuator(tree, index, names[index], length)
            _add_rotor(tree, index, length)
        except SceneError as error:
            lost[str(error)].append(index)
            omit_actuator(tree, index, names[index])
    for reason, indices in lost.items():
        line = tree.compiled.line_of("actuators", indices[0])
        tree.notes.append(f"not honoured: the actuators {listed([names[at] for at in indices])} ({line}); {reason}.")
    _install_drives(tree)
    write_start_targets(contents)
    contents.change_axes((name, {"target": contents.axis(name)[1].position}) for name in tree.held)
    for name in tree.held:
        hold_target(contents, name, contents.axis(name)[1])


def _is_disabled(tree: Tree, index: int) -> bool:
    group = int(tree.model.actuator_group[index])
    return tree.compiled.disables(_Off.mjDSBL_ACTUATION) or (
        0 <= group <= 30 and tree.model.opt.disableactuator >> group & 1
    )


def _word(enum: Any, value: int) -> str:
    return str(enum(value).name).partition("_")[2]


def _length(tree: Tree, index: int) -> Length:
    model = tree.model
    through, target = _word(mujoco.mjtTrn, model.actuator_trntype[index]), model.actuator_trnid[index, 0]
    finders = {"JOINT": joint_length, "JOINTINPARENT": joint_length, "TENDON": tendon_length}
    if through not in finders or (length := finders[through](tree, target)) is None:
        raise SceneError("they act through no hinge, slider or fixed tendon")
    length *= float(model.actuator_gear[model.actuator_outadr[index], 0])
    # Through coupled fingers, a tendon's servo is one on their leader, which the solver takes implicitly.
    if len(length.terms()) > 1 and len(by_leaders(tree, length).terms()) == 1:
        length = by_leaders(tree, length)
    if not length.terms():
        raise SceneError("their gear is 0")
    return length


def _actuator(tree: Tree, index: int, name: str, length: Length) -> Actuator:
    model, data = tree.model, tree.data
    gain_type, bias_type, dynamics = (
        _word(enum, getattr(model, f"actuator_{key}type")[index])
        for enum, key in ((mujoco.mjtGain, "gain"), (mujoco.mjtBias, "bias"), (mujoco.mjtDyn, "dyn"))
    )
    is_plain = model.actuator_ctrlnum[index] == 1 and model.actuator_plugin[index] < 0 and dynamics in _DYNAMICS
    if not (is_plain and gain_type in ("FIXED", "AFFINE") and bias_type in ("NONE", "AFFINE")):
        raise SceneError("they are muscles, plugins or models of a motor, and only affine gains and biases are run")
    gain = tuple((model.actuator_gainprm[index, :3] * [1, gain_type == "AFFINE", gain_type == "AFFINE"] + 0).tolist())
    bias = tuple(model.actuator_biasprm[index, :3].tolist()) if bias_type == "AFFINE" else ZERO
    control, has_state = model.actuator_ctrladr[index], dynamics != "NONE"
    is_clamped = model.actuator_ctrllimited[control] and not tree.compiled.disables(_Off.mjDSBL_CLAMPCTRL)
    return Actuator(
        name=name,
        ratios=length.terms(),
        offset=length.offset,
        kind=_kind(length, gain, bias),
        gain=gain,
        bias=bias,
        control=float(data.ctrl[control]),
        control_range=interval(model.actuator_ctrlrange[control], is_clamped),
        force_range=interval(model.actuator_forcerange[index], model.actuator_forcelimited[index]),
        dynamics=_DYNAMICS[dynamics],
        time_constant=max(1e-12, float(model.actuator_dynprm[index, 0])) if "FILTER" in dynamics else 1.0,
        activation=float(data.act[model.actuator_actadr[index]]) if has_state else 0.0,
        activation_range=interval(model.actuator_actrange[index], has_state and model.actuator_actlimited[index]),
    )


def _kind(length: Length, gain: tuple[float, ...], bias: tuple[float, ...]) -> ActuatorKind:
    _, by_length, by_speed = bias
    if len(length.terms()) > 1 or any(gain[1:]) or by_length > 0 or by_speed > 0:
        return "force"
    return "position" if by_length else "velocity" if by_speed else "effort"


def _add_rotor(tree: Tree, index: int, length: Length) -> None:
    """An actuator's own damping and armature, as its joint feels them through the gear."""
    values = {key: float(getattr(tree.model, f"actuator_{key}")[index]) for key in ("damping", "armature")}
    if not any(values.values()):
        return
    if len(length.terms()) > 1:
        line = tree.compiled.line_of("actuators", index)
        tree.notes.append(f"not honoured: the damping and armature of an actuator on a tendon ({line}).")
        return
    ((name, ratio),) = length.terms()
    axis = tree.contents.axis(name)[1]
    tree.contents.change_axes([(name, {key: getattr(axis, key) + ratio**2 * each for key, each in values.items()})])


def _install_drives(tree: Tree) -> None:
    contents, limits = tree.contents, defaultdict[str, float](float)
    for each in contents.actuators.values():
        if each.kind in ("position", "velocity"):
            ((name, ratio),) = each.ratios
            limits[name] += abs(ratio) * (largest(each.force_range) or np.inf)
            if each.force_range and each.force_range[0] != -each.force_range[1]:
                tree.notes.append(
                    f"the force range of {shown(each.name)} is lopsided, and Steel's is not. "
                    "Its larger end holds both ways."
                )
    axes, changes = contents.axes(), []
    for name, (kp, kd) in drive_gains(contents.actuators.values()).items():
        joint, place = axes[name]
        limit = min(limits[name], joint.axes[place].effort_limit or np.inf)
        changes.append(
            (name, {"kp": float(kp) + 0, "kd": float(kd) + 0, "effort_limit": limit if limit < np.inf else None})
        )
    contents.change_axes(changes)
