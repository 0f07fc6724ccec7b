"""Giving a scene the gains and the properties of an Isaac Lab task's robots and objects."""

import itertools
import re
from collections.abc import Collection, Iterator

from steelviz_replay.errors import shown
from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.settings.isaaclab.on_builders import USUAL_FRICTION
from steelviz_solver.settings.isaaclab.task import IMPLICIT, Asset, Task
from steelviz_solver.spec.actuation import hold_target
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Geom


def apply_task(contents: Contents, task: Task) -> list[Note]:
    """Returns notes on all of the task that the scene does not get."""
    if not task:
        return []
    for name, body in contents.bodies.items():
        contents.bodies[name] = body.but(geoms=tuple(_with_defaults(geom, task) for geom in body.geoms))
    said: list[str] = []
    absent = []
    for asset, bodies in zip(task.assets, bodies_of_assets(contents, task), strict=True):
        if bodies:
            joints = joints_among(contents, bodies)
            _set_joints(contents, asset, joints)
            _set_bodies(contents, asset, bodies)
            said += actuator_remarks(asset, joints.values())
        elif asset.actuators or asset.changes_bodies:
            absent.append(asset.name)
    if absent:
        said.append(
            f"The task's gains and properties for {listed(absent)} are not used, because the scene has nothing of "
            "that name, or with the joints that it names."
        )
    return task_notes(task, said)


def task_notes(task: Task, remarks: list[str]) -> list[Note]:
    if task.physics not in (None, "steel"):
        remarks = [f"The task runs on {task.physics}, and this run has the nearest settings of Steel's.", *remarks]
    if task.left_out:
        remarks = [*remarks, f"This run lacks the task's {listed(task.left_out)}. `steelviz translate` says why."]
    return notes_of("translation", "isaaclab", remarks)


def bodies_of_assets(contents: Contents, task: Task) -> list[set[str]]:
    """An asset is what the scene has under its name, or else every other robot that has one of its joints."""
    named = {name.casefold(): name for name in (*contents.bodies, *contents.groups)}
    found = [_whole(contents, named[key]) if (key := each.name.casefold()) in named else set() for each in task.assets]
    for asset, bodies in zip(task.assets, found, strict=True):
        if asset.actuators and not joints_among(contents, bodies):
            bodies.clear()
            axes = contents.axes()
            for axis, joint in joints_among(contents, contents.bodies.keys() - set().union(*found)).items():
                if axes[axis][0].child not in bodies and any(group.has(joint) for group in asset.actuators):
                    bodies |= _whole(contents, axes[axis][0].child)
    return found


def joints_among(contents: Contents, bodies: Collection[str]) -> dict[str, str]:
    """By axis, the name that it has in Isaac Lab, for the joints that carry `bodies`."""
    return {
        name: name.rpartition("/")[2]
        if len(joint.axes) == 1 or joint.axes[index].name
        else f"{joint.name.rpartition('/')[2]}:{index}"
        for name, (joint, index) in contents.axes().items()
        if joint.child in bodies
    }


def actuator_remarks(asset: Asset, joints: Collection[str]) -> Iterator[str]:
    for group in asset.actuators:
        subject = f"The actuators {shown(group.name)} of {shown(asset.name)}"
        own = [joint for joint in joints if group.has(joint)]
        if unmatched := [each for each in group.joints if not any(re.fullmatch(each, joint) for joint in own)]:
            yield f"{subject} name {listed(unmatched)}, and no joint of the scene matches."
        if own and group.model.startswith("ActuatorNet"):
            yield f"{subject} are a neural network, which is not run. Their joints keep the scene's own gains."
        elif own and group.model != IMPLICIT:
            yield (
                f"{subject} are a {shown(group.model)}, which works its efforts out once a tick. Here they are "
                "implicit drives of the same gains, which stay stable at gains that would make the task blow up."
            )


def _whole(contents: Contents, name: str) -> set[str]:
    """The bodies of a robot, given its name or that of one of them."""
    for group, members in contents.groups.items():
        if name == group or name in members:
            return set(members)
    return {body for body in contents.bodies if contents.root_of(body) == contents.root_of(name)}


def _with_defaults(geom: Geom, task: Task) -> Geom:
    friction = task.friction if task.friction is not None and geom.friction == USUAL_FRICTION else geom.friction
    return geom.but(margin=geom.margin or task.margin or 0.0, friction=friction)


def _set_joints(contents: Contents, asset: Asset, joints: dict[str, str]) -> None:
    """A new drive holds the position that its joint starts in."""
    axes, changes = contents.axes(), []
    for name, joint in joints.items():
        if group := next((group for group in asset.actuators if group.has(joint)), None):
            axis = axes[name][0].axes[axes[name][1]]
            values = {str(field): value for field, value in group.values_for(joint).items()}
            if values.get("kp") and not axis.kp:
                values["target"] = axis.position
                hold_target(contents, name, axis.but(**values))
            changes.append((name, values))
    contents.change_axes(changes)


def _set_bodies(contents: Contents, asset: Asset, names: set[str]) -> None:
    shape: dict[str, float | None] = {} if asset.margin is None else {"margin": asset.margin}
    if asset.contact_gap is not None or "contact_gap" in asset.follows:
        shape["contact_gap"] = asset.contact_gap
    bodies = [body for body in contents.bodies.values() if body.name in names]
    for body in bodies:
        body = body.but(geoms=tuple(geom.but(**shape) for geom in body.geoms))
        if body.motion == "dynamic":
            kept = {key: value for key, value in body.overrides.items() if key not in asset.follows}
            gravcomp = body.gravcomp if asset.gravcomp is None else asset.gravcomp
            body = body.but(overrides={**kept, **asset.overrides}, gravcomp=gravcomp)
        contents.bodies[body.name] = body
    if asset.self_collisions is False:
        shapes = [(body.name, at) for body in bodies for at, geom in enumerate(body.geoms) if geom.collides]
        present = set(map(frozenset, contents.never_collide))
        pairs = itertools.combinations(shapes, 2)
        contents.never_collide += [
            pair for pair in pairs if pair[0][0] != pair[1][0] and frozenset(pair) not in present
        ]
