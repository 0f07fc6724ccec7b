"""A depth-buffered triangle rasteriser in NumPy. The libraries that have one all need OpenGL."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steelviz.pictures.palette import TOWARDS_VIEWER
from steelviz_solver.core.arrays import Array

_DISTANCE = 4  # In radii of what is framed.
_MARGIN = 1.08
_FRAGMENTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Camera:
    eye: Array
    target: Array
    lens: Array  # From an offset in the world to (column × depth, row × depth, depth).
    width: int
    height: int

    @classmethod
    def framing(cls, corners: Array, width: int, height: int) -> Self:
        center = corners.mean(axis=0)
        eye = center + _DISTANCE * np.linalg.norm(corners[0] - center) * TOWARDS_VIEWER
        right = np.cross((0, 0, 1), TOWARDS_VIEWER)
        right /= np.linalg.norm(right)
        axes = np.array([right, np.cross(right, TOWARDS_VIEWER), -TOWARDS_VIEWER])
        across, down, depth = axes @ (corners - eye).T
        focal = min(width / np.abs(across / depth).max(), height / np.abs(down / depth).max()) / 2 / _MARGIN
        inner = np.array([(focal, 0, (width - 1) / 2), (0, focal, (height - 1) / 2), (0, 0, 1)])
        return cls(eye, center, inner @ axes, width, height)

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.eye - self.target))


def rasterize(triangles: Array, camera: Camera, bias: Array | float = 1.0) -> tuple[Array, Array]:
    """For each pixel, the nearest triangle (−1 for none), and one over its depth, times its `bias`.

    Edges are tested in homogeneous coordinates, so a triangle that reaches behind the camera needs no clipping.
    """
    corners = (triangles - camera.eye) @ camera.lens.T
    with np.errstate(all="ignore"):
        edges = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
        edges /= (corners[:, 0] * edges[:, 0]).sum(axis=-1)[:, None, None]
        rows, is_ahead = corners[..., 1] / corners[..., 2], corners[..., 2] > 0
        is_drawn = np.isfinite(edges).all(axis=(1, 2)) & is_ahead.any(axis=1)
        is_bounded = is_drawn & is_ahead.all(axis=1)
        top = np.where(is_bounded, np.ceil(rows.min(axis=1)), 0).clip(0, camera.height)
        bottom = np.where(is_bounded, np.floor(rows.max(axis=1)) + 1, is_drawn * camera.height).clip(0, camera.height)
        triangle, row = _ranges(top, bottom)
        slope, offset = edges[triangle, :, 0], edges[triangle, :, 1] * row[:, None] + edges[triangle, :, 2]
        crossing = -offset / np.where(slope == 0, 1e-300, slope)
        left = np.ceil(np.where(slope >= 0, crossing, 0).max(axis=1)).clip(0, camera.width)
        right = (np.floor(np.where(slope < 0, crossing, np.inf).min(axis=1)) + 1).clip(left, camera.width)
    scale = np.broadcast_to(bias, len(triangles))[triangle]
    slope, offset = slope.sum(axis=1) * scale, offset.sum(axis=1) * scale
    # A positive float's bits sort as it does, so one maximum finds both the nearest depth and its triangle.
    best = np.zeros(camera.height * camera.width, np.uint64)
    for spans in np.array_split(np.arange(len(row)), 1 + int((right - left).sum()) // _FRAGMENTS_AT_ONCE):
        span, column = _ranges(left[spans], right[spans])
        span = spans[span]
        nearness = np.maximum(slope[span] * column + offset[span], 0).astype(np.float32)
        keys = nearness.view(np.uint32).astype(np.uint64) << np.uint64(32) | (triangle[span] + 1).astype(np.uint64)
        np.maximum.at(best, row[span] * camera.width + column, keys)
    found = best.reshape(camera.height, camera.width)
    return found.astype(np.uint32).astype(int) - 1, (found >> np.uint64(32)).astype(np.uint32).view(np.float32)


def _ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Every whole number from each start up to its end, and which range it is of."""
    counts = np.maximum(ends - starts, 0).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + np.repeat(starts.astype(int) - np.cumsum(counts) + counts, counts)
