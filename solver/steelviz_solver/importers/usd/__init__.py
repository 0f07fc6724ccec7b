"""USD, with its PhysX attributes."""

import importlib.util
import itertools
import math
import platform
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import newton

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import read_bytes
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.extras import needs_extra
from steelviz_solver.core.limits import MAX_FILE_MEGABYTES, MAX_XML_DEPTH
from steelviz_solver.core.names import listed
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.newton_lists import Names
from steelviz_solver.importers.usd.conversion import convert
from steelviz_solver.importers.usd.drives import acceleration_gains, apply_acceleration_gains
from steelviz_solver.importers.usd.parsing import parsing
from steelviz_solver.importers.usd.units import Units, to_si
from steelviz_solver.importers.welds import exclude_welded

_EARTH = 9.81
_LIMITS = {f"PhysicsLimitAPI:{kind}{axis}" for kind in ("trans", "rot") for axis in "XYZ"}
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
    if content.startswith(b"version https://git-lfs"):
        raise SceneError(f"{path} is only Git LFS's pointer to the file. Run `git lfs pull` beside it.")
    if not content.startswith(b"#usda"):
        raise SceneError(f"{path} does not start as USD does. If it is text, save it as UTF-8 without a BOM.")
    depths = itertools.accumulate(1 if brace[0] == b"{" else -1 for brace in re.finditer(b"[{}]", content))
    if any(depth > MAX_XML_DEPTH for depth in depths):
        raise SceneError(f"{path} is nested past the limit of {MAX_XML_DEPTH}. Flatten its hierarchy.")


def _require_packages(path: Path) -> None:
    """The conditions are those of the extra "import" in pyproject.toml."""
    has_usd, has_schemas = (importlib.util.find_spec(name) is not None for name in ("pxr", "newton_usd_schemas"))
    if not has_schemas and sys.version_info >= (3, 14):
        raise SceneError(f"{path} is USD, and Newton's USD schemas are not made for this Python. Use Python 3.13.")
    if not has_usd and platform.machine() == "aarch64":
        raise SceneError(f"{path} is USD, and PyPI has no usd-core for this processor. Install OpenUSD another way.")
    if not (has_usd and has_schemas):
        raise SceneError(f"{path} is USD, which {needs_extra('import')}")


def read(path: Path, options: Options) -> Imported:
    _check_file(path)
    _require_packages(path)
    notes: list[str] = []
    newton_options = {"enable_self_collisions": options.self_collisions}
    newton_options |= {} if options.floating is None else {"floating": options.floating}
    newton_options |= {"skip_mesh_approximation": True} if options.collision else {}
    with parsing(str(path), notes) as builder:
        stage = _open(path)
        units = _units(stage, path, notes)
        builder.default_shape_cfg.density /= units.of(-3, 1)
        found = builder.add_usd(
            stage,
            load_sites=False,
            load_cameras=False,
            schema_resolvers=[newton.usd.SchemaResolverNewton(), newton.usd.SchemaResolverPhysx()],
            **newton_options,
        )
        names, gains = Names.of(builder), acceleration_gains(stage, builder, found["path_joint_map"])
        to_si(builder, units)
        contents = convert(builder, names, options.joint_positions, notes)
        apply_acceleration_gains(contents, gains, names.joints)
    exclude_welded(contents)
    notes += _losses(stage, found)
    has_start_pose = any(body.pose[2] for body in contents.moving() if body.name not in contents.carrier)
    return Imported(contents, _settings(stage, builder, found, units), has_start_pose, newton_options, format="usd")


def _open(path: Path) -> Any:
    from pxr import Usd

    stage = Usd.Stage.Open(str(path), Usd.Stage.LoadAll)
    for layer in stage.GetUsedLayers():
        # USD hands out a layer that is still in memory, even if its file has been edited since.
        if not layer.anonymous and not layer.dirty:
            layer.Reload()
    return stage


def _units(stage: Any, path: Path, notes: list[str]) -> Units:
    sizes = {
        key: float(stage.GetMetadata(key)) if stage.HasAuthoredMetadata(key) else 1.0
        for key in ("metersPerUnit", "kilogramsPerUnit")
    }
    for key, size in sizes.items():
        if not 1e-9 <= size <= 1e9:
            raise SceneError(f"{path} has {key} = {size:g}, which must be from 1e-9 to 1e9. Correct it.")
    if not stage.HasAuthoredMetadata("metersPerUnit"):
        notes.append("it has no metersPerUnit, so it was read in metres, as Newton does. USD's own default is 0.01.")
        stage.GetSessionLayer().pseudoRoot.SetInfo("metersPerUnit", 1.0)  # For USD's default density and gravity.
    return Units(*sizes.values())


def _settings(stage: Any, builder: Any, found: dict[str, Any], units: Units) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if scene := found["physics_scene_path"]:
        authored, length = (
            stage.GetPrimAtPath(scene).GetAttribute("physics:gravityMagnitude").Get(),
            math.hypot(*builder.gravity),
        )
        factor = units.metres if authored >= 0 or not length else _EARTH / length  # A negative one means the Earth's.
        settings["gravity"] = tuple(round(float(part) * factor, 5) + 0 for part in builder.gravity)
        if any(name.endswith("timeStepsPerSecond") for name in found["scene_attributes"]):
            settings["dt"] = found["physics_dt"]
    return settings


def _losses(stage: Any, found: dict[str, Any]) -> Iterator[str]:
    asked = {name for attributes in found["schema_attrs"].get("physx", {}).values() for name in attributes}
    if lost := sorted(name for name in asked if name.startswith("physx") and not name.endswith(_HONOURED)):
        yield f"not honoured: {listed(lost)}."
    if found["actuator_count"]:
        yield "not honoured: its Newton actuators; add_robot(kp=, kd=) gives drives."
    locked = [
        joint.GetName()
        for joint in map(stage.GetPrimAtPath, found["path_joint_map"])
        if joint.GetTypeName() == "PhysicsJoint" and not set(joint.GetAppliedSchemas()) >= _LIMITS
    ]
    if locked:
        yield f"not honoured: the free axes of {listed(locked)}. Newton locks an axis without a limit: give it one."
