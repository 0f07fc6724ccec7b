"""A scene as lists and arrays that any engine can be built from."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.inertia import inertial_of_body, made_possible
from steelviz_solver.engines.common.joints import Link, first_dofs, motions_of, start_of_child
from steelviz_solver.engines.common.massless import stand_in_inertials
from steelviz_solver.engines.common.pairs import PairRules
from steelviz_solver.engines.common.shapes import colliders_of
from steelviz_solver.spec.articulations import articulations_of
from steelviz_solver.spec.contents import Contents


class Multibody:
    """Attributes:
    bodies: The `moving` ones first, in the scene's order, and then the static ones.
    links: Those that carry a body, parents before children, and then those that close a loop.
    axes: Of all links, one for each degree of freedom.
    dofs: Of each axis that takes a target, by its name.
    inertials: What the engine is given for each moving body. Those named in `stand_ins` really have no mass.
    raised: The bodies whose inertia was impossible.
    poses, twists: Of all bodies at the start. A twist is the velocity of the centre of mass, and the spin.
    """

    def __init__(self, contents: Contents, abilities: Abilities) -> None:
        self.contents = contents
        self.bodies = sorted(contents.bodies.values(), key=lambda body: body.motion == "static")
        self.moving = len(contents.moving())
        self.index = {body.name: number for number, body in enumerate(self.bodies)}
        self.kinematic = np.flatnonzero([body.motion == "kinematic" for body in self.bodies])
        self.colliders = colliders_of(self.bodies, abilities.hulls)
        self.pairs = PairRules(contents, self.bodies, self.colliders)
        self.stand_ins = stand_in_inertials(contents, joint_coordinates=abilities.joint_coordinates)
        given = [self.stand_ins.get(body.name) or inertial_of_body(body) for body in self.bodies[: self.moving]]
        self.inertials = list(map(made_possible, given))
        self.raised = [
            body.name
            for body, before, after in zip(self.bodies, given, self.inertials, strict=False)
            if body.motion == "dynamic"
            and not np.allclose(before.inertia, after.inertia, 0, 1e-3 * np.max(after.inertia))
        ]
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
        first = {link.joint.name: link.first_dof for link in self.carriers}
        self.dofs = {name: first[joint.name] + place for name, (joint, place) in contents.axes().items()}
        self.poses = np.array([body.pose for body in self.bodies])
        self.twists = np.array([(*body.velocity, *body.spin) for body in self.bodies], dtype=float)

    def place_children(self) -> None:
        """Put each jointed body where its joint's start position and velocity have it."""
        for link in self.carriers:
            parent, child = link.parent, link.child
            pose = self.poses[parent] if parent >= 0 else np.array(IDENTITY_POSE)
            motion = motions_of(pose, self.twists[parent], self.centers[parent]) if parent >= 0 else np.zeros(6)
            self.poses[child], motion = start_of_child(link.joint, pose, motion)
            self.twists[child] = motions_of(self.poses[child], motion, -self.centers[child])

    def parent_frame(self, link: Link) -> Array:
        """In the parent, or in the world if the parent is static."""
        is_static = link.parent >= self.moving
        return compose(self.poses[link.parent] if is_static else IDENTITY_POSE, link.joint.parent_frame)
