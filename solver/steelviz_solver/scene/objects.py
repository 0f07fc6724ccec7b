"""Placing a saved scene or a scanned object as one object."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_QUAT, as_tuple, relative
from steelviz_solver.importers.imported import Collision
from steelviz_solver.scene.keywords import choices_of
from steelviz_solver.scene.placing import frame_for, place_body, place_mechanism, welded, without_planes
from steelviz_solver.scene.scans import read_scan
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.kinds import one_of, subject_of
from steelviz_solver.spec.measures import bounds_of


def place_scan(
    contents: Contents, name: str, folder: Path, anchor: str, collision: Any, keywords: Mapping[str, Any]
) -> str:
    subject = subject_of("Object", name)
    choices = choices_of(keywords, subject, contents, has_joints=True)  # Before the slow part.
    contents.require_unused(name)
    collision = None if collision is None else one_of(Collision).check(collision, subject, "collision")
    is_weighed = bool(choices.mass or choices.density) or choices.motion in ("static", "kinematic")
    card = read_scan(folder, collision, subject, is_weighed=is_weighed)
    is_rigid = all(joint.kind == "fixed" for joint in card.joints.values())
    place_object(contents, name, Contents(bodies=card.bodies) if is_rigid else card, anchor, keywords)
    contents.notes += [f"{name}: {note}" for note in card.notes]
    return name


def place_object(contents: Contents, name: str, card: Contents, anchor: str, keywords: Mapping[str, Any]) -> str:
    subject = subject_of("Object", name)
    choices, part = (
        choices_of(keywords, subject, contents, has_joints=bool(card.joints or card.tethers)),
        without_planes(card),
    )
    if card.deformables:
        raise SceneError(f"{subject}: a card cannot hold cloth, soft bodies or liquid. Add those to the scene itself.")
    if not part.bodies:
        raise SceneError(f"{subject}: its card holds nothing but ground. Choose another.")
    low, high = bounds_of(part.bodies.values())
    middle = (low + high) / 2
    points = {"center": middle, "base": np.array([*middle[:2], low[2]]), "origin": np.zeros(3)}
    if anchor not in tuple(points):
        raise SceneError(f"{subject}: anchor must be 'center', 'base' or 'origin'; got {shown(anchor)}.")
    if part.joints or part.tethers:
        place_mechanism(contents, name, part, choices, frame_for(np.array(choices.pose), points[anchor]))
    else:  # The anchor becomes the body's origin, so that `run.position` starts at `pos`.
        frame = (*points[anchor], *IDENTITY_QUAT)
        part.bodies = {key: body.but(pose=as_tuple(relative(frame, body.pose))) for key, body in part.bodies.items()}
        place_body(contents, welded(name, part), choices)
    left_out = {
        "paths and forces": any(
            track.quantity in ("pos", "quat_xyzw", "force", "torque") for track in card.tracks.values()
        ),
        "pushes": card.pushes,
        "random fields": card.randomizations,
        "pair frictions": card.pair_frictions,
    }
    if lost := [what for what, present in left_out.items() if present]:
        contents.notes.append(f"{name}: its card's {', '.join(lost)} belong to that scene, and were left out.")
    return name
