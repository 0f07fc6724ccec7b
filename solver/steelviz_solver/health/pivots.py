"""Finding the joints of a replay that lists none. Links overlap there on purpose."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, inverse, multiply, rotate, to_rotation_vector
from steelviz_solver.health.evidence import Evidence

_PIVOT_ERROR = 1e-3  # Of the distance between two bodies' far ends.
_FRAMES, _PAIRS_AT_ONCE = 30, 4096


def pivots(evidence: Evidence) -> Array:
    """The pairs of bodies that keep a point in common while they turn. The world, −1, comes first in its pairs."""
    from scipy.spatial import cKDTree

    poses = evidence.path.poses[:: 1 + evidence.samples // _FRAMES].astype(float)
    bodies, far = np.arange(poses.shape[1]), 2 * evidence.reach.max()
    places = np.column_stack([poses[0, :, :3], 2 * far * evidence.layout.bodies.world_of])  # Worlds are held apart.
    near = cKDTree(places).query_pairs(far, output_type="ndarray")
    pairs = np.vstack([near[np.lexsort(near.T[::-1])], np.column_stack([np.full_like(bodies, -1), bodies])])
    poses = np.concatenate([poses, np.broadcast_to(IDENTITY_POSE, (len(poses), 1, 7))], axis=1).swapaxes(0, 1)
    axes, reach = rotate(poses[..., None, 3:], np.eye(3)).swapaxes(-1, -2), np.append(evidence.reach, 0)
    blocks = np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
    return np.concatenate([each[_share_a_point(poses, axes, reach, each)] for each in blocks])


def _share_a_point(poses: Array, axes: Array, reach: Array, pairs: Array) -> Array:
    (first, second), span = pairs.T, reach[pairs].sum(axis=1)
    turns = to_rotation_vector(multiply(inverse(poses[first, :, 3:]), poses[second, :, 3:]))
    has_moved = np.ptp(turns, axis=1).max(axis=1) > 0.01
    has_moved |= (first >= 0) & (np.ptp(poses[second], axis=1).max(axis=1) > 0.01 * span)
    first, second, rows = first[has_moved], second[has_moved], 3 * poses.shape[1]
    system = np.concatenate([axes[first], -axes[second]], axis=-1).reshape(-1, rows, 6)
    offsets = (poses[second, :, :3] - poses[first, :, :3]).reshape(-1, rows, 1)
    misses = system @ (np.linalg.pinv(system, rcond=1e-6) @ offsets) - offsets
    has_moved[has_moved] = np.abs(misses).max(axis=(1, 2), initial=0) < _PIVOT_ERROR * span[has_moved]
    return np.asarray(has_moved)
