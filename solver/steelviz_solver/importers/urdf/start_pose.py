"""The pose that a URDF starts in, which the format leaves open."""

from collections.abc import Mapping

import numpy as np

from steelviz_solver.core.names import full_name, listed
from steelviz_solver.core.rotations import IDENTITY_POSE, IDENTITY_QUAT, as_tuple, compose, from_rotation_vector
from steelviz_solver.importers.urdf.tree import Tree
from steelviz_solver.spec.contents import Contents


def set_start_pose(contents: Contents, tree: Tree, positions: Mapping[str, float]) -> dict[str, tuple[float, ...]]:
    """Returns the links' poses as they would be without `positions`."""
    axes = {name: joint.axes[index] for name, (joint, index) in contents.axes().items()}
    given = {full_name(name, axes, "hinge, slider or joint axis"): value for name, value in positions.items()}
    followers = {mimic.follower for mimic in contents.mimics.values()}
    nearest = {
        name: min(axis.limits, key=abs)
        for name, axis in axes.items()
        if axis.limits and not axis.limits[0] <= 0 <= axis.limits[1] and name not in followers
    }
    if moved := [name for name in nearest if name not in given]:
        contents.notes.append(
            f"0 is outside the limits of {listed(moved)}, so each starts at its nearer limit. "
            "add_robot(joint_positions=) gives a start pose."
        )
    own_poses = _posed(contents, tree, nearest)
    poses = _posed(contents, tree, nearest | given) if given else own_poses
    contents.bodies |= {name: contents.bodies[name].but(pose=pose) for name, pose in poses.items()}
    return own_poses


def _posed(contents: Contents, tree: Tree, positions: dict[str, float]) -> dict[str, tuple[float, ...]]:
    """Sets the joints, with each mimic joint where its leader puts it, and returns the links' poses."""
    followed = {
        each.follower: each.offset + each.ratio * positions.get(each.leader, 0.0) for each in contents.mimics.values()
    }
    contents.change_axes((name, {"position": value, "target": value}) for name, value in (followed | positions).items())
    poses: dict[str, tuple[float, ...]] = {tree.root: IDENTITY_POSE}
    for each in tree.joints:
        pose = compose(poses[each.parent], tree.origin_of(each.element))
        for axis in contents.carrier[each.child].axes if each.child in contents.carrier else ():
            if axis.position:
                step = np.multiply(axis.direction, axis.position)
                pose = compose(pose, [*step, *IDENTITY_QUAT] if axis.linear else [0, 0, 0, *from_rotation_vector(step)])
        poses[each.child] = as_tuple(pose)
    return poses
