"""The methods of `Scene` that change what is already in it."""

import itertools
import numbers
from collections.abc import Mapping
from typing import Any

from steelviz_replay.errors import did_you_mean, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.scene.base import SceneBase
from steelviz_solver.scene.body_edits import BODY_FIELDS, SHAPE_FIELDS, edit_bodies, edit_shapes
from steelviz_solver.scene.joint_edits import JOINT_FIELDS, edit_joints
from steelviz_solver.spec.patterns import Matches, find

_FIELDS = {"joint": JOINT_FIELDS, "body": BODY_FIELDS, "shape": SHAPE_FIELDS}
_SPELT_OUT = {"joint_friction": ("joint", "friction"), "shape_friction": ("shape", "friction")}


class EditMethods(SceneBase):
    """A pattern is a name, a glob such as "*_knee", or a robot's name, which stands for all of its parts."""

    def edit(self, pattern: str, **fields: Any) -> None:
        """Change the joints, bodies and shapes that match. Each field goes to those that have it.

        A joint has `position`, `velocity`, `limits`, `velocity_limit`, `kp`, `kd`, `target`, `target_velocity`,
        `effort`, `effort_limit`, `stiffness`, `rest`, `damping`, `armature`, `joint_friction` and `collide`.
        A body has `mass`, `density`, `inertia`, `center_of_mass`, `gravcomp`, `pos`, an orientation, `velocity`,
        `spin` and the per-body settings. A shape, named or through its body, has `friction`, `restitution`,
        `material`, `priority`, `contact_gap`, `margin`, `collides`, `color`, `size`, `radii`, `radius` and
        `half_height`. An edit that is refused changes nothing.
        """
        subject, contents = f"Editing {shown(pattern)}", self._contents.copy()
        matches = find(contents, pattern, subject)
        by_part = _sorted_fields(fields, matches, subject)
        edit_joints(contents, matches, by_part["joint"], subject)
        edit_shapes(contents, matches, by_part["shape"], subject)
        edit_bodies(contents, matches, by_part["body"], subject)
        self._contents = contents

    def exclude(self, a: str, b: str) -> None:
        """Keep the bodies or shapes that match `a` from ever colliding with those that match `b`."""
        subject, contents = f"Excluding {shown(a)} and {shown(b)}", self._contents
        firsts, seconds = (find(contents, pattern, subject).shapes for pattern in (a, b))
        pairs = {frozenset(pair): pair for pair in itertools.product(firsts, seconds) if pair[0][0] != pair[1][0]}
        if not pairs:
            raise SceneError(f"{subject} would have no effect. Name two bodies that have shapes, or shapes of two.")
        present = set(map(frozenset, contents.never_collide))
        contents.never_collide += [pair for key, pair in pairs.items() if key not in present]


def _sorted_fields(fields: Mapping[str, Any], matches: Matches, subject: str) -> dict[str, dict[str, Any]]:
    known = list(dict.fromkeys([*itertools.chain(*_FIELDS.values()), *_SPELT_OUT]))
    if not fields:
        raise SceneError(f"{subject} needs a field to change, such as kp=50.")
    there = {"joint": matches.joints or matches.axes, "body": matches.bodies, "shape": matches.shapes}
    by_part: dict[str, dict[str, Any]] = {part: {} for part in _FIELDS}
    for key, value in fields.items():
        if key not in known:
            raise SceneError(
                f"{subject}: there is no field {shown(key)}.{did_you_mean(key, known)} There are {', '.join(known)}."
            )
        part, field = _SPELT_OUT.get(key) or (_part_with(key, fields, matches, subject), key)
        if not there[part]:
            raise SceneError(f"{subject}: {key} is a field of a {part}, and no {part} matches.")
        by_part[part][field] = value
    return by_part


def _part_with(key: str, fields: Mapping[str, Any], matches: Matches, subject: str) -> str:
    if key == "velocity":
        return "joint" if isinstance(fields[key], numbers.Real) else "body"
    if key != "friction":
        return next(part for part, own in _FIELDS.items() if key in own)
    others = fields.keys() - {key}
    if "joint_friction" in others or not matches.axes:
        return "shape"
    if not matches.shapes or (others and others <= {*JOINT_FIELDS, "shape_friction"}):
        return "joint"
    if matches.is_glob or matches.is_group or others:
        return "shape"
    raise SceneError(f"{subject}: it names both a joint and a body. Say joint_friction= or shape_friction=.")
