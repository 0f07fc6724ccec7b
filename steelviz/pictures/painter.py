"""Painting one view: the ground, shadows, solids, and what is see-through."""

import numpy as np

from steelviz.pictures.meshes import triangles_of
from steelviz.pictures.palette import LIGHT, PALETTE, TOWARDS_SUN, rgb
from steelviz.pictures.raster import Camera, rasterize
from steelviz.pictures.scenery import GHOST_OPACITY, Cast
from steelviz_replay.format import Shape, ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, inverse, rotate, transform

_SHADOW = 0.8
_ASLEEP = 0.75
# Flush faces of overlapping boxes would speckle, so each shade is a little nearer than the last.
_BIAS = 2e-5


class Painter:
    def __init__(self, view: list[Cast], camera: Camera) -> None:
        self._view, self._camera = view, camera
        self._ground = next((pose for cast in view for pose in cast.grounds), None)
        self._backdrop, self._ground_nearness = self._paint_ground()

    def paint(self, time: float) -> Array:
        """(height, width, 3) bytes."""
        parts = [part for cast in self._view for part in self._triangles(cast, round(time * cast.variant.fps))]
        picture, nearness = self._backdrop.copy(), self._ground_nearness.copy()
        if not parts:
            return picture
        triangles, colors, opacities, biases = (np.concatenate(column) for column in zip(*parts, strict=True))
        colors = np.nan_to_num(colors * self._brightness(triangles)[:, None]).clip(0, 255)
        solid = opacities == 1
        self._cast_shadows(triangles[solid], picture)
        for chosen in (np.flatnonzero(solid), np.flatnonzero(~solid)):
            nearest, own = rasterize(triangles[chosen], self._camera, biases[chosen])
            seen = own > nearness
            hit = chosen[nearest[seen]]
            picture[seen] = picture[seen] + opacities[hit, None] * (colors[hit] - picture[seen])
            nearness[seen] = own[seen]
        return picture

    def _triangles(self, cast: Cast, frame: int) -> list[tuple[Array, Array, Array, Array]]:
        """Corners, colours, opacities and depth biases."""
        variant, parts = cast.variant, []
        frame = min(frame, variant.frames - 1)
        if cast.pieces:
            owner = np.repeat(np.arange(len(cast.pieces)), [len(piece.triangles) for piece in cast.pieces])
            colors = np.array([rgb(piece.color) for piece in cast.pieces])
            if variant.awake:
                asleep = np.array([*variant.awake[frame], 1])[cast.bodies] == 0
                colors[asleep] += _ASLEEP * (rgb(PALETTE["scenery"]) - colors[asleep])
            corners = transform(cast.poses(frame)[owner, None], np.vstack([piece.triangles for piece in cast.pieces]))
            biases = 1 + _BIAS * (2 + cast.bodies % len(PALETTE["shades"])) * (not cast.is_ghost)
            opacities = np.array([piece.opacity for piece in cast.pieces])
            shades = np.concatenate([piece.shades() for piece in cast.pieces])[:, None]
            parts.append((corners, colors[owner] * shades, opacities[owner], biases[owner]))
        if len(bars := cast.fixtures(frame)):
            ones, tints = np.ones(len(bars)), np.tile(rgb(PALETTE["fixtures"]), (len(bars), 1)).astype(float)
            parts.append((bars, tints, ones * (GHOST_OPACITY if cast.is_ghost else 1), ones))
        if (cloud := variant.particles) and variant.frames:
            points = cloud.frames[frame].astype(float)
            ball = Shape(
                b=0, t=int(ShapeType.SPHERE), s=[cloud.radius or self._camera.distance / 400], x=list(IDENTITY_POSE)
            )
            corners = points[cloud.tris] if cloud.tris else points[:, None, None] + triangles_of(ball, 5)
            owners = np.array(cloud.tris[::3]) if cloud.tris else np.repeat(np.arange(cloud.count), corners.shape[1])
            counts, names = zip(*cast.particle_colors or [(cloud.count, cast.color)], strict=True)
            tints = np.repeat(list(map(rgb, names)), counts, axis=0)[owners].astype(float)
            ones = np.ones(len(owners))
            parts.append((corners.reshape(-1, 3, 3), tints, ones * (GHOST_OPACITY if cast.is_ghost else 1), ones))
        return parts

    def _brightness(self, triangles: Array) -> Array:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        facing = np.sign(((self._camera.eye - triangles[:, 0]) * normals).sum(axis=1))
        normals *= (facing / np.linalg.norm(normals, axis=1))[:, None]
        return np.asarray(0.62 + 0.1 * normals[:, 2] + 0.38 * np.maximum(normals @ TOWARDS_SUN, 0))

    def _cast_shadows(self, triangles: Array, picture: Array) -> None:
        if self._ground is None or (up := rotate(self._ground[3:], (0, 0, 1))) @ TOWARDS_SUN < 0.1:
            return
        heights = (triangles - self._ground[:3]) @ up
        flat = triangles - np.maximum(heights, 0)[..., None] * TOWARDS_SUN / (up @ TOWARDS_SUN)
        shadowed = rasterize(flat[heights.max(axis=1) > 0], self._camera)[0] >= 0
        picture[shadowed] = picture[shadowed] * _SHADOW

    def _paint_ground(self) -> tuple[Array, Array]:
        camera, sky = self._camera, rgb(LIGHT["sky"])
        size = (camera.height, camera.width)
        if self._ground is None:
            return np.full((*size, 3), sky, np.uint8), np.zeros(size, np.float32)
        back = inverse(self._ground[3:])
        eye = rotate(back, camera.eye - self._ground[:3]).astype(np.float32)
        steps = rotate(back, np.linalg.inv(camera.lens).T).astype(np.float32)  # For a column, a row, and the corner.
        columns, rows = (np.arange(count, dtype=np.float32) for count in size[::-1])
        x, y, z = (np.add.outer(rows * down + first, columns * across) for across, down, first in steps.T)
        nearness = np.maximum(-z / max(eye[2], np.float32(1e-9)), 0) * (eye[2] > 0)
        reach = np.float32(camera.distance)
        depth = 1 / np.maximum(nearness, 0.1 / reach)
        spacing = 10 ** round(np.log10(reach / 12))
        on_line = np.zeros(size, bool)
        for start, ray in ((eye[0], x), (eye[1], y)):
            cell = np.floor((start + depth * ray) / spacing)
            on_line[1:, 1:] |= (cell[1:, 1:] != cell[:-1, 1:]) | (cell[1:, 1:] != cell[1:, :-1])
        # Few levels, and lines that end early, keep the PNG small.
        haze = np.rint(7 * np.clip((depth / reach - 1.1) / 1.5, 0, 1)).astype(int)
        share = np.arange(8)[:, None] / 7
        ground, grid = rgb(LIGHT["ground"]), rgb(LIGHT["grid"])
        plain = ground + share * (sky - ground)
        colors = np.vstack([plain, plain + np.maximum(1 - 3 * share, 0) * (grid - ground)]).astype(np.uint8)
        return colors[haze + 8 * on_line], nearness
