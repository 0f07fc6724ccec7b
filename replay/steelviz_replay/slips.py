"""Whether contacts stick or slip."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from steelviz_replay.states import deflated, rounded

SLOWEST_SLIP = 1e-3  # m/s
# A step is finite, so a rolling body's contact point is a little off the point that stands still.
_ROLLING = 0.01  # Of the speed at which the bodies' turning against each other moves that point.


@np.errstate(all="ignore")  # A run may have blown up.
def slip_speeds(
    points: NDArray[Any], normals: NDArray[Any], poses: NDArray[Any], twists: NDArray[Any], centers: NDArray[Any]
) -> NDArray[np.float32]:
    """How fast the two surfaces slide along each other at each contact [m/s], and 0 where they stick.

    `poses`, `twists` and `centers` of mass are those of the contacts' two bodies, along a first axis of 2.
    """
    axes, scalars = poses[..., 3:6], poses[..., 6:]
    arms = points - poses[..., :3] - centers - 2 * _cross(axes, _cross(axes, centers) + scalars * centers)
    first, second = twists[..., :3] + _cross(twists[..., 3:], arms)
    speeds = np.linalg.norm(_cross(second - first, normals), axis=-1)
    rolling = np.linalg.norm(_cross(twists[1, :, 3:] - twists[0, :, 3:], normals), axis=-1)
    radii = np.where(twists[..., 3:].any(axis=-1), np.abs((arms * normals).sum(axis=-1)), 0).max(axis=0, initial=0)
    return np.where(speeds <= SLOWEST_SLIP + _ROLLING * rolling * radii, 0, speeds).astype(np.float32)


@np.errstate(all="ignore")
def packed_slips(speeds: NDArray[np.float32]) -> str:
    return deflated(rounded(speeds[:, None], bits=4))


def _cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Without the checks of `np.cross`, which would take most of the time for a small run."""
    return np.asarray(a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]])
