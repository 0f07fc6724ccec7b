"""Finding a file by a name that was written on another system."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from steelviz_replay.errors import did_you_mean
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed


def with_slashes(name: str) -> str:
    return name.replace("\\", "/")


def joined(folder: str, name: str) -> str:
    return str(PurePosixPath(with_slashes(folder), with_slashes(name)))


def located(folders: Iterable[Path], name: str, *, is_folder: bool = False) -> Path | None:
    """In the first of `folders` that has it as spelt, or else as Windows, macOS or a URI would spell it."""
    spellings = dict.fromkeys(with_slashes(each) for each in (name, unquote(name)))
    paths = [(folder / spelling).absolute() for spelling in spellings for folder in folders]
    exists = os.path.isdir if is_folder else os.path.isfile  # Unlike Path's own, these never raise.
    if exact := next(filter(exists, paths), None):
        return exact
    for path in paths:
        if len(found := list(filter(exists, _alike(path)))) > 1:
            names = listed([str(each.relative_to(os.path.commonpath(found))) for each in found])
            raise SceneError(f"{name} could be {names}, which differ only in letter case or accents. Spell it as one.")
        if found:
            return found[0]
    return None


def near_match(folders: Iterable[Path], name: str) -> str:
    """ " Did you mean 'x'?" for the first part of the name that a folder lacks, or "" if nothing there is near."""
    parts = PurePosixPath(with_slashes(unquote(name))).parts
    for folder in folders:
        reached = _alike(folder.absolute())[:1]
        for part in parts if reached else ():
            if not (further := _alike(reached[0] / part)):
                if hint := did_you_mean(unicodedata.normalize("NFC", part), _entries(reached[0])):
                    return hint
                break
            reached = further
    return ""


def _alike(path: Path) -> list[Path]:
    """The paths that exist, and that differ from this one only in letter case, or in how accents are encoded."""
    found = [Path(path.anchor)]
    for part in path.parts[1:]:
        exact = [each / part for each in found if os.path.exists(each / part)]  # noqa: PTH110
        found = exact or [each / entry for each in found for entry in _entries(each) if _folded(entry) == _folded(part)]
    return found


def _entries(folder: Path) -> list[str]:
    try:
        return sorted(each.name for each in folder.iterdir())
    except (OSError, ValueError):
        return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
