"""Painting one view: the ground, shadows, solids, and what is see-through.

Each of those is a layer with its own alpha. A layer is drawn only in the part of the picture that it reaches, and what
is fixed is drawn once for each camera.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from steelviz.pictures.camera import Camera
from steelviz.pictures.geometry import Geometry, Instances
from steelviz.pictures.ground import ground_nearness, paint_ground
from steelviz.pictures.meshes import Mesh, ball_seen_along
from steelviz.pictures.palette import PALETTE, rgb
from steelviz.pictures.pieces import Piece
from steelviz.pictures.raster import NUMBER_MASK, coverage, depth_buffer, rasterize
from steelviz.pictures.scenery import Cast
from steelviz.pictures.shading import Posed, Shader
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, rotate

_SAMPLES = 2  # Across a pixel.
_SHADOW_TRIANGLES = 0.3  # As a share of those that are drawn.
_ASLEEP = 0.75
# Flush faces of overlapping boxes would speckle, so each shade is a little nearer than the last.
_BIAS = 2e-5

Window = tuple[int, int, int, int]  # Left, top, right and bottom, in pixels.


class _Backdrop(NamedTuple):
    sunny: Image.Image
    shadowed: Image.Image
    buffer: Array


class Painter:
    """`pixel` is the size of one at the nearest of the action [m], and `triangles` about how many to draw.

    `paint` may be called from several threads.
    """

    def __init__(self, view: list[Cast], camera: Camera, pixel: float, triangles: float) -> None:
        self._view, self._camera = view, camera
        self._ground = next((pose for cast in view for pose in cast.grounds), None)

        def gathered(is_chosen: Callable[[Piece], bool]) -> list[tuple[Cast, Geometry]]:
            chosen = ((cast, list(filter(is_chosen, cast.pieces))) for cast in view)
            return [
                (cast, Geometry(Instances(pieces), pixel, triangles / len(view))) for cast, pieces in chosen if pieces
            ]

        self._fixed = gathered(lambda piece: piece.opacity == 1 and piece.bodies[0] < 0)
        self._solid = gathered(lambda piece: piece.opacity == 1 and piece.bodies[0] >= 0)
        self._clear = gathered(lambda piece: piece.opacity < 1)
        self._shadows = [
            (cast, Geometry(each.instances, 2 * pixel, _SHADOW_TRIANGLES * triangles)) for cast, each in self._solid
        ]
        self._balls = {cast: self._balls_of(cast) for cast in view}
        self._backdrop = self._backdrop_for(camera)

    def paint(self, time: float, camera: Camera | None = None) -> Image.Image:
        backdrop, camera = self._backdrop_for(camera) if camera else self._backdrop, camera or self._camera
        poses = {cast: cast.poses_at(time) for cast in self._view}
        solid, clear, shadows = (
            [_posed(cast, geometry, poses[cast], time) for cast, geometry in each]
            for each in (self._solid, self._clear, self._shadows)
        )
        for cast in self._view:
            for part in self._deforming(cast, time, poses[cast]):
                for layer in (clear,) if cast.is_ghost else (solid, shadows):
                    layer.append(part)
        picture = backdrop.sunny.copy()
        self._cast_shadows(shadows, camera, backdrop.shadowed, picture)
        _draw([solid, clear], camera, backdrop.buffer, [picture])
        return picture

    def _backdrop_for(self, camera: Camera) -> _Backdrop:
        sunny, shadowed = (_image(each, "RGBX").convert("RGB") for each in paint_ground(self._ground, camera))
        by_column, by_row, corner = ground_nearness(self._ground, camera, _SAMPLES)
        rows = by_row * np.arange(_SAMPLES * camera.height)[:, None] + corner
        # On level ground a row has one depth, so one column stands for all.
        columns = by_column * np.arange(_SAMPLES * camera.width) if abs(by_column) > 1e-12 else np.zeros(1)
        buffer = np.broadcast_to(depth_buffer(rows + columns), (len(rows), _SAMPLES * camera.width))
        if fixed := [_posed(cast, geometry, np.array([IDENTITY_POSE]), None) for cast, geometry in self._fixed]:
            self._cast_shadows(fixed, camera, shadowed, sunny)
            buffer = buffer.copy()
            window, drawn = _draw([fixed], camera, buffer, [sunny, shadowed])
            buffer[_slices(window)] = drawn
        return _Backdrop(sunny, shadowed, buffer)

    def _balls_of(self, cast: Cast) -> Geometry | None:
        cloud = cast.variant.particles
        if not (cloud and cloud.count and cast.variant.frames) or cloud.tris:
            return None
        radius = cloud.radius or self._camera.distance / 400
        ball, scale = ball_seen_along(self._camera.axes), (radius,) * 3
        pieces = [Piece(ball, color, cast.opacity, own, [0] * len(own), scale) for own, color in _groups(cast)]
        return Geometry(Instances(pieces), 0)

    def _deforming(self, cast: Cast, time: float, poses: Array) -> Iterator[Posed]:
        """Particles, cloth, tethers and the marks on conveyors."""
        points, pieces = cast.particles_at(time), []
        if balls := self._balls[cast]:
            yield _posed(cast, balls, np.hstack([points, np.tile(IDENTITY_POSE[3:], (len(points), 1))]), None)
        elif len(points) and cast.variant.particles:
            faces = np.reshape(cast.variant.particles.tris or [], (-1, 3))
            for own, color in _groups(cast):
                if len(some := faces[(own.start <= faces[:, 0]) & (faces[:, 0] < own.stop)]):
                    pieces.append(Piece(Mesh.of(points, some), color, cast.opacity))
        if len(bars := cast.fixtures(time, poses)):
            pieces.append(Piece(Mesh.of_triangles(bars), PALETTE["fixtures"], cast.opacity))
        if pieces:
            yield _posed(cast, Geometry(Instances(pieces), 0), poses, None)

    def _cast_shadows(self, parts: list[Posed], camera: Camera, shadowed: Image.Image, picture: Image.Image) -> None:
        if self._ground is None or (up := rotate(self._ground[3:], (0, 0, 1))) @ (sun := camera.sun) < 0.1:
            return
        if (eye_height := (camera.eye - self._ground[:3]) @ up) <= 0:
            return
        lens, flattened = camera.lens(), []
        for part in parts:
            mapped = part.mapped(np.vstack([lens, up]), camera.eye)
            heights = mapped[3] + np.float32(eye_height)
            faces = part.geometry.faces
            is_above = (heights > 0)[faces].any(axis=0)
            points = mapped[:3] - heights.clip(0) * (lens @ sun / (up @ sun)).astype(np.float32)[:, None]
            flattened.append((points, faces.compress(is_above, axis=1), part.geometry.one_sided[is_above]))
        left, top, right, bottom = window = _window([points for points, _, _ in flattened], camera, 1)
        if right > left and bottom > top:
            size = (bottom - top, right - left)
            masks = [coverage(_shifted(points, left, top), faces, size, sides) for points, faces, sides in flattened]
            mask = Image.fromarray(np.any(masks, axis=0) * np.uint8(255)).filter(ImageFilter.BoxBlur(1))
            picture.paste(shadowed.crop(window), window, mask)


def _groups(cast: Cast) -> Iterator[tuple[range, str]]:
    """The particles of each colour."""
    cloud, start = cast.variant.particles, 0
    for count, color in [(group.count, group.c) for group in cloud.groups] or [(cloud.count, None)] if cloud else ():
        yield range(start, start + count), cast.color if cast.is_ghost else color or cast.color
        start += count


def _posed(cast: Cast, geometry: Geometry, poses: Array, time: float | None) -> Posed:
    """With a time, the bodies that sleep then are grey."""
    instances = geometry.instances
    placed = compose(poses[instances.bodies], instances.poses)
    rotations = rotate(placed[:, None, 3:], np.eye(3)).transpose(0, 2, 1)
    looks, colors = instances.looks, instances.colors
    if time is not None and cast.variant.awake:
        is_asleep = np.array([*cast.variant.awake[cast.frame_at(time)], 1])[instances.bodies] == 0
        greyed = colors + _ASLEEP * (np.append(rgb(PALETTE["scenery"]), 0) - colors * (1, 1, 1, 0))
        looks, colors = looks + len(colors) * is_asleep, np.vstack([colors, greyed])
    bias = 1 + _BIAS * (2 + instances.bodies % len(PALETTE["shades"])) * (not cast.is_ghost)
    return Posed(geometry, rotations, placed[:, :3] + cast.offsets(instances.worlds), looks, colors, bias)


def _draw(layers: list[list[Posed]], camera: Camera, behind: Array, onto: list[Image.Image]) -> tuple[Window, Array]:
    """Each layer shows only its nearest triangles. Returns where they were drawn, and the depth buffer there."""
    lens = camera.lens(_SAMPLES)
    projected = [[part.mapped(lens, camera.eye) for part in layer] for layer in layers]
    left, top, _, _ = window = _window([points for layer in projected for points in layer], camera, _SAMPLES)
    buffer = behind[_slices(window)].copy()
    for parts, all_points in zip(layers, projected, strict=True):
        if parts and buffer.size:
            shifted = [_shifted(points, _SAMPLES * left, _SAMPLES * top) for points in all_points]
            layer = _image(_colors(parts, shifted, buffer, camera), "RGBa").reduce(_SAMPLES)
            for picture in onto:
                picture.paste(layer, window, layer)
    return window, buffer


def _colors(parts: list[Posed], all_points: list[Array], buffer: Array, camera: Camera) -> Array:
    """Of each sample, packed. The buffer is left with the parts' depths, and without their numbers."""
    firsts = np.cumsum([1, *(part.geometry.faces.shape[1] for part in parts)])
    for part, points, first in zip(parts, all_points, firsts, strict=False):
        geometry = part.geometry
        bias = part.bias[geometry.face_rows]
        rasterize(points, geometry.faces, buffer, first=first, bias=bias, one_sided=geometry.one_sided)
    numbers = (buffer & NUMBER_MASK).ravel()
    buffer -= numbers.reshape(buffer.shape)
    is_seen = np.zeros(firsts[-1], bool)
    is_seen[numbers] = True
    flat, places, uneven = np.zeros(firsts[-1], np.uint32), np.zeros(firsts[-1], int), []
    for part, points, first, end in zip(parts, all_points, firsts, firsts[1:], strict=False):
        seen = np.flatnonzero(is_seen[first:end])
        shader = Shader(part, points, seen, camera)
        flat[first + seen], places[first + seen] = shader.flat, np.arange(len(seen))
        if shader.uneven.any():
            uneven.append((shader, first + seen[shader.uneven]))
    colors = flat.take(numbers)
    for shader, triangles in uneven:
        is_own = np.zeros(firsts[-1], bool)
        is_own[triangles] = True
        samples = np.flatnonzero(is_own.take(numbers))
        rows = samples // buffer.shape[1]
        columns = samples - rows * buffer.shape[1]
        colors[samples] = shader.at(places[numbers[samples]], columns.astype(np.float32), rows.astype(np.float32))
    return np.asarray(colors.reshape(buffer.shape))


def _window(all_points: list[Array], camera: Camera, samples: int) -> Window:
    """With room for a shadow's soft edge."""
    size = np.array([camera.width, camera.height])
    low, high = size.astype(float), np.zeros(2)
    for points in all_points:
        if (points[2] <= 0).any():
            return 0, 0, camera.width, camera.height
        places = points[:2] / points[2] / samples
        low = np.fmin(low, np.fmin.reduce(places, axis=1, initial=np.inf) - 2)
        high = np.fmax(high, np.fmax.reduce(places, axis=1, initial=-np.inf) + 3)
    left, top, right, bottom = map(int, (*low.clip(0, size), *np.maximum(low, high).clip(0, size)))
    return left, top, right, bottom


def _slices(window: Window) -> tuple[slice, slice]:
    left, top, right, bottom = (_SAMPLES * side for side in window)
    return slice(top, bottom), slice(left, right)


def _shifted(points: Array, left: int, top: int) -> Array:
    return np.asarray(points - np.array([[left], [top], [0]], np.float32) * points[2])


def _image(colors: Array, mode: str) -> Image.Image:
    return Image.frombuffer(mode, colors.shape[::-1], colors, "raw", mode, 0, 1)
