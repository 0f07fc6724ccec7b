"""MJCF, with what Newton's importer drops: the time step, gravity, keyframes and actuators' force ranges."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

import newton

from steelviz_replay.errors import shown
from steelviz_solver.errors import SceneError, SettingsError
from steelviz_solver.importers.conversion import Names, convert, dofs_of, last_parts
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.mjcf_controls import FileJoint, add_equalities, apply_actuators, apply_keyframe
from steelviz_solver.importers.mjcf_defaults import ACTUATORS, Defaults
from steelviz_solver.importers.mjcf_losses import friction_losses, losses_of
from steelviz_solver.importers.parsing import parsing
from steelviz_solver.importers.xml_files import Numbers, XmlDocument, find_file
from steelviz_solver.names import listed
from steelviz_solver.scene.contents import Contents
from steelviz_solver.settings import Settings

_OF_BODIES = {
    **dict.fromkeys(("pos", "euler", "axis", "zaxis", "diaginertia"), Numbers(3)),
    **dict.fromkeys(("quat", "axisangle"), Numbers(4)),
    **dict.fromkeys(("fromto", "xyaxes", "fullinertia"), Numbers(6)),
    **dict.fromkeys(("mass", "density", "armature", "frictionloss"), Numbers(1, low=0, high=1e12)),
    **dict.fromkeys(("ref", "springref", "margin", "gap"), Numbers(1)),
    **dict.fromkeys(("friction", "damping", "stiffness"), Numbers(1, 3)),
    "size": Numbers(1, 3, low=0, high=1e6),
    "range": Numbers(2),
}
_OF_ACTUATORS = {
    **dict.fromkeys(("kp", "kv"), Numbers(1, low=0, high=1e12)),
    **dict.fromkeys(("ctrlrange", "forcerange"), Numbers(2, low=-math.inf, high=math.inf)),
    "gear": Numbers(1, 6),
}
_OF_HEIGHT_FIELDS = dict.fromkeys(("nrow", "ncol"), Numbers(1, low=0, high=5000))  # Newton makes the whole grid.
_TYPES = {
    "joint": ("free", "ball", "slide", "hinge"),
    "geom": ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf"),
}


def read(document: XmlDocument, options: Options) -> Imported:
    document.check_numbers(("body", "frame", "geom", "joint", "inertial"), _OF_BODIES)
    document.check_numbers(ACTUATORS, _OF_ACTUATORS)
    document.check_numbers(["hfield"], _OF_HEIGHT_FIELDS)
    Contents().require_room(document.bodies + len(document.root.findall("worldbody/geom")))
    settings, notes = _settings(document), losses_of(document)
    _locate_assets(document)
    defaults = Defaults(document.root)
    _check_words(document, defaults)
    bodies = [found for world in document.root.findall("worldbody") for found in _bodies(world, "", None)]
    for holder, _, childclass in [*((world, "", None) for world in document.root.findall("worldbody")), *bodies]:
        for geom in holder.findall("geom"):
            _check_size(document, geom, functools.partial(defaults.get, geom, childclass=childclass))
    with parsing(document.name, notes) as builder:
        builder.add_mjcf(
            document.text(),
            floating=options.floating,
            enable_self_collisions=options.self_collisions,
            parse_sites=False,
            parse_cameras=False,
        )
        names, joints = _match(builder, bodies, defaults)
        has_keyframe = apply_keyframe(builder, document, joints, options.keyframe)
        apply_actuators(builder, document, defaults, options.keyframe, notes)
        contents = convert(builder, names, options.joint_positions, notes)
        add_equalities(contents, builder, names)
    contents.notes = [*contents.notes, *friction_losses(contents)]
    placed = any(
        body.pose[2]
        for body in contents.bodies.values()
        if body.motion == "dynamic" and body.name not in contents.carrier
    )
    return Imported(contents, settings, has_start_pose=has_keyframe or placed)


def _check_words(document: XmlDocument, defaults: Defaults) -> None:
    """Newton would pass over a misspelt class or type in silence."""
    for element in document.root.iter():
        choices = {"class": defaults.classes, "childclass": defaults.classes, "type": _TYPES.get(element.tag)}
        for key, valid in choices.items():
            if valid and (word := element.get(key)) is not None and word not in valid:
                raise SceneError(f"{document.place_of(element)}: {key}={shown(word)} is none of {listed(valid)}.")


def _check_size(document: XmlDocument, geom: Element, value_of: Callable[[str], str | None]) -> None:
    """A size may be shared out between a geom and its classes, so only one that stands alone is checked."""
    kind, size = value_of("type"), geom.get("size")
    if size and kind in ("box", "ellipsoid") and not value_of("fromto") and not document.root.findall("default//geom"):
        document.numbers(geom, "size", Numbers(3))


def _settings(document: XmlDocument) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for option in document.root.findall("option"):
        if step := document.numbers(option, "timestep", Numbers(1)):
            # 0.0041666667 is how a file spells 1/240.
            rate = round(1 / step[0]) if step[0] > 1e-9 else 0
            settings["dt"] = 1 / rate if abs(rate * step[0] - 1) < 1e-7 else step[0]
        if gravity := document.numbers(option, "gravity", Numbers(3)):
            settings["gravity"] = tuple(gravity)
        try:
            Settings(**settings)
        except SettingsError as error:
            raise SceneError(f"{document.place_of(option)}: {error}") from None
    for flag in document.root.findall("option/flag"):
        if flag.get("gravity") == "disable":
            settings["gravity"] = (0.0, 0.0, 0.0)
        if flag.get("contact") == "disable":
            settings["enable_contact"] = False
    return settings


def _locate_assets(document: XmlDocument) -> None:
    """Newton gets text, so each file's name must be absolute. Textures are not drawn, and need not exist."""
    compiler = {key: value for element in document.root.findall("compiler") for key, value in element.items()}
    subfolder = compiler.get("meshdir", compiler.get("assetdir", ""))
    for asset in document.root.findall("asset/*[@file]"):
        if asset.tag in ("mesh", "hfield"):
            name = asset.attrib["file"]
            name = re.split(r"[/\\]", name)[-1] if compiler.get("strippath") == "true" else name
            origin = document.origins[asset][0]
            folders = [folder / subfolder for folder in (document.folder, origin.parent if origin else document.folder)]
            asset.set("file", str(find_file(document, asset, name, folders)))
        elif asset.tag == "texture":
            del asset.attrib["file"]
    for element in document.root.findall("compiler"):
        for key in ("meshdir", "assetdir", "strippath"):
            element.attrib.pop(key, None)


