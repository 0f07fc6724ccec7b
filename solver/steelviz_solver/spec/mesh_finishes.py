"""Reading a mesh file with its colours and textures, for a visual."""

import contextlib
import io
import re
import warnings
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import trimesh
from PIL import Image

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import decode_text, read_bytes
from steelviz_replay.looks import Finish, MeshSource, Patch, Picture, by_corner, color_of, opacity_of
from steelviz_replay.visual_assets import Triangles
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.file_names import located, near_match, with_slashes
from steelviz_solver.core.limits import MAX_FILE_MEGABYTES, MAX_TRIANGLES
from steelviz_solver.spec.mesh_files import collada_parts, is_compressed_gltf, read_mesh


class MeshFile(MeshSource):
    def __init__(self, path: Path) -> None:
        self._path, self._key = path, _identity(path)

    @property
    def key(self) -> Hashable:
        return self._key

    def read(self, notes: list[str]) -> list[Patch]:
        reader = {".dae": _collada, ".obj": _obj, ".glb": _gltf, ".gltf": _gltf}.get(self._path.suffix.lower())
        # The parsers raise whatever a bad file leads them into. `read_mesh` then says what is wrong with it.
        with contextlib.suppress(Exception):
            content = read_bytes(self._path, max_megabytes=MAX_FILE_MEGABYTES) if reader else b""
            patches = list(reader(content, self._path, notes)) if reader else []
            if 0 < sum(len(each.triangles.faces) for each in patches) <= MAX_TRIANGLES:
                return _by_finish(patches)
        vertices, faces = read_mesh(self._path, "Its file")
        if reader:
            notes.append(f"The materials of {self._path} cannot be read, so it is drawn in one colour.")
        return [Patch(Triangles(vertices, faces))]


def picture_at(path: Path) -> Picture:
    return Picture(_identity(path), partial(_read_picture, path))


def _identity(path: Path) -> Hashable:
    status = path.stat()
    return path, status.st_mtime_ns, status.st_size


def _read_picture(path: Path) -> Image.Image:
    content = read_bytes(path, max_megabytes=MAX_FILE_MEGABYTES)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "TGA"])
            return picture.convert("RGBA").convert("RGB")
    except Exception:  # Pillow raises whatever a bad file leads it into.
        raise SceneError(f"{path} is not a picture, or is a damaged or a huge one. Save it as PNG.") from None


def _beside(file: Path, name: str, notes: list[str]) -> Path | None:
    """Exporters often write the path that a texture had on the artist's machine."""
    name = name.strip().removeprefix("file://")
    try:
        found = located([file.parent], name) or located([file.parent], with_slashes(name).rpartition("/")[2])
    except SceneError as error:
        notes.append(f"A material of {file.name} is left out: {error}")
        return None
    if not found:
        hint = near_match([file.parent], name)
        hint = "" if file.suffix.lower() + "'" in hint.lower() else hint  # A mesh's name is often its texture's.
        notes.append(f"{file.name} is drawn without {shown(name)}, which is missing.{hint}")
    return found


def _by_finish(patches: list[Patch]) -> list[Patch]:
    """One for each finish, since a CAD export may have hundreds of parts in a few colours."""
    groups: dict[tuple[Finish | None, bool], list[Triangles]] = {}
    for triangles, finish in patches:
        groups.setdefault((finish, triangles.uv is not None), []).append(triangles)
    joined = []
    for (finish, has_uv), parts in groups.items():
        starts = np.cumsum([0, *(len(each.vertices) for each in parts)])
        vertices = np.vstack([each.vertices for each in parts])
        faces = np.vstack([each.faces + start for each, start in zip(parts, starts, strict=False)])
        if not 0 <= faces.min() <= faces.max() < len(vertices) or not (np.abs(vertices) < 1e12).all():
            raise ValueError
        uv = np.vstack([each.uv for each in parts if each.uv is not None]) if has_uv else None
        joined.append(Patch(Triangles(vertices, faces, uv), finish))
    return joined


def _collada(content: bytes, path: Path, notes: list[str]) -> Iterator[Patch]:
    """Its materials are read here, since exporters often write ones that pycollada refuses."""
    root = ElementTree.fromstring(content.lstrip())
    by_id = {element.get("id"): element for element in root.iter()}
    finishes = {each.get("id"): _collada_finish(each, by_id, path, notes) for each in root.iterfind(".//{*}material")}
    bound = {
        (instance.get("url", "")[1:], each.get("symbol")): finishes.get(each.get("target", "")[1:])
        for instance in root.iterfind(".//{*}instance_geometry")
        for each in instance.iterfind(".//{*}instance_material")
    }
    for geometry, part, vertices, faces, winding in collada_parts(content):
        finish = bound.get((geometry, part.material))
        if part.texcoordset and (finish is None or finish.texture):
            uv = part.texcoordset[0][part.texcoord_indexset[0][:, ::winding], :2]
            yield Patch(by_corner(vertices[faces], uv), finish)
        else:
            yield Patch(Triangles(vertices, faces), finish)


