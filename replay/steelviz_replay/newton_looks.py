"""The looks of the shapes of a `newton.Model` or a `newton.ModelBuilder`, and a model's visuals."""

import functools
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from steelviz_replay.drawing import Drawing
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import MESH_TYPES, ShapeType
from steelviz_replay.looks import Finish, Look, MeshInMemory, Picture, color_of, digest_of, opacity_of
from steelviz_replay.newton_model import drawn_shapes
from steelviz_replay.packing_looks import packed
from steelviz_replay.visual_assets import Triangles
from steelviz_replay.visuals import MESH, in_runs

_ARRAYS = ("body", "type", "flags", "scale", "transform", "color", "opacity")
_SOLIDS = [int(kind) for kind in ShapeType if kind != ShapeType.PLANE]
_LARGE = 2000  # Triangles, from which a mesh is worth simplifying though it has no colour.
_USD_GREY = (0.4614, 0.4614, 0.4614)  # What Newton gives a USD shape that has no material.


@functools.cache
def _stock_colors() -> NDArray[Any]:
    """Those that Newton hands out in turn to shapes that were given none."""
    import newton

    builder = newton.ModelBuilder()
    for _ in range(32):
        builder.add_shape_sphere(-1, radius=1.0)
    return np.unique([*builder.shape_color, _USD_GREY], axis=0)


class ShapeLooks:
    """Attributes:
    body: For each shape, as are the others.
    is_seen: Whether it is a solid that Newton's viewers show.
    has_look: Whether it is to be drawn as a visual. Plain colliders are not, and so take their variant's colour.
    """

    def __init__(self, holder: Any) -> None:
        import newton

        given = (getattr(holder, f"shape_{name}") for name in _ARRAYS)
        arrays = [np.asarray(each.numpy() if hasattr(each, "numpy") else each) for each in given]
        self.body, self._kind, flags, self._size, self._pose, self._color, self._opacity = arrays
        self._sources, self._meshes = holder.shape_source, dict[int, tuple[MeshInMemory, Picture | None]]()
        self.collides = flags & int(newton.ShapeFlags.COLLIDE_SHAPES) != 0
        self.is_solid, is_mesh = np.isin(self._kind, _SOLIDS), np.isin(self._kind, MESH_TYPES)
        shown = flags & int(newton.ShapeFlags.VISIBLE | newton.ShapeFlags.SITE) == int(newton.ShapeFlags.VISIBLE)
        self.is_seen = shown & self.is_solid & (self._opacity > 0)
        self._is_colored = np.ones(len(flags), bool)
        for stock in _stock_colors():
            self._is_colored &= np.abs(self._color - stock).max(axis=1) > 5e-4
        is_rich, moves = np.zeros(len(flags), bool), self.body >= 0
        for shape in np.flatnonzero(is_mesh & self.is_seen).tolist():
            source = self._sources[shape]
            has_texture = getattr(source, "texture", None) is not None
            is_rich[shape] = has_texture or len(source.indices) > 3 * _LARGE
            # Terrain is drawn as it collides: simplified, it would seem to swallow feet, and take the robot's budget.
            is_terrain = is_rich[shape] and self.collides[shape] and not (moves[shape] or has_texture)
            if is_terrain or not isinstance(source, newton.Mesh):
                self.is_solid[shape] = self.is_seen[shape] = False
        covers = ~self.collides & (is_mesh | (moves & np.isin(self.body, self.body[self.collides])))
        is_own = self.is_seen & (self._is_colored | is_rich | covers)
        self.has_look = is_own | (self.is_seen & moves & np.isin(self.body, self.body[is_own]))

    def look(self, shape: int) -> Look:
        is_mesh, source = self._kind[shape] in MESH_TYPES, self._sources[shape]
        mesh, picture = self._mesh(source) if is_mesh else (None, None)
        finish = Finish(
            color_of(self._color[shape]) if self._is_colored[shape] else None,
            opacity_of(self._opacity[shape]),
            _share(getattr(source, "roughness", None)),
            _share(getattr(source, "metallic", None)),
            picture,
        )
        size, pose = (tuple(map(float, each[shape])) for each in (self._size, self._pose))
        return Look(MESH if is_mesh else int(self._kind[shape]), size, pose, finish, mesh)

    def alike(self, shapes: NDArray[Any]) -> list[tuple[bytes, int]]:
        """For each of those, what it has in common with every shape that looks the same."""
        rows = np.column_stack([self._kind, self._size, self._pose, self._color * self._is_colored[:, None]])
        rows = np.column_stack([rows, self._opacity])[shapes]
        return [(row.tobytes(), hash(self._sources[shape])) for row, shape in zip(rows, shapes.tolist(), strict=True)]

    def _mesh(self, source: Any) -> tuple[MeshInMemory, Picture | None]:
        if id(source) not in self._meshes:
            texture, uv, picture = source.texture, None, None
            if texture is not None:
                key = digest_of([texture]) if isinstance(texture, np.ndarray) else texture
                picture = Picture(key, functools.partial(_read_texture, texture))
                if source.uvs is not None and len(source.uvs) == len(source.vertices):
                    change = np.array(source.texture_transform, np.float32)
                    uv = source.uvs @ change[:, :2].T + change[:, 2]
            faces = np.array(source.indices).reshape(-1, 3)
            self._meshes[id(source)] = (MeshInMemory(Triangles(np.array(source.vertices), faces, uv)), picture)
        return self._meshes[id(source)]


