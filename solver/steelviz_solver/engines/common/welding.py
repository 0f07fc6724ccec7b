"""A robot's links that fixed joints join, as one body.

Where joints are constraints between free bodies, a fixed joint on a light link gives way, and real robots are full of
those.
"""

import copy
import dataclasses

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, compose, relative, transform
from steelviz_solver.engines.common.joints import Link
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.spec.data import Body, Inertial
from steelviz_solver.spec.measures import joined_inertial


class Welding:
    """Attributes:
    model: What the engine builds. Its colliders and degrees of freedom are numbered as in the scene's model.
    tops: For each of its bodies, the scene's body that it has the frame of.
    hosts: For each of the scene's bodies, the one that it has become a part of.
    """

    def __init__(self, whole: RigidModel) -> None:
        self._whole, (top, grounded) = whole, _tops(whole)
        is_static = [body.motion == "static" or index in grounded for index, body in enumerate(whole.bodies)]
        self.tops = np.array(sorted(set(top), key=lambda index: (is_static[index], index)))
        number = {index: place for place, index in enumerate(self.tops.tolist())}
        self.hosts = np.array([number[each] for each in top])
        self._is_part = np.array([each != index or index in grounded for index, each in enumerate(top)])
        self._offsets = relative(whole.poses[top], whole.poses)
        self.model = self._joined([is_static[index] for index in self.tops]) if self._is_part.any() else whole

    def states_of_parts(self, states: Array) -> Array:
        """From the engine's (steps, moving bodies, 14) to the scene's."""
        model, count = self.model, self._whole.moving
        if model is self._whole:
            return states
        still = np.hstack([model.poses, np.zeros_like(model.twists), np.ones((len(model.bodies), 1))])[model.moving :]
        parts = np.concatenate([states, np.tile(still, (len(states), 1, 1))], axis=1)[:, self.hosts[:count]]
        with np.errstate(all="ignore"):  # A run that blew up gets a note.
            centers = transform(parts[..., :7], model.centers[self.hosts[:count]])
            parts[..., :7] = compose(parts[..., :7], self._offsets[:count])
            parts[..., 7:10] += np.cross(
                parts[..., 10:13], transform(parts[..., :7], self._whole.centers[:count]) - centers
            )
        return parts

    def needs_poses(self, wrenches: Array) -> bool:
        """Whether a force among these has a lever on its host, which turns with that."""
        is_joined = np.bincount(self.hosts)[self.hosts] > 1
        return bool(wrenches[:, is_joined[: self._whole.moving], :3].any())

    def wrenches_on_hosts(self, wrenches: Array, poses: Array) -> Array:
        """(steps, moving bodies, 6), from the scene's to the engine's. The scene's bodies are at `poses`."""
        model, whole = self.model, self._whole
        if model is whole:
            return wrenches
        hosts, summed = self.hosts[: whole.moving], np.zeros((len(wrenches), len(model.bodies), 6))
        if wrenches.any():
            host_poses = compose(poses, relative(self._offsets[: whole.moving], IDENTITY_POSE))
            levers = transform(poses, whole.centers[: whole.moving]) - transform(host_poses, model.centers[hosts])
            levers[np.bincount(self.hosts)[hosts] == 1] = 0
            moved = np.concatenate([wrenches[..., :3], wrenches[..., 3:] + np.cross(levers, wrenches[..., :3])], -1)
            np.add.at(summed.swapaxes(0, 1), hosts, moved.swapaxes(0, 1))
        return summed[:, : model.moving]

    def _joined(self, is_static: list[bool]) -> RigidModel:
        whole, model = self._whole, copy.copy(self._whole)
        model.bodies = [
            whole.bodies[top].but(motion="static") if static else whole.bodies[top]
            for top, static in zip(self.tops, is_static, strict=True)
        ]
        model.moving, model.kinematic = is_static.count(False), self.hosts[whole.kinematic]
        model.inertials = [self._inertial(host) for host in range(model.moving)]
        model.centers = np.zeros((len(model.bodies), 3))
        model.centers[: model.moving] = [lump.center for lump in model.inertials]
        model.poses, model.twists = whole.poses[self.tops], whole.twists[self.tops]
        shifts = transform(model.poses, model.centers) - transform(model.poses, whole.centers[self.tops])
        model.twists[:, :3] += np.cross(model.twists[:, 3:], shifts)
        model.colliders = [
            dataclasses.replace(
                each,
                body=int(self.hosts[each.body]),
                geom=each.geom.but(pose=self._in_host(each.body, each.geom.pose)),
            )
            for each in whole.colliders
        ]
        links = [self._between_hosts(link) for link in whole.links]
        model.links = [
            link
            for link in links
            if link.parent != link.child and any(0 <= end < model.moving for end in (link.parent, link.child))
        ]
        model.carriers = [link for link in model.links if not link.joint.closes_loop]
        return model

    def _inertial(self, host: int) -> Inertial:
        whole, parts = self._whole, np.flatnonzero(self.hosts == host)
        if len(parts) == 1 or whole.bodies[self.tops[host]].motion == "kinematic":
            return whole.inertials[int(self.tops[host])]
        joined = joined_inertial(
            Body(name="part", pose=as_tuple(self._offsets[part]), inertial=whole.inertials[part]) for part in parts
        )
        assert joined is not None
        return joined

    def _between_hosts(self, link: Link) -> Link:
        joint = link.joint.but(
            parent_frame=self._in_host(link.parent, link.joint.parent_frame),
            child_frame=self._in_host(link.child, link.joint.child_frame),
        )
        parent = int(self.hosts[link.parent]) if link.parent >= 0 else -1
        return Link(joint, parent, int(self.hosts[link.child]), link.first_dof)

    def _in_host(self, body: int, pose: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(as_tuple(compose(self._offsets[body], pose))) if body >= 0 and self._is_part[body] else pose


def _tops(model: RigidModel) -> tuple[list[int], set[int]]:
    """For each body the topmost that it is welded to, and those that are welded to something static.

    A fixed joint between two objects of a scene stays the engine's own, since its give may be what is being studied.
    """
    top, grounded = list(range(len(model.bodies))), set[int]()
    for link in (link for link in model.carriers if link.joint.kind == "fixed"):
        parent, child = link.joint.parent, link.joint.child
        robot = child.partition("/")[0] if "/" in child else None
        is_of_a_robot = robot is not None and (parent is None or parent.startswith(f"{robot}/"))
        if not (is_of_a_robot or parent in model.stand_ins or child in model.stand_ins):
            continue
        if not 0 <= link.parent < model.moving or link.parent in grounded:
            grounded.add(link.child)
        else:
            top[link.child] = top[link.parent]
    return (top, grounded) if len(grounded) < model.moving else (top, set())  # An engine needs a body that moves.
