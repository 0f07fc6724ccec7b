"""What of a scene an engine runs. Whatever is not listed here is refused, so a new kind of content never slips by."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.joints import has_square_axes
from steelviz_solver.engines.common.massless import stand_in_inertials
from steelviz_solver.engines.common.shapes import collides, is_flat
from steelviz_solver.plan.request import Request
from steelviz_solver.settings.other import OtherSettings
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, Joint
from steelviz_solver.spec.measures import mass_of
from steelviz_solver.translation.for_a_run import settings_of_a_body

# All of these act, or else `losses.py` has a note on them.
_CONTENTS = {"seed", "materials", "bodies", "joints", "never_collide", "tracks", "notes", "groups", "carrier"}
_CONTENTS |= {"sources", "mimics", "actuators", "tendons", "contact_pairs", "tethers"}
_BODY = {"name", "motion", "pose", "velocity", "spin", "geoms", "inertial", "volume", "gravcomp", "overrides"}
_BODY |= {"sites", "looks"}
_GEOM = {"name", "kind", "size", "pose", "mesh", "density", "friction", "restitution", "color", "collides", "group"}
_GEOM |= {"priority", "frictionless", "margin", "heights", "surface_velocity", "surface_spin"}
_JOINT = {"name", "kind", "parent", "child", "parent_frame", "child_frame", "axes", "turn", "collide", "closes_loop"}
_AXIS = {"name", "linear", "direction", "position", "velocity", "limits", "kp", "kd", "target", "target_velocity"}
_AXIS |= {"effort", "effort_limit", "stiffness", "rest", "damping", "armature", "friction", "velocity_limit"}
_SHAPES = {"plane", "sphere", "capsule", "ellipsoid", "cylinder", "box", "cone", "convex_mesh", "heightfield"}
_TRACKS = {"position", "velocity", "effort", "control", "pos", "quat_xyzw", "force", "torque"}
_WORDS = {
    "worlds": "several worlds",
    "randomizations": "random fields",
    "deformables": "cloth, soft bodies or liquids",
}


def check_request(request: Request, device: str | None, abilities: Abilities) -> None:
    settings = request.engine_settings
    assert isinstance(settings, OtherSettings)
    if device is not None and str(device).lower() != "cpu":
        raise SteelvizError(f"{settings.title} runs only on the CPU; got device={shown(device)}. Leave device out.")
    if lacking := list(dict.fromkeys(_lacking(request.contents, abilities))):
        more = f"; and {len(lacking) - 5} more" if len(lacking) > 5 else ""
        raise SceneError(
            f"On {settings.title}, steelviz cannot run {'; '.join(lacking[:5])}{more}. "
            "Take that out of the scene, or run it on Steel."
        )
    for body in request.contents.moving():
        _check_overrides(body, settings)


def _is_gimbal(joint: Joint) -> bool:
    """Whether it is a ball joint with limits, drives or springs, which a scene holds as three hinges."""
    hinges = [axis.direction for axis in joint.axes if not axis.linear]
    return joint.kind == "compound" and len(hinges) == len(joint.axes) == 3 and np.allclose(hinges, np.eye(3))


def _check_overrides(body: Body, settings: OtherSettings) -> None:
    try:
        settings_of_a_body(settings, body.overrides)
    except SteelvizError as error:
        raise SceneError(f"Body {shown(body.name)}: {error}") from None


def _lacking(contents: Contents, abilities: Abilities) -> Iterator[str]:
    empty = Contents()
    for name in (field.name for field in dataclasses.fields(contents) if field.name not in _CONTENTS):
        if getattr(contents, name) != getattr(empty, name):
            yield f"the scene's {_WORDS.get(name, name.replace('_', ' '))}"
    if not abilities.has_fixtures:
        yield from _fixtures(contents)
    stand_ins = stand_in_inertials(contents, joint_coordinates=abilities.joint_coordinates)
    for body in contents.bodies.values():
        if body.motion == "dynamic" and not mass_of(body) and body.name not in stand_ins:
            yield f"{shown(body.name)}, which moves and has no mass"
        yield from _lacking_of_body(body)
    for joint in contents.joints.values():
        yield from _lacking_of_joint(joint, abilities)
    for track in contents.tracks.values():
        if track.quantity not in _TRACKS:
            yield f"the {track.quantity} that is set on {shown(track.of)}"


def _fixtures(contents: Contents) -> Iterator[str]:
    yield from (f"the tether {shown(tether.name)}" for tether in contents.tethers.values())
    for body in contents.bodies.values():
        for geom in filter(collides, body.geoms):
            if geom.heights or geom.is_conveyor:
                yield f"the {'height field' if geom.heights else 'moving surface'} of {shown(body.name)}"


def _lacking_of_body(body: Body) -> Iterator[str]:
    name = shown(body.name)
    yield from (f"the {key} of {name}" for key in _beyond(body, _BODY))
    known = _GEOM | ({"contact_gap"} if "/" in body.name else set())  # A robot's comes from its file.
    for geom in filter(collides, body.geoms):
        yield from (f"the {key} of {name}" for key in _beyond(geom, known))
        if geom.kind not in _SHAPES and not (body.motion != "static" and is_flat(geom)):
            yield f'the {geom.kind} shape of {name} (a mesh needs collision="convex" or "decompose")'
        if geom.kind == "plane" and body.motion != "static":
            yield f"the moving plane of {name}"


def _lacking_of_joint(joint: Joint, abilities: Abilities) -> Iterator[str]:
    name = f"joint {shown(joint.name)}"
    yield from (f"the {key} of {name}" for key in _beyond(joint, _JOINT))
    is_possible = has_square_axes(joint) if abilities.joint_coordinates else _is_gimbal(joint)
    if joint.kind not in ("hinge", "slider", "ball", "fixed") and not (joint.kind == "compound" and is_possible):
        yield f"the {joint.kind} {name}"
    for axis in joint.axes:
        yield from (f"the {key} of {name}" for key in _beyond(axis, _AXIS))


def _beyond(item: BaseModel, known: set[str]) -> list[str]:
    """The fields that are not among the `known`, and not at their defaults."""
    fields = type(item).model_fields
    return [key for key, field in fields.items() if key not in known and getattr(item, key) != field.default]
