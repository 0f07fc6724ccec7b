"""Robots that have no drive and no mount, and so simply fall over."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.energy import powered
from steelviz_solver.health.evidence import Evidence

_FEWEST_JOINTS = 4


def is_limp(evidence: Evidence) -> Array:
    """For each body."""
    return evidence.derived(_is_limp)


def _is_limp(evidence: Evidence) -> Array:
    joints, groups = evidence.layout.joints, evidence.articulation
    moving = joints.child[joints.linear_axes + joints.angular_axes > 0]
    is_robot = np.bincount(groups[moving], minlength=len(groups))[groups] >= _FEWEST_JOINTS
    return np.asarray(is_robot & ~evidence.is_mounted & ~powered(evidence)) if is_robot.any() else is_robot


def judged_size(evidence: Evidence) -> Array:
    """A body's size, or half that of its robot if that is limp: its whole weight may come down on one toe."""
    if not (limp := is_limp(evidence)).any():
        return evidence.size
    groups, centers = evidence.articulation, evidence.centers[0]
    low, high = centers.copy(), centers.copy()
    np.minimum.at(low, groups, centers)
    np.maximum.at(high, groups, centers)
    return np.asarray(np.maximum(evidence.size, limp * np.linalg.norm(high - low, axis=1)[groups] / 2))
