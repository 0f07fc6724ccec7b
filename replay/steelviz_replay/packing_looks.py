"""From a robot's looks to its visuals: meshes and textures are read, made small enough for a page, and packed."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image

from steelviz_replay.errors import SteelvizError
from steelviz_replay.looks import Finish, Look, MeshInMemory, MeshSource, Patch, Picture, by_corner, color_of
from steelviz_replay.simplifying import shares_of, simplified
from steelviz_replay.visual_assets import Texture, Triangles, VisualMesh
from steelviz_replay.visuals import MESH, Visual

TRIANGLE_BUDGET = 120_000  # For one robot, as is the next.
PIXEL_BUDGET = 2_000_000
_LONGEST_SIDE, _SHORTEST_SIDE = 1024, 64
_MOST_TEXTURES, _MOST_NOTES = 200, 2
_PLAIN = "#9a9da3"  # For what has no colour, in a robot whose other parts have.
_BOX = 7


class _Job(NamedTuple):
    """What decides how one look's mesh and texture are packed."""

    source: MeshSource | None
    is_mirrored: bool
    scale: float
    picture: Picture | None
    is_painted: bool


class _Part(NamedTuple):
    """A patch of a job's mesh, or the whole of a shape that has no mesh. `finish` is the mesh file's own."""

    triangles: Triangles | None
    finish: Finish | None
    picture: Picture | None


class _Use(NamedTuple):
    """A patch is packed once for all jobs that use it alike."""

    patch: int
    is_mirrored: bool
    has_texture: bool


class _Packed(NamedTuple):
    """`tint` is the mean colour of a texture that has no coordinates to lie on."""

    mesh: VisualMesh | None
    finish: Finish | None
    texture: Texture | None
    tint: str | None


def packed(looks: Sequence[Look], notes: list[str]) -> list[list[Visual] | None]:
    """For each look its visuals, on body 0, or None if its mesh cannot be read. The looks share one budget."""
    jobs = [_job_of(look) for look in looks]
    done, said = _pack(tuple(dict.fromkeys(filter(None, jobs))))
    notes += said
    whole = [_Packed(None, None, None, None)]
    visuals = [
        None if (parts := done[job] if job else whole) is None else [_visual(look, job, part) for part in parts]
        for look, job in zip(looks, jobs, strict=True)
    ]
    everything = [visual for each in visuals for visual in each or ()]
    if any(visual.c or visual.tx for visual in everything):
        for visual in everything:
            visual.c = visual.c or ("#ffffff" if visual.tx else _PLAIN)
    return visuals


def _job_of(look: Look) -> _Job | None:
    picture = look.finish.texture if isinstance(look.finish.texture, Picture) else None
    source = (
        look.mesh
        if isinstance(look.mesh, MeshSource)
        else _box(picture.sides)
        if picture and look.kind == _BOX
        else None
    )
    if not (source or picture):
        return None
    return _Job(source, math.prod(look.size) < 0, max(map(abs, look.size)), picture, look.is_painted)


@functools.lru_cache(maxsize=64)
def _box(sides: tuple[tuple[float, float, float, float], ...]) -> MeshSource:
    """Each side is turned as in a cube map of OpenGL's, and so as in MuJoCo."""
    x, y, z = np.eye(3)
    axes = [(x, -z, -y), (-x, z, -y), (y, x, z), (-y, x, -z), (z, x, -y), (-z, -x, -y)]  # Out, right and down.
    square = np.array([[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]])
    points = [out + (2 * square - 1) @ (right, down) for out, right, down in axes]
    uv = [(side[:2] + square * side[2:]) * (1, -1) + (0, 1) for side in sides]
    return MeshInMemory(by_corner(np.concatenate(points), np.concatenate(uv)))


def _visual(look: Look, job: _Job | None, part: _Packed) -> Visual:
    finish = part.finish or look.finish
    mesh = part.mesh or (look.mesh if isinstance(look.mesh, VisualMesh) else None)
    texture = finish.texture if isinstance(finish.texture, Texture) else part.texture
    mirror = -1 if job and job.is_mirrored else 1
    return Visual(
        b=0,
        t=MESH if mesh else look.kind,  # type: ignore[arg-type]
        s=rounded((mirror * look.size[0], *look.size[1:])),
        x=rounded(look.pose),
        m=mesh.key if mesh else None,
        tx=texture.key if texture else None,
        c=_times(finish.color, part.tint),
        opacity=finish.opacity,
        roughness=finish.roughness,
        metalness=finish.metalness,
    ).bound(mesh, texture)


