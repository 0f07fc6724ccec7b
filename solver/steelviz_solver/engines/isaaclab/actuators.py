"""Reading a robot's `actuators`."""

from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.engines.isaaclab.section import Section, class_name, is_config
from steelviz_solver.settings.isaaclab.task import IMPLICIT, JOINT_FIELDS, ActuatorGroup, checked_pattern

_EXPLICIT = "The task works these efforts out once a tick. Here the drive is implicit, and so stable at any gain."
_RATED = "It is the motor's rating, which does not reach the solver."
_OF_THE_MODEL = "It belongs to the task's actuator model, and here the joint has a plain drive."
_SLIDING = (0, "Steel has one friction for a joint at rest and in motion.")
_MODEL_KEYS = ("actuator_velocity_limit", "velocity_limit", "saturation_effort", "joint_parameter_lookup")
_NETWORK_KEYS = ("pos_scale", "vel_scale", "torque_scale", "input_order", "input_idx")


def read_actuators(actuators: Section, asset: str) -> tuple[ActuatorGroup, ...]:
    groups = []
    for name in actuators:
        if "joint_names_expr" in (section := actuators.section(name)):
            groups.append(_read_group(section, name, asset))
        else:
            actuators.lose(name, "It has no joint_names_expr, so it drives no joint.")
    return tuple(groups)


def _read_group(section: Section, name: str, asset: str) -> ActuatorGroup:
    patterns = section.get("joint_names_expr")
    joints = tuple(
        _pattern(section, "joint_names_expr", each)
        for each in (patterns if isinstance(patterns, tuple) else [section.fields["joint_names_expr"]])
    )
    group = ActuatorGroup(name=name, joints=joints, model=class_name(section) or IMPLICIT)
    is_implicit, place = group.model == IMPLICIT, f"isaaclab/{asset}/{name}"
    section.carry("joint_names_expr", {f"{place}/joints": list(joints)})
    for field in JOINT_FIELDS:
        first, *others = [each for each in group.spellings(field) if each in section] or [""]
        if first:
            value = _by_joint(section, first)
            names = group.names | ({} if first == group.spellings(field)[0] else {field: first})
            group = group.but(**{field: value}, names=names)
            limits = _EXPLICIT if field in ("kp", "kd") and not is_implicit else None
            section.carry(first, {f"{place}/{field}": value}, limits=limits)
            for other in others:
                section.lose(other, f"{first} is used in its place.", matters=False)
    if is_implicit:
        known = dict.fromkeys(
            ("actuator_effort_limit", "actuator_velocity_limit", "velocity_limit"), (Ellipsis, _RATED)
        )
    else:
        known = dict.fromkeys(_NETWORK_KEYS, (Ellipsis, _OF_THE_MODEL))
    lost: dict[str, tuple[Any, str]] = dict.fromkeys((*_MODEL_KEYS, "network_file"), (None, _OF_THE_MODEL))
    lost |= dict.fromkeys(("min_delay", "max_delay"), (0, _OF_THE_MODEL))
    section.lose_the_rest({**lost, **known, "dynamic_friction": _SLIDING})
    return group


def _pattern(section: Section, name: str, pattern: object) -> str:
    if not isinstance(pattern, str):
        raise section.refusal(name, f"must be a list of regular expressions; got {shown(pattern)}")
    try:
        return checked_pattern(pattern)
    except ValueError as error:
        raise section.refusal(name, f"has {shown(pattern)}, which {error}. For any name, write '.*'") from None


def _by_joint(section: Section, name: str) -> float | dict[str, float]:
    if not is_config(section.get(name)):
        return float(section.number(name))
    values = section.section(name)
    return {_pattern(section, name, pattern): float(values.number(pattern)) for pattern in values}
