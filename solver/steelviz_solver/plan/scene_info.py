"""What must be known of a scene before it is built: its size, and what it has that settings act on."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from steelviz_solver.core.names import listed
from steelviz_solver.core.notes import Note, newton_note, notes_of
from steelviz_solver.plan.deformable_info import deformable_notes, recorded_size, refuse_unrunnable
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import Feature
from steelviz_solver.settings.resolve import idle_note, idle_notes
from steelviz_solver.spec.articulations import articulations_of
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.isaaclab import apply_task
from steelviz_solver.spec.measures import bounds_of
from steelviz_solver.spec.randomness import parts_of
from steelviz_solver.spec.scaling import servo_gains


@dataclass(frozen=True)
class SceneInfo:
    moving_bodies: int  # in all worlds
    diagonal: Callable[[], float]
    features: set[Feature]
    # The joints that declare something which only the named setting switches on.
    declared: dict[str, list[str]]
    notes: list[Note]


def scene_info_of(contents: Contents, settings: Settings) -> SceneInfo:
    contents = contents.copy()
    of_the_task = apply_task(contents, settings.isaaclab)
    bodies = list(contents.bodies.values())
    has_speed_limits = any(
        body.overrides.get(key, getattr(settings, key)) not in ("unbounded", math.inf)
        for body in bodies
        for key in ("max_linear_velocity", "max_angular_velocity")
    )
    bounces = any(geom.restitution for body in bodies for geom in body.geoms)
    gains = [(axis.kp, axis.kd) for joint in contents.carrier.values() for axis in joint.axes]
    gains += map(servo_gains, contents.actuators.values())
    present: dict[Feature, object] = {
        "joints": contents.joints or contents.tethers,
        "robots that branch": _has_branches(contents),
        "closed loops": len(contents.joints) > len(contents.carrier),
        "drives with a kp": any(kp for kp, _ in gains),
        "drives with a kd": any(kd for _, kd in gains),
        "restitution": bounces or any(field == "restitution" for _, field in contents.randomizations),
        "speed limits": has_speed_limits or (contents.joints and settings.enable_joint_velocity_limits),
        "bodies without colliders": any(
            body.motion == "dynamic" and not any(geom.collides and geom.group for geom in body.geoms) for body in bodies
        ),
    }
    switches = {
        "enable_joint_limits": "limits",
        "enable_joint_velocity_limits": "velocity_limit",
        "enable_joint_friction": "friction",
    }
    features = {feature for feature, has in present.items() if has}
    refuse_unrunnable(contents, settings, idle_notes(settings, features))
    return SceneInfo(
        moving_bodies=len(contents.moving()) * contents.worlds + recorded_size(contents),
        diagonal=lambda: float(np.linalg.norm(np.ptp(bounds_of(bodies), axis=0))),
        features=features,
        declared={switch: _declaring(contents, key) for switch, key in switches.items()},
        notes=[*file_notes(contents), *of_the_task, *_setting_notes(contents, settings), *_scene_notes(contents)],
    )


def _has_branches(contents: Contents) -> bool:
    """Whether an articulation is more than one chain. Mimic joints can tie several into one."""
    if len(contents.carrier) < 2:
        return False
    links = (pair for members in articulations_of(contents) for pair in itertools.pairwise(members))
    return any(child not in contents.carrier or contents.carrier[child].parent != before for before, child in links)


def _declaring(contents: Contents, key: str) -> list[str]:
    """The joints that have this field of an axis, or draw it."""
    field = {"friction": "joint_friction"}.get(key, key)
    patterns = [name for name, random in contents.randomizations if name and random == field]
    drawn = {joint for name in patterns for joint, _ in parts_of(contents, name, field, f"Random {field}")}
    return [
        name for name, joint in contents.joints.items() if name in drawn or any(getattr(a, key) for a in joint.axes)
    ]


def file_notes(contents: Contents) -> list[Note]:
    """A scene keeps these as text, as its file does. Each starts with its robot's name."""
    notes = []
    for text in contents.notes:
        robot = next((name for name in contents.groups if text.startswith(f"{name}: ")), None)
        is_newtons = text.startswith(f"{robot}: Newton: ")
        notes.append(newton_note(robot, text) if is_newtons else Note("file", robot, text))
    return notes


def _setting_notes(contents: Contents, settings: Settings) -> Iterator[Note]:
    explicit = settings.explicit()
    geoms = [geom for body in contents.bodies.values() for geom in body.geoms if geom.collides]
    overruled = {key: all(key in body.overrides for body in contents.moving()) for key in Settings.per_body_keys()}
    overruled["contact_gap"] = bool(geoms) and all(geom.contact_gap is not None for geom in geoms)
    yield from (idle_note(key, ["every body has its own"]) for key in explicit if overruled.get(key))
    for key in ("mass_scale", "friction_scale") if contents.deformables else ():
        if getattr(settings, key) != 1:
            yield Note("idle", key, f"Setting {key!r} leaves cloth, soft bodies and liquids as they are.")
    gravity = contents.randomizations.get((None, "gravity"))
    if gravity and "gravity" in explicit:
        what = "has no effect" if isinstance(gravity.low, tuple) else "gives only the direction"
        yield Note("idle", "gravity", f"Setting 'gravity' {what}, because gravity is random.")
    if contents.tethers and not settings.enable_joint_limits:
        tethers = listed([each.name for each in contents.tethers.values()])
        text = f"Steel ignores the tether(s) {tethers}, because enable_joint_limits is off."
        yield Note("ignored", "enable_joint_limits", text)
    servos = [name for name, each in contents.actuators.items() if any(servo_gains(each))]
    if servos and any(field.startswith(("kp", "kd")) for _, field in contents.randomizations):
        yield Note("scene", None, f"Random gains leave the servos {listed(servos)} alone: they are applied as forces.")
    limited = [each.name for each in contents.tendons.values() if each.limits]
    if limited and not settings.enable_joint_limits:
        yield Note(
            "ignored",
            "enable_joint_limits",
            f"Steel ignores the limits of {len(limited)} tendon(s), such as {limited[0]!r}, "
            "because enable_joint_limits is off.",
        )


def _scene_notes(contents: Contents) -> list[Note]:
    notes = _free_root_notes(contents) if contents.mimics or len(contents.joints) > len(contents.carrier) else []
    riders = [
        joint.child
        for joint in contents.carrier.values()
        if joint.axes and contents.bodies[contents.root_of(joint.child)].motion == "kinematic"
    ]
    if riders:
        notes.append(
            f"Steel carries {listed(riders)} along with a kinematic body, and their joints do not feel its "
            "acceleration. A driven slider or hinge in its place would let them."
        )
    return notes_of("scene", None, [*notes, *deformable_notes(contents)])


def _free_root_notes(contents: Contents) -> list[str]:
    later = [name for members in articulations_of(contents) for name in members[1:] if name not in contents.carrier]
    note = (
        f"A loop or a mimic joint ties the free bodies {listed(later)} to other free bodies, and Steel gets their "
        "motion wrong when they turn. Make each the child of a joint instead."
    )
    return [note] * bool(later)


def unenforced_notes(info: SceneInfo, settings: Settings) -> list[Note]:
    what = {
        "enable_joint_limits": "limits",
        "enable_joint_velocity_limits": "speed limits",
        "enable_joint_friction": "friction",
    }
    return [
        Note(
            "ignored",
            switch,
            f"Steel ignores the {what[switch]} of {len(joints)} joint(s), such as {joints[0]!r}, "
            f"because {switch} is off.",
        )
        for switch, joints in info.declared.items()
        if joints and not getattr(settings, switch)
    ]
