"""URDF, which says neither where its meshes are nor whether its base is fixed."""

import math
import os
from pathlib import Path
from xml.etree.ElementTree import Element

import newton

from steelviz_replay.errors import shown
from steelviz_solver.errors import SceneError
from steelviz_solver.importers.conversion import Names, convert
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.parsing import parsing
from steelviz_solver.importers.xml_files import Numbers, XmlDocument, find_file
from steelviz_solver.names import listed
from steelviz_solver.rotations import ORIGIN

_LOST = {
    "transmission": "transmissions; add_robot(kp=, kd=) gives drives",
    "gazebo": "<gazebo> sections",
    "ros2_control": "<ros2_control> sections",
    "joint/safety_controller": "safety controllers",
    "link/contact": "links' <contact> parameters; add_robot(friction=) sets friction",
}
_NUMERIC_TAGS = ("origin", "axis", "mass", "inertia", "box", "cylinder", "sphere", "limit", "dynamics", "mimic")
_NUMERIC = {
    **dict.fromkeys(("xyz", "rpy"), Numbers(3)),
    **dict.fromkeys(("lower", "upper", "multiplier", "offset", "ixx", "iyy", "izz", "ixy", "ixz", "iyz"), Numbers(1)),
    **dict.fromkeys(("value", "damping", "friction"), Numbers(1, low=0, high=1e12)),
    **dict.fromkeys(("radius", "length"), Numbers(1, low=0, high=1e6)),
    **dict.fromkeys(("effort", "velocity"), Numbers(1, low=-math.inf, high=math.inf)),
    "size": Numbers(3, low=0, high=1e6),
}
_JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar")


def read(document: XmlDocument, options: Options) -> Imported:
    root = document.root
    if any(element.tag.startswith("xacro:") for element in root.iter()):
        raise SceneError(f"{document.name} has xacro macros. Expand them first: xacro robot.xacro > robot.urdf")
    for section in root.findall("gazebo"):  # Its tags have the same names, and other meanings.
        section.clear()
    document.check_numbers(_NUMERIC_TAGS, _NUMERIC)
    _check_joints(document)
    notes = [
        f"not honoured: {what} (line {document.origins[found][1]})."
        for path, what in _LOST.items()
        for found in root.findall(path)[:1]
    ]
    _drop_extensions(root)
    _locate_meshes(document, notes)
    floating = _guess_floating(root, notes) if options.floating is None else options.floating
    root.set("name", "robot")  # Newton puts this and a slash before each name.
    with parsing(document.name, notes) as builder:
        builder.add_urdf(document.text(), floating=floating, enable_self_collisions=options.self_collisions)
        for joint, kind in enumerate(builder.joint_type):
            if kind == newton.JointType.FREE:  # Newton would start it at the world's origin, not at its own.
                builder.joint_q[builder.joint_q_start[joint] : builder.joint_q_start[joint] + 7] = ORIGIN
        bodies, joints = (
            [label.removeprefix("robot/") for label in labels] for labels in (builder.body_label, builder.joint_label)
        )
        contents = convert(builder, Names(bodies, joints), options.joint_positions, notes)
    newton_options = {"floating": floating, "enable_self_collisions": options.self_collisions}
    return Imported(contents, {}, has_start_pose=False, newton_options=newton_options, format="urdf")


def _check_joints(document: XmlDocument) -> None:
    links = dict.fromkeys(link.get("name", "") for link in document.root.findall("link"))
    parents: dict[str, str] = {}  # By child: a link above it.
    for joint in document.root.findall("joint"):
        place, ends = document.place_of(joint), []
        for tag in ("parent", "child"):
            if (end := joint.find(tag)) is None:
                raise SceneError(f'{place}: this joint has no {tag}. Add <{tag} link="..."/>.')
            if (name := end.get("link")) is None or name not in links:
                raise SceneError(f"{place}: there is no link {shown(name)}. The links are {listed(links)}.")
            ends.append(name)
        if joint.get("type") not in _JOINT_TYPES:
            raise SceneError(f"{place}: type={shown(joint.get('type'))} is none of {listed(_JOINT_TYPES)}.")
        top, child = ends
        while top in parents:
            top = parents[top]
        if child in parents or top == child:
            raise SceneError(f"{place}: this joint closes a loop at {shown(child)}, and a URDF is a tree. Remove it.")
        parents[child] = top


def _drop_extensions(root: Element) -> None:
    """Files often use a prefix such as `drake:` without declaring it, which Newton's parser refuses."""
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if ":" not in child.tag]
        parent.attrib = {key: value for key, value in parent.items() if ":" not in key}


def _locate_meshes(document: XmlDocument, notes: list[str]) -> None:
    """A link is drawn by its colliders, so its visual meshes are needed only if it has none."""
    for link in document.root.findall("link"):
        has_colliders = link.find("collision") is not None
        for part in [*link.findall("collision"), *link.findall("visual")]:
            try:
                if part.tag == "visual" and has_colliders:
                    link.remove(part)
                    continue
                for mesh in part.findall("geometry/mesh"):
                    mesh.set("filename", str(_find_mesh(document, mesh)))
            except SceneError as error:
                if part.tag == "collision":
                    raise
                link.remove(part)
                notes.append(f"the link {shown(link.get('name'))} is not drawn. {error}")


def _find_mesh(document: XmlDocument, mesh: Element) -> Path:
    name = mesh.get("filename", "").removeprefix("file://")
    scheme, found, rest = name.partition("://")
    if not found or scheme not in ("package", "model"):
        return find_file(document, mesh, name, [document.folder])
    package, _, inside = rest.partition("/")
    around = [document.folder.absolute(), *document.folder.absolute().parents]
    on_path = [Path(folder) for folder in os.environ.get("ROS_PACKAGE_PATH", "").split(os.pathsep) if folder]
    # The package by its name; or, as a download is often renamed, the two folders around the file.
    return find_file(document, mesh, inside, [*(folder / package for folder in around + on_path), *around[:2]])


def _guess_floating(root: Element, notes: list[str]) -> bool:
    """A base with one moving limb is taken for an arm's. With more it is a walker's, and with none a loose object."""
    joints = [
        (joint.get("type"), *(end.get("link") for tag in ("parent", "child") for end in joint.findall(tag)[:1]))
        for joint in root.findall("joint")
    ]
    base = {link.get("name") for link in root.findall("link")} - {joint[-1] for joint in joints}
    if "world" in base or any(joint[0] == "floating" for joint in joints):
        return False  # The file has said how it hangs on the world.
    while welded := {joint[-1] for joint in joints if joint[0] == "fixed" and joint[1] in base} - base:
        base |= welded
    limbs = sum(joint[0] != "fixed" and joint[1] in base for joint in joints)
    floating = limbs != 1
    notes.append(
        f"a URDF does not say whether its base is fixed. This one has {limbs} limb(s), so it was "
        f"{'left floating' if floating else 'fixed'}. add_robot(floating=) decides."
    )
    return floating
