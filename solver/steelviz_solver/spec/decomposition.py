"""Convex decomposition with CoACD, which takes long enough to be cached on disk."""

import contextlib
import gzip
import hashlib
import importlib.metadata
import zlib

import trimesh
from pydantic import TypeAdapter

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically
from steelviz_solver.core.cache import cache_folder
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.extras import needs_extra
from steelviz_solver.spec.data import Mesh


def convex_parts(mesh: Mesh, subject: str) -> list[Mesh]:
    try:
        import coacd
    except ImportError:
        raise SceneError(f'{subject}: collision="decompose" ' + needs_extra("import")) from None
    surface = trimesh.Trimesh(mesh.points, mesh.triangles)  # Merges the repeated corners of an STL.
    # CoACD's remeshing closes a mesh that has holes, but thickens it too.
    options = {"threshold": 0.05, "preprocess_mode": "off" if surface.is_volume else "on", "seed": 0}
    recipe = f"{importlib.metadata.version('coacd')} {options} {mesh.vertices.size}".encode()
    key = hashlib.sha256(recipe + mesh.vertices.tobytes() + mesh.faces.tobytes()).hexdigest()
    path, as_json = cache_folder() / "convex-parts" / f"{key}.json.gz", TypeAdapter(list[Mesh])
    # If it is missing or damaged, it is made again. gzip's checksum also catches one changed digit.
    with contextlib.suppress(OSError, ValueError, EOFError, zlib.error):
        if cached := as_json.validate_json(gzip.decompress(path.read_bytes())):
            return cached
    coacd.set_log_level("off")
    found = coacd.run_coacd(coacd.Mesh(surface.vertices, surface.faces), **options)
    parts = [Mesh(vertices=vertices, faces=faces) for vertices, faces in found]
    with contextlib.suppress(SteelvizError):  # A cache that cannot be written only costs time.
        write_atomically(path, gzip.compress(as_json.dump_json(parts)))
    return parts
