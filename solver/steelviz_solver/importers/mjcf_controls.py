"""MJCF's keyframes, actuators and joint equalities, written into a builder in the terms that Steel reads."""

from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.errors import SceneError
from steelviz_solver.importers.conversion import Names, coordinates_by_dof
from steelviz_solver.importers.mjcf_defaults import ACTUATORS, Defaults
from steelviz_solver.importers.xml_files import Numbers, XmlDocument
from steelviz_solver.names import listed
from steelviz_solver.rotations import relative, rotate
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Mimic
from steelviz_solver.scene.kinds import unit_length

_POSITIONS, _VELOCITIES = {"free": 7, "ball": 4}, {"free": 6, "ball": 3}


@dataclass(frozen=True)
class FileJoint:
    """One of the file's joints: axis `axis` of the builder's joint `joint`, which is None if `floating` replaced it."""

    kind: str
    joint: int | None
    axis: int


def _custom(builder: Any, name: str, index: int) -> Any:
    attribute = builder.custom_attributes[f"mujoco:{name}"]
    values = attribute.values or {}
    value = values.get(index) if isinstance(values, dict) else values[index]
    return attribute.default if value is None else value


def _keyframe(document: XmlDocument, wanted: int | str | None) -> Element | None:
    keys = document.root.findall("keyframe/key")
    if wanted is None or (wanted == 0 and not keys):
        return None
    for number, key in enumerate(keys):
        if wanted in (number, key.get("name")):
            return key
    there = listed([key.get("name", str(number)) for number, key in enumerate(keys)]) or "none"
    raise SceneError(f"{document.name} has no keyframe {shown(wanted)}. It has {there}.")


def apply_keyframe(builder: Any, document: XmlDocument, joints: list[FileJoint], wanted: int | str | None) -> bool:
    """Returns whether the keyframe set a pose."""
    if (key := _keyframe(document, wanted)) is None:
        return False
    positions = document.numbers(key, "qpos", Numbers(sum(_POSITIONS.get(each.kind, 1) for each in joints)))
    velocities = document.numbers(key, "qvel", Numbers(sum(_VELOCITIES.get(each.kind, 1) for each in joints)))
    next_position, next_velocity = iter(positions or []), iter(velocities or [])
    for each in joints:
        q = [next(next_position) for _ in range(_POSITIONS.get(each.kind, 1))] if positions else []
        qd = [next(next_velocity) for _ in range(_VELOCITIES.get(each.kind, 1))] if velocities else []
        if each.joint is None:
            continue
        start, dof = builder.joint_q_start[each.joint] + each.axis, builder.joint_qd_start[each.joint] + each.axis
        if q and each.kind in _POSITIONS:
            w, *xyz = unit_length(tuple(q[-4:]), document.place_of(key), "a quaternion in qpos")
            q = [*q[:-4], *xyz, w]
            q = list(relative(builder.joint_X_p[each.joint], q)) if each.kind == "free" else q
        elif q:
            q = [q[0] - _custom(builder, "dof_ref", dof)]
        builder.joint_q[start : start + len(q)] = q
        # MuJoCo gives spin in the body's own frame, and the velocity of its origin.
        if qd and each.kind == "ball":
            qd = list(rotate(builder.joint_q[start : start + 4], qd))
        elif qd and each.kind == "free":
            turn = builder.joint_q[start + 3 : start + 7]
            spin, arm = rotate(turn, qd[3:]), rotate(turn, builder.body_com[builder.joint_child[each.joint]])
            qd = [*(qd[:3] + np.cross(spin, arm)), *spin]
        builder.joint_qd[dof : dof + len(qd)] = qd
    return bool(positions)


