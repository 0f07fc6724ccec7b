"""Reading XML within limits, with each element's file and line for errors."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike, read_text
from steelviz_solver.errors import SceneError
from steelviz_solver.limits import MAX_BODIES, MAX_XML_DEPTH, MAX_XML_INCLUDES, MAX_XML_MEGABYTES


@dataclass
class XmlDocument:
    name: str
    folder: Path
    root: Element = field(default_factory=lambda: Element(""))
    origins: dict[Element, tuple[Path | None, int]] = field(default_factory=dict)
    characters: int = 0
    includes: int = 0

    def place_of(self, element: Element) -> str:
        path, line = self.origins[element]
        return f"{path or self.name}, line {line}"

    def numbers(self, element: Element, attribute: str, count: int | None = None) -> list[float] | None:
        """An attribute's finite numbers, or None if it is absent."""
        if (text := element.get(attribute)) is None:
            return None
        try:
            values = [float(word) for word in text.split()]
        except ValueError:
            values = [float("nan")]
        if not all(abs(value) < 1e30 for value in values) or count not in (None, len(values)):
            raise SceneError(
                f"{self.place_of(element)}: {attribute}={shown(text)} must be {count or 'finite'} number(s), "
                "with decimal points and spaces between."
            )
        return values

    def check_numbers(self, tags: Iterable[str], attributes: Iterable[str]) -> None:
        """Newton's importers would fail on these without saying where, or read them in part."""
        for element in (found for tag in tags for found in self.root.iter(tag)):
            for attribute in attributes:
                self.numbers(element, attribute)

    def text(self) -> str:
        return tostring(self.root, encoding="unicode")


def read_xml(source: PathLike, *, is_text: bool) -> XmlDocument:
    """With MJCF's includes pasted in."""
    path = None if is_text else Path(source).expanduser()
    document = XmlDocument(name="The XML text" if path is None else str(path), folder=path.parent if path else Path())
    document.root = _parse(document, _text_of(path) if path else str(source).lstrip("\ufeff"), path, depth=0)
    if document.root.tag == "mujoco":
        _paste_includes(document, document.root, (path.resolve(),) if path else (), depth=1)
    bodies = sum(element.tag in ("body", "link") for element in document.root.iter())
    if bodies > MAX_BODIES:
        raise SceneError(f"{document.name} has {bodies:,} bodies, past the limit of {MAX_BODIES:,}. Use fewer.")
    return document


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

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        tree.end(tag)

    def refuse_entity(*_: object) -> None:
        raise SceneError(
            f"{name}, line {parser.CurrentLineNumber + blank_lines}: XML entities are not read. Write their text out."
        )

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, refuse_entity
    try:
        parser.Parse(text.lstrip().encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise SceneError(
            f"{name}, line {error.lineno + blank_lines}, column {error.offset + 1}: {expat.ErrorString(error.code)}. "
            "Correct the XML there."
        ) from None
    return tree.close()


def _paste_includes(document: XmlDocument, parent: Element, open_files: tuple[Path, ...], depth: int) -> None:
    children = []
    for child in parent:
        if child.tag != "include":
            _paste_includes(document, child, open_files, depth + 1)
            children.append(child)
            continue
        path = find_file(document, child, child.get("file", ""), [document.folder]).resolve()
        document.includes += 1
        if path in open_files:
            raise SceneError(f"{document.place_of(child)}: {path.name} includes itself. Remove this include.")
        if document.includes > MAX_XML_INCLUDES or len(open_files) > MAX_XML_DEPTH:
            raise SceneError(
                f"{document.name} is past the limits of {MAX_XML_INCLUDES:,} includes, {MAX_XML_DEPTH} deep."
            )
        included = _parse(document, _text_of(path), path, depth - 1)
        _paste_includes(document, included, (*open_files, path), depth)
        children += included
    parent[:] = children


def find_file(document: XmlDocument, element: Element, name: str, folders: list[Path]) -> Path:
    """The file that `element` names: in `folders`, or beside the file that holds the element."""
    origin = document.origins[element][0]
    tried = [folder / name.replace("\\", "/") for folder in [*folders, *([origin.parent] if origin else [])]]
    for path in tried:
        if path.is_file():
            return path.absolute()
    raise SceneError(
        f"{document.place_of(element)}: the file {shown(name)} is missing. Put it at {tried[0]}, or correct the name."
    )
