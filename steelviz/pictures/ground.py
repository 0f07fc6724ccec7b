"""The endless ground, with its grid, under the sky."""

import functools

import numpy as np

from steelviz.pictures.camera import Camera
from steelviz.pictures.palette import LIGHT, rgb
from steelviz.pictures.shading import packed
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import inverse, rotate

_SHADOW = 0.8
# Few levels, and lines that end early, keep a PNG small.
_HAZES, _LINES = 8, 4


def ground_nearness(pose: Array | None, camera: Camera, samples: int) -> tuple[float, float, float]:
    """One over its depth, by column, by row and at the corner. It is not seen from below."""
    if pose is None:
        return 0, 0, 0
    eye, rays = _seen_from(pose, camera, samples)
    by_column, by_row, corner = -rays[:, 2] / eye[2] if eye[2] > 1e-9 * camera.distance else np.zeros(3)
    return by_column, by_row, corner


def paint_ground(pose: Array | None, camera: Camera) -> tuple[Array, Array]:
    """Its packed colours, in the sun and in shadow."""
    sunny, shadowed = _colors()
    levels = np.full((camera.height, camera.width), _LINES * (_HAZES - 1))
    if pose is not None and any(plane := ground_nearness(pose, camera, 1)):
        eye, rays = _seen_from(pose, camera, 1)
        columns, rows = (np.arange(count + 1, dtype=np.float32) for count in (camera.width, camera.height))

        def over_the_picture(by_column: float, by_row: float, corner: float) -> Array:
            return np.asarray(np.add.outer(rows * float(by_row) + float(corner), columns * float(by_column)))

        depth = 1 / np.maximum(over_the_picture(*plane), 0.1)
        spacing = 10 ** round(np.log10(camera.distance / 12))
        line = np.zeros(levels.shape, np.float32)
        for start, ray in zip(eye[:2] / spacing % 1, rays.T[:2] / spacing, strict=True):
            cell = float(start) + depth * over_the_picture(*ray)
            here = cell[:-1, :-1]
            a_pixel = np.abs(cell[1:, :-1] - here) + np.abs(cell[:-1, 1:] - here)
            # Lines fade where they come too close to be told apart.
            np.fmax(line, (1 - np.abs(here - np.rint(here)) / a_pixel) * (1 - 2 * a_pixel).clip(0), out=line)
        haze = np.rint((_HAZES - 1) * ((depth[:-1, :-1] - 1.1) / 1.5).clip(0, 1))
        levels = np.nan_to_num(_LINES * haze + np.rint((_LINES - 1) * line.clip(0, 1))).astype(int)
    return sunny.take(levels), shadowed.take(levels)


def _seen_from(pose: Array, camera: Camera, samples: int) -> tuple[Array, Array]:
    """In the ground's frame: the eye, and a ray's change for a column, for a row, and at the corner."""
    back = inverse(pose[3:])
    return rotate(back, camera.eye - pose[:3]), rotate(back, np.linalg.inv(camera.lens(samples)).T)


@functools.cache
def _colors() -> tuple[Array, Array]:
    haze, line = np.linspace(0, 1, _HAZES)[:, None, None], np.linspace(0, 0.6, _LINES)[:, None]
    sky, ground, grid = (rgb(LIGHT[name]) for name in ("sky", "ground", "grid"))
    colors = (ground + haze * (sky - ground) + line * np.maximum(1 - 3 * haze, 0) * (grid - ground)).reshape(-1, 3)
    return packed(colors, 1.0), packed(colors * _SHADOW, 1.0)