def rounded(values: Sequence[float]) -> list[float]:
    return [float(f"{each:.6g}") + 0 if abs(each) > 1e-9 else 0.0 for each in values]


def _times(first: str | None, second: str | None) -> str | None:
    if not (first and second):
        return first or second
    return color_of(np.prod([list(bytes.fromhex(each[1:])) for each in (first, second)], axis=0) / 255**2)


@functools.lru_cache(maxsize=16)  # A scene function imports its robot again for each value of a slider.
def _pack(jobs: tuple[_Job, ...]) -> tuple[dict[_Job, list[_Packed] | None], list[str]]:
    notes: list[str] = []
    patches = {source: _patches(source, notes) for source in dict.fromkeys(job.source for job in jobs) if source}
    parts = {job: _parts_of(job, patches[job.source] if job.source else None) for job in jobs}
    named = dict.fromkeys(part.picture for own in parts.values() for part in own)
    images = {picture: image for picture in named if picture and (image := _picture(picture, notes)) is not None}

    def use_of(job: _Job, part: _Part) -> _Use | None:
        if part.triangles is None:
            return None
        return _Use(id(part.triangles), job.is_mirrored, part.picture in images and part.triangles.uv is not None)

    used = [(use, job, part) for job, own in parts.items() for part in own if (use := use_of(job, part))]
    scales = {use: job.scale for use, job, _ in sorted(used, key=lambda each: each[1].scale)}
    whole = {use: part.triangles for use, _, part in used if part.triangles}
    shares = shares_of(TRIANGLE_BUDGET, list(whole.values()), [scales[use] for use in whole])
    meshes = {use: _mesh(whole[use], share, use) for use, share in zip(whole, shares, strict=True)}
    laid = list(dict.fromkeys(part.picture for use, _, part in used if use.has_texture and part.picture))
    side = int(np.clip(math.sqrt(PIXEL_BUDGET / max(1, len(laid))), _SHORTEST_SIDE, _LONGEST_SIDE))
    textures = {picture: Texture.of(images[picture], side) for picture in laid[:_MOST_TEXTURES]}
    tints = {picture: _mean_color(image) for picture, image in images.items()}

    def finished(job: _Job) -> Iterator[_Packed]:
        for part in parts[job]:
            use, picture = use_of(job, part), part.picture
            texture = textures.get(picture) if picture and use and use.has_texture else None
            if use is None or meshes[use]:
                tint = tints.get(picture) if picture and not texture else None
                yield _Packed(meshes[use] if use else None, part.finish, texture, tint)

    done = {job: list(finished(job)) or None for job in jobs}
    said = list(dict.fromkeys(notes))
    more = f"{len(said) - _MOST_NOTES} more file(s) of the same robot's visuals are missing or cannot be read."
    return done, said[:_MOST_NOTES] + [more] * (len(said) > _MOST_NOTES)


def _parts_of(job: _Job, patches: list[Patch] | None) -> list[_Part]:
    if patches is None:
        return [_Part(None, None, job.picture)]
    return [
        _Part(triangles, replace(own, texture=None), own.texture if isinstance(own.texture, Picture) else None)
        if own and not job.is_painted
        else _Part(triangles, None, job.picture)
        for triangles, own in patches
    ]


def _patches(source: MeshSource, notes: list[str]) -> list[Patch]:
    try:
        patches = source.read(notes)
    except SteelvizError as error:
        notes.append(f"A visual mesh is left out, and its link's colliders are drawn. {error}")
        return []
    return [each for each in patches if len(each.triangles.faces) and (np.abs(each.triangles.vertices) < 1e12).all()]


def _picture(picture: Picture, notes: list[str]) -> Image.Image | None:
    try:
        image = picture.read()
    except SteelvizError as error:
        notes.append(f"A texture is left out. {error}")
        return None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return image


def _mean_color(image: Image.Image) -> str:
    return color_of(np.asarray(image.convert("RGB")).mean(axis=(0, 1)) / 255)


def _mesh(given: Triangles, count: int, use: _Use) -> VisualMesh | None:
    """A mirror is baked in, since all copies of an instanced mesh must wind the same way."""
    vertices, faces, uv = simplified(given if use.has_texture else given._replace(uv=None), count)
    if use.is_mirrored:
        vertices, faces = vertices * np.array([-1, 1, 1], np.float32), faces[:, ::-1]
    return VisualMesh.of(Triangles(vertices, faces, uv)) if len(faces) else None
