"""Where a robot's own file has what an edit changes, and what to write there."""

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import read_text
from steelviz_solver.core.limits import MAX_XML_MEGABYTES
from steelviz_solver.core.rotations import IDENTITY_POSE
from steelviz_solver.health.edits import Edit
from steelviz_solver.importers.xml_files import XmlDocument, read_xml
from steelviz_solver.spec.actuation import drive_gains
from steelviz_solver.spec.contents import Contents

Instruction = tuple[Element | None, str]
_OF_USD = {
    "kp": "its drive's stiffness",
    "kd": "its drive's damping",
    "effort_limit": "its drive's maxForce",
    "inertia": "physics:diagonalInertia",
}


def lines_to_change(edits: Iterable[Edit], contents: Contents) -> list[str]:
    """`contents` is the scene before the edits. An edit of something that no file states has no line."""

    @functools.cache
    def document(robot: str) -> XmlDocument:
        file = contents.sources[robot].file
        return read_xml(file, is_text=isinstance(file, str))

    by_place: dict[str, list[str]] = {}
    for edit in (edit for edit in edits if edit.old != edit.new):
        robot, _, name = edit.target.partition("/")
        if (source := contents.sources.get(robot)) is None:
            continue
        try:
            if source.format == "usd":
                found = _in_usd(Path(source.file), name, edit)
            else:
                find: Callable[..., Instruction] = _in_mjcf if source.format == "mjcf" else _in_urdf
                element, text = find(document(robot).root, name, edit, contents)
                found = None if element is None else (document(robot).place_of(element), text)
        except SteelvizError:  # The file is binary, or has changed since it was read.
            continue
        if found:
            by_place.setdefault(found[0], []).append(found[1])
    lines = {
        place: ", and ".join(dict.fromkeys(texts)).replace('", and set ', '" ') for place, texts in by_place.items()
    }
    return [f"{place}: {text}." for place, text in lines.items()]


def _named(root: Element, path: str, name: str, key: str = "name") -> Element | None:
    return next((each for each in root.findall(path) if each.get(key) == name), None)


def _set(element: Element | None, **values: object) -> Instruction:
    def spelt(value: object) -> str:
        return " ".join(f"{each:.4g}" for each in np.ravel(np.asarray(value, float)))

    return element, "set " + " ".join(f'{key}="{spelt(value)}"' for key, value in values.items())


def _tensor(edit: Edit) -> list[float]:
    """xx, yy, zz, xy, xz and yz."""
    tensor = np.diag(edit.new) if np.ndim(edit.new) == 1 else np.array(edit.new)
    return list(tensor[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)])


def _in_urdf(root: Element, name: str, edit: Edit, _: Contents) -> Instruction:
    if edit.field == "inertia" and (link := _named(root, "link", name)) is not None:
        values = dict(zip(("ixx", "iyy", "izz", "ixy", "ixz", "iyz"), _tensor(edit), strict=True))
        element, text = _set(link.find("inertial/inertia"), **values)
        return element, text + ", with no rpy in its <origin>" * (link.find("inertial/origin[@rpy]") is not None)
    if edit.field == "center_of_mass" and (link := _named(root, "link", name)) is not None:
        return _set(link.find("inertial/origin"), xyz=edit.new)
    tags = {"effort_limit": ("limit", "effort"), "damping": ("dynamics", "damping")}
    if edit.field in tags and (joint := _named(root, "joint", name)) is not None:
        return _set(joint.find(tags[edit.field][0]), **{tags[edit.field][1]: edit.new})
    return None, ""


