"""Reading XML within limits, with each element's file and line for errors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike, expanded, read_text
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.file_names import joined, located, near_match
from steelviz_solver.core.limits import (
    MAX_BODIES,
    MAX_FILE_MEGABYTES,
    MAX_XML_DEPTH,
    MAX_XML_INCLUDES,
    MAX_XML_MEGABYTES,
)

MAX_ELEMENTS = 30 * MAX_BODIES


@dataclass(frozen=True)
class Numbers:
    """What an attribute must hold: from `fewest` to `most` numbers, each within `low` and `high`."""

    fewest: int
    most: int = 0  # The default is exactly `fewest`.
    low: float = -1e30
    high: float = 1e30

    def admits(self, values: list[float]) -> bool:
        is_within = all(self.low <= value <= self.high for value in values)
        return is_within and self.fewest <= len(values) <= (self.most or self.fewest)

    def __str__(self) -> str:
        count = f"{self.fewest} to {self.most}" if self.most else self.fewest
        return f"{count} number(s)" + (f" from {self.low:g} to {self.high:g}" if self.low >= 0 else "")


@dataclass
class XmlDocument:
    name: str
    folder: Path
    root: Element = field(default_factory=lambda: Element(""))
    origins: dict[Element, tuple[Path | None, int]] = field(default_factory=dict)
    attached: dict[Element, Element] = field(default_factory=dict)  # By MJCF's <model>: the root of its file.
    characters: int = 0
    includes: int = 0
    bodies: int = 0

    def place_of(self, element: Element) -> str:
        path, line = self.origins[element]
        return f"{path or self.name}, line {line}"

    def line_of(self, element: Element) -> str:
        """For a note, which is already known to be about the main file."""
        path, line = self.origins[element]
        return f"line {line}" if path == self.origins[self.root][0] or path is None else f"{path.name}, line {line}"

    def numbers(self, element: Element, attribute: str, wanted: Numbers) -> list[float] | None:
        """An attribute's numbers, or None if it is absent."""
        if (text := element.get(attribute)) is None:
            return None
        try:
            values = [float(word) for word in text.split()]
        except ValueError:
            values = [float("nan")]
        if not wanted.admits(values):
            raise SceneError(
                f"{self.place_of(element)}: {attribute}={shown(text)} must be {wanted}, "
                "with decimal points and spaces between."
            )
        return values

    def check_numbers(self, tags: Iterable[str], attributes: Mapping[str, Numbers]) -> None:
        """An importer would fail on these without saying where or what it wants, or read them in part."""
        for element in (found for tag in tags for found in self.root.iter(tag)):
            for attribute in (name for name in element.attrib if name in attributes):
                self.numbers(element, attribute, attributes[attribute])

    def text(self) -> str:
        return tostring(self.root, encoding="unicode")


def read_xml(source: PathLike, *, is_text: bool) -> XmlDocument:
    """With MJCF's includes pasted in."""
    path = None if is_text else expanded(source)
    document = XmlDocument(name="The XML text" if path is None else str(path), folder=path.parent if path else Path())
    document.root = _parse(document, _text_of(path) if path else str(source).lstrip("\ufeff"), path, depth=0)
    if document.root.tag == "mujoco":
        _paste_includes(document, document.root, document.folder, (path.resolve(),) if path else (), depth=1)
    return document


def read_attached(document: XmlDocument, model: Element, path: Path) -> Element:
    """The root of the file that an MJCF <model> names. It counts towards the document's limits."""
    _count_include(document, depth=0)
    root = document.attached[model] = _parse(document, _text_of(path), path, depth=0)
    _paste_includes(document, root, path.parent, (path.resolve(),), depth=1)
    return root


def _text_of(path: Path) -> str:
    try:
        return read_text(path, max_megabytes=MAX_XML_MEGABYTES)
    except SteelvizError as error:
        raise SceneError(str(error)) from None


def _parse(document: XmlDocument, text: str, path: Path | None, depth: int) -> Element:
    name, tree, parser = path or document.name, TreeBuilder(), expat.ParserCreate("utf-8")
    document.characters += len(text)
    if document.characters > MAX_XML_MEGABYTES * 2**20:
        raise SceneError(f"{document.name}, with its includes, is past the limit of {MAX_XML_MEGABYTES} MB.")
    blank_lines = text[: len(text) - len(text.lstrip())].count("\n")  # XML allows none before its declaration.

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        line = parser.CurrentLineNumber + blank_lines
        if depth > MAX_XML_DEPTH:
            raise SceneError(f"{name}, line {line}: elements are nested past the limit of {MAX_XML_DEPTH}.")
        document.origins[tree.start(tag, attributes)] = (path, line)
        document.bodies += tag in ("body", "link")
        if document.bodies > MAX_BODIES:
            raise SceneError(f"{document.name} has more than the limit of {MAX_BODIES:,} bodies. Use fewer.")
        if len(document.origins) > MAX_ELEMENTS:
            raise SceneError(f"{document.name} has more than the limit of {MAX_ELEMENTS:,} elements. Use fewer.")

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag)

    def refuse(what: str, *_: object) -> None:
        line = parser.CurrentLineNumber + blank_lines
        raise SceneError(f"{name}, line {line}: XML {what} are not read. Write their text out.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    # Either can make a short file stand for gigabytes.
    parser.EntityDeclHandler, parser.AttlistDeclHandler = (
        partial(refuse, "entities"),
        partial(refuse, "attribute lists"),
    )
    try:
        parser.Parse(text.lstrip().encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise SceneError(
            f"{name}, line {error.lineno + blank_lines}, column {error.offset + 1}: {expat.ErrorString(error.code)}. "
            "Correct the XML there."
        ) from None
    return tree.close()


def _count_include(document: XmlDocument, depth: int) -> None:
    document.includes += 1
    if document.includes > MAX_XML_INCLUDES or depth > MAX_XML_DEPTH:
        raise SceneError(f"{document.name} is past the limits of {MAX_XML_INCLUDES:,} includes, {MAX_XML_DEPTH} deep.")


def _paste_includes(
    document: XmlDocument, parent: Element, folder: Path, open_files: tuple[Path, ...], depth: int
) -> None:
    children = []
    for child in parent:
        if child.tag != "include":
            _paste_includes(document, child, folder, open_files, depth + 1)
            children.append(child)
            continue
        path = find_file(document, child, child.get("file", ""), [folder]).resolve()
        if path in open_files:
            raise SceneError(f"{document.place_of(child)}: {path.name} includes itself. Remove this include.")
        _count_include(document, len(open_files))
        included = _parse(document, _text_of(path), path, depth - 1)
        _paste_includes(document, included, folder, (*open_files, path), depth)
        children += included
    parent[:] = children


def find_file(document: XmlDocument, element: Element, name: str, folders: list[Path], inside: str = "") -> Path:
    """The file that `element` names: in the folder `inside` of `folders`, or beside the file that holds the element."""
    origin = document.origins[element][0]
    beside, whole = [origin.parent] if origin else [], joined(inside, name)
    try:
        path = located([*folders, *beside], whole) or located(beside, name)
    except SceneError as error:
        raise SceneError(f"{document.place_of(element)}: {error}") from None
    if path is None:
        raise SceneError(
            f"{document.place_of(element)}: the file {shown(name)} is missing.{near_match([*folders, *beside], whole)} "
            f"Put it at {folders[0] / whole}, or correct the name."
        )
    if path.stat().st_size > MAX_FILE_MEGABYTES * 2**20:
        raise SceneError(f"{path} is larger than the limit of {MAX_FILE_MEGABYTES} MB. Simplify it.")
    return path
