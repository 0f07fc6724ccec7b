"""A depth-buffered triangle rasteriser in NumPy. The libraries that have one all need OpenGL.

Points are (3, points): column × depth, row × depth, and depth. Faces are (3, triangles). Edges are tested in these
homogeneous coordinates, so a triangle that reaches behind the camera needs no clipping.

A depth buffer holds one integer for each sample: its nearness, which is one over its depth, above the number of its
triangle. So one maximum finds both.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from steelviz_solver.core.arrays import Array

_NUMBER_BITS = 25
NUMBER_MASK = 2**_NUMBER_BITS - 1
_NEAREST, _UNIT = 63.0, 2.0**31
# Pieces of these sizes stay in the processor's cache.
_TRIANGLES_AT_ONCE, _SAMPLES_AT_ONCE = 16_000, 100_000


class _Spans(NamedTuple):
    """The samples of one row that one triangle covers."""

    triangles: Array  # Those that have spans.
    planes: Array  # Their nearness by column, by row, and at the corner.
    owners: Array  # Among those.
    rows: Array
    lefts: Array
    counts: Array


def depth_buffer(nearness: Array) -> Array:
    """With the number 0, which stands for no triangle."""
    return np.asarray(_fixed_point(nearness) << _NUMBER_BITS)


def rasterize(points: Array, faces: Array, buffer: Array, *, first: int, bias: Array, one_sided: Array) -> None:
    """Write the triangles that are nearer than what `buffer` holds, numbered from `first`.

    `bias` is a factor on each one's nearness. Those that are `one_sided` are left out when they face away.
    """
    samples, width = buffer.reshape(-1), buffer.shape[1]
    for spans in _all_spans(points, faces, buffer.shape, one_sided):
        slope, by_row, corner = (spans.planes * bias[spans.triangles]).take(spans.owners, axis=1)
        at_left = slope * spans.lefts + by_row * spans.rows + corner
        left, right = _fixed_point(at_left), _fixed_point(at_left + slope * (spans.counts - 1))
        steps = ((right - left) / np.maximum(spans.counts - 1, 1)).astype(np.int64) << _NUMBER_BITS
        ends = np.cumsum(spans.counts)
        starts = ends - spans.counts
        # All spans are one ramp, from which each subtracts its own start. That may overflow, and comes round again.
        values = (left << _NUMBER_BITS | first + spans.triangles[spans.owners]) - steps * starts
        places = spans.rows * width + spans.lefts - starts
        cuts = np.unique([*np.searchsorted(starts, np.arange(0, ends[-1], _SAMPLES_AT_ONCE)), len(ends)])
        for low, high in itertools.pairwise(cuts):
            ramp, counts = np.arange(starts[low], ends[high - 1]), spans.counts[low:high]
            written = steps[low:high].repeat(counts) * ramp + values[low:high].repeat(counts)
            np.maximum.at(samples, places[low:high].repeat(counts) + ramp, written)


def coverage(points: Array, faces: Array, size: tuple[int, int], one_sided: Array) -> Array:
    """Where there is any triangle, as (rows, columns)."""
    changes = np.zeros(size[0] * size[1] + 1, np.int32)
    for spans in _all_spans(points, faces, size, one_sided):
        starts = spans.rows * size[1] + spans.lefts
        np.add.at(changes, starts, np.int32(1))
        np.add.at(changes, starts + spans.counts, np.int32(-1))
    return np.asarray(np.cumsum(changes[:-1], dtype=np.int32).reshape(size) > 0)


def edges_of(points: Array, faces: Array) -> tuple[Array, Array]:
    """For each corner, the line through the other two, as (corners, 3, triangles); and each triangle's determinant.

    A line at (column, row, 1), over the determinant, is its corner's weight in that sample, times the nearness.
    """
    x, y, w = points.take(faces, axis=1).astype(float)
    edges = np.empty((3, 3, faces.shape[1]))
    for corner, (a, b) in enumerate(((1, 2), (2, 0), (0, 1))):
        edges[corner] = y[a] * w[b] - w[a] * y[b], w[a] * x[b] - x[a] * w[b], x[a] * y[b] - y[a] * x[b]
    return edges, x[0] * edges[0, 0] + y[0] * edges[0, 1] + w[0] * edges[0, 2]


def _ranges(starts: Array, counts: Array) -> tuple[Array, Array]:
    """So many whole numbers from each start, and which range each is of."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def _fixed_point(nearness: Array) -> Array:
    return np.asarray((np.clip(nearness, 0, _NEAREST) * _UNIT).astype(np.int64))


def _all_spans(points: Array, faces: Array, size: tuple[int, ...], one_sided: Array) -> Iterator[_Spans]:
    height, width = size
    x, y = (points[:2] / points[2]).take(faces, axis=1)
    top, bottom = np.ceil(y.min(axis=0)).clip(0, None), np.floor(y.max(axis=0)).clip(None, height - 1)
    left, right = np.ceil(x.min(axis=0)).clip(0, None), np.floor(x.max(axis=0)).clip(None, width - 1)
    faces_us = (x[1] - x[0]) * (y[2] - y[0]) < (x[2] - x[0]) * (y[1] - y[0])
    is_drawn = (top <= bottom) & (left <= right) & (faces_us | ~one_sided)
    if (points[2] <= 0).any():
        is_behind = (points[2] <= 0)[faces]
        is_unbounded = is_behind.any(axis=0)
        is_drawn = np.where(is_unbounded, ~is_behind.all(axis=0), is_drawn)
        top[is_unbounded], bottom[is_unbounded] = 0, height - 1
    drawn = np.flatnonzero(is_drawn)
    for start in range(0, len(drawn), _TRIANGLES_AT_ONCE):
        some = drawn[start : start + _TRIANGLES_AT_ONCE]
        edges, determinants = edges_of(points, faces[:, some])
        planes = edges.sum(axis=0) / determinants
        heights = (bottom[some] - top[some] + 1).astype(int) * np.isfinite(planes).all(axis=0)
        owners, rows = _ranges(top[some].astype(int), heights)
        lefts, rights = np.zeros(len(rows)), np.full(len(rows), width - 1.0)
        for by_column, by_row, corner in edges * np.sign(determinants):
            by_column[by_column == 0] = 1e-100
            # Two triangles that share an edge get the same bits here, so no crack opens between them.
            crossing = (by_row / -by_column)[owners] * rows + (corner / -by_column)[owners]
            side = np.copysign(np.inf, by_column)[owners]
            np.fmax(lefts, np.minimum(crossing, side), out=lefts)
            np.fmin(rights, np.maximum(crossing, side), out=rights)
        counts = np.floor(rights) - np.ceil(lefts, out=lefts) + 1
        if len(kept := np.flatnonzero(counts > 0)):
            yield _Spans(some, planes, owners[kept], rows[kept], lefts[kept].astype(int), counts[kept].astype(int))