def _collada_finish(material: Any, by_id: dict[Any, Any], path: Path, notes: list[str]) -> Finish | None:
    instance = material.find("{*}instance_effect")
    if instance is None or (effect := by_id.get(instance.get("url", "")[1:])) is None:
        return None
    if (texture := effect.find(".//{*}diffuse/{*}texture")) is not None:
        # The name leads through a sampler and a surface to an image, though exporters skip either.
        name, named = texture.get("texture"), {each.get("sid"): each for each in effect.iterfind(".//{*}newparam")}
        for step in ("{*}sampler2D/{*}source", "{*}surface/{*}init_from"):
            name = (named[name].findtext(step) or name).strip() if name in named else name
        source = by_id[name].find("{*}init_from") if name in by_id else None
        if source is not None and (file := _beside(path, "".join(source.itertext()), notes)):
            return Finish(texture=picture_at(file))
    color = effect.findtext(".//{*}diffuse/{*}color")
    return Finish(color_of([float(each) for each in color.replace(",", ".").split()])) if color else None


def _obj(content: bytes, path: Path, notes: list[str]) -> Iterator[Patch]:
    text = decode_text(content, errors="replace")
    finishes: dict[str, Finish] = {}
    for name in dict.fromkeys(re.findall(r"^mtllib[ \t]+(.+)", text, re.MULTILINE)[:10]):
        finishes |= _mtl(library, notes) if (library := _beside(path, name, notes)) else {}
    # trimesh would open the textures itself, and only by their exact names. So it gets numbers for materials.
    names = list(finishes)
    numbers = {name: number for number, name in enumerate(names)}
    text = re.sub(r"^mtllib.*", "", text, flags=re.MULTILINE)
    text = re.sub(r"^usemtl(.*)", lambda used: f"usemtl m{numbers.get(used[1].strip(), '')}", text, flags=re.MULTILINE)
    library_text = "".join(f"newmtl m{number}\nKd 1 1 1\n" for number in range(len(names)))
    stream = io.BytesIO(f"mtllib m\n{text}".encode("ascii", errors="ignore"))
    found = trimesh.exchange.obj.load_obj(stream, resolver={"m": library_text}, skip_materials=not names)
    for part in found["geometry"].values():
        visual, faces = part.get("visual"), np.asarray(part["faces"])
        number = str(getattr(getattr(visual, "material", None), "name", ""))[1:]
        faces = trimesh.geometry.triangulate_quads(faces) if faces.shape[1] == 4 else faces
        uv = getattr(visual, "uv", None)
        finish = finishes[names[int(number)]] if number.isdigit() else None
        yield Patch(Triangles(part["vertices"], faces, None if uv is None else np.asarray(uv)[:, :2]), finish)


def _mtl(path: Path, notes: list[str]) -> dict[str, Finish]:
    finishes: dict[str, Finish] = {}
    try:
        text = decode_text(read_bytes(path, max_megabytes=MAX_FILE_MEGABYTES), errors="replace")
    except SteelvizError:
        return finishes
    name = ""
    for word, rest in re.findall(r"^[ \t]*(newmtl|Kd|d|map_Kd)[ \t]+(.*\S)", text, re.MULTILINE | re.IGNORECASE):
        name = rest if word.lower() == "newmtl" else name
        finish = finishes.setdefault(name, Finish())
        if word.lower() == "kd" and not finish.texture:
            finishes[name] = replace(finish, color=color_of([float(each) for each in rest.split() * 3]))
        elif word.lower() == "d":  # Some exporters write 0 for what is opaque.
            finishes[name] = replace(finish, opacity=opacity_of(float(rest.split()[-1]) or 1))
        elif word.lower() == "map_kd" and (file := _beside(path, rest.split()[-1] if rest[0] == "-" else rest, notes)):
            finishes[name] = replace(finish, color=None, texture=picture_at(file))
    return finishes


def _gltf(content: bytes, path: Path, notes: list[str]) -> Iterator[Patch]:
    if is_compressed_gltf(content):
        return
    resolver = trimesh.resolvers.FilePathResolver(path)
    scene = trimesh.load_scene(io.BytesIO(content), file_type=path.suffix.lower()[1:], resolver=resolver, process=False)
    pictures: dict[int, Picture] = {}
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if not isinstance(part := scene.geometry[name], trimesh.Trimesh):
            continue
        faces = np.asarray(part.faces)[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        material, uv, finish = getattr(part.visual, "material", None), getattr(part.visual, "uv", None), None
        if isinstance(material, trimesh.visual.material.PBRMaterial):
            picture = None
            if (image := material.baseColorTexture) is not None:
                key = (_identity(path), len(pictures))
                picture = pictures.setdefault(id(image), Picture(key, partial(image.convert("RGBA").convert, "RGB")))
            linear = np.ones(4) if material.baseColorFactor is None else np.asarray(material.baseColorFactor) / 255
            opacity = opacity_of(linear[3]) if material.alphaMode == "BLEND" else None
            shares = (material.roughnessFactor, material.metallicFactor)
            roughness, metalness = (None if each is None else float(np.clip(each, 0, 1)) for each in shares)
            finish = Finish(color_of(linear ** (1 / 2.2)), opacity, roughness, metalness, picture)
        yield Patch(Triangles(trimesh.transform_points(part.vertices, matrix), faces, uv), finish)
