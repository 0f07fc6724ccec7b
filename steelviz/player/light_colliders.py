"""The mesh colliders behind visuals are only ever drawn as a layer, so a page gets them with fewer numbers."""

import functools
import math
from typing import Any

import numpy as np

from steelviz_replay.simplifying import simplified
from steelviz_replay.visual_assets import Triangles
from steelviz_solver.core.arrays import Array

# In all of a variant; and what each mesh may keep, which is more than an imported hull has.
_TRIANGLES, _FEWEST = 20_000, 520
_DIGITS = 4  # Of a mesh's size.


def lighten(shapes: list[dict[str, Any]]) -> None:
    meshes = [shape for shape in shapes if shape.get("hidden") and shape.get("i")]
    total = sum(len(shape["i"]) for shape in meshes) / 3
    for shape in meshes:
        count = max(_FEWEST, int(len(shape["i"]) / 3 * _TRIANGLES / total))
        shape["v"], shape["i"] = _lighter(np.array(shape["v"]).tobytes(), np.array(shape["i"], int).tobytes(), count)


@functools.lru_cache(maxsize=128)  # Each run of a lab has the same.
def _lighter(points: bytes, corners: bytes, count: int) -> tuple[list[float], list[int]]:
    vertices: Array = np.frombuffer(points).reshape(-1, 3)
    faces: Array = np.frombuffer(corners, int).reshape(-1, 3)
    if len(faces) > count:
        vertices, faces, _ = simplified(Triangles(vertices, faces), count)
    size = max(float(np.ptp(vertices, axis=0).max()), 1e-12)
    decimals = _DIGITS - math.ceil(math.log10(size))
    return np.round(vertices.astype(float), decimals).ravel().tolist(), faces.ravel().tolist()
