"""A replay laid out for drawing, as the player lays it out: its views, their triangles, and what to frame."""

import math
from dataclasses import dataclass

import numpy as np

from steelviz.pictures.fixtures import arrowheads_of, cord_of
from steelviz.pictures.meshes import is_endless, triangles_of
from steelviz.pictures.palette import PALETTE, shaded, variant_color
from steelviz_replay.format import Replay, Variant
from steelviz_replay.worlds import only_world
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, transform

_ROOM_BETWEEN_WORLDS = 1.4
_RUNAWAY = 100
_SMALLEST, _FURTHEST = 1e-9, 1e9  # Metres. What is beyond these cannot be framed.
_CORNERS = np.array(list(np.ndindex(2, 2, 2)))
GHOST_OPACITY, GLASS_OPACITY = 0.35, 0.18


@dataclass(frozen=True)
class Piece:
    body: int  # −1 is the world.
    world: int
    triangles: Array  # In the body's frame.
    color: str
    opacity: float
    is_terrain: bool = False

    def shades(self) -> Array:
        """A factor on the colour of each triangle. Terrain is darker where it is lower."""
        if not self.is_terrain:
            return np.ones(len(self.triangles))
        heights = self.triangles[..., 2].mean(axis=1)
        return np.asarray(1.1 - 0.37 * (heights.max() - heights) / (np.ptp(heights) or 1))