def _bodies(parent: Element, path: str, childclass: str | None) -> Iterator[tuple[Element, str, str | None]]:
    """Each body with its path and its class, in MuJoCo's order. Bodies and joints without a name get one."""
    for place, child in enumerate(parent):
        inherited = child.get("childclass", childclass)
        if child.tag == "frame":
            yield from _bodies(child, path, inherited)
        elif child.tag == "body":
            name = child.attrib["name"] = child.get("name") or f"{path.rpartition('/')[2] or 'body'}_{place}"
            for number, joint in enumerate(child.findall("joint")):
                joint.set("name", joint.get("name") or f"{name}_joint" + (f"_{number}" if number else ""))
            yield child, f"{path}/{name}", inherited
            yield from _bodies(child, f"{path}/{name}", inherited)


def _match(
    builder: Any, bodies: list[tuple[Element, str, str | None]], defaults: Defaults
) -> tuple[Names, list[FileJoint]]:
    """Newton labels by path, respells names, and merges a body's hinges and slides into one joint."""
    index_by_path = {_plain(label.partition("worldbody")[2]): index for index, label in enumerate(builder.body_label)}
    carrying = {child: joint for joint, child in reversed(list(enumerate(builder.joint_child)))}
    body_names, joint_names, axis_names = last_parts(builder.body_label), last_parts(builder.joint_label), {}
    joints = []
    for element, path, childclass in bodies:
        if (index := index_by_path.get(_plain(path))) is None:
            continue
        body_names[index], joint = element.attrib["name"], carrying[index]
        own = [child for child in element if child.tag in ("joint", "freejoint")]
        kinds = [
            "free" if each.tag == "freejoint" else defaults.get(each, "type", childclass) or "hinge" for each in own
        ]
        kept = sum({"free": 6, "ball": 3}.get(kind, 1) for kind in kinds) == len(dofs_of(builder, joint))
        kept = kept and ("free" in kinds) == (builder.joint_type[joint] == newton.JointType.FREE)
        axis_order = sorted(range(len(own)), key=lambda number: kinds[number] != "slide")
        for number, (each, kind) in enumerate(zip(own, kinds, strict=True)):
            axis = axis_order.index(number)
            joints.append(FileJoint(kind, joint if kept else None, axis))
            if kept and len(own) > 1:
                axis_names[builder.joint_qd_start[joint] + axis] = each.attrib["name"]
            elif kept and kind != "free":
                joint_names[joint] = each.attrib["name"]
    return Names(body_names, joint_names, axis_names), joints


def _plain(path: str) -> str:
    return re.sub(r"[^\w/]", "_", path)
