"""Having MuJoCo compile a document, and finding the file and line of what it then speaks of."""

import functools
import re
import warnings
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, tostring

import mujoco

from steelviz_solver.core.errors import SceneError
from steelviz_solver.engines.mujoco.log import captured_log
from steelviz_solver.importers.mjcf.checks import check_size, check_typing
from steelviz_solver.importers.mjcf.preparing import prepare
from steelviz_solver.importers.mjcf.repairs import Refusal, repair
from steelviz_solver.importers.mjcf.textures import Textures
from steelviz_solver.importers.xml_files import XmlDocument
from steelviz_solver.spec.contents import Contents

_MOST_REPAIRS = 200


@dataclass
class Compiled:
    document: XmlDocument
    elements: list[Element]  # By line of the text that MuJoCo read, from 0.
    spec: Any
    model: Any
    repairs: tuple[str, ...]
    textures: Textures
    _items: dict[str, dict[int, Any]] = field(default_factory=dict)

    def items(self, kind: str) -> dict[int, Any]:
        """One of the spec's lists, such as "joints", by number in the model."""
        if kind not in self._items:
            self._items[kind] = {item.id: item for item in getattr(self.spec, kind)}
        return self._items[kind]

    def element_of(self, kind: str, index: int) -> Element | None:
        return _element_in(self.items(kind)[index].info, self.elements)

    def line_of(self, kind: str, index: int) -> str:
        element = self.element_of(kind, index)
        return self.document.line_of(self.document.root if element is None else element)

    def disables(self, *flags: Any) -> bool:
        return any(self.model.opt.disableflags & int(flag) for flag in flags)


def compile_document(document: XmlDocument, notes: list[str]) -> Compiled:
    """What MuJoCo refuses is repaired in `document`, with a note, where the robot is still clear."""
    Contents().require_room(document.bodies + len(document.root.findall("worldbody/geom")))
    textures: Textures = {}
    missing_meshes = prepare(document, notes, textures)
    check_size(document)
    repairs: dict[str, list[str]] = {}
    for attempt in range(_MOST_REPAIRS):
        (text, attached, elements), spec = _texts(document), None
        try:
            with captured_log() as said, warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always")
                spec = mujoco.MjSpec.from_string(text, include=attached)
                model = spec.compile()
            break
        except ValueError as error:
            if attempt == 0:
                check_typing(document)
            element_in = functools.partial(_element_in, elements=elements)
            refusal = Refusal(document, str(error), spec, element_in, missing_meshes)
            place, reason = refusal.place, refusal.reason
            if (done := repair(refusal)) is None or attempt == _MOST_REPAIRS - 1:
                raise SceneError(f"{place}: MuJoCo refuses this file: {reason}. Correct it there.") from None
            repairs.setdefault(done, []).append(f"{refusal.line}: {reason}")
    for done, faults in repairs.items():
        more = f"; and {len(faults) - 1} more" if len(faults) > 1 else ""
        notes.append(f"MuJoCo refuses this file ({faults[0]}{more}), so {done}.")
    said += [f"MuJoCo: {each.message}" for each in raised if "deprecated" not in str(each.message)]
    if said:  # Such as for a NaN, which MuJoCo lets through.
        check_typing(document)
    notes += said
    return Compiled(document, elements, spec, model, tuple(repairs), textures)


def _texts(document: XmlDocument) -> tuple[str, dict[str, bytes], list[Element]]:
    """Each element starts a line, and lines count on from file to file, so that a line's number names an element."""
    elements: list[Element] = []

    def text_of(root: Element) -> str:
        padding = "\n" * len(elements)
        for element in root.iter():
            elements.append(element)
            element.text = "\n" if len(element) else None
            for place, child in enumerate(element, start=1):
                child.tail = "\n" if place < len(element) else None
        return padding + tostring(root, encoding="unicode")

    attached = {model.attrib["file"]: text_of(root).encode() for model, root in document.attached.items()}
    return text_of(document.root), attached, elements


def _element_in(message: str, elements: list[Element]) -> Element | None:
    """The first line that a message names is the innermost, where files are attached."""
    found = re.search(r"\bline (\d+)\s*$", message, re.MULTILINE)
    return elements[int(found[1]) - 1] if found and 0 < int(found[1]) <= len(elements) else None
