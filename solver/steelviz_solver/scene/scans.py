"""Scanned objects, each in a folder of its own, as YCB and Google Scanned Objects have them."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

import numpy as np

from steelviz_replay.errors import shown
from steelviz_replay.looks import Look
from steelviz_replay.visuals import MESH
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.importers import import_file
from steelviz_solver.importers.imported import Collision
from steelviz_solver.scene.placing import without_planes
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.mesh_files import read_mesh
from steelviz_solver.spec.mesh_finishes import MeshFile

# The first that a folder has is used. A description comes before a bare mesh, since it has masses and colliders.
# Then come Google's mesh, YCB's from the lightest of its best scanner on, and those of the YCB-Video models.
_FILES = (
    "model.xml", "model.urdf", "*.xml", "*.mjcf", "*.urdf",
    "meshes/model.obj",
    "google_16k/textured.obj", "google_64k/textured.obj", "google_512k/textured.obj",
    "tsdf/textured.obj", "poisson/textured.obj",
    "textured_simple.obj", "textured.obj", "model.obj", "*.obj", "meshes/*.obj",
)  # fmt: skip
_DESCRIPTION = re.compile(rb"<(mujoco|robot)[\s>]")
_LARGEST = 10.0  # m


def scan_names(roots: Iterable[Path]) -> list[str]:
    return [folder.name for root in roots for folder in _folders_in(root)]


def find_scan(name: str, roots: Iterable[Path]) -> Path | None:
    """By its folder's name in any letter case, by that less a number such as YCB's `011_`, or by its path."""
    for root in roots:
        if name and (root / name).is_dir():
            return root / name
        folders = _folders_in(root)
        for spell in (_plain, lambda text: re.sub(r"^\d+(-\w)?_", "", _plain(text))):
            if len(found := [each for each in folders if spell(each.name) == _plain(name)]) > 1:
                raise SceneError(f"{shown(name)} could be {listed([each.name for each in found])}. Say which.")
            if found:
                return found[0]
    return Path(name).expanduser() if name and Path(name).expanduser().is_dir() else None


def read_scan(folder: Path, collision: Collision | None, subject: str, *, is_weighed: bool) -> Contents:
    """Its notes say what was lost. `is_weighed` is whether the user gives its mass, or has no use for one."""
    file = _file_in(folder, subject)
    if file.suffix.lower() != ".obj":
        try:
            return without_planes(import_file(file, floating=True, collision=collision).contents)
        except SceneError as error:
            raise SceneError(f"{subject}: {error}") from None
    from steelviz_solver.scene.meshes import mesh_body

    vertices, faces = read_mesh(file, subject)
    if (size := float(np.ptp(vertices, axis=0).max())) > _LARGEST:
        raise SceneError(
            f"{subject}: {file} spans {size:.4g} m, so it is probably not in metres. "
            "If it is in millimetres, use add_mesh(name, path, scale=0.001)."
        )
    body = mesh_body(folder.name, None, vertices, faces, 1.0, collision or "convex", subject)
    look = Look(MESH, (1.0, 1.0, 1.0), IDENTITY_POSE, mesh=MeshFile(file.absolute()))
    card = Contents(bodies={body.name: body.but(looks=(look,))})
    if body.inertial and not is_weighed:
        card.notes.append(
            f"its mesh has no mass, so it weighs {body.inertial.mass:.3g} kg, as if it were solid and as dense as "
            "water. Give mass=."
        )
    return card


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()


def _folders_in(root: Path) -> list[Path]:
    return sorted(each for each in root.iterdir() if each.is_dir() and not each.name.startswith("."))


def _file_in(folder: Path, subject: str) -> Path:
    files = {
        Path(_plain(str(file.relative_to(folder)))): file
        for file in sorted([*folder.glob("*"), *folder.glob("*/*")])
        if file.is_file() and not file.name.startswith(".")  # macOS leaves a ._ file beside each.
    }
    for pattern in _FILES:
        found = [file for key, file in files.items() if len(key.parts) == pattern.count("/") + 1 and key.match(pattern)]
        found = [file for file in found if not pattern.endswith("*.xml") or _is_description(file)]
        found = [file for file in found if _plain(file.stem) == _plain(folder.name)] or found
        if len(found) > 1:
            raise SceneError(
                f"{subject}: {folder} has {listed([file.name for file in found])}, and any could be the object. "
                f"Name that one {shown('model' + Path(pattern).suffix.replace('mjcf', 'xml'))}."
            )
        if found:
            return found[0]
    raise SceneError(
        f"{subject}: {folder} has no MJCF, URDF or OBJ file, in itself, in meshes/ or in google_16k/. "
        "Name the folder of one object, or give the folder that holds them all as Scene(roots=)."
    )


def _is_description(file: Path) -> bool:
    """YCB has XML files of its own, which are neither MJCF nor URDF."""
    with file.open("rb") as stream:
        return bool(_DESCRIPTION.search(stream.read(65536).replace(b"\0", b"")))
