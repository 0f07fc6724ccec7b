"""A task's gains and shape defaults on a `newton.ModelBuilder`: as changes to make, and as code that makes them."""

import re
from typing import Any

from steelviz_solver.settings.isaaclab.task import JointField, Task

USUAL_FRICTION = 1.0  # What Newton, MJCF, URDF and a scene all give a shape that names none.
_LISTS: dict[JointField, str] = {
    "kp": "joint_target_ke",
    "kd": "joint_target_kd",
    "armature": "joint_armature",
    "effort_limit": "joint_effort_limit",
    "velocity_limit": "joint_velocity_limit",
    "friction": "joint_friction",
    "damping": "joint_damping",
}
_LOOP = """\
]
for values, group, pattern, value in actuators:
    for label, start, counts in zip(builder.joint_label, builder.joint_qd_start, builder.joint_dof_dim):
        name = label.rpartition("/")[2]
        if sum(counts) < 6 and any(re.fullmatch(each, name) for each in group) and re.fullmatch(pattern, name):
            values[start : start + sum(counts)] = [value] * sum(counts)"""


def joints_of(builder: Any) -> list[tuple[str, range]]:
    """Each joint that an actuator could drive, by its own name, with its degrees of freedom."""
    joints = zip(builder.joint_label, builder.joint_qd_start, map(sum, builder.joint_dof_dim), strict=True)
    return [(label.rpartition("/")[2], range(start, start + size)) for label, start, size in joints if 0 < size < 6]


def apply_to_builder(task: Task, builder: Any) -> None:
    for name, group, pattern, value in _rows(task):
        for joint, dofs in joints_of(builder):
            if any(re.fullmatch(each, joint) for each in group) and re.fullmatch(pattern, joint):
                getattr(builder, name)[dofs.start : dofs.stop] = [value] * len(dofs)
    for name, usual, value in _shape_defaults(task):
        setattr(builder, name, [value if each == usual else each for each in getattr(builder, name)])


def builder_lines(task: Task) -> list[str]:
    """They need `re`."""
    lines = [
        f"builder.{name} = [{value!r} if each == {usual!r} else each for each in builder.{name}]"
        for name, usual, value in _shape_defaults(task)
    ]
    if rows := _rows(task):
        lines.append(
            "actuators = [  # A list to change, a group's joints, those among them that get a value, and that."
        )
        lines += [f"    (builder.{name}, {group!r}, {pattern!r}, {value!r})," for name, group, pattern, value in rows]
        lines.append(_LOOP)
    return [*lines, *(f"# {remark}" for remark in left_to_the_builder(task))]


def left_to_the_builder(task: Task) -> list[str]:
    return [
        f"The task gives {asset.name!r} body or collision properties of its own, which a builder does not get."
        for asset in task.assets
        if asset.changes_bodies
    ]


def _shape_defaults(task: Task) -> list[tuple[str, float, float]]:
    rows = [("shape_margin", 0.0, task.margin), ("shape_material_mu", USUAL_FRICTION, task.friction)]
    return [(name, usual, value) for name, usual, value in rows if value is not None]


def _rows(task: Task) -> list[tuple[str, list[str], str, float]]:
    """Later rows win. A builder does not say whose a joint is, so the first asset comes last."""
    return [
        (_LISTS[field], list(group.joints), pattern, each)
        for asset in reversed(task.assets)
        for group in asset.actuators
        for field, value in group.values().items()
        for pattern, each in ([(".*", 0.0), *reversed(value.items())] if isinstance(value, dict) else [(".*", value)])
    ]
