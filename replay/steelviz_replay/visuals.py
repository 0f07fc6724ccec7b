"""Visuals: what a robot's file says that it looks like. They are drawn in place of its colliders."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from steelviz_replay.record import IF_GIVEN, Color, Count, Finite, InconsistentError, Items, Record, Whole
from steelviz_replay.visual_assets import Texture, VisualMesh

MAX_VISUALS = 10_000_000  # In one variant, with their copies.
MAX_ASSET_NUMBERS = 100_000_000  # In all meshes of a file.
MAX_TEXTURES = 1000
MAX_WORLDS = 1_000_000
MESH = 8
# With several solid variants on show, how much of its variant's colour a visual takes on.
VARIANT_TINT = 0.45

_Length = Annotated[Finite, Field(ge=-1e30, le=1e30)]
_Share = Annotated[Finite, Field(ge=0, le=1)]


class Visual(Record):
    """`b`, `t`, `s`, `x`, `c` and `w` are as for a shape. `m` is the key of its mesh, and `tx` that of its texture.

    It has `n` copies, of which copy k is on body `b + k * d`, in world `w + k`. A texture's colours multiply `c`.
    """

    b: Annotated[Whole, Field(ge=-1)]
    t: Literal[3, 4, 5, 6, 7, 8, 9]
    s: Annotated[Items[_Length], Field(min_length=3, max_length=3)]
    x: Annotated[Items[_Length], Field(min_length=7, max_length=7)]
    m: Annotated[str | None, IF_GIVEN] = None
    tx: Annotated[str | None, IF_GIVEN] = None
    c: Annotated[Color | None, IF_GIVEN] = None
    opacity: Annotated[_Share | None, IF_GIVEN] = None
    roughness: Annotated[_Share | None, IF_GIVEN] = None
    metalness: Annotated[_Share | None, IF_GIVEN] = None
    w: Annotated[Count | None, IF_GIVEN] = None
    n: Annotated[Count, Field(ge=1, exclude_if=lambda n: n == 1)] = 1
    d: Annotated[Count, Field(exclude_if=lambda d: d == 0)] = 0
    # A visual carries its own, so that a variant can be moved from one replay to another.
    _mesh: VisualMesh | None = PrivateAttr(None)
    _texture: Texture | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.t == MESH) != (self.m is not None):
            raise InconsistentError("m", "must be given for a mesh, and only for a mesh")
        if (self.n > 1 and self.w is None) or (self.w or 0) + self.n > MAX_WORLDS:
            raise InconsistentError("w", f"must be given for copies, and leave them within {MAX_WORLDS:,} worlds")
        if self.b < 0 and self.d:
            raise InconsistentError("d", "must be 0 for what is fixed to the world")
        return self

    @property
    def mesh(self) -> VisualMesh | None:
        return self._mesh

    @property
    def texture(self) -> Texture | None:
        return self._texture

    def copies(self) -> list[tuple[int, int | None]]:
        """The body and the world of each."""
        return [(self.b + k * self.d, None if self.w is None else self.w + k) for k in range(self.n)]

    def bound(self, mesh: VisualMesh | None, texture: Texture | None) -> Self:
        self._mesh, self._texture = mesh, texture
        return self


class Assets(Record):
    meshes: dict[str, VisualMesh] = {}
    textures: dict[str, Texture] = {}


def assets_of(visuals: Iterable[Visual]) -> dict[str, dict[str, Any]]:
    """The keys `meshes` and `textures` of a file that has these visuals, where it needs them."""
    visuals = list(visuals)
    tables: dict[str, Mapping[Any, Record]] = {
        "meshes": {each.m: each.mesh for each in visuals if each.mesh},
        "textures": {each.tx: each.texture for each in visuals if each.texture},
    }
    return {name: {key: each.model_dump() for key, each in table.items()} for name, table in tables.items() if table}


def bind_assets(
    key: str, visuals: Iterable[Visual], meshes: Mapping[str, VisualMesh], textures: Mapping[str, Texture]
) -> None:
    """Give the visuals that were read from a file, under `key`, the meshes and textures that they name."""
    for index, each in enumerate(visuals):
        each.bound(each.mesh or meshes.get(each.m or ""), each.texture or textures.get(each.tx or ""))
        if each.m is not None and each.mesh is None:
            raise InconsistentError(f"{key}[{index}].m", "names a mesh that 'meshes' lacks")
        if each.tx is not None and not (each.texture and each.mesh and each.mesh.uv):
            raise InconsistentError(f"{key}[{index}].tx", "must name one of 'textures', and needs a mesh with 'uv'")


def check_assets(meshes: Mapping[str, VisualMesh], textures: Mapping[str, Texture]) -> None:
    if sum(each.numbers for each in meshes.values()) > MAX_ASSET_NUMBERS:
        raise InconsistentError("meshes", f"would unpack past the limit of {MAX_ASSET_NUMBERS:,} numbers")
    if len(textures) > MAX_TEXTURES:
        raise InconsistentError("textures", f"is past the limit of {MAX_TEXTURES:,}")
    readers = [(f"meshes.{key[:70]}", each.unpacked) for key, each in meshes.items()]
    for key, read in [*readers, *((f"textures.{key[:70]}", each.pixels) for key, each in textures.items())]:
        try:
            read()
        except InconsistentError as error:
            raise InconsistentError(f"{key}.{error.key}", str(error)) from None


def check_visuals(visuals: list[Visual], bodies: int) -> None:
    if sum(each.n for each in visuals) > MAX_VISUALS:
        raise InconsistentError("visuals", f"has more copies than the limit of {MAX_VISUALS:,}")
    for index, each in enumerate(visuals):
        if (last := each.b + (each.n - 1) * each.d) >= bodies:
            raise InconsistentError(f"visuals[{index}].b", f"reaches body {last}, but 'bodies' is {bodies}")


def visuals_in(visuals: list[Visual], world: int | None) -> list[Visual]:
    """Those of one world and those that all share, as if there were no other. None keeps every world."""
    if world is None:
        return visuals
    places = [(each, 0 if each.w is None else world - each.w) for each in visuals]
    return [
        each.model_copy(update={"b": each.b + k * each.d, "w": None, "n": 1, "d": 0})
        for each, k in places
        if 0 <= k < each.n
    ]


def in_runs(visuals: list[Visual], bodies: list[int], worlds: list[int]) -> list[Visual]:
    """`visuals` on each of those bodies, with as many copies in one entry as are evenly spaced. World −1 is none."""
    runs: list[dict[str, Any]] = []
    for body, world in zip(bodies, worlds, strict=True):
        last = runs[-1] if runs and runs[-1]["w"] is not None and world == runs[-1]["w"] + runs[-1]["n"] else None
        if last and last["n"] == 1 and body >= last["b"] and (body < 0) == (last["b"] < 0):
            last["d"] = body - last["b"]
        if last and body == last["b"] + last["n"] * last["d"]:
            last["n"] += 1
        else:
            runs.append({"b": body, "w": world if world >= 0 else None, "n": 1, "d": 0})
    return [each.model_copy(update=run) for run in runs for each in visuals]
