"""MJCF, URDF and USD files as a scene's plain data. A format's reader is loaded only when it is needed."""

import importlib
import os
from collections.abc import Mapping
from pathlib import Path

from steelviz_replay.errors import shown
from steelviz_replay.files import PathLike, expanded
from steelviz_solver.core.errors import SceneError
from steelviz_solver.importers.hulls import apply_collision
from steelviz_solver.importers.imported import Collision, Imported, Options
from steelviz_solver.importers.overlaps import exclude_overlapping
from steelviz_solver.importers.xacro_files import expand_xacro
from steelviz_solver.importers.xml_files import read_xml
from steelviz_solver.spec import kinds

__all__ = ["Imported", "import_file", "is_xml_text"]

_XML_SUFFIXES = (".xml", ".mjcf", ".urdf", ".xacro")
_USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
_READERS = {"mujoco": "mjcf", "robot": "urdf"}
_COLLISION = kinds.one_of(Collision)


def is_xml_text(source: PathLike) -> bool:
    return isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<")


def import_file(
    source: PathLike,
    *,
    floating: bool | None = None,
    keyframe: int | str | None = 0,
    joint_positions: Mapping[str, float] | None = None,
    self_collisions: bool = True,
    collision: Collision | None = None,
) -> Imported:
    """`source` is a path, or XML text."""
    if not isinstance(source, str | os.PathLike):
        raise SceneError(f"Expected a file's path or MJCF text; got {shown(source)}.")
    if not isinstance(joint_positions, Mapping | None):
        raise SceneError(f"joint_positions must map joints' names to numbers; got {shown(joint_positions)}.")
    options = Options(
        floating=None if floating is None else kinds.SWITCH.check(floating, "Import", "floating"),
        keyframe=keyframe,
        joint_positions={
            name: kinds.NUMBER.check(value, "joint_positions", name) for name, value in (joint_positions or {}).items()
        },
        self_collisions=kinds.SWITCH.check(self_collisions, "Import", "self_collisions"),
        collision=None if collision is None else _COLLISION.check(collision, "Import", "collision"),
    )
    is_text = is_xml_text(source)
    suffix = ".xml" if is_text else Path(source).suffix.lower()
    if suffix not in _XML_SUFFIXES + _USD_SUFFIXES:
        raise SceneError(
            f"{source} is not a kind of scene that steelviz reads. It reads .json scenes, MJCF (.xml, .mjcf), "
            f"URDF (.urdf, .xacro) and USD ({', '.join(_USD_SUFFIXES)})."
        )
    document, notes = expand_xacro(expanded(source)) if suffix == ".xacro" else (None, [])
    if not document and suffix not in _USD_SUFFIXES:
        document = read_xml(source, is_text=is_text)
    reader = "usd" if document is None else _READERS.get(document.root.tag)
    if reader is None:
        raise SceneError(
            f"{document and document.name} starts with neither <mujoco> nor <robot>, so it is not MJCF or URDF."
        )
    if reader != "mjcf" and keyframe not in (0, None):
        raise SceneError("Only MJCF files have keyframes. Use joint_positions= for a start pose.")
    imported: Imported = importlib.import_module(f"{__name__}.{reader}").read(document or expanded(source), options)
    imported.contents.notes += notes
    # MuJoCo collides every mesh as its hull, and the other formats' engines only those that move.
    static_too = reader == "mjcf" or options.collision is not None
    apply_collision(imported.contents, options.collision or "convex", static_too=static_too)
    if imported.own_poses:
        exclude_overlapping(imported.contents, imported.own_poses)
    return imported
