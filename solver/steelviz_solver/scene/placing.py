"""Putting a body, a robot or a saved scene into a scene, as the shared keywords say."""

import dataclasses
from collections.abc import Callable

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, compose, rotate, transform
from steelviz_solver.scene.keywords import Choices
from steelviz_solver.spec.contents import AnyTransmission, Contents
from steelviz_solver.spec.data import ZERO, Body, ContactPair, Joint, Omission
from steelviz_solver.spec.measures import joined_inertial, mass_of, volume_of, with_mass_times
from steelviz_solver.spec.visuals import in_parents_frame, painted


def place_body(contents: Contents, body: Body, choices: Choices) -> str:
    """Add a body that was made at the origin."""
    contents.require_unused(body.name)
    (body,) = _styled([body], choices)
    motion = choices.motion or body.motion
    start = {"velocity": choices.velocity or ZERO, "spin": choices.spin or ZERO}
    if motion == "static" and (choices.velocity or choices.spin):
        raise SceneError(f"{choices.subject} is static, so it cannot have a velocity. Pass static=False.")
    if motion != "static" and any(geom.heights for geom in body.geoms):
        raise SceneError(f"{choices.subject} has terrain, which cannot move. Make it static=True.")
    if motion == "dynamic" and mass_of(body) <= 0:
        raise SceneError(f"{choices.subject} encloses no volume, so it has no mass. Make it static=True.")
    contents.add_body(body.but(pose=choices.pose, shifts=choices.shifts, motion=motion, **start))
    return body.name


def welded(name: str, part: Contents) -> Body:
    """All bodies of `part` as one, whose frame is the world's."""
    bodies = list(part.bodies.values())
    motions = {body.motion for body in bodies}
    has_looks = all(body.looks for body in bodies if body.geoms)  # Or some would hide the others' shapes.
    return Body(
        name=name,
        motion=motions.pop() if len(motions) == 1 else "dynamic",
        geoms=tuple(geom.but(pose=as_tuple(compose(body.pose, geom.pose))) for body in bodies for geom in body.geoms),
        sites=tuple(site.but(pose=as_tuple(compose(body.pose, site.pose))) for body in bodies for site in body.sites),
        looks=tuple(look for body in bodies for look in in_parents_frame(body)) if has_looks else (),
        inertial=joined_inertial(bodies),
        volume=sum(map(volume_of, bodies)) or None,
        overrides={key: value for body in bodies for key, value in body.overrides.items()},
    )


def place_mechanism(contents: Contents, name: str, part: Contents, choices: Choices, frame: Array) -> str:
    """Add all of `part` under the prefix `name/`, with its origin at the pose `frame`."""
    contents.require_unused(name)
    contents.require_room(len(part.bodies))
    if "/" in name:
        raise SceneError(f"{choices.subject}: the name cannot have a '/', which comes between it and its parts.")
    bodies = [_moved(body, frame, choices, is_free=body.name not in part.carrier) for body in part.bodies.values()]
    bodies, pins = _with_motion(_styled(bodies, choices), part, choices)

    def full(local: str) -> str:
        return f"{name}/{local}"

    for body in bodies:
        contents.add_body(body.but(name=full(body.name)))
    for joint in [*pins, *(_reframed(joint, frame) for joint in part.joints.values())]:
        contents.add_joint(_renamed(joint, full))
    for tether in part.tethers.values() if choices.motion in (None, "dynamic") else ():  # Or nothing can pull it.
        anchor = as_tuple(transform(frame, tether.anchor))
        contents.add_tether(tether.but(name=full(tether.name), body=full(tether.body), anchor=anchor))
    for mimic in part.mimics.values():
        contents.add_mimic(mimic.but(name=full(mimic.name), follower=full(mimic.follower), leader=full(mimic.leader)))
    contents.never_collide += [((full(a), i), (full(b), j)) for (a, i), (b, j) in part.never_collide]
    contents.contact_pairs += [
        ContactPair(
            first=(full(pair.first[0]), pair.first[1]),
            second=(full(pair.second[0]), pair.second[1]),
            friction=choices.surface.get("friction", pair.friction),
        )
        for pair in part.contact_pairs
    ]
    contents.add_transmissions((_rerouted(each, full) for each in part.actuators.values()), contents.actuators)
    contents.add_transmissions((_rerouted(each, full) for each in part.tendons.values()), contents.tendons)
    contents.omissions += [_carried(each, part, full, frame) for each in part.omissions]
    for rod in part.rods.values():
        contents.add_rod(rod.but(name=full(rod.name)))
    for track in part.tracks.values():
        if track.quantity in ("position", "velocity", "effort", "control"):
            contents.tracks[full(track.of), track.quantity] = track.but(of=full(track.of))
    return name