def apply_actuators(
    builder: Any, document: XmlDocument, defaults: Defaults, wanted: int | str | None, notes: list[str]
) -> None:
    elements, key = document.root.findall("actuator/*"), _keyframe(document, wanted)
    controls = (key is not None and document.numbers(key, "ctrl", Numbers(len(elements)))) or [0.0] * len(elements)
    imported = len(builder.custom_attributes["mujoco:actuator_trnid"].values or [])
    if imported != len(elements):
        notes.append("not honoured: the actuators' force ranges and start values, because Newton skipped some of them.")
        return
    places, lost, force_limits = coordinates_by_dof(builder), [], dict[int, float]()
    for index, (element, control) in enumerate(zip(elements, controls, strict=True)):
        dof, name = _custom(builder, "actuator_trnid", index)[0], element.get("name", f"number {index}")
        if element.tag not in ACTUATORS or not element.get("joint") or dof not in places:
            lost.append(name)
            continue
        gear = float((defaults.get(element, "gear") or "1").split()[0])
        ends = [float(word) for word in (defaults.get(element, "ctrlrange") or "").split()]
        if len(ends) == 2 and defaults.get(element, "ctrllimited") != "false":
            control = float(np.clip(control, ends[0], ends[1]))
        bounds = [gear * float(word) for word in (defaults.get(element, "forcerange") or "").split()]
        bounds = sorted(bounds) if any(bounds) and defaults.get(element, "forcelimited") != "false" else []
        kind = _install(builder, index, element.tag, dof, gear)
        if kind == "effort":
            effort = gear * control * _custom(builder, "actuator_gainprm", index)[0]
            builder.joint_f[dof] += float(np.clip(effort, bounds[0], bounds[1])) if bounds else effort
        elif kind == "position":
            builder.joint_target_q[places[dof][1]] = control / gear - _custom(builder, "dof_ref", dof)
        elif kind == "velocity":
            builder.joint_target_qd[dof] = control / gear
        else:
            lost.append(name)
        if kind in ("position", "velocity"):
            force_limits[dof] = force_limits.get(dof, 0.0) + (max(map(abs, bounds)) if bounds else np.inf)
            if bounds and bounds[0] != -bounds[1]:
                notes.append(
                    f"the force range of {shown(name)} is lopsided, and Steel's is not. Its larger end holds both ways."
                )
    for dof, limit in force_limits.items():
        builder.joint_effort_limit[dof] = min(builder.joint_effort_limit[dof], limit)
    if lost:
        notes.append(f"not honoured: the actuators {listed(lost)}, which are no motor or servo on one hinge or slider.")


def _install(builder: Any, index: int, tag: str, dof: int, gear: float) -> str | None:
    """What an actuator's control means. Newton makes drives of the shortcuts, but not of a <general> servo."""
    if not gear:
        return None
    if tag in ("position", "velocity"):
        return tag
    gain, (constant, by_position, by_velocity) = (
        _custom(builder, "actuator_gainprm", index)[0],
        list(_custom(builder, "actuator_biasprm", index))[:3],
    )
    if _custom(builder, "actuator_dyntype", index) or _custom(builder, "actuator_gaintype", index):
        return None
    if not _custom(builder, "actuator_biastype", index):
        return "effort"
    if constant or by_position != -gain or by_velocity > 0:
        return None
    builder.joint_target_ke[dof] += gain * gear**2
    builder.joint_target_kd[dof] -= by_velocity * gear**2
    return "position"


def add_equalities(contents: Contents, builder: Any, names: Names) -> None:
    """A linear equality between two hinges or sliders is a mimic joint."""
    for index in range(len(builder.custom_attributes["mujoco:equality_constraint_type"].values or [])):
        follower, leader = (_custom(builder, f"equality_constraint_joint{number}", index) for number in (1, 2))
        if follower < 0 or not _custom(builder, "equality_constraint_enabled", index):
            continue
        offset, ratio, *higher = map(float, _custom(builder, "equality_constraint_polycoef", index))
        name = names.joints[follower]
        try:
            if leader < 0 or any(higher):
                raise SceneError("It is no straight line between two joints.")
            contents.add_mimic(
                Mimic(name=f"{name}_mimic", follower=name, leader=names.joints[leader], ratio=ratio, offset=offset)
            )
        except SceneError as error:
            contents.notes.append(f"not honoured: the equality on {shown(name)}. {error}")
