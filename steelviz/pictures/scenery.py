"""One variant as it stands in a picture: its pieces, and where they are at a time."""

import functools

import numpy as np

from steelviz.pictures.fixtures import arrowheads_of, cord_of
from steelviz.pictures.geometry import Instances
from steelviz.pictures.meshes import is_endless
from steelviz.pictures.palette import variant_color
from steelviz.pictures.pieces import GHOST_OPACITY, PieceMaker
from steelviz_replay.format import Replay, Variant
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE


def duration_of(replay: Replay) -> float:
    return max([0.0, *((variant.frames - 1) / variant.fps for variant in replay.variants)])


class Cast:
    def __init__(self, variant: Variant, index: int, is_ghost: bool, maker: PieceMaker) -> None:
        self.variant, self.color, self.is_ghost = variant, variant_color(index), is_ghost
        self.opacity = GHOST_OPACITY if is_ghost else 1.0
        self.grounds = [np.array(shape.x) for shape in variant.shapes if is_endless(shape)]
        self.grid = (1, 0.0, 0.0)  # Columns of worlds, and the distances across and deep.
        self.pieces = maker.pieces_of(variant, self.color, is_ghost)
        self.instances = Instances(self.pieces)

    def frame_at(self, time: float) -> int:
        """The nearest. A run that has ended holds its last."""
        return min(round(time * self.variant.fps), self.variant.frames - 1)

    def poses_at(self, time: float) -> Array:
        """Of each body, and then of the world, as (bodies + 1, 7). Between frames they come from the solver's steps."""
        variant = self.variant
        if not variant.frames:
            return np.array([IDENTITY_POSE])
        if abs(time * variant.fps - round(time * variant.fps)) < 1e-3:
            return np.vstack([variant.poses[self.frame_at(time)], IDENTITY_POSE])
        times, table = self._finest
        before, after, share = _around(times, time)
        start, end = table[before].astype(float), table[after].astype(float)
        end[(start[:, 3:] * end[:, 3:]).sum(axis=1) < 0, 3:] *= -1
        poses = np.where(np.isfinite(end), start + share * (end - start), start)
        poses[:, 3:] /= np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
        return np.vstack([poses, IDENTITY_POSE])

    def particles_at(self, time: float) -> Array:
        variant = self.variant
        if not (variant.particles and variant.frames):
            return np.zeros((0, 3))
        # They are not blended: a liquid's particle that leaves comes back at the inlet.
        return np.asarray(variant.particles.frames[self.frame_at(time)], float)

    def offsets(self, worlds: Array | int) -> Array:
        """Where those worlds stand."""
        columns, across, deep = self.grid
        rows, places = np.divmod(worlds, columns)
        return np.stack([across * places, deep * rows, 0.0 * rows], axis=-1)

    def fixtures(self, time: float, poses: Array) -> Array:
        """The triangles of its tethers, and of the marks on its conveyors."""
        variant, parts = self.variant, [np.zeros((0, 3, 3))]
        if variant.frames:
            time = min(time, (variant.frames - 1) / variant.fps)
            parts += [cord_of(each, poses[each.b], self.offsets(each.w or 0)) for each in variant.tethers]
            parts += [arrowheads_of(each, poses[each.b], self.offsets(each.w or 0), time) for each in variant.conveyors]
        return np.concatenate(parts)

    @functools.cached_property
    def outline(self) -> tuple[Array, Array, Array]:
        """Points around its pieces, each in its body's frame; their bodies; and their worlds."""
        points, rows = self.instances.outline()
        return points, self.instances.bodies[rows], self.instances.worlds[rows]

    @functools.cached_property
    def _finest(self) -> tuple[Array, Array]:
        variant = self.variant
        if variant.states and len(variant.states.time) > variant.frames:
            return variant.states.time, variant.states.body_table(variant.bodies)[..., :7]
        return np.arange(variant.frames) / variant.fps, variant.poses


def _around(times: Array, time: float) -> tuple[int, int, float]:
    place = float(np.interp(time, times, np.arange(len(times))))
    return int(place), min(int(place) + 1, len(times) - 1), place % 1