def without_planes(part: Contents) -> Contents:
    """`part` less its ground, which belongs to the scene around it."""
    kept = {
        name: body
        for name, body in part.bodies.items()
        if not (body.motion == "static" and body.geoms and all(geom.kind == "plane" for geom in body.geoms))
    }

    def to_world(joint: Joint) -> Joint:
        if joint.parent is None or joint.parent in kept:
            return joint
        return joint.but(
            parent=None, parent_frame=as_tuple(compose(part.bodies[joint.parent].pose, joint.parent_frame))
        )

    return dataclasses.replace(
        part,
        bodies=kept,
        joints={name: to_world(joint) for name, joint in part.joints.items()},
        carrier={child: to_world(joint) for child, joint in part.carrier.items()},
        never_collide=[pair for pair in part.never_collide if all(body in kept for body, _ in pair)],
        contact_pairs=[pair for pair in part.contact_pairs if pair.first[0] in kept and pair.second[0] in kept],
    )


def _styled(bodies: list[Body], choices: Choices) -> list[Body]:
    """A `mass` is that of all the bodies together, and a density holds for each."""
    total = sum(mass_of(body) for body in bodies if body.motion != "static" or len(bodies) == 1)
    styled = []
    for body in bodies:
        if choices.mass and total:
            body = with_mass_times(body, choices.mass / total)
        elif choices.density and mass_of(body) and volume_of(body):
            body = with_mass_times(body, choices.density * volume_of(body) / mass_of(body))
        geoms = tuple(geom.but(**choices.surface) for geom in body.geoms)
        looks = painted(body.looks, choices.surface.get("color"))
        styled.append(body.but(geoms=geoms, looks=looks, overrides=body.overrides | choices.overrides))
    return styled


def _moved(body: Body, frame: Array, choices: Choices, *, is_free: bool) -> Body:
    pose = compose(frame, body.pose)
    velocity, spin = rotate(frame[3:], body.velocity), rotate(frame[3:], body.spin)
    if is_free and body.motion != "static" and (choices.velocity or choices.spin):
        spin = np.array(choices.spin or ZERO)
        velocity = np.array(choices.velocity or ZERO)
    return body.but(pose=as_tuple(pose), velocity=as_tuple(velocity), spin=as_tuple(spin), shifts=choices.shifts)


def _with_motion(bodies: list[Body], part: Contents, choices: Choices) -> tuple[list[Body], list[Joint]]:
    """For a mechanism, static pins its free bodies to the world, and kinematic lets the user move them."""
    free = {body.name for body in bodies if body.motion == "dynamic" and body.name not in part.carrier}
    if not free and (choices.motion == "kinematic" or choices.velocity or choices.spin):
        raise SceneError(f"{choices.subject} is fixed to the world, so it can be neither kinematic nor moving.")
    if choices.motion == "kinematic":
        return [body.but(motion="kinematic") if body.name in free else body for body in bodies], []
    if choices.motion != "static":
        return bodies, []
    pins = [
        Joint(
            name=f"{body.name}_pin",
            kind="fixed",
            parent=None,
            child=body.name,
            parent_frame=body.pose,
            child_frame=IDENTITY_POSE,
        )
        for body in bodies
        if body.name in free
    ]
    return [body.but(velocity=ZERO, spin=ZERO) for body in bodies], pins


def _reframed(joint: Joint, frame: Array) -> Joint:
    return joint if joint.parent else joint.but(parent_frame=as_tuple(compose(frame, joint.parent_frame)))


def _renamed(joint: Joint, full: Callable[[str], str]) -> Joint:
    return joint.but(
        name=full(joint.name),
        parent=joint.parent and full(joint.parent),
        child=full(joint.child),
        axes=tuple(axis.but(name=axis.name and full(axis.name)) for axis in joint.axes),
    )


def _carried(omission: Omission, part: Contents, full: Callable[[str], str], frame: Array) -> Omission:
    """Its points on scenery become points of the world."""
    holders = [part.bodies.get(name or "") for name in omission.bodies]
    names = tuple(full(body.name) if body and body.motion != "static" else None for body in holders)
    points = tuple(
        point if name else as_tuple(transform(compose(frame, body.pose if body else IDENTITY_POSE), point))
        for name, body, point in zip(names, holders, omission.points, strict=False)
    )
    return omission.but(bodies=names, points=points)


def _rerouted(item: AnyTransmission, full: Callable[[str], str]) -> AnyTransmission:
    return item.but(name=full(item.name), ratios=tuple((full(axis), ratio) for axis, ratio in item.ratios))


def frame_for(pose: Array, anchor: Array) -> Array:
    """Where a part's origin goes, so that its point `anchor` lands at `pose`."""
    return np.array([*transform(pose, -anchor), *pose[3:]])
