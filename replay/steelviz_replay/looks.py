"""A look is a visual as its file gives it. Its mesh and texture are read and packed only when a replay needs them."""

import functools
import hashlib
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from PIL import Image

from steelviz_replay.visual_assets import Texture, Triangles, VisualMesh
from steelviz_replay.visuals import Visual


@dataclass(frozen=True)
class Picture:
    """A texture that has not been read. Two with the same `key` are the same. `read` may raise a SteelvizError.

    `sides` are for a box, in the order +x, −x, +y, −y, +z, −z: the left, top, width and height of each one's part of
    the picture, as shares of the whole.
    """

    key: Hashable
    read: Callable[[], Image.Image] = field(compare=False)
    sides: tuple[tuple[float, float, float, float], ...] = ((0, 0, 1, 1),) * 6


@dataclass(frozen=True)
class Finish:
    """What a surface looks like. None leaves a part to the player."""

    color: str | None = None
    opacity: float | None = None
    roughness: float | None = None
    metalness: float | None = None
    texture: Picture | Texture | None = None


class Patch(NamedTuple):
    """The part of a mesh that has one finish, if its file gives it one."""

    triangles: Triangles
    finish: Finish | None = None


class MeshSource:
    """A mesh that has not been packed. Two with the same `key` are the same."""

    @property
    def key(self) -> Hashable:
        raise NotImplementedError

    def read(self, notes: list[str]) -> list[Patch]:
        """It may raise a SteelvizError."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MeshSource) and (self is other or self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)


class MeshInMemory(MeshSource):
    """With `uv_faces`, the corners number the rows of `uv` apart from the vertices."""

    def __init__(self, triangles: Triangles, uv_faces: Any = None) -> None:
        self._triangles, self._uv_faces = triangles, uv_faces

    @functools.cached_property
    def key(self) -> Hashable:
        return digest_of(each for each in (*self._triangles, self._uv_faces) if each is not None)

    def read(self, notes: list[str]) -> list[Patch]:
        vertices, faces, uv = self._triangles
        if uv is None or self._uv_faces is None:
            return [Patch(self._triangles)]
        return [Patch(by_corner(vertices[faces], uv[self._uv_faces]))]


@dataclass(frozen=True)
class Look:
    """`kind` and `size` are a replay's `t` and `s`. A mesh's own finishes overrule `finish`, unless it `is_painted`."""

    kind: int
    size: tuple[float, ...]
    pose: tuple[float, ...]
    finish: Finish = Finish()
    mesh: MeshSource | VisualMesh | None = None
    is_painted: bool = False

    @classmethod
    def of(cls, visual: Visual) -> Self:
        finish = Finish(visual.c, visual.opacity, visual.roughness, visual.metalness, visual.texture)
        return cls(visual.t, tuple(visual.s), tuple(visual.x), finish, visual.mesh)

    def __deepcopy__(self, _: object) -> Self:
        """It never changes, and its mesh may be large."""
        return self

    def painted(self, color: str) -> Self:
        return self if self.finish.opacity == 0 else replace(self, finish=Finish(color), is_painted=True)


# The one look of a body whose file shows none of its colliders.
UNSEEN = Look(3, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0), Finish(opacity=0.0))


def by_corner(points: Any, uv: Any) -> Triangles:
    """From (faces, 3, 3) and (faces, 3, 2)."""
    faces = np.arange(3 * len(points), dtype=np.int32).reshape(-1, 3)
    return Triangles(points.reshape(-1, 3), faces, uv.reshape(-1, 2))


def digest_of(arrays: Iterable[Any]) -> bytes:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def color_of(rgb: Any) -> str:
    """From sRGB shares, of which there may be a fourth."""
    return "#" + bytes(np.rint(255 * np.clip(np.nan_to_num(rgb[:3]), 0, 1)).astype(np.uint8)).hex()


def opacity_of(alpha: float) -> float | None:
    return None if not alpha < 0.995 else round(max(0.0, float(alpha)), 3)
