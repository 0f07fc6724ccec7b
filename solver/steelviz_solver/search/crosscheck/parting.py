"""When, and at which joint or body, two motions of one robot part."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, multiply, to_rotation_vector

# What the tolerance is a share of while nothing has moved further.
_LEAST_LENGTH, _LEAST_ANGLE = 0.04, 0.4  # m, rad
_LASTING = 0.1  # s. A soft contact gives way and recovers within this, and that alone is no difference.


@dataclass(frozen=True)
class Parts:
    """What is compared, by the scene's names."""

    bodies: list[str]
    trees: Array  # For each body, a number that those of one mechanism share.
    turn_freely: Array  # For each body, whether it is free or on a ball joint, so that no axis gives its turn.
    axes: list[str]
    is_linear: Array
    children: list[str]  # For each axis, the body that it moves.

    def where(self, parting: "Parting | None") -> tuple[str | None, str | None]:
        """The joint and the body."""
        if parting and parting.kind == "joint":
            return self.axes[parting.index], self.children[parting.index]
        return None, self.bodies[parting.index] if parting else None


@dataclass(frozen=True)
class Parting:
    time: float
    kind: Literal["joint", "position", "orientation"]
    index: int  # Of the axis or the body.
    largest: float  # The most that this comes to differ by, in m or rad.
    mismatch: float  # Over the whole run, the mean of the worst difference, as a share of what is allowed.


def parting_of(
    parts: Parts, times: Array, ours: tuple[Array, Array], theirs: tuple[Array, Array], tolerance: float
) -> Parting | None:
    """Each motion is its bodies' poses and its axes' positions. `tolerance` is a share of how far MuJoCo's has gone."""
    (our_poses, our_positions), (poses, positions) = ours, theirs
    travel = np.maximum.accumulate(np.linalg.norm(poses[..., :3] - poses[0, :, :3], axis=-1), axis=0)
    for tree in np.unique(parts.trees):  # A link that hardly moves hangs on those that do.
        travel[:, parts.trees == tree] = travel[:, parts.trees == tree].max(axis=1, keepdims=True)
    turned = np.cumsum(_angles(poses[..., 3:], np.concatenate([poses[:1], poses[:-1]])[..., 3:]), axis=0)
    swung = np.maximum.accumulate(np.abs(positions - positions[0]), axis=0)
    measures: dict[Literal["joint", "position", "orientation"], tuple[Array, Array]] = {
        "joint": (
            np.abs(our_positions - positions),
            np.maximum(swung, np.where(parts.is_linear, _LEAST_LENGTH, _LEAST_ANGLE)),
        ),
        "position": (np.linalg.norm(our_poses[..., :3] - poses[..., :3], axis=-1), np.maximum(travel, _LEAST_LENGTH)),
        "orientation": (
            _angles(our_poses[..., 3:], poses[..., 3:]) * parts.turn_freely,
            np.maximum(turned, _LEAST_ANGLE),
        ),
    }
    worst = np.hstack([errors / (tolerance * scales) for errors, scales in measures.values()]).max(axis=1)
    found, mismatch = [], float(np.nan_to_num(worst, nan=np.inf).mean())
    for kind, (errors, scales) in measures.items():
        samples = _first_lasting(~(errors <= tolerance * scales), times)
        if samples.min(initial=len(times)) < len(times):
            index = int(samples.argmin())
            found.append(
                Parting(
                    round(float(times[samples[index]]), 9), kind, index, float(np.nanmax(errors[:, index])), mismatch
                )
            )
    if not found:
        return None
    first = min(each.time for each in found)
    # A joint that parts moves the bodies beyond it, and so says more than they do.
    shown = next(each for each in found if each.time <= first + _LASTING)
    return replace(shown, time=first)


def _angles(first: Array, second: Array) -> Array:
    return np.asarray(np.linalg.norm(to_rotation_vector(multiply(first, inverse(second))), axis=-1))


def _first_lasting(is_beyond: Array, times: Array) -> Array:
    """For each column, the first sample from which it holds for `_LASTING` or to the end; past the last if none."""
    within = np.vstack([np.zeros((1, is_beyond.shape[1]), int), np.cumsum(~is_beyond, axis=0)])
    ends = np.minimum(np.searchsorted(times, times + _LASTING) + 1, len(times))
    lasts = within[ends] == within[:-1]
    return np.where(lasts.any(axis=0), lasts.argmax(axis=0), len(times))
