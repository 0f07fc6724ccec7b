"""Reading the triangles of a mesh file. `mesh_finishes.py` reads its materials and textures."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import trimesh

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, decode_text, expanded, read_bytes
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_FILE_MEGABYTES, MAX_MESH_NODES, MAX_TRIANGLES

_FORMATS = {"obj": "OBJ", "stl": "STL", "dae": "COLLADA", "glb": "GLB", "gltf": "glTF", "ply": "PLY", "off": "OFF"}
_NOT_GEOMETRY = (
    "bind_material", "library_materials", "library_effects", "library_images", "library_animations", "library_lights",
    "library_cameras", "instance_light", "instance_camera", "extra",
)  # fmt: skip
_GLTF_COMPRESSIONS = (b'"KHR_draco_mesh_compression"', b'"EXT_meshopt_compression"', b'"KHR_meshopt_compression"')


def read_mesh(path: PathLike, subject: str) -> tuple[Array, Array]:
    """Vertices (n, 3) and faces (m, 3), along the file's own axes. Vertices may repeat."""
    kind = Path(path).suffix.lower()[1:]
    if kind not in _FORMATS:
        suffixes = ", ".join(f".{each}" for each in _FORMATS)
        raise SceneError(f"{subject}: {path} must be a mesh file of one of the kinds {suffixes}. Convert it.")
    try:
        content = read_bytes(path, max_megabytes=MAX_FILE_MEGABYTES)
    except SteelvizError as error:
        raise SceneError(f"{subject}: {error}") from None
    if content.startswith(b"version https://git-lfs"):
        raise SceneError(f"{subject}: {path} is only Git LFS's pointer to the mesh. Run `git lfs pull` beside it.")
    if kind in ("glb", "gltf") and is_compressed_gltf(content):
        raise SceneError(f"{subject}: {path} is compressed with Draco or meshopt. Export it without compression.")
    try:
        vertices, faces = _collada(content) if kind == "dae" else _other(content, kind, expanded(path))
    except Exception as error:  # The parsers raise whatever a bad file leads them into.
        reason = str(error)[:300] or "it ends too soon"
        raise SceneError(
            f"{subject}: {path} is not a valid {_FORMATS[kind]} file ({reason}). Export it again."
        ) from None
    if not len(faces):
        raise SceneError(f"{subject}: {path} has no triangles. Export it again, with its faces.")
    if len(faces) > MAX_TRIANGLES:
        raise SceneError(f"{subject}: {path} has more than the limit of {MAX_TRIANGLES:,} triangles. Simplify it.")
    if not (np.abs(vertices) < 1e12).all() or not 0 <= faces.min() <= faces.max() < len(vertices):
        raise SceneError(f"{subject}: {path} has vertices that are missing or not finite. Export it again.")
    return vertices, faces


def _other(content: bytes, kind: str, path: Path) -> tuple[Array, Array]:
    if kind == "stl" and len(content) == 84 + 50 * int.from_bytes(content[80:84], "little") > 84:
        found = trimesh.exchange.stl.load_stl_binary(io.BytesIO(content))
        return found["vertices"], found["faces"]
    if kind in ("obj", "stl", "off"):  # Only names and comments can be outside ASCII.
        content = decode_text(content, errors="ignore").encode("ascii", errors="ignore")
    beside = trimesh.resolvers.FilePathResolver(path) if kind in ("glb", "gltf") else None  # For its buffers.
    loaded = trimesh.load_mesh(io.BytesIO(content), file_type=kind, resolver=beside, process=False, skip_materials=True)
    return np.asarray(loaded.vertices), np.asarray(loaded.faces)


def is_compressed_gltf(content: bytes) -> bool:
    return any(name in content for name in _GLTF_COMPRESSIONS)


def _collada(content: bytes) -> tuple[Array, Array]:
    vertices, faces, count = [np.zeros((0, 3))], [np.zeros((0, 3), int)], 0
    for _, _, points, corners, _ in collada_parts(content):
        vertices.append(points)
        faces.append(count + corners)
        count += len(points)
    return np.vstack(vertices), np.vstack(faces)


def collada_parts(content: bytes) -> list[tuple[str, Any, Array, Array, int]]:
    """For each set of triangles: its geometry's id, pycollada's object, vertices, faces, and −1 if those were reversed.

    As ROS reads it: in metres by its <unit>, and not turned by its <up_axis>. trimesh would drop the unit.
    """
    import collada

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Of pycollada's own use of NumPy.
        document = collada.Collada(io.BytesIO(_only_geometry(content)))
        if not document.scene:
            raise ValueError("it has no <scene>")
        parts, triangles, unit = [], 0, document.assetInfo.unitmeter or 1.0
        for geometry, primitive, matrix in _primitives(document.scene.nodes):
            part = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if isinstance(part, collada.triangleset.TriangleSet) and len(part):
                used, corners = np.unique(part.vertex_index, return_inverse=True)
                points, winding = part.vertex[used] @ matrix[:3, :3].T + matrix[:3, 3], 1
                if np.linalg.det(matrix) < 0:
                    winding = -1
                parts.append((geometry, part, points * unit, corners.reshape(-1, 3)[:, ::winding], winding))
                triangles += len(part)
            if triangles > MAX_TRIANGLES:
                break
    return parts


def _only_geometry(content: bytes) -> bytes:
    """Exporters often write materials that pycollada refuses. Told to go on, it drops the shapes that have them."""
    root = ElementTree.fromstring(content.lstrip())
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not child.tag.endswith(_NOT_GEOMETRY)]
    return bytes(ElementTree.tostring(root))


def _primitives(nodes: list[Any]) -> Iterator[tuple[str, Any, Array]]:
    """With their geometries' ids and matrices. Nodes may instance each other, so a short file may never end."""
    waiting: list[tuple[Any, Array]] = [(node, np.eye(4)) for node in reversed(nodes)]
    for _ in range(MAX_MESH_NODES):
        if not waiting:
            return
        node, matrix = waiting.pop()
        if hasattr(node, "geometry"):
            yield from ((node.geometry.id, primitive, matrix) for primitive in node.geometry.primitives)
        elif hasattr(node, "controller"):
            raise ValueError("it has a skin, which must be baked into the mesh")
        else:
            waiting += [(child, matrix @ node.matrix) for child in reversed(node.children)]
    raise ValueError(f"it is past the limit of {MAX_MESH_NODES:,} nodes")
