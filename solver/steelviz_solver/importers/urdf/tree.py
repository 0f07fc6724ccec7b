"""A URDF's links and joints, checked to be one tree."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.core.rotations import IDENTITY_POSE, from_rpy
from steelviz_solver.importers.xml_files import Numbers, XmlDocument

_JOINT_TYPES = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar")
_VECTOR = Numbers(3, low=-1e12, high=1e12)


@dataclass(frozen=True)
class TreeJoint:
    element: Element
    name: str
    kind: str
    parent: str
    child: str


@dataclass(frozen=True)
class Tree:
    """Depth first, with a link's children in the file's order, which is also the order of Newton's `add_urdf`."""

    root: str
    links: dict[str, Element]
    joints: list[TreeJoint]
    welds: dict[str, str]  # By link: the topmost of those that fixed joints join to it.
    origins: dict[Element, tuple[float, ...]]

    def origin_of(self, element: Element) -> tuple[float, ...]:
        """The pose of a joint in its parent, or of a shape or an inertial in its link."""
        return self.origins.get(element, IDENTITY_POSE)


def tree_of(document: XmlDocument, notes: list[str]) -> Tree:
    links = _links(document, notes)
    joints = [_joint(document, element, links) for element in document.root.findall("joint")]
    carriers: dict[str, TreeJoint] = {}
    below: dict[str, list[TreeJoint]] = {}
    for joint in joints:
        if carriers.setdefault(joint.child, joint) is not joint:
            raise _loop(document, joint)
        below.setdefault(joint.parent, []).append(joint)
    roots = [name for name in below if name not in carriers] if joints else list(links)[:1]
    if len(roots) > 1:
        raise SceneError(f"{document.name} has several trees, which start at {listed(roots)}. Join them into one.")
    ordered: list[TreeJoint] = []
    welds, waiting = {root: root for root in roots}, [joint for root in roots for joint in below.get(root, [])][::-1]
    while waiting:
        ordered.append(joint := waiting.pop())
        welds[joint.child] = welds[joint.parent] if joint.kind == "fixed" else joint.child
        waiting += below.get(joint.child, [])[::-1]
    for joint in joints:
        if joint.child not in welds:
            raise _loop(document, joint)
    if loose := [name for name in links if name not in welds]:
        notes.append(f"no joint holds the link(s) {listed(loose)}, so they were left out.")
    return Tree(roots[0], {name: links[name] for name in welds}, ordered, welds, _origins(document))


def _links(document: XmlDocument, notes: list[str]) -> dict[str, Element]:
    links: dict[str, Element] = {}
    for link in document.root.findall("link"):
        if not (name := link.get("name")):
            raise SceneError(f'{document.place_of(link)}: this link has no name. Add name="...".')
        if links.setdefault(name, link) is not link:
            notes.append(f"the second link named {shown(name)} (line {document.origins[link][1]}) was left out.")
    if not links:
        raise SceneError(f"{document.name} has no <link>, so it describes no robot. Open the file that has the links.")
    return links


def _joint(document: XmlDocument, joint: Element, links: dict[str, Element]) -> TreeJoint:
    ends = []
    for tag in ("parent", "child"):
        if (end := joint.find(tag)) is None:
            raise SceneError(f'{document.place_of(joint)}: this joint has no {tag}. Add <{tag} link="..."/>.')
        if (name := end.get("link")) is None or name not in links:
            raise SceneError(
                f"{document.place_of(joint)}: there is no link {shown(name)}. The links are {listed(links)}."
            )
        ends.append(name)
    if (kind := joint.get("type")) is None or kind not in _JOINT_TYPES:
        raise SceneError(f"{document.place_of(joint)}: type={shown(kind)} is none of {listed(_JOINT_TYPES)}.")
    return TreeJoint(joint, joint.get("name") or f"{ends[1]}_joint", kind, *ends)


def _loop(document: XmlDocument, joint: TreeJoint) -> SceneError:
    return SceneError(
        f"{document.place_of(joint.element)}: this joint closes a loop at {shown(joint.child)}, "
        "and a URDF is a tree. Remove it."
    )


def _origins(document: XmlDocument) -> dict[Element, tuple[float, ...]]:
    """All at once, since NumPy takes as long over one as over a hundred."""
    paths = ("joint", "link/inertial", "link/collision", "link/visual")
    holders = (holder for path in paths for holder in document.root.findall(path))
    found = {holder: origin for holder in holders if (origin := holder.find("origin")) is not None}
    xyz, rpy = (
        np.reshape([_vector(document, each, key) for each in found.values()], (-1, 3)) for key in ("xyz", "rpy")
    )
    return dict(zip(found, map(tuple, np.hstack([xyz, from_rpy(rpy)]).tolist()), strict=True))


def _vector(document: XmlDocument, origin: Element, key: str) -> list[float]:
    return (document.numbers(origin, key, _VECTOR) if origin.get(key) else None) or [0.0] * 3
