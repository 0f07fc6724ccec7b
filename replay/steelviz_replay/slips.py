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
    # NumPy is several times quicker with the components along the first axis.
    point, normal, pose, twist, center = (
        np.ascontiguousarray(np.moveaxis(each, -1, 0)) for each in (points, normals, poses, twists, centers)
    )
    axis, spin = pose[3:6], twist[3:]
    arm = point[:, None] - pose[:3] - center - 2 * _cross(axis, _cross(axis, center) + pose[6] * center)
    velocity = twist[:3] + _cross(spin, arm)
    speeds, rolling = (np.linalg.norm(_cross(each[:, 1] - each[:, 0], normal), axis=0) for each in (velocity, spin))
    radii = np.where(spin.any(axis=0), np.abs((arm * normal[:, None]).sum(axis=0)), 0).max(axis=0)
    return np.where(speeds <= SLOWEST_SLIP + _ROLLING * rolling * radii, 0, speeds).astype(np.float32)


@np.errstate(all="ignore")
def packed_slips(speeds: NDArray[np.float32]) -> str:
    return deflated(rounded(speeds[:, None], bits=4))


def _cross(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
