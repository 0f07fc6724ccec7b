"""Making the doctor's edits in a scene."""

import copy
import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.isaaclab import values_with_edits
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.scene.base import contents_of
from steelviz_solver.scene.editable import EditableScene
from steelviz_solver.scene.joint_edits import JOINT_FIELDS
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents

_SCALES = {"kp": "kp_scale", "kd": "kd_scale", "friction": "friction_scale", "inertia": "mass_scale"}


def edited(scene: EditableScene, edits: Iterable[Edit]) -> Scene:
    """A copy."""
    own = Scene()
    vars(own).update(copy.copy(vars(scene)), _contents=contents_of(scene).copy())
    for edit in edits:
        if edit.field == "exclude":
            own.exclude(edit.target, edit.new)
        elif edit.field == "collide_with":
            _let_collide(contents_of(own), edit.target, edit.new)
        else:
            own.edit(edit.target, **{edit.field: edit.new})
    return own


def _let_collide(contents: Contents, first: str, second: str) -> None:
    """Its whole robot, since any link may be the one that lands."""
    root = contents.root_of(first)
    sides = [[name for name in contents.bodies if contents.root_of(name) == root], [second]]
    for names in sides:
        geoms = [geom for name in names for geom in contents.bodies[name].geoms]
        is_unseen = not any(geom.collides for geom in geoms)
        for name in names if is_unseen else ():
            body = contents.bodies[name]
            contents.bodies[name] = body.but(geoms=tuple(geom.but(collides=True) for geom in body.geoms))
    # The holder joins their group, so that they go on missing each other.
    groups = {geom.group for name in sides[0] for geom in contents.bodies[name].geoms if geom.collides}
    body, group = contents.bodies[second], max(*groups, 1)
    contents.bodies[second] = body.but(geoms=tuple(geom.but(group=group) for geom in body.geoms))
    pairs = set(map(frozenset, itertools.product(*sides)))
    contents.never_collide = [each for each in contents.never_collide if frozenset(dict(each)) not in pairs]


def in_the_scenes_terms(repair: Repair, contents: Contents, settings: Settings) -> Repair:
    """A repair has the values of the run, whose `contents` settings such as `kp_scale` have multiplied."""
    edits = []
    for edit in repair:
        scale = getattr(settings, _SCALES[edit.field]) if edit.field in _SCALES else 1
        if not scale:
            return ()
        is_ambiguous = edit.field == "friction" and edit.target in contents.joints
        field = "shape_friction" if is_ambiguous else edit.field
        edits.append(Edit(edit.target, field, _divided(_present(contents, edit), scale), _divided(edit.new, scale)))
    return tuple(edits)


def from_the_start(edits: Repair, first: Run) -> Repair:
    """With the values that they replace in the scene as it was given. A step before them may have been dropped."""
    record = record_of(first)
    fields = [Edit(each.target, each.field.removeprefix("shape_"), each.old, each.new) for each in edits]
    again = in_the_scenes_terms(tuple(fields), record.contents, record.asked_settings) or edits
    return tuple(replace(edit, old=other.old) for edit, other in zip(edits, again, strict=True))


def task_with(edits: Repair, run: Run) -> dict[str, Any]:
    """An Isaac Lab task's gains replace the scene's, so they must change too. It is empty if none of them does."""
    task = record_of(run).asked_settings.isaaclab
    changed = values_with_edits({"isaaclab": task}, edits, run)
    return {} if changed["isaaclab"] == task else changed


def _present(contents: Contents, edit: Edit) -> Any:
    if edit.field == "friction":
        return max(geom.friction for geom in contents.body(edit.target).geoms)
    return getattr(contents.axis(edit.target)[1], edit.field) if edit.field in JOINT_FIELDS else edit.old


def _divided(value: Any, scale: float) -> Any:
    if scale == 1:
        return value
    return tuple(_divided(each, scale) for each in value) if isinstance(value, tuple) else float(f"{value / scale:.4g}")


def merged(earlier: Repair, later: Repair) -> Repair:
    """A field that is changed twice has one edit, from its first value to its last."""
    edits: dict[tuple[str, str, Any], Edit] = {}
    for edit in (*earlier, *later):
        key = (edit.target, edit.field, edit.new if isinstance(edit.new, str) else None)
        edits[key] = replace(edit, old=edits[key].old) if key in edits else edit
    return tuple(edits.values())