def _share(value: float | None) -> float | None:
    return None if value is None else round(float(np.clip(np.nan_to_num(value), 0, 1)), 3)


def _read_texture(texture: Any) -> Image.Image:
    import newton

    if isinstance(texture, str) and "://" in texture and not texture.startswith("file://"):
        raise SteelvizError(f"{texture} is not downloaded. Save it, and give its path.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pixels = newton.utils.normalize_texture(newton.utils.load_texture(texture), require_channels=True)
    if pixels is None:
        raise SteelvizError(f"{texture} is missing, or is not a picture. Check the path.")
    return Image.fromarray(pixels[..., :3])


def drawing_of(model: Any) -> Drawing:
    """Of a `newton.Model`."""
    if not model.shape_count or model.shape_color is None or not (looks := ShapeLooks(model)).has_look.any():
        return Drawing(drawn_shapes(model), [], [])
    chosen = np.flatnonzero(looks.has_look)
    worlds = model.shape_world.numpy()[chosen] if model.world_count > 1 else np.full(len(chosen), -1)
    # The k-th shape of some look in one world is a copy of the k-th in another.
    copies: dict[tuple[Any, int], list[int]] = {}
    seen: Counter[tuple[Any, int]] = Counter()
    for place, (alike, world) in enumerate(zip(looks.alike(chosen), worlds.tolist(), strict=True)):
        copies.setdefault((alike, seen[alike, world]), []).append(place)
        seen[alike, world] += 1
    notes: list[str] = []
    firsts = packed([looks.look(chosen[places[0]]) for places in copies.values()], notes)
    visuals = [
        visual
        for places, parts in zip(copies.values(), firsts, strict=True)
        for visual in in_runs(parts or [], looks.body[chosen[places]].tolist(), worlds[places].tolist())
    ]
    dressed = np.unique(looks.body[chosen][looks.body[chosen] >= 0])
    bare = np.setdiff1d(list(_welded_to(model, dressed.tolist())), looks.body[looks.is_seen])
    hidden = looks.has_look | (looks.is_solid & np.isin(looks.body, [*dressed, *bare]))
    # Where a body has no collider, its visuals stand in for one, for readers that know no visuals.
    stands_in = looks.has_look & ((looks.body < 0) | ~np.isin(looks.body, looks.body[looks.collides]))
    left_out = np.isin(looks.body, dressed) & ~looks.collides & ~stands_in
    return Drawing(drawn_shapes(model, hidden=hidden & ~left_out, left_out=left_out), visuals, notes)


def _welded_to(model: Any, bodies: Sequence[int]) -> Iterator[int]:
    """Files often put a link's colliders on bodies of their own, which fixed joints join to it."""
    import newton

    if not model.joint_count:
        return
    is_weld = (model.joint_type.numpy() == int(newton.JointType.FIXED)) & (model.joint_parent.numpy() >= 0)
    top = np.arange(model.body_count)
    top[model.joint_child.numpy()[is_weld]] = model.joint_parent.numpy()[is_weld]
    for _ in range(model.body_count.bit_length()):
        top = top[top]
    yield from np.flatnonzero(np.isin(top, top[list(bodies)])).tolist()
