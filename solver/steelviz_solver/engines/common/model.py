"""A scene as lists and arrays that any engine can be built from."""

import functools
import itertools

import numpy as np

from steelviz_solver.engines.common.anatomy import colliders_for_checks, mechanism_for_checks
from steelviz_solver.engines.common.inertia import inertial_of_body
from steelviz_solver.engines.common.joints import Link, first_dofs, motions_of, start_of_child
from steelviz_solver.engines.common.shapes import apart_pairs, colliders_of, collides, drawn_shapes
from steelviz_solver.engines.common.support import Abilities
from steelviz_solver.names import listed
from steelviz_solver.rotations import ORIGIN, Array, compose
from steelviz_solver.scene.articulations import articulations_of
from steelviz_solver.scene.contents import Contents
from steelviz_solver.settings.others import OtherSettings
from steelviz_solver.trajectory import Joints, Layout, Roster


class RigidModel:
    """Attributes:
    bodies: The `moving` ones first, in the scene's order, and then the static ones.
    links: Those that carry a body, parents before children, and then those that close a loop.
    axes: Of all links, one for each degree of freedom.
    poses, twists: Of all bodies at the start. A twist is the velocity of the centre of mass, and the spin.
    """

    def __init__(self, contents: Contents, settings: OtherSettings, abilities: Abilities) -> None:
        self.contents = contents
        self.bodies = sorted(contents.bodies.values(), key=lambda body: body.motion == "static")
        self.moving = len(contents.moving())
        self.index = {body.name: number for number, body in enumerate(self.bodies)}
        self.kinematic = np.flatnonzero([body.motion == "kinematic" for body in self.bodies])
        self.colliders = colliders_of(self.bodies, abilities.hulls)
        self.apart = apart_pairs(contents, self.bodies, settings.title)
        self.inertials = [inertial_of_body(body) for body in self.bodies[: self.moving]]
        self.centers = np.zeros((len(self.bodies), 3))
        self.centers[: self.moving] = [lump.center for lump in self.inertials]

        joints = [
            contents.carrier[name] for tree in articulations_of(contents) for name in tree if name in contents.carrier
        ]
        joints += [joint for joint in contents.joints.values() if joint.closes_loop]
        self.links = [
            Link(joint, self.index.get(joint.parent or "", -1), self.index[joint.child], first)
            for joint, first in zip(joints, first_dofs(joints), strict=False)
        ]
        self.carriers = [link for link in self.links if not link.joint.closes_loop]
        self.axes = [axis for joint in joints for axis in joint.axes]
        self.poses = np.array([body.pose for body in self.bodies])
        self.twists = np.array([(*body.velocity, *body.spin) for body in self.bodies], dtype=float)
        self.layout = self._layout(settings, abilities)
        self.notes = self._notes(settings.title, abilities)

    def place_children(self) -> None:
        """Put each jointed body where its joint's start position and velocity have it."""
        for link in self.carriers:
            parent, child = link.parent, link.child
            pose = self.poses[parent] if parent >= 0 else np.array(ORIGIN)
            motion = motions_of(pose, self.twists[parent], self.centers[parent]) if parent >= 0 else np.zeros(6)
            self.poses[child], motion = start_of_child(link.joint, pose, motion)
            self.twists[child] = motions_of(self.poses[child], motion, -self.centers[child])

    def _layout(self, settings: OtherSettings, abilities: Abilities) -> Layout:
        moving, owners = self.bodies[: self.moving], np.array([each.body for each in self.colliders], dtype=np.intp)
        return Layout(
            bodies=Roster("moving body", [body.name for body in moving], np.zeros(self.moving, np.intp), 1),
            mass=_floats([lump.mass for lump in self.inertials]),
            inertia=_floats([lump.inertia for lump in self.inertials]),
            center_of_mass=_floats(self.centers[: self.moving]),
            gravity=_floats([settings.gravity] * self.moving),
            is_kinematic=np.array([body.motion == "kinematic" for body in moving]),
            joints=self._joints(),
            shape_body=np.where(owners < self.moving, owners, -1),
            shapes=functools.cache(functools.partial(drawn_shapes, self.contents, self.index)),
            randomized={},
            colliders=functools.cache(functools.partial(colliders_for_checks, self)),
            mechanism=functools.partial(mechanism_for_checks, self, can_separate=not abilities.joint_coordinates),
        )

    def _joints(self) -> Joints:
        links, joints = self.carriers, [link.joint for link in self.carriers]
        numbers = {joint.name: number for number, joint in enumerate(joints)}
        entries = [(joint.name, number, 0 if len(joint.axes) == 1 else -1) for number, joint in enumerate(joints)]
        entries += [
            (name, numbers[joint.name], axis)
            for name, (joint, axis) in self.contents.axes().items()
            if len(joint.axes) > 1
        ]
        sizes = [4 if joint.kind == "ball" else len(joint.axes) for joint in joints]
        linear = _indices([joint.kind == "slider" for joint in joints])
        return Joints(
            roster=Roster(
                "joint that carries a body", [name for name, _, _ in entries], _indices([0] * len(entries)), 1
            ),
            joint=_indices([number for _, number, _ in entries]),
            axis=_indices([axis for _, _, axis in entries]),
            parent=_indices([link.parent if link.parent < self.moving else -1 for link in links]),
            child=_indices([link.child for link in links]),
            parent_frame=_floats([self.parent_frame(link) for link in links]).reshape(-1, 7),
            child_frame=_floats([joint.child_frame for joint in joints]).reshape(-1, 7),
            q_start=_indices(list(itertools.accumulate(sizes, initial=0))[:-1]),
            qd_start=_indices([link.first_dof for link in links]),
            linear_axes=linear,
            angular_axes=_indices([len(joint.axes) for joint in joints]) - linear,
            is_ball=np.array([joint.kind == "ball" for joint in joints], dtype=bool),
            directions=_floats([axis.direction for axis in self.axes]).reshape(-1, 3),
            kp=_floats([axis.kp for axis in self.axes]),
            kd=_floats([axis.kd for axis in self.axes]),
        )

    def parent_frame(self, link: Link) -> Array:
        """In the parent, or in the world if the parent is static."""
        is_static = link.parent >= self.moving
        return compose(self.poses[link.parent] if is_static else ORIGIN, link.joint.parent_frame)

    def _notes(self, title: str, abilities: Abilities) -> list[str]:
        notes = []
        if self.contents.notes:
            notes.append(f"A file is imported as for Steel, so {title} gets only what that import kept.")
        for kind in abilities.hulls:
            if names := [body.name for body in self.bodies if any(g.kind == kind and collides(g) for g in body.geoms)]:
                notes.append(f"{title} has no {kind}, so a convex hull stands in for that of {listed(names)}.")
        for field, rule in abilities.mixing.items():
            if len({getattr(collider.geom, field) for collider in self.colliders}) > 1:
                notes.append(f"{title} mixes the {field} of two shapes by {rule}, where Steel takes their mean.")
        if bounded := [link.joint.name for link in self.links if any(axis.velocity_limit for axis in link.joint.axes)]:
            notes.append(f"The speed limits of {len(bounded)} joint(s), such as {bounded[0]!r}, do not act on {title}.")
        gimbals = [link.joint.name for link in self.links if link.joint.kind == "compound"]
        if gimbals and not abilities.joint_coordinates:
            notes.append(
                f"{title} has angles of its own for the limits and drives of {listed(gimbals)}. "
                "They are the gimbal's only while it turns about one axis."
            )
        return notes


def _floats(values: object) -> Array:
    return np.array(values, dtype=np.float32)


def _indices(values: object) -> Array:
    return np.array(values, dtype=np.intp)
