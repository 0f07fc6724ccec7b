"""A folder of generated files that the user may edit, or add to."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import Self

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically

MANIFEST = ".steelviz-written.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class OwnedFolder:
    """Remembers the hash of each file written, and later replaces only files that still have it."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise SteelvizError(f"{path} is a file. Give a folder's name.")
        self._path = path
        self._digests: dict[str, str] = {}
        # Without a readable manifest every file counts as the user's, which is the safe side.
        with contextlib.suppress(OSError, ValueError, TypeError):
            self._digests = dict(json.loads((path / MANIFEST).read_bytes()))
        self._at_first = dict(self._digests)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._digests != self._at_first:
            write_atomically(self._path / MANIFEST, json.dumps(self._digests, indent=1, sort_keys=True))

    def write(self, name: str, content: bytes) -> bool:
        """Write a file, unless the user has made or changed it. Returns whether it now holds `content`."""
        target = self._path / name
        present = _digest(target.read_bytes()) if target.is_file() else None
        if present not in (None, _digest(content), self._digests.get(name)):
            return False
        if present != _digest(content):
            write_atomically(target, content)
        self._digests[name] = _digest(content)
        return True
