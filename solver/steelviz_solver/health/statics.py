"""The loads and inertias that a joint meets in one pose. Nothing here moves a body through time."""

from collections.abc import Iterable, Mapping

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import (
    IDENTITY_POSE,
    IDENTITY_QUAT,
    compose,
    from_rotation_vector,
    inverse,
    relative,
    rotate,
    transform,
)
from steelviz_solver.health.axes import Axes
from steelviz_solver.health.evidence import Evidence

Forces = tuple[Array, Array, Array]  # The bodies that they act on, the points in those bodies' frames, and the forces.
_NO_FORCES: Forces = (np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3)))
_MOST_CONTACTS = 2000


class Topology:
    """Which bodies hang on which."""

    def __init__(self, evidence: Evidence) -> None:
        joints, self._evidence = evidence.layout.joints, evidence
        self.carrier = {child: joint for joint, child in enumerate(joints.child.tolist())}
        self.children: dict[int, list[int]] = {}
        for parent, child in zip(joints.parent.tolist(), joints.child.tolist(), strict=True):
            self.children.setdefault(parent, []).append(child)
        self.looped: set[int] = set()  # The bodies whose joints are in a closed loop.
        for each in evidence.mechanism.closures if evidence.mechanism else ():
            if self._closes(each.parent, each.child):
                self.looped |= set(self.above(each.parent)) ^ set(self.above(each.child))

    def _closes(self, parent: int, child: int) -> bool:
        """Some engines list every joint as a closure, since each can come apart."""
        return child not in self.carrier or self._evidence.layout.joints.parent[self.carrier[child]] != parent

    def above(self, body: int) -> list[int]:
        """It, and the bodies that it hangs on, up to its root."""
        bodies = []
        while body >= 0:
            bodies.append(body := int(body))
            body = self._evidence.layout.joints.parent[self.carrier[body]] if body in self.carrier else -1
        return bodies

    def below(self, body: int) -> list[int]:
        """It, and all that hangs on it, with parents before their children."""
        bodies = [int(body)]
        for each in bodies:
            bodies += self.children.get(each, [])
        return bodies

    def moved_by(self, axes: Axes, axis: int) -> list[int]:
        """With what its mimics move."""
        return [body for each, _ in geared(axes, axis) for body in self.below(axes.body[each])]


def geared(axes: Axes, axis: int) -> list[tuple[int, float]]:
    return [(axis, 1.0), *axes.followers.get(axis, [])]


