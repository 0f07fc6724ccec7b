"""A fix, which is settings and edits of joints, for a scene that is run with the configuration of an Isaac Lab task."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.settings import Settings
from steelviz_solver.settings.isaaclab.task import JOINT_FIELDS, ActuatorGroup, JointField, Task
from steelviz_solver.settings.to_isaaclab.code import isaaclab_code
from steelviz_solver.settings.to_isaaclab.config import ENDLESS, USUAL_ROBOT
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.isaaclab import bodies_of_assets, joints_among
from steelviz_solver.spec.patterns import find

# Each has the attributes `target`, a pattern as `Scene.edit` takes it, `field` and `new`, or is a mapping of those.
Edit = Any
_Changes = dict[tuple[str, JointField], float]  # By axis and field.


def values_with_edits(values: Mapping[str, Any], edits: Iterable[Edit], run: Run) -> dict[str, Any]:
    """A task's gains replace the scene's, and so would undo an edit. These values have the edits in the task too.

    `run` is any run of the scene under that task. Values that hold no task are returned as they are.
    """
    task = Settings.checked("isaaclab", values.get("isaaclab", {}))
    if not task:
        return dict(values)
    return {**values, "isaaclab": _with_changes(task, _changes_in(edits, record_of(run).contents)[0], run)[0]}


def fix_as_isaaclab(values: Mapping[str, Any], edits: Iterable[Edit], run: Run) -> str:
    """The code that gives an Isaac Lab task the settings of `run`, with `values` over them, and the edits."""
    record = record_of(run)
    given = {
        key: value for key, value in values.items() if key in Settings.declarations() and key not in run.parameters
    }
    # The run's settings have each relative value made absolute, which is all that Isaac Lab takes.
    settings = Settings(**_unless_relative(record.asked_settings.explicit() | given))
    changes, remarks = _changes_in(edits, record.contents)
    task = settings.isaaclab
    is_new = not any(asset.actuators for asset in task.assets) and bool(changes or _scales_gains(settings))
    if is_new:
        task = task.but(
            assets=((task.assets or (USUAL_ROBOT,))[0].but(actuators=(_all_joints(run),)), *task.assets[1:])
        )
    task, homeless = _with_changes(task, changes, run)
    remarks += [
        f"No actuator has the joint {shown(axis)}. Its {field} should be {new:g}."
        for (axis, field), new in homeless.items()
    ]
    return isaaclab_code(settings.replace(isaaclab=task) if task else settings, new_actuators=is_new, remarks=remarks)


def _unless_relative(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not Settings.declaration(key).relative_to}


def _scales_gains(settings: Settings) -> bool:
    return settings.kp_scale != 1 or settings.kd_scale != 1 or settings.armature is not None


def _changes_in(edits: Iterable[Edit], contents: Contents) -> tuple[_Changes, list[str]]:
    """With a remark for each edit that is not of an actuator's field."""
    changes: _Changes = {}
    remarks, names = [], {(joint.name, place): name for name, (joint, place) in contents.axes().items()}
    for edit in edits:
        target, field, new = (
            edit[name] if isinstance(edit, Mapping) else getattr(edit, name) for name in ("target", "field", "new")
        )
        try:
            matches = find(contents, target, "The fix")
        except SceneError:  # A builder has no contents.
            axes, is_of_shapes = [], False
        else:
            axes, is_of_shapes = [names[each] for each in matches.axes if each in names], bool(matches.shapes)
        own = {"joint_friction": "friction", "friction": None if is_of_shapes else "friction"}.get(field, field)
        known = next((each for each in JOINT_FIELDS if each == own), None)
        if known and axes:
            changes |= {(axis, known): ENDLESS if new is None else float(new) for axis in axes}
        else:
            remarks.append(f"In the robot's file, set {field} of {shown(target)} to {shown(new)}.")
    return changes, remarks


def _with_changes(task: Task, changes: _Changes, run: Run) -> tuple[Task, _Changes]:
    """Also returns the changes to joints that are in no group."""
    contents, left, assets = record_of(run).contents, dict(changes), []
    for asset, bodies in zip(task.assets, bodies_of_assets(contents, task), strict=True):
        joints, groups = joints_among(contents, bodies), []
        for group in asset.actuators:
            own, fields = {axis: joint for axis, joint in joints.items() if group.has(joint)}, {}
            for field in {field for axis, field in changes if axis in own}:
                old = {
                    axis: group.values_for(joint).get(field, _value_in(run, axis, field)) for axis, joint in own.items()
                }
                fields[str(field)] = _by_joint({own[axis]: left.pop((axis, field), old[axis]) for axis in own})
            groups.append(group.but(**fields))
        assets.append(asset.but(actuators=tuple(groups)))
    return task.but(assets=tuple(assets)), left


def _all_joints(run: Run) -> ActuatorGroup:
    contents = record_of(run).contents
    joints = joints_among(contents, contents.bodies)
    gains: tuple[JointField, ...] = ("kp", "kd")
    values: dict[str, Any] = {
        field: _by_joint({joint: _value_in(run, axis, field) for axis, joint in joints.items()}) for field in gains
    }
    return ActuatorGroup(name="joints", joints=(".*",), **values)


def _value_in(run: Run, axis: str, field: JointField) -> float:
    """Without the factors of the run's settings, which are worked in later."""
    record = record_of(run)
    value = getattr(record.contents.axis(axis)[1], field)
    return ENDLESS if value is None else float(value / (getattr(record.asked_settings, f"{field}_scale", 1) or 1))


def _by_joint(values: Mapping[str, float]) -> float | dict[str, float]:
    """Isaac Lab refuses patterns that overlap, and gives zero to a joint that none matches, so each is named."""
    different = set(values.values())
    return different.pop() if len(different) == 1 else {re.escape(joint): value for joint, value in values.items()}
