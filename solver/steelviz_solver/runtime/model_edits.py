"""Checking an edit of a simulation's model."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.plan.request import Request
from steelviz_solver.runtime.arguments import for_each
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.patterns import find
from steelviz_solver.spec.randomness import KINDS, parts_of

_OF_JOINTS = ("kp", "kd", "damping", "armature", "joint_friction", "limits", "effort_limit", "velocity_limit")
_FIELDS = ("mass", "friction", *_OF_JOINTS, "enabled", "gravity")
_SWITCHES = {
    "limits": "enable_joint_limits",
    "velocity_limit": "enable_joint_velocity_limits",
    "joint_friction": "enable_joint_friction",
}


def model_edits(request: Request, pattern: str | None, fields: Mapping[str, Any], worlds: int) -> list[ModelEdit]:
    subject = "Editing the simulation" if pattern is None else f"Editing {shown(pattern)}"
    if request.builder is not None:
        raise SceneError(f"{subject} needs a Scene, and this is a newton.ModelBuilder. Build it as a Scene.")
    if not fields:
        raise SceneError(f"{subject} needs a field to change, such as mass=4.")
    edits = []
    for field, value in fields.items():
        if field not in _FIELDS:
            raise SceneError(
                f"{subject}: {shown(field)} cannot change while it runs.{did_you_mean(field, _FIELDS)} "
                f"These can: {', '.join(_FIELDS)}. For others, use scene.edit and build it again."
            )
        if (field == "gravity") != (pattern is None):
            raise SceneError(
                f"{subject}: gravity belongs to a whole world, and every other field to something with a name. "
                'Write edit(gravity=...), or edit("crate", mass=...).'
            )
        parts = [] if pattern is None else _parts(request, pattern, field, subject)
        is_total = pattern in request.contents.groups
        edits.append(ModelEdit(field, parts, _values(field, value, worlds, subject), is_total))
    return edits


def _parts(request: Request, pattern: str, field: str, subject: str) -> list[Any]:
    contents, matches = request.contents, find(request.contents, pattern, subject)
    if field == "enabled":
        if not (closures := [name for name in matches.joints if contents.joints[name].closes_loop]):
            raise SceneError(
                f"{subject}: only a joint that closes a loop can be switched, and none matches. "
                "Add one with add_fixed_joint(..., detachable=True)."
            )
        return closures
    if field == "friction" and matches.axes and not matches.shapes:
        raise SceneError(f"{subject}: friction is a shape's. For a joint, write joint_friction=.")
    if field == "friction" and contents.pair_frictions:
        raise SceneError(f"{subject}: a new friction would undo set_friction. Use one of the two.")
    parts = parts_of(contents, pattern, field, subject)
    if field in _SWITCHES and not request.is_translated and not getattr(request.settings, _SWITCHES[field]):
        raise SceneError(f"{subject}: {field} would have no effect. Build it with {_SWITCHES[field]}=True.")
    if field == "joint_friction":
        drawn = [
            parts_of(contents, name, field, subject) for name, key in contents.randomizations if name and key == field
        ]
        lacking = [
            part
            for part in parts
            if not (contents.joints[part[0]].axes[part[1]].friction or any(part in each for each in drawn))
        ]
        if lacking:
            raise SceneError(
                f"{subject}: {listed(dict(lacking))} had no friction when the solver was built. "
                "Give them some with scene.edit(..., joint_friction=...) first."
            )
    return parts


def _values(field: str, value: Any, worlds: int, subject: str) -> Array:
    shape = np.asarray(value, dtype=object).shape
    if field == "enabled":
        if shape not in ((), (worlds,)) or np.asarray(value).dtype != bool:
            raise SceneError(
                f"{subject}: enabled must be True or False, or that for each of {worlds} world(s); got {shown(value)}."
            )
        return np.full(worlds, value)
    if field == "limits":
        values = for_each(value, (worlds, 2), f"{subject}: limits")
        for each in values[values[:, 0] > values[:, 1]][:1]:
            kinds.INTERVAL.check(each.tolist(), subject, field)
        return values
    if field == "gravity" and shape[-1:] == (3,):  # Even in three worlds, three numbers are one vector.
        return for_each(value, (worlds, 3), f"{subject}: gravity")
    values = for_each(value, (worlds,), f"{subject}: {field}")
    KINDS[field].check(float(values.min(initial=1)), subject, field)
    return values


def notes_on(contents: Contents, edits: Iterable[ModelEdit]) -> Iterator[Note]:
    priorities = {geom.priority for body in contents.bodies.values() for geom in body.geoms if geom.collides}
    if any(each.field == "friction" for each in edits) and (contents.contact_pairs or len(priorities) > 1):
        yield Note(
            "scene",
            None,
            "not honoured: priorities and contact pairs, for a friction that is edited while it runs. Such a shape "
            "has the mean of its friction and that of what it touches.",
        )