def _in_mjcf(root: Element, name: str, edit: Edit, contents: Contents) -> Instruction:
    if edit.field in ("kp", "kd", "effort_limit"):
        return _of_a_servo(root, name, edit, contents)
    if edit.field in ("armature", "damping"):
        return _set(_named(root, "worldbody//joint", name), **{edit.field: edit.new})
    key = root.find("keyframe/key[@qpos]")
    if edit.field == "position":
        return key, f"start {name!r} at {edit.new:g} in its qpos"
    if (body := _named(root, "worldbody//body", name)) is None:
        return None, ""
    if edit.field == "pos":
        is_the_files = np.allclose(contents.sources[edit.target.partition("/")[0]].frame, IDENTITY_POSE)
        element, text = _set(body, pos=edit.new)
        if key is not None:
            element, text = key, f"start {name!r} at {text.partition('=')[2]} in its qpos"
        return element if is_the_files else None, text
    if edit.field == "inertia":
        element, text = _set(body.find("inertial"), fullinertia=_tensor(edit))
        return element, f"{text}, in place of its inertia and orientation"
    if edit.field == "center_of_mass":
        return _set(body.find("inertial"), pos=edit.new)
    if edit.field == "gravcomp":
        return _set(body, gravcomp=edit.new)
    if edit.field.endswith("friction"):
        element, text = _set(body.find("geom"), friction=edit.new)
        return element, text + ", here and on its body's other geoms" * (len(body.findall("geom")) > 1)
    return _of_a_pair(root, body, edit) if edit.field in ("exclude", "collide_with") else (None, "")


def _of_a_pair(root: Element, body: Element, edit: Edit) -> Instruction:
    (robot, _, name), (others_robot, _, other) = edit.target.partition("/"), edit.new.partition("/")
    holder = _named(root, "worldbody//body", other) if robot == others_robot else None
    if edit.field == "exclude":
        element = f'<exclude body1="{name}" body2="{other if holder is not None else "world"}"/>'
        return body if robot == others_robot else None, f"this body needs {element} in the file's <contact>"
    for each in root.findall("contact/exclude"):
        if {each.get("body1"), each.get("body2")} == {name, other}:
            return each, "remove this <exclude>"
    geoms = [*body.findall("geom"), *(holder.findall("geom") if holder is not None else ())]
    geoms += [each for each in root.findall("worldbody/geom") if each.get("name") == other]
    masked = [each for each in geoms if {"contype", "conaffinity", "class"} & each.attrib.keys()]
    return next(iter([*masked, *geoms]), None), f"give {name!r} and {other!r} a contype and a conaffinity that match"


def _of_a_servo(root: Element, name: str, edit: Edit, contents: Contents) -> Instruction:
    servos = [each for each in contents.actuators.values() if each.kind != "force" and each.ratios[0][0] == edit.target]
    if len(servos) != 1 or servos[0].kind == "effort":
        return None, ""
    (servo,), gains = servos, drive_gains(servos)[edit.target]
    element, gear = _named(root, "actuator/*", servo.name.partition("/")[2]), abs(servo.ratios[0][1])
    element = _named(root, "actuator/*", name, "joint") if element is None else element
    if edit.field == "effort_limit":
        if servo.force_range and np.isclose(gear * np.abs(servo.force_range).max(), edit.old):
            return _set(element, forcerange=(-edit.new / gear, edit.new / gear))
        return _set(_named(root, "worldbody//joint", name), actuatorfrcrange=(-edit.new, edit.new))
    if element is None or not np.isclose(gains[int(edit.field == "kd")], edit.old):
        return None, ""  # The user's own code has set it.
    if element.tag == "general" and edit.field == "kp":
        return element, f"multiply its gainprm and the first two numbers of its biasprm by {edit.new / edit.old:.3g}"
    if element.tag == "general":
        return element, f"make the third number of its biasprm {-edit.new / gear**2:.4g}"
    _, text = _set(element, **{"kp" if edit.field == "kp" else "kv": edit.new / gear**2})
    return element, text + " in place of dampratio" * (edit.field == "kd" and "dampratio" in element.attrib)


def _in_usd(path: Path, name: str, edit: Edit) -> tuple[str, str] | None:
    """USD gives angular gains by the degree, so a change is told as a factor where it can be."""
    if edit.field not in _OF_USD or path.suffix.lower() != ".usda":
        return None
    text = read_text(path, max_megabytes=MAX_XML_MEGABYTES)
    prims = list(re.finditer(rf'\bdef\s+(?:\w+\s+)?"{re.escape(name.rpartition("/")[2])}"', text))
    if len(prims) != 1 or not edit.old:
        return None
    place = f"{path}, line {text.count(chr(10), 0, prims[0].start()) + 1}"
    if edit.field == "inertia":
        return place, f"remove {_OF_USD[edit.field]}, so that it comes from the shapes"
    return place, f"multiply {_OF_USD[edit.field]} by {edit.new / edit.old:.3g}"
