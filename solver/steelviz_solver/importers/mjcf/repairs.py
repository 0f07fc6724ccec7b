"""Mending a document that MuJoCo refuses, where what its author meant is still clear."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_TRIANGLES
from steelviz_solver.core.names import unused
from steelviz_solver.importers.mjcf.preparing import remove, set_compiler
from steelviz_solver.importers.xml_files import Numbers, XmlDocument

# Without one of these, or of what they hold, the rest is still the file's bodies on the file's joints.
_DISPENSABLE = {"actuator", "contact", "equality", "tendon", "keyframe", "extension", "plugin", "site", "camera"}
_DISPENSABLE |= {"material", "model", "attach", "composite"}
_ORIENTATIONS = ("quat", "euler", "axisangle", "xyaxes", "zaxis")
_THICKNESS = 1e-4  # m
KEPT_INERTIAS = "its impossible inertias were left for the engine to balance"


@dataclass
class Refusal:
    document: XmlDocument
    message: str
    spec: Any  # None if MuJoCo could not even parse the text.
    element_in: Callable[[str], Element | None]
    missing_meshes: dict[Element, SceneError]

    def __post_init__(self) -> None:
        found = self.element_in(self.message)
        self.element = self._unplaced() if found is None else found
        roots = [self.document.root, *self.document.attached.values()]
        self.root = next(root for root in roots if any(each is self.element for each in root.iter()))
        self.place, self.line = self.document.place_of(self.element), self.document.line_of(self.element)
        reason = re.sub(r"(XML )?Error: |Schema violation: ", "", self.message.strip().splitlines()[0])
        self.reason = re.sub(r" (in|for) \w+ (id = )?\d+$", "", reason)[:300].rstrip(".")

    def _unplaced(self) -> Element:
        """MuJoCo gives a keyframe's number, and not its line."""
        keys, number = self.document.root.findall("keyframe/key"), re.search(r"keyframe.*id (\d+)", self.message, re.S)
        return keys[int(number[1])] if number and int(number[1]) < len(keys) else self.document.root


def repair(refusal: Refusal) -> str | None:
    """Change the document, and say what was done; None if nothing can be."""
    for pattern, mend in _MENDS.items():
        if (found := re.search(pattern, refusal.message)) and (done := mend(refusal, *found.groups())):
            return done
    return _leave_out_if_dispensable(refusal)


def _drop_attribute(refusal: Refusal, attribute: str) -> str | None:
    had = [each.attrib.pop(attribute, None) for each in refusal.root.iter(refusal.element.tag)]
    return "what it does not know was left out" if any(each is not None for each in had) else None


def _drop_element(refusal: Refusal) -> str | None:
    remove(refusal.root, [refusal.element])
    return None if refusal.element is refusal.root else "what it does not know was left out"


def _drop_keyword(refusal: Refusal, word: str) -> str | None:
    """A word in the wrong letter case still says what was meant."""
    element = refusal.element
    for attribute in [key for key, value in element.items() if value == word and key != "name"]:
        if word != word.lower() and element.tag != "option":
            element.set(attribute, word.lower())
            return "the word was read in lower case"
        del element.attrib[attribute]
        return "what it does not know was left out"
    return None


def _drop_materials(refusal: Refusal) -> str | None:
    users = [
        each for root in (refusal.document.root, refusal.root) for each in root.iter() if "material" in each.attrib
    ]
    for each in users:
        each.attrib.pop("material", None)
    return "its materials were left out, which changes no motion" if users else None


def _drop_meshless_geoms(refusal: Refusal) -> str | None:
    spec, errors = refusal.spec, {mesh.attrib["name"]: error for mesh, error in refusal.missing_meshes.items()}
    there, paired = {mesh.name for mesh in spec.meshes}, {n for p in spec.pairs for n in (p.geomname1, p.geomname2)}
    geoms = [geom for geom in spec.geoms if geom.meshname and geom.meshname not in there]
    colliders = [geom for geom in geoms if geom.contype or geom.conaffinity or geom.name in paired]
    for geom in colliders:
        for name in (name for name in errors if name in geom.meshname):  # An attached file's have a prefix.
            raise errors.get(geom.meshname, errors[name])
    elements = [each for geom in geoms if (each := refusal.element_in(geom.info)) is not None]
    for root in (refusal.document.root, *refusal.document.attached.values()):
        remove(root, elements)
    what = "shapes, colliders among them," if colliders else "visual shapes"
    return f"the {what} that lack their meshes were left out, with any mass that they had" if elements else None


def _rename(refusal: Refusal, name: str) -> str | None:
    element = refusal.element
    alike = list(refusal.root.iter(element.tag))
    taken = {each.get("name") for each in alike}
    repeats = [each for each in alike if each.get("name") == name][1:] or [element] * (element.get("name") == name)
    for each in repeats:
        taken.add(new := unused(name, taken))
        each.set("name", new)
    return "each repeat of a name was given a number" if repeats else None


def _merge_defaults(refusal: Refusal, tag: str) -> str | None:
    first, *others = refusal.element.findall(tag)
    for other in others:
        first.attrib |= other.attrib
    remove(refusal.root, others)
    return "the repeats were read as one, in which later values win"


def _name_main_class(refusal: Refusal) -> str:
    named = Element("default", refusal.element.attrib)
    refusal.document.origins[named] = refusal.document.origins[refusal.element]
    named[:], refusal.element[:], refusal.element.attrib = list(refusal.element), [named], {}
    return "that class was read as one below 'main'"


def _keep_one_orientation(refusal: Refusal) -> str | None:
    extra = [key for key in _ORIENTATIONS if key in refusal.element.attrib][1:]
    for key in extra:
        del refusal.element.attrib[key]
    return "only one of the orientations was kept" if extra else None


