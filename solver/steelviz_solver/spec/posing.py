"""Putting bodies where their joints hold them."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import (
    IDENTITY_POSE,
    IDENTITY_QUAT,
    as_tuple,
    compose,
    from_rotation_vector,
    relative,
)
from steelviz_solver.spec.articulations import articulations_of
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Joint


def follow_joints(contents: Contents) -> None:
    """After a change to joints' positions, or to the poses of the bodies that others hang on."""
    for name in (name for members in articulations_of(contents) for name in members):
        if joint := contents.carrier.get(name):
            anchor = compose(contents.bodies[joint.parent].pose if joint.parent else IDENTITY_POSE, joint.parent_frame)
            pose = compose(compose(anchor, _motion(joint)), relative(joint.child_frame, IDENTITY_POSE))
            contents.bodies[name] = contents.bodies[name].but(pose=as_tuple(pose))


def _motion(joint: Joint) -> Array:
    pose = np.array([0, 0, 0, *joint.turn])
    for axis in joint.axes if joint.kind != "ball" else ():
        travel = np.multiply(axis.direction, axis.position)
        pose = compose(pose, [*travel, *IDENTITY_QUAT] if axis.linear else [0, 0, 0, *from_rotation_vector(travel)])
    return pose