class Stance:
    """The bodies as they stand in one sample, or with some joints elsewhere."""

    def __init__(self, evidence: Evidence, axes: Axes, sample: int) -> None:
        self._evidence, self._axes, self.sample = evidence, axes, sample
        self._topology = evidence.derived(Topology)
        self._poses: dict[int, Array] = {-1: np.array(IDENTITY_POSE)}
        self._coordinates: dict[int, float] = {}
        self._supports: dict[int, Forces] = {}

    def moved(self, positions: Mapping[int, float]) -> "Stance":
        """With these axes at these positions. Their roots stay where they are."""
        joints, other = self._evidence.layout.joints, Stance(self._evidence, self._axes, self.sample)
        other._coordinates = {int(self._axes.coordinate[axis]): value for axis, value in positions.items()}
        turned = {int(self._axes.joint[axis]) for axis in positions}
        for root in {self._topology.above(self._axes.body[axis])[-1] for axis in positions}:
            for body in (body for body in self._topology.below(root) if body in self._topology.carrier):
                joint = self._topology.carrier[body]
                parent = int(joints.parent[joint])
                if joint in turned:
                    end = other._frame(joint, int(joints.linear_axes[joint] + joints.angular_axes[joint]))
                    other._poses[body] = compose(end, relative(joints.child_frame[joint], IDENTITY_POSE))
                elif parent >= 0 and parent in other._poses:
                    other._poses[body] = compose(other.pose(parent), relative(self.pose(parent), self.pose(body)))
        return other

    def pose(self, body: int) -> Array:
        return self._poses[body] if body in self._poses else self._evidence.path.poses[self.sample, body].astype(float)

    def _poses_of(self, bodies: Iterable[int]) -> Array:
        return np.array([self.pose(int(body)) for body in bodies]).reshape(-1, 7)

    def _frame(self, joint: int, axes_before: int) -> Array:
        joints = self._evidence.layout.joints
        frame = compose(self.pose(int(joints.parent[joint])), joints.parent_frame[joint])
        for place in range(axes_before):
            at = int(joints.q_start[joint]) + place
            position = self._coordinates.get(at, self._evidence.path.joint_q[self.sample, at])
            travel = joints.directions[joints.qd_start[joint] + place] * position
            is_linear = place < joints.linear_axes[joint]
            frame = compose(frame, [*travel, *IDENTITY_QUAT] if is_linear else [0, 0, 0, *from_rotation_vector(travel)])
        return frame

    def _motion(self, axis: int, points: Array) -> tuple[Array, Array]:
        """For a unit speed of the axis: the velocities of points that it carries, and their spin."""
        joints, joint, place = self._evidence.layout.joints, self._axes.joint[axis], self._axes.place[axis]
        frame = self._frame(joint, place)
        direction = rotate(frame[3:], joints.directions[joints.qd_start[joint] + place])
        if self._axes.is_linear[axis]:
            return np.broadcast_to(direction, points.shape), np.zeros(3)
        return np.cross(direction, points - frame[:3]), direction

    def inertia(self, axis: int, instead: Mapping[int, Array] | None = None) -> float:
        """What the axis has to accelerate while the others are still. `instead` has other tensors for some bodies."""
        layout, total = self._evidence.layout, 0.0
        for each, ratio in geared(self._axes, axis):
            bodies = self._topology.below(self._axes.body[each])
            poses = self._poses_of(bodies)
            velocities, spin = self._motion(each, transform(poses, layout.center_of_mass[bodies]))
            own = rotate(inverse(poses[:, 3:]), spin)
            tensors = np.array([(instead or {}).get(body, layout.inertia[body]) for body in bodies])
            turning = np.einsum("bi,bij,bj->", own, tensors, own)
            total += ratio**2 * (
                layout.mass[bodies] @ (velocities**2).sum(axis=1) + turning + self._axes.armature[each]
            )
        return float(total)

    def holding(self, axis: int, supports: Forces = _NO_FORCES) -> float:
        """What the axis must exert against its links' weight, and against `supports`."""
        total = 0.0
        for each, ratio in geared(self._axes, axis):
            below = np.array(self._topology.below(self._axes.body[each]))
            is_carried = np.isin(supports[0], below)
            bodies, points, forces = (
                np.concatenate([own, more[is_carried]])
                for own, more in zip(self._weights(below), supports, strict=True)
            )
            total -= ratio * (self._motion(each, transform(self._poses_of(bodies), points))[0] * forces).sum()
        return float(total)

    def _weights(self, bodies: Array) -> Forces:
        evidence, layout = self._evidence, self._evidence.layout
        lifted = evidence.gravcomp[bodies] if isinstance(evidence.gravcomp, np.ndarray) else 0.0
        falling = layout.mass[bodies] * evidence.is_dynamic[bodies] * (1 - lifted)
        return bodies, layout.center_of_mass[bodies], falling[:, None] * layout.gravity[bodies]

    def supports(self, island: int) -> Forces:
        """The least contact forces that would bear the weight of all that is not fixed to the world.

        What the real forces have beyond these is a squeeze, which the drives make and gravity does not.
        """
        if island not in self._supports:
            self._supports[island] = self._least_supports(island)
        return self._supports[island]

    def _least_supports(self, island: int) -> Forces:
        evidence, table = self._evidence, self._evidence.contacts
        own = table.between(self.sample, self.sample)
        own = own[((evidence.island[table.bodies[own]] == island) & (table.bodies[own] >= 0)).any(axis=1)]
        if len(own) > _MOST_CONTACTS and table.forces is not None:  # In a heap, the strongest bear the load.
            own = np.sort(own[np.argsort(-np.abs(table.forces[own]).sum(axis=1), kind="stable")[:_MOST_CONTACTS]])
        if table.points is None or not len(own):
            return _NO_FORCES
        pairs, points = table.bodies[own], table.points[own].astype(float)
        roots = np.array([[self._free_root(body) for body in pair] for pair in pairs.tolist()])
        balances, weights = [], []
        for root in np.unique(roots[roots >= 0]).tolist():
            bodies, centers, forces = self._weights(np.array(self._topology.below(root)))
            middle, signs = self.pose(root)[:3], (roots[:, 1] == root) * 1.0 - (roots[:, 0] == root)
            moments = np.cross((points - middle)[:, None], np.eye(3)) / evidence.reach[root]
            each = np.concatenate([np.broadcast_to(np.eye(3), moments.shape), moments], axis=-1) * signs[:, None, None]
            balances.append(each.reshape(-1, 6).T)
            turning = np.cross(transform(self._poses_of(bodies), centers) - middle, forces) / evidence.reach[root]
            weights.append(np.concatenate([forces.sum(axis=0), turning.sum(axis=0)]))
        if not balances:
            return _NO_FORCES
        # Points that nearly coincide cannot bear a moment, so those directions are cut off.
        shares = self._shares(own)
        matrix = np.einsum("eci,cij->ecj", np.vstack(balances).reshape(-1, len(own), 3), shares).reshape(
            -1, 3 * len(own)
        )
        solved = np.linalg.lstsq(matrix, -np.concatenate(weights), rcond=0.005)[0]
        forces = np.einsum("cij,cj->ci", shares, solved.reshape(-1, 3))
        bodies, frames = pairs.T.ravel(), self._poses_of(pairs.T.ravel())
        return (
            bodies,
            rotate(inverse(frames[:, 3:]), np.vstack([points] * 2) - frames[:, :3]),
            np.vstack([-forces, forces]),
        )

    def _shares(self, contacts: Array) -> Array:
        """For each, a matrix that favours the directions in which it does bear: a caster bears nothing sideways."""
        table = self._evidence.contacts
        normals, forces = (
            table.normals[contacts].astype(float),
            np.zeros(0) if table.forces is None else table.forces[contacts],
        )
        if not (np.isfinite(forces).all() and forces.any()):
            return np.tile(np.eye(3), (len(contacts), 1, 1))
        pressing = np.abs((forces * normals).sum(axis=1))[:, None, None]
        rubbing = np.linalg.norm(np.cross(forces, normals), axis=1)[:, None, None] + 1e-3 * pressing
        along = normals[:, :, None] * normals[:, None]
        return np.asarray(np.sqrt(pressing) * along + np.sqrt(rubbing) * (np.eye(3) - along))

    def _free_root(self, body: int) -> int:
        root = self._topology.above(body)[-1] if body >= 0 else -1
        return root if root >= 0 and root not in self._topology.carrier and self._evidence.is_dynamic[root] else -1
