"""The meshes and textures of visuals. A replay or a scene file holds each once, under a hash of its content."""

import base64
import functools
import hashlib
import io
import zlib
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from steelviz_replay.arrays import Floats
from steelviz_replay.record import Count, Finite, InconsistentError, Items, Record

MAX_MESH_TRIANGLES = 1_000_000
MAX_TEXTURE_SIDE = 2048
_LEVELS = 2**13 - 1  # Along a mesh's longest side, so 0.06 mm on a link of half a metre.
_UV_LEVELS = 4096  # To one width of a texture.
_Length = Annotated[Finite, Field(ge=-1e30, le=1e30)]


class Triangles(NamedTuple):
    """`vertices` is (n, 3), and `faces` (m, 3). `uv` is (n, 2), with (0, 0) at a texture's lower left."""

    vertices: Floats
    faces: NDArray[np.int32]
    uv: Floats | None = None


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class VisualMesh(Record):
    """Vertices on a grid of `step` from `origin`. `site/replays.md` says how `data` is packed."""

    vertices: Annotated[Count, Field(ge=1, le=3 * MAX_MESH_TRIANGLES)]
    triangles: Annotated[Count, Field(ge=1, le=MAX_MESH_TRIANGLES)]
    origin: Annotated[Items[_Length], Field(min_length=3, max_length=3)]
    step: Annotated[Finite, Field(gt=0, le=1e20)]
    uv: bool
    data: str

    @classmethod
    def of(cls, mesh: Triangles) -> Self:
        # Vertices in the order of their first use lie near each other, so that their differences are small.
        used, first, corners = np.unique(mesh.faces, return_index=True, return_inverse=True)
        order = np.argsort(first)
        points, indices = mesh.vertices[used[order]].astype(float), np.argsort(order)[corners.ravel()]
        origin = [float(f"{each:.7g}") for each in points.min(axis=0)]
        step = float(f"{max(float(np.ptp(points, axis=0).max()), 1e-12) / _LEVELS:.4g}")
        columns = list(((points - origin) / step).T)
        if mesh.uv is not None:
            columns += list(np.clip(np.nan_to_num(mesh.uv[used[order]]), -1e4, 1e4).T * _UV_LEVELS)
        changes = np.diff(np.rint(np.concatenate([*columns, indices])).astype(np.int32), prepend=np.int32(0))
        planes = ((changes << 1) ^ (changes >> 31)).astype("<i4").view(np.uint8).reshape(-1, 4).T
        return cls(
            vertices=len(points),
            triangles=len(mesh.faces),
            origin=origin,
            step=step,
            uv=mesh.uv is not None,
            data=base64.b64encode(zlib.compress(planes.tobytes(), 6)).decode(),
        )

    @functools.cached_property
    def key(self) -> str:
        return _hash(f"{self.vertices} {self.origin} {self.step} {self.data}")

    @property
    def numbers(self) -> int:
        """How many `data` holds."""
        return (5 if self.uv else 3) * self.vertices + 3 * self.triangles

    def unpacked(self) -> Triangles:
        unpacker = zlib.decompressobj()
        try:
            data = unpacker.decompress(base64.b64decode(self.data, validate=True), 4 * self.numbers + 1)
        except (ValueError, zlib.error):
            raise InconsistentError("data", "is not base64 of zlib data") from None
        if len(data) != 4 * self.numbers or not unpacker.eof:
            raise InconsistentError("data", f"does not hold the {self.numbers} numbers that it should")
        codes = np.frombuffer(data, np.uint8).reshape(4, -1).T.copy().view("<u4").ravel()
        values = np.cumsum((codes >> 1).astype(np.int32) ^ -(codes & 1).astype(np.int32), dtype=np.int32)
        columns, faces = values[: -3 * self.triangles].reshape(-1, self.vertices).T, values[-3 * self.triangles :]
        if not 0 <= faces.min() <= faces.max() < self.vertices:
            raise InconsistentError("data", "has a triangle that refers to a vertex that it lacks")
        uv = (columns[:, 3:] / _UV_LEVELS).astype(np.float32) if self.uv else None
        return Triangles((columns[:, :3] * self.step + self.origin).astype(np.float32), faces.reshape(-1, 3), uv)


class Texture(Record):
    """`jpeg` is base64 of the picture's file."""

    jpeg: str

    @classmethod
    def of(cls, picture: Image.Image, longest_side: int) -> Self:
        small = picture.convert("RGB")
        small.thumbnail((longest_side, longest_side))
        small.save(file := io.BytesIO(), "JPEG", quality=82, optimize=True, comment=b"")
        return cls(jpeg=base64.b64encode(file.getvalue()).decode())

    @functools.cached_property
    def key(self) -> str:
        return _hash(self.jpeg)

    def pixels(self) -> NDArray[Any]:
        """(rows, columns, 3) bytes of sRGB, from the top row down."""
        try:
            picture = Image.open(io.BytesIO(base64.b64decode(self.jpeg, validate=True)), formats=["JPEG"])
            if max(picture.size) <= MAX_TEXTURE_SIDE:
                return np.asarray(picture.convert("RGB"))
        except (ValueError, OSError, Image.DecompressionBombError):
            raise InconsistentError("jpeg", "is not base64 of a whole JPEG picture") from None
        raise InconsistentError("jpeg", f"is past the limit of {MAX_TEXTURE_SIDE} pixels on a side")
