"""Placing an imported file: as a robot in a scene, or as a whole scene."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from steelviz_replay.files import PathLike, expanded
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, compose, rotate
from steelviz_solver.importers import Imported, import_file, is_xml_text
from steelviz_solver.scene.base import SceneBase, contents_of
from steelviz_solver.scene.keywords import choices_of
from steelviz_solver.scene.placing import place_mechanism, without_planes
from steelviz_solver.scene.solids import SolidMethods
from steelviz_solver.scene.sysid import FitResult, apply_fit, read_fit
from steelviz_solver.spec import kinds
from steelviz_solver.spec.contents import Contents, Source
from steelviz_solver.spec.data import Body
from steelviz_solver.spec.measures import bounds_of

# Of its own height: the gap under a robot that we stand on the ground.
_CLEARANCE = 0.01


def place_robot(
    scene: SceneBase,
    name: str,
    source: PathLike,
    options: Mapping[str, Any],
    gains: tuple[Any, Any],
    keywords: Mapping[str, Any],
    sysid: FitResult | PathLike | None = None,
) -> str:
    subject, contents = kinds.subject_of("Robot", name), contents_of(scene)
    choices = choices_of(keywords, subject, contents, has_joints=True)
    contents.require_unused(name)
    changes = {
        key: kinds.NON_NEGATIVE.check(gain, subject, key)
        for key, gain in zip(("kp", "kd"), gains, strict=True)
        if gain is not None
    }
    try:
        fit = None if sysid is None else read_fit(sysid)
        imported = import_file(source, **options)
        part, notes = without_planes(imported.contents), list(imported.contents.notes)
        _set_gains(part, changes)
        if fit:
            apply_fit(part, name, fit)
            imported = replace(imported, settings={**imported.settings, **fit.settings})
            notes += fit.notes(scene.settings.layered(imported.settings, scene.settings.explicit()).dt)
    except SceneError as error:
        raise SceneError(f"{subject}: {error}") from None
    if len(part.bodies) < len(imported.contents.bodies):
        notes.append("its ground plane was left out. add_ground() gives the scene one.")
    frame = np.array(choices.pose)
    if keywords.get("pos") is None and choices.motion in (None, "dynamic"):
        turned = {key: body.but(pose=as_tuple(compose(frame, body.pose))) for key, body in part.bodies.items()}
        frame[2] += _lift(
            imported, [turned[body.name] for body in _floating(part)], _ground_height(contents) or 0.0, notes
        )
    place_mechanism(contents, name, part, choices, frame)
    _adopt(scene, name, imported, notes)
    pinned = {"floating": False} if choices.motion == "static" else {}
    contents.sources[name] = _source(source, imported, frame, pinned)
    return name


def place_whole_file(scene: SolidMethods, path: PathLike) -> None:
    """A floating robot gets a ground and a start pose if it lacks them."""
    imported = import_file(path)
    part, notes = imported.contents, list(imported.contents.notes)
    name = _name_of(path)
    floating = _floating(part)
    has_scenery = any(body.motion == "static" for body in without_planes(part).bodies.values())
    needs_ground = (
        bool(floating)
        and any(imported.settings.get("gravity", (0, 0, -1)))
        and _ground_height(part) is None
        and not has_scenery
    )
    if needs_ground:
        upright = without_planes(part)
        what = (
            "its planes are not level, so they were replaced by"
            if len(upright.bodies) < len(part.bodies)
            else "it has no ground, so it was given"
        )
        notes.append(f"{what} a ground at z = 0.")
        part = upright
    height = 0.0 if needs_ground else _ground_height(part)
    if height is not None and (lift := _lift(imported, floating, height, notes, always=needs_ground)):
        part.bodies |= {
            body.name: body.but(pose=(*body.pose[:2], body.pose[2] + lift, *body.pose[3:])) for body in floating
        }
    contents = contents_of(scene)
    place_mechanism(contents, name, part, choices_of({}, name, contents), np.array(IDENTITY_POSE))
    if needs_ground:
        scene.add_ground("ground" if name != "ground" else "floor")
    _adopt(scene, name, imported, notes)
    contents.sources[name] = _source(path, imported, np.array(IDENTITY_POSE), {})


def place_file_as_it_is(scene: SceneBase, path: PathLike, keyframe: int | str | None) -> None:
    """With no ground and no start pose added."""
    imported, name, contents = import_file(path, keyframe=keyframe), _name_of(path), contents_of(scene)
    place_mechanism(contents, name, imported.contents, choices_of({}, name, contents), np.array(IDENTITY_POSE))
    _adopt(scene, name, imported, imported.contents.notes)
    contents.sources[name] = _source(path, imported, np.array(IDENTITY_POSE), {})


def _name_of(path: PathLike) -> str:
    return "scene" if is_xml_text(path) else Path(path).stem


def _source(file: PathLike, imported: Imported, frame: Array, options: Mapping[str, Any]) -> Source:
    where = str(file) if is_xml_text(file) else expanded(file).absolute()
    return Source(where, imported.format, {**imported.newton_options, **options}, as_tuple(frame))


def _floating(part: Contents) -> list[Body]:
    """The bodies of free mechanisms. A lone free body is a loose object, and starts where the file says."""
    roots = {part.root_of(child) for child in part.carrier} - part.carrier.keys()
    return [body for body in part.bodies.values() if body.motion == "dynamic" and part.root_of(body.name) in roots]


def _ground_height(contents: Contents) -> float | None:
    planes = [
        compose(body.pose, geom.pose)
        for body in contents.bodies.values()
        for geom in body.geoms
        if geom.kind == "plane"
    ]
    return max((float(pose[2]) for pose in planes if rotate(pose[3:], (0, 0, 1))[2] > 0.999), default=None)


def _lift(imported: Imported, floating: list[Body], ground: float, notes: list[str], *, always: bool = False) -> float:
    """How far to raise a robot that has no start pose, or that is inside a ground which we made."""
    if not floating or (imported.has_start_pose and not always):
        return 0.0
    low, high = bounds_of(floating)[:, 2]
    if low >= ground:
        return 0.0
    lift = float(ground - low + _CLEARANCE * (high - low))
    notes.append(
        f"it has no start pose above the ground, so it was raised by {lift:.3g} m. add_robot(pos=) places it yourself."
    )
    return lift


def _set_gains(part: Contents, gains: dict[str, float]) -> None:
    """A new drive holds the pose that its joint starts in. A mimic's follower is moved by its leader."""
    followers = {mimic.follower for mimic in part.mimics.values()}
    for name, joint in part.joints.items():
        if gains and joint.kind != "ball" and not joint.closes_loop and name not in followers:
            axes = tuple(axis.but(**gains, target=axis.target if axis.kp else axis.position) for axis in joint.axes)
            part.joints[name] = part.carrier[joint.child] = joint.but(axes=axes)


def _adopt(scene: SceneBase, name: str, imported: Imported, notes: list[str]) -> None:
    own = scene.settings.explicit()
    for key, value in imported.settings.items():
        if key in own and not np.allclose(own[key], value):
            notes.append(f"its file has {key} {value}, but the scene's {own[key]} is used.")
    scene.settings = scene.settings.layered(imported.settings, own)
    contents_of(scene).notes += [f"{name}: {note}" for note in notes]
