"""URDF, which says neither where its meshes are, nor whether its base is fixed, nor how it starts."""

import itertools
from xml.etree.ElementTree import Element

from pydantic import ValidationError

from steelviz_replay.errors import shown
from steelviz_replay.reader import first_fault
from steelviz_solver.core.errors import SceneError
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.urdf.files import Files
from steelviz_solver.importers.urdf.joints import add_joints
from steelviz_solver.importers.urdf.links import LinkReader
from steelviz_solver.importers.urdf.looks import add_looks
from steelviz_solver.importers.urdf.masses import fill_in_masses
from steelviz_solver.importers.urdf.start_pose import set_start_pose
from steelviz_solver.importers.urdf.tree import Tree, tree_of
from steelviz_solver.importers.welds import exclude, exclude_welded, has_colliders
from steelviz_solver.importers.xml_files import XmlDocument
from steelviz_solver.spec.contents import Contents

_LOST = {
    "transmission": "transmissions; add_robot(kp=, kd=) gives drives",
    "gazebo": "<gazebo> sections",
    "mujoco": "<mujoco> sections",
    "ros2_control": "<ros2_control> sections",
    "sensor": "sensors",
    "joint/safety_controller": "safety controllers",
    "link/contact": "links' <contact> parameters; add_robot(friction=) sets friction",
    "link/surface": "links' <surface> parameters; add_robot(friction=) sets friction",
}


def read(document: XmlDocument, options: Options) -> Imported:
    if any(element.tag.startswith("xacro:") for element in document.root.iter()):
        raise SceneError(f"{document.name} has xacro macros. They are expanded only in a file that ends in .xacro.")
    contents = Contents(notes=_losses(document))
    tree = tree_of(document, contents.notes)
    floating = _guess_floating(tree, contents.notes) if options.floating is None else options.floating
    files = Files(document)
    reader = LinkReader(document, tree, files, contents.notes)
    for name, link in tree.links.items():
        try:
            contents.add_body(reader.body(name, link))
        except ValidationError as error:
            raise SceneError(
                f"{document.place_of(link)}: the link {shown(name)} cannot be run: {first_fault(error)}. Correct that."
            ) from None
    add_joints(contents, document, tree, floating=floating)
    own_poses = set_start_pose(contents, tree, options.joint_positions)
    fill_in_masses(contents, tree)
    add_looks(contents, document, tree, files)
    if options.self_collisions:
        exclude_welded(contents)
    else:
        exclude(contents, itertools.combinations([each.name for each in contents.moving() if has_colliders(each)], 2))
    newton_options = {"floating": floating, "enable_self_collisions": options.self_collisions}
    return Imported(
        contents, {}, has_start_pose=False, newton_options=newton_options, format="urdf", own_poses=own_poses
    )


def _losses(document: XmlDocument) -> list[str]:
    found: dict[str, Element | None] = {what: document.root.find(path) for path, what in _LOST.items()}
    return [
        f"not honoured: {what} (line {document.origins[element][1]})."
        for what, element in found.items()
        if element is not None
    ]


def _guess_floating(tree: Tree, notes: list[str]) -> bool:
    """A base with one moving limb is taken for an arm's. With more it is a walker's, and with none a loose object."""
    if tree.root == "world" or any(joint.kind == "floating" for joint in tree.joints):
        return False  # The file has said how it hangs on the world.
    limbs = sum(joint.kind != "fixed" and tree.welds[joint.parent] == tree.root for joint in tree.joints)
    floating = limbs != 1
    notes.append(
        f"a URDF does not say whether its base is fixed. This one has {limbs} limb(s), so it was "
        f"{'left floating' if floating else 'fixed'}. add_robot(floating=) decides."
    )
    return floating
