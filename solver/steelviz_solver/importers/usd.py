"""USD, with its PhysX attributes."""

import importlib.util
import itertools
import re
from pathlib import Path
from typing import Any

import newton

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import read_bytes
from steelviz_solver.errors import SceneError
from steelviz_solver.extras import needs_extra
from steelviz_solver.importers.conversion import Names, convert, last_parts
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.parsing import parsing
from steelviz_solver.limits import MAX_FILE_MEGABYTES, MAX_XML_DEPTH
from steelviz_solver.names import listed

# The PhysX attributes that reach the run, by how their names end.
_HONOURED = (
    "timeStepsPerSecond", "maxDepenetrationVelocity", "linearDamping", "angularDamping", "maxLinearVelocity",
    "maxAngularVelocity", "armature", "maxJointVelocity", "contactOffset", "restOffset", "enabledSelfCollisions",
    "hullVertexLimit",
)  # fmt: skip


def _check_file(path: Path) -> None:
    """USD's own reader says only that it failed, and takes minutes over deep nesting."""
    try:
        content = read_bytes(path, max_megabytes=MAX_FILE_MEGABYTES)
    except SteelvizError as error:
        raise SceneError(str(error)) from None
    if content.startswith((b"PXR-USDC", b"PK")):
        return
    if not content.startswith(b"#usda"):
        raise SceneError(f"{path} does not start as USD does. If it is text, save it as UTF-8 without a BOM.")
    depths = itertools.accumulate(1 if brace[0] == b"{" else -1 for brace in re.finditer(b"[{}]", content))
    if any(depth > MAX_XML_DEPTH for depth in depths):
        raise SceneError(f"{path} is nested past the limit of {MAX_XML_DEPTH}. Flatten its hierarchy.")


def read(path: Path, options: Options) -> Imported:
    _check_file(path)
    if not importlib.util.find_spec("pxr"):
        raise SceneError(f"{path} is USD, which {needs_extra('import')}")
    notes: list[str] = []
    with parsing(str(path), notes) as builder:
        found = builder.add_usd(
            str(path),
            floating=options.floating,
            enable_self_collisions=options.self_collisions,
            load_sites=False,
            load_cameras=False,
            schema_resolvers=[newton.usd.SchemaResolverNewton(), newton.usd.SchemaResolverPhysx()],
        )
        names = Names(last_parts(builder.body_label), last_parts(builder.joint_label))
        contents = convert(builder, names, options.joint_positions, notes)
    settings: dict[str, Any] = {}
    if found["physics_scene_path"]:
        settings["gravity"] = tuple(round(float(part), 5) + 0 for part in builder.gravity)
        if any(name.endswith("timeStepsPerSecond") for name in found["scene_attributes"]):
            settings["dt"] = found["physics_dt"]
    asked = {name for attributes in found["schema_attrs"].get("physx", {}).values() for name in attributes}
    if lost := sorted(name for name in asked if name.startswith("physx") and not name.endswith(_HONOURED)):
        notes.append(f"not honoured: {listed(lost)}.")
    if found["actuator_count"]:
        notes.append("not honoured: its Newton actuators; add_robot(kp=, kd=) gives drives.")
    free = [body for body in contents.moving() if body.name not in contents.carrier]
    newton_options = {"enable_self_collisions": options.self_collisions}
    newton_options |= {} if options.floating is None else {"floating": options.floating}
    return Imported(contents, settings, any(body.pose[2] for body in free), newton_options, format="usd")
