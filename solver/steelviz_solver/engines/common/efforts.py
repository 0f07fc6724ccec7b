"""Joints' efforts as equal and opposite wrenches on the two bodies, for engines that have no such input."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, rotate, transform
from steelviz_solver.engines.common.joints import carried_axes, coordinates_of, direction_of
from steelviz_solver.engines.common.model import RigidModel


class Efforts:
    def __init__(self, model: RigidModel) -> None:
        self._model, axes = model, [(link, place) for link in model.carriers for place in range(len(link.dofs))]
        self._ends = np.array([(link.parent, link.child) for link, _ in axes], int).reshape(-1, 2)
        self._frames = np.reshape([(link.joint.parent_frame, link.joint.child_frame) for link, _ in axes], (-1, 2, 7))
        self._directions = np.reshape([direction_of(link.joint, place) for link, place in axes], (-1, 3))
        self._is_linear = np.array([link.joint.axes[place].linear for link, place in axes], bool)[:, None]
        self._gimbals = [link for link in model.carriers if link.joint.kind == "compound"]

    def wrenches(self, efforts: Array, poses: Array) -> Array:
        """(moving bodies, 6) at the centres of mass, from an effort for each degree of freedom."""
        model, directions = self._model, self._directions.copy()
        poses = np.vstack(
            [poses, model.poses[model.moving :], IDENTITY_POSE]
        )  # The static bodies, and at −1 the world.
        for link in (link for link in self._gimbals if efforts[link.dofs].any()):
            angles, _ = coordinates_of(link.joint, poses[None, [link.parent, link.child]], np.zeros((1, 2, 6)), [0] * 3)
            # A gimbal's axes are not square, and an effort about one must do no work about the others.
            directions[link.dofs] = np.linalg.pinv(np.nan_to_num(carried_axes(link.joint, angles[0]))).T
        anchors = compose(poses[self._ends], self._frames)
        loads = efforts[: len(directions), None] * rotate(anchors[:, 0, 3:], directions)
        force, torque = loads * self._is_linear, loads * ~self._is_linear
        centers, summed = transform(poses, np.vstack([model.centers, np.zeros(3)])), np.zeros((len(poses), 6))
        for bodies, sign in zip(self._ends.T, (-1, 1), strict=True):
            moment = torque + np.cross(anchors[:, 1, :3] - centers[bodies], force)
            np.add.at(summed, bodies, sign * np.hstack([force, moment]))
        return summed[: model.moving]
