"""The limits of a hinge that turns nearly a whole turn or more, where joints are constraints between free bodies.

Such an engine knows an angle only within one turn, and a limit acts only once the angle is past it. Limits of ±3.14
forbid a sector of 0.003 rad, which a hinge crosses in one step. So whole turns are counted here, and each end of the
range is a stop of its own, which is switched on only while the hinge is near it.
"""

import math

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_QUAT, inverse, multiply
from steelviz_solver.engines.common.joints import Link

_WIDEST = 1.5 * math.pi  # Of the ranges that are left to the engine's own limits.
NEAR = 1.0  # A stop is on from this far before it [rad].
ROOM = 2.0  # What a stop allows on its near side [rad]. It forbids the rest of the turn.


def stop_angle(link: Link) -> float | None:
    """How far either stop is from `link.middle`, or None if the joint needs no stops."""
    limits = link.joint.axes[0].limits if link.joint.kind == "hinge" else None
    return (limits[1] - limits[0]) / 2 if limits and limits[1] - limits[0] > _WIDEST else None


def start_angle(link: Link) -> float:
    """From `link.middle`."""
    return link.joint.axes[0].position - link.middle


class Stops:
    """Follows the angles of `links`, all of which need stops."""

    def __init__(self, links: list[Link]) -> None:
        self._bodies = np.array([(link.parent, link.child) for link in links])
        self._frames = np.array([link.frames_along_x() for link in links])[..., 3:]
        self._ends = np.array([stop_angle(link) for link in links])
        self._angles = np.array([start_angle(link) for link in links])

    def limits(self, rotations: Array) -> list[list[float]]:
        """For the step that starts from these rotations of all bodies. Far from both stops they forbid nothing."""
        frames = multiply(np.vstack([rotations, IDENTITY_QUAT])[self._bodies], self._frames)
        turn = multiply(inverse(frames[:, 0]), frames[:, 1])
        moved = np.nan_to_num(2 * np.arctan2(turn[:, 0], turn[:, 3]) - self._angles)
        self._angles += (moved + math.pi) % (2 * math.pi) - math.pi
        side = np.sign(self._angles)[:, None]
        near = np.sort(side * (self._ends[:, None] - (0, ROOM)), axis=1)
        is_near = np.abs(self._angles) > self._ends - NEAR
        limits: list[list[float]] = np.where(is_near[:, None], near, (-2 * math.pi, 2 * math.pi)).tolist()
        return limits