def _compiler(done: str, **attributes: str) -> Callable[[Refusal], str | None]:
    def mend(refusal: Refusal) -> str | None:
        if any(each.attrib == attributes for each in refusal.root.findall("compiler")):
            return None
        set_compiler(refusal.document, refusal.root, **attributes)
        return done

    return mend


def _attribute(tag: str, done: str, **attributes: str) -> Callable[[Refusal], str | None]:
    def mend(refusal: Refusal) -> str | None:
        element = refusal.element
        if element.tag != tag or attributes.items() <= element.attrib.items():
            return None
        element.attrib |= attributes
        return done

    return mend


def _keep_diagonal(refusal: Refusal) -> str | None:
    for inertial in refusal.element.findall("inertial[@fullinertia]"):
        moments = np.abs(np.array(inertial.attrib.pop("fullinertia").split()[:3], dtype=float))
        inertial.set("diaginertia", _spelt(moments))
        return "that inertia was cut down to its diagonal"
    return None


def _read_mesh(refusal: Refusal) -> str | None:
    """trimesh reads more formats than MuJoCo, ASCII STL among them."""
    mesh = refusal.element
    if mesh.tag != "mesh" or "file" not in mesh.attrib:
        return None
    path = mesh.attrib.pop("file")
    try:
        loaded = trimesh.load_mesh(path, skip_materials=True)
    except Exception:  # trimesh raises whatever its parsers run into.
        loaded = trimesh.Trimesh()
    mesh.attrib.pop("content_type", None)
    if 0 < len(loaded.faces) <= MAX_TRIANGLES:
        mesh.attrib |= {"vertex": _spelt(loaded.vertices), "face": _spelt(loaded.faces)}
        return "that mesh was read by trimesh"
    refusal.missing_meshes[mesh] = SceneError(
        f"{refusal.place}: {shown(path)} is no mesh of 1 to {MAX_TRIANGLES:,} triangles that can be read "
        f"({refusal.reason}). Export it again, as STL or OBJ."
    )
    remove(refusal.root, [mesh])
    return "that mesh was left out"


def _thicken_mesh(refusal: Refusal) -> str | None:
    mesh = refusal.element
    if mesh.tag != "mesh" or "file" in mesh.attrib or "vertex" not in mesh.attrib:
        return _read_mesh(refusal)
    points = np.array(mesh.attrib["vertex"].split(), dtype=float).reshape(-1, 3)
    if len(points) < 3 or mesh.attrib.pop("face", None) is None:
        return None
    step = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][-1] * _THICKNESS / 2
    mesh.set("vertex", _spelt([points - step, points + step]))
    return f"that flat mesh was made {_THICKNESS * 1000:g} mm thick"


def _spelt(numbers: Any) -> str:
    return " ".join(map(repr, np.ravel(numbers).tolist()))


def _leave_out_if_dispensable(refusal: Refusal) -> str | None:
    element, root = refusal.element, refusal.root
    parents = {child: parent for parent in root.iter() for child in parent}
    if element is root.find("keyframe/key"):  # It is the default start.
        _check_keyframe(refusal)
        return None
    if element.tag == "key":  # The others keep their numbers.
        emptied = [element.attrib.pop(key) for key in list(element.attrib) if key != "name"]
        return f"the keyframe {shown(element.get('name', ''))} was emptied" if emptied else None
    lineage = [element]
    while lineage[-1] in parents:
        lineage.append(parents[lineage[-1]])
    if not any(each.tag in _DISPENSABLE for each in lineage):
        return None
    unwanted = lineage[-3] if len(lineage) > 2 and lineage[-2].tag in _DISPENSABLE else element
    if unwanted in (actuators := root.findall("actuator/*")):
        _drop_control(root, actuators.index(unwanted))
    remove(root, [unwanted])
    return f"that <{unwanted.tag}> was left out"


def _check_keyframe(refusal: Refusal) -> None:
    if found := re.search(r"invalid (\w+) size, expected (?:length )?(\d+)", refusal.message):
        refusal.document.numbers(refusal.element, found[1], Numbers(int(found[2])))


def _drop_control(root: Element, place: int) -> None:
    """So that the other actuators keep theirs."""
    for key in root.findall("keyframe/key[@ctrl]"):
        key.set("ctrl", " ".join(word for at, word in enumerate(key.attrib["ctrl"].split()) if at != place))


_MENDS: dict[str, Callable[..., str | None]] = {
    r"unrecognized attribute: '(.*)'": _drop_attribute,
    r"unrecognized element": _drop_element,
    r"invalid keyword: '(.*)'": _drop_keyword,
    r"material '.*' not found": _drop_materials,
    r"mesh '.*' not found": _drop_meshless_geoms,
    r"repeated name '(.*)' in": _rename,
    r"unique element '(\w+)' found": _merge_defaults,
    r"'main' cannot be renamed": _name_main_class,
    r"multiple orientation": _keep_one_orientation,
    r"but not `\w*limited`": _compiler("a range was taken to be a limit", autolimits="true"),
    r"A \+ B >= C": _compiler(KEPT_INERTIAS, balanceinertia="true"),
    r"mass and inertia of moving": _compiler(
        "every body was given at least 1 mg and 1e-10 kg·m²", boundmass="1e-6", boundinertia="1e-10"
    ),
    r"positive eigenvalues": _keep_diagonal,
    r"range\[0\] should be smaller": _attribute("joint", "that joint was left without limits", limited="false"),
    r"required attribute missing: 'pos'": _attribute("inertial", "the mass was put at the origin", pos="0 0 0"),
    r"volume is too small|volume is negative": _attribute("mesh", "that mesh was weighed as a shell", inertia="shell"),
    r"coplanar|at least 4 vertices": _thicken_mesh,
    r"": _read_mesh,
}
