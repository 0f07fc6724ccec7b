"""Our own checks of an MJCF document: its size once MuJoCo has multiplied it out, and typing errors."""

import functools
import math
from xml.etree.ElementTree import Element

import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_BODIES, MAX_XML_DEPTH
from steelviz_solver.core.names import listed
from steelviz_solver.importers.xml_files import MAX_ELEMENTS, Numbers, XmlDocument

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
_TYPES = {
    "joint": ("free", "ball", "slide", "hinge"),
    "geom": ("plane", "hfield", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "sdf"),
}
_COUNT = Numbers(1, 3, low=0, high=math.inf)
_MESH_PARAMETERS = Numbers(0, 10, low=-1000, high=1000)  # One of them is a built-in mesh's resolution.


def check_size(document: XmlDocument) -> None:
    """A few lines of <replicate>, <composite> or <attach> can stand for any number of bodies."""
    roots = [document.root, *document.attached.values()]
    owners = {element: root for root in roots for element in root.iter("attach")}
    for mesh in (mesh for root in roots for mesh in root.iter("mesh")):
        document.numbers(mesh, "params", _MESH_PARAMETERS)

    @functools.cache
    def count(element: Element, depth: int) -> Array:
        """Of bodies, and of elements."""
        if depth > MAX_XML_DEPTH:
            raise SceneError(
                f"{document.place_of(element)}: with what is attached, elements are nested past the limit of "
                f"{MAX_XML_DEPTH}."
            )
        inner = [_attached_by(document, element, owners[element])] if element.tag == "attach" else list(element)
        total: Array = sum((count(child, depth + 1) for child in inner if child is not None), np.zeros(2))
        total = total + np.array([element.tag in ("body", "composite"), 1])
        if element.tag in ("replicate", "composite"):
            total = total * min(math.prod(document.numbers(element, "count", _COUNT) or [1]), MAX_ELEMENTS + 1)
        for found, limit, what in zip(total, (MAX_BODIES, MAX_ELEMENTS), ("bodies", "elements"), strict=True):
            if found > limit:
                raise SceneError(
                    f"{document.place_of(element)}: this <{element.tag}> stands for more than the limit of "
                    f"{limit:,} {what}. Use fewer."
                )
        return np.asarray(total)

    for root in roots:
        count(root, 0)


def _attached_by(document: XmlDocument, attach: Element, owner: Element) -> Element | None:
    models = {model.get("name") or root.get("model"): root for model, root in document.attached.items()}
    root = models.get(attach.get("model")) if attach.get("model") else owner
    if root is None:
        return None
    named = (each for tag in ("body", "frame") for each in root.iter(tag) if each.get("name") == attach.get(tag, ""))
    return next(named, root)


def check_typing(document: XmlDocument) -> None:
    """For a file that MuJoCo refuses. Its own messages say neither what was wanted nor, at times, where."""
    root = document.root
    document.check_numbers(("body", "frame", "geom", "joint", "inertial"), _OF_BODIES)
    document.check_numbers(("general", "motor", "position", "velocity"), _OF_ACTUATORS)
    document.check_numbers(["option"], {"timestep": Numbers(1), "gravity": Numbers(3)})
    classes = list(dict.fromkeys(["main", *(each.get("class", "main") for each in root.iter("default"))]))
    for element in root.iter():
        choices = {"class": classes, "childclass": classes, "type": _TYPES.get(element.tag)}
        for key, valid in choices.items():
            if valid and (word := element.get(key)) is not None and word not in valid:
                raise SceneError(f"{document.place_of(element)}: {key}={shown(word)} is none of {listed(valid)}.")
    if not root.findall("default//geom"):  # Or a size may be shared out between a geom and its classes.
        for geom in root.iter("geom"):
            if geom.get("type") in ("box", "ellipsoid") and not geom.get("fromto"):
                document.numbers(geom, "size", Numbers(3))
