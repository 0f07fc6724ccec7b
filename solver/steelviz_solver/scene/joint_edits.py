"""Changing the fields of joints."""

from collections.abc import Mapping
from typing import Any

from steelviz_solver.core.errors import SceneError
from steelviz_solver.spec import kinds
from steelviz_solver.spec.actuation import hold_target
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis
from steelviz_solver.spec.patterns import Matches
from steelviz_solver.spec.posing import follow_joints

_OF_AXES = {
    **dict.fromkeys(("position", "velocity", "target", "target_velocity", "effort", "rest"), kinds.NUMBER),
    **dict.fromkeys(("kp", "kd", "stiffness", "damping", "armature", "friction"), kinds.NON_NEGATIVE),
    **dict.fromkeys(("effort_limit", "velocity_limit"), kinds.POSITIVE),
    "limits": kinds.INTERVAL,
}
JOINT_FIELDS = (*_OF_AXES, "collide")
_MAY_BE_NONE = ("limits", "effort_limit", "velocity_limit")
_OF_A_BALL = ("velocity", "damping", "armature", "friction")
_NEEDS = {"target": "kp", "target_velocity": "kd", "rest": "stiffness"}


def edit_joints(contents: Contents, matches: Matches, fields: Mapping[str, Any], subject: str) -> None:
    values = {
        key: value if value is None and key in _MAY_BE_NONE else _OF_AXES[key].check(value, subject, key)
        for key, value in fields.items()
        if key in _OF_AXES
    }
    names, used = {(joint.name, place): name for name, (joint, place) in contents.axes().items()}, set[str]()
    for name, place in matches.axes if values else ():
        joint = contents.joints[name]
        own = {key: value for key, value in values.items() if joint.kind != "ball" or key in _OF_A_BALL}
        axis = _edited(before := joint.axes[place], own)
        used |= {key for key in own if key not in _NEEDS or getattr(axis, _NEEDS[key]) or not own[key]}
        contents.replace_joint(joint.but(axes=(*joint.axes[:place], axis, *joint.axes[place + 1 :])))
        if axis.target != before.target:
            hold_target(contents, names[name, place], axis)
    for key in (key for key in values if key not in used):
        lack = f"has a {_NEEDS[key]}. Give that too" if key in _NEEDS else "takes one. Name a hinge or a slider"
        raise SceneError(f"{subject}: {key} would have no effect, because no joint that matches {lack}.")
    if "position" in values:
        follow_joints(contents)
    if "collide" in fields:
        collide = kinds.SWITCH.check(fields["collide"], subject, "collide")
        for name in dict.fromkeys([*matches.joints, *(joint for joint, _ in matches.axes)]):
            contents.replace_joint(contents.joints[name].but(collide=collide))


def _edited(axis: Axis, values: Mapping[str, Any]) -> Axis:
    """A drive holds a new start position, and a new drive the position that its joint starts in."""
    edited = axis.but(**values)
    is_held = edited.kp and ("position" in values or not axis.kp) and "target" not in values
    return edited.but(target=edited.position) if is_held else edited
