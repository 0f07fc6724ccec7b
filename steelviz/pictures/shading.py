"""The colours of the samples that a geometry's triangles cover."""

from typing import NamedTuple

import numpy as np

from steelviz.pictures.camera import Camera
from steelviz.pictures.geometry import Geometry
from steelviz.pictures.raster import edges_of
from steelviz_solver.core.arrays import Array

_LEVELS, _BRIGHTEST = 128, 1.25
_EVEN = 2  # Levels. A triangle whose corners differ by no more has one colour.
# Dark paint shows its form by its sheen, which this stands for: so many grey levels from full shade to full sun.
_SHEEN = 70


class Posed(NamedTuple):
    """A geometry at one time. `rotations` is (instances, 3, 3), and `looks` index `colors`, which are RGB and alpha."""

    geometry: Geometry
    rotations: Array
    positions: Array
    looks: Array
    colors: Array
    bias: Array

    def mapped(self, matrix: Array, origin: Array) -> Array:
        """Its points as `matrix` maps their offsets from `origin`."""
        frames = np.concatenate([self.rotations, (self.positions - origin)[..., None]], axis=-1)
        return self.geometry.mapped(np.einsum("ij,njk->ikn", matrix, frames))


def packed(colors: Array, opacity: Array | float) -> Array:
    """As one number for each colour, whose bytes are red, green and blue times the opacity, and then that."""
    channels = np.empty((*colors.shape[:-1], 4), np.uint8)
    channels[..., :3] = np.clip(colors, 0, 255) * np.expand_dims(opacity, -1) + 0.5
    channels[..., 3] = 255 * opacity + 0.5
    return channels.view(np.uint32)[..., 0]


class Shader:
    """For the `seen` triangles of a posed geometry, whose projected points are `points`.

    `flat` has the colour of each. Those that are `uneven` get theirs sample by sample, from `at`.
    """

    def __init__(self, posed: Posed, points: Array, seen: Array, camera: Camera) -> None:
        geometry = self._geometry = posed.geometry
        rows, self._sources = geometry.face_rows[seen], geometry.sources[seen]
        edges, determinants = edges_of(points, geometry.faces.take(seen, axis=1))
        self._weights = edges / determinants
        self._looks, self._colors = posed.looks[rows], posed.colors
        x, y, z = geometry.instances.scales.T
        # Normals scale as areas do, and turn round on a face that is seen from behind.
        areas = np.array([y * z, x * z, x * y])
        areas = (areas / np.abs(areas).max(axis=0)).astype(np.float32).take(rows, axis=1)
        areas *= -np.sign(determinants).astype(np.float32)
        normals = geometry.normals.take(self._sources, axis=-1) * areas[:, None]
        lights = (np.array([camera.sun, (0, 0, 1), -camera.axes[2]]) @ posed.rotations).transpose(1, 2, 0)
        lights = np.ascontiguousarray(lights, np.float32).take(rows, axis=-1)
        sunny, upward, facing = np.einsum("lat,act->lct", lights, normals) / np.linalg.norm(normals, axis=0)
        # A surface darkens as it turns from the eye, so that a white robot stands out against the light ground.
        outline = 0.76 + 0.3 * np.sqrt(facing.clip(0))
        brightness = (0.62 + 0.1 * upward + 0.38 * sunny.clip(0)) * outline
        brightness *= geometry.shades.take(self._sources, axis=-1)
        self._levels = np.fmin(np.fmax(brightness * (_LEVELS / _BRIGHTEST), 0), _LEVELS - 1)
        ramp = np.arange(_LEVELS)[:, None] * (_BRIGHTEST / _LEVELS)
        self._table = _lit(posed.colors[:, None, :3], ramp, posed.colors[:, None, 3]).ravel()
        self._textures = {look: each for look, each in enumerate(geometry.instances.textures) if each is not None}
        self.flat = self._table[self._looks * _LEVELS + self._levels.mean(axis=0).astype(int)]
        self.uneven = (np.ptp(self._levels, axis=0) > _EVEN) | np.isin(self._looks, list(self._textures))

    def at(self, triangles: Array, columns: Array, rows: Array) -> Array:
        """`triangles` are places in `seen`."""
        nearness = _evaluated(self._weights.sum(axis=0), triangles, columns, rows)
        levels = _evaluated((self._weights * self._levels[:, None]).sum(axis=0), triangles, columns, rows) / nearness
        levels, looks = np.fmin(np.fmax(levels, 0), _LEVELS - 1), self._looks[triangles]
        colors = self._table[looks * _LEVELS + levels.astype(int)]
        if self._textures:
            uv = self._geometry.uv.take(self._sources, axis=-1)
            planes = (self._weights * uv[:, :, None]).sum(axis=1)
            for look, texture in self._textures.items():
                own = np.flatnonzero(looks == look)
                u, v = (_evaluated(plane, triangles[own], columns[own], rows[own]) / nearness[own] for plane in planes)
                height, width, _ = texture.shape
                texels = texture[np.floor(-v * height).astype(int) % height, np.floor(u * width).astype(int) % width]
                tint = (self._colors[look, :3] / 255).astype(np.float32)
                colors[own] = _lit(texels * tint, levels[own, None] * (_BRIGHTEST / _LEVELS), self._colors[look, 3])
        return np.asarray(colors)


def _evaluated(planes: Array, triangles: Array, columns: Array, rows: Array) -> Array:
    by_column, by_row, corner = planes.astype(np.float32).take(triangles, axis=1)
    return np.asarray(by_column * columns + by_row * rows + corner)


def _lit(colors: Array, brightness: Array, opacity: Array) -> Array:
    darkness = (1 - colors.max(axis=-1, keepdims=True) / 255) ** 2
    return packed(colors * brightness + _SHEEN * darkness * 2 * np.maximum(brightness - 0.52, 0), opacity)