class Cast:
    """One variant's shapes and particles."""

    def __init__(self, variant: Variant, index: int, is_ghost: bool, segments: int) -> None:
        self.variant, self.color, self.is_ghost = variant, variant_color(index), is_ghost
        self.grounds = [np.array(shape.x) for shape in variant.shapes if is_endless(shape)]
        self.grid = (1, 0.0, 0.0)  # Columns of worlds, and the distances across and deep.
        highest_start = variant.poses[0, :, 2].max() if variant.poses.size else math.inf
        shades = [shaded(self.color, shade) for shade in range(len(PALETTE["shades"]))]
        groups = variant.particles.groups if variant.particles else []
        has_liquid = any(group.kind == "liquid" for group in groups)
        in_rods = {body for rod in variant.rods for body in rod.bodies}
        self.particle_colors = [(group.count, self.color if is_ghost else group.c or self.color) for group in groups]
        self.pieces = []
        for shape in variant.shapes:
            if is_endless(shape) or (shape.b >= 0 and not variant.frames) or shape.i == []:
                continue
            triangles = triangles_of(shape, segments)
            triangles = triangles if tuple(shape.x) == IDENTITY_POSE else transform(shape.x, triangles)
            is_glass = not (shape.c or shape.g) and (
                has_liquid or (shape.b < 0 and triangles[..., 2].max() > highest_start)
            )
            usual = PALETTE["scenery"] if shape.b < 0 else shades[0 if shape.b in in_rods else shape.b % len(shades)]
            color = usual if is_ghost else shape.c or usual
            opacity = GLASS_OPACITY if is_glass else GHOST_OPACITY if is_ghost else 1
            self.pieces.append(Piece(shape.b, shape.w or 0, triangles, color, opacity, shape.g))
        self.bodies = np.array([piece.body for piece in self.pieces], int)
        self.worlds = np.array([piece.world for piece in self.pieces], int)

    def poses(self, frames: Array | int) -> Array:
        """Of the pieces, (..., pieces, 7). A run that has ended holds its last frame."""
        variant = self.variant
        moving = variant.poses[np.minimum(frames, variant.frames - 1)] if variant.frames else np.zeros((0, 7))
        poses = np.concatenate([moving, np.broadcast_to(IDENTITY_POSE, (*moving.shape[:-2], 1, 7))], axis=-2)
        poses, (columns, across, deep) = poses[..., self.bodies, :], self.grid
        poses[..., :2] += np.column_stack([across * (self.worlds % columns), deep * (self.worlds // columns)])
        return np.asarray(poses)

    def fixtures(self, frame: int) -> Array:
        """The triangles of its tethers, and of the marks on its conveyors."""
        variant, parts = self.variant, [np.zeros((0, 3, 3))]
        if variant.frames:
            poses, time = np.vstack([variant.poses[frame], IDENTITY_POSE]), frame / variant.fps
            parts += [cord_of(each, poses[each.b], self._offset(each.w)) for each in variant.tethers]
            parts += [arrowheads_of(each, poses[each.b], self._offset(each.w), time) for each in variant.conveyors]
        return np.concatenate(parts)

    def _offset(self, world: int | None) -> Array:
        columns, across, deep = self.grid
        row, column = divmod(world or 0, columns)
        return np.array([across * column, deep * row, 0.0])

    def extents(self) -> tuple[Array, Array, Array]:
        """Points around the moving things at the start and ever, and around the fixed ones."""
        spans = np.array([(piece.triangles.min((0, 1)), piece.triangles.max((0, 1))) for piece in self.pieces])
        corners = spans.reshape(-1, 2, 3)[:, _CORNERS, np.arange(3)]
        frames = np.linspace(0, self.variant.frames, max(2, min(50, 2000 // (1 + len(corners))))).astype(int)
        points = transform(
            self.poses(frames).reshape(len(frames) if self.variant.frames else 1, len(corners), 1, 7), corners
        )
        moving = points[:, self.bodies >= 0].reshape(len(points), -1, 3)
        cloud = self.variant.particles.frames.reshape(-1, 3) if self.variant.particles else np.zeros((0, 3))
        below = [point * (1, 1, 0) + pose[:3] * (0, 0, 1) for pose in self.grounds for point in moving[0, :1]]
        if below and all(np.hypot(*pose[3:5]) < 0.007 for pose in self.grounds):  # What falls through is hidden.
            moving[..., 2] = np.maximum(moving[..., 2], np.vstack([moving[0], *below])[:, 2].min())
        anchors = [each.anchor + self._offset(each.w) for each in self.variant.tethers]
        return (
            np.vstack([moving[0], cloud, *below, *anchors]),
            np.vstack([*moving, cloud, *anchors]),
            points[0, self.bodies < 0].reshape(-1, 3),
        )


def views_of(replay: Replay) -> list[list[Cast]]:
    """Each view's variants, with the worlds in their grid. A ghost joins the run in place `slot`."""
    variants = [only_world(each, replay.opening.world) for each in replay.variants]
    segments = 24 if sum(len(variant.shapes) for variant in variants) < 100 else 12
    solid = next((variant for variant in variants if not variant.ghost), None)
    claimed = {variant.slot for variant in variants if not variant.ghost}
    free = (place for place in range(2 * len(variants)) if place not in claimed)
    places: dict[int, list[Cast]] = {}
    place = 0
    for index, variant in enumerate(variants):
        if not replay.opening.overlay:
            place = variant.slot if variant.slot is not None else place if variant.ghost else next(free)
        is_ghost = variant is not solid if replay.opening.overlay else variant.ghost
        places.setdefault(place, []).append(Cast(variant, index, is_ghost, segments))
    views = [places[place] for place in sorted(places)]
    worlds = 1 + max((cast.worlds.max(initial=0) for view in views for cast in view), default=0)
    is_shared = any(shape.g and shape.w is None for variant in variants for shape in variant.shapes)
    if worlds > 1 and not is_shared:  # Worlds that share one terrain stay where they are on it.
        x, y, _ = np.ptp(action_of(views), axis=0)
        across, deep = _ROOM_BETWEEN_WORLDS * max(x, y / 8), _ROOM_BETWEEN_WORLDS * max(y, x / 8)
        columns = int(np.clip(np.ceil(np.sqrt(worlds * deep / (across or 1)) - 0.05), 1, worlds))
        for cast in (cast for view in views for cast in view):
            cast.grid = (columns, across, deep)
    return views


def action_of(views: list[list[Cast]]) -> Array:
    """The eight corners of the box around all that moves, and the fixed shapes unless they dwarf it."""
    extents = [cast.extents() for view in views for cast in view] or [(np.zeros((0, 3)),) * 3]
    start, moving, fixed = (_box(np.vstack(points)) for points in zip(*extents, strict=True))
    first = _radius(np.vstack([start, fixed]))
    if len(start) and _radius(moving) > _RUNAWAY * first:
        moving = np.clip(moving, start[0] - 3 * first, start[1] + 3 * first)
    everything = _box(np.vstack([moving, fixed]))
    box = moving if 0 < _radius(moving) < _radius(everything) / 3 else everything
    return np.asarray(
        (
            box
            if _radius(box) > _SMALLEST * max(1, np.abs(box).max(initial=0))
            else np.array([(-0.5, -0.5, 0), (0.5, 0.5, 1)])
        )[_CORNERS, np.arange(3)]
    )


def _box(points: Array) -> Array:
    points = points[(np.abs(points) < _FURTHEST).all(axis=1)]
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else points


def _radius(points: Array) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) / 2 if len(points) else 0.0
