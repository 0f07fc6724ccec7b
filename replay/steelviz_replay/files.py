"""Reading text as people save it, and writing files so that nothing is lost."""

import codecs
import contextlib
import itertools
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from steelviz_replay.errors import SteelvizError

PathLike = str | os.PathLike[str]
_MEGABYTE = 2**20
_PATH_FAULTS = (OSError, ValueError, RuntimeError)  # The last two for a NUL in a name, and a loop of links.


def expanded(path: PathLike) -> Path:
    """With ~ as a shell reads it. Path's own method raises for a name such as ~draft.json."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: PathLike, *, max_megabytes: int) -> bytes:
    try:
        with expanded(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size <= max_megabytes * _MEGABYTE:
                # A pipe reports no size, so the read is bounded too. One bounded read would reserve the whole limit.
                pieces = list(itertools.islice(iter(lambda: file.read(_MEGABYTE), b""), max_megabytes + 1))
                if len(pieces) <= max_megabytes:
                    return b"".join(pieces)
    except _PATH_FAULTS as error:
        raise SteelvizError(f"Cannot read {path}: {_cause(error)}. Check the path.") from None
    raise SteelvizError(f"{path} is larger than the limit of {max_megabytes} MB for this kind of file.")


def starts_with(path: PathLike, start: bytes) -> bool:
    """False for a pipe, which can be read only once, and for what cannot be read."""
    with contextlib.suppress(*_PATH_FAULTS):
        if expanded(path).is_file():
            with expanded(path).open("rb") as file:
                return file.read(len(start)) == start
    return False


def read_text(path: PathLike, *, max_megabytes: int) -> str:
    try:
        return decode_text(read_bytes(path, max_megabytes=max_megabytes))
    except UnicodeDecodeError as error:
        raise SteelvizError(f"{path} is not UTF-8 text (at byte {error.start}). Save it as UTF-8.") from None


def decode_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that Windows PowerShell writes, with or without a byte order mark."""
    return data.decode(_encoding_of(data), errors).replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[:1] == b"\0":
        return "utf-16-be"
    return "utf-16-le" if data[1:2] == b"\0" else "utf-8-sig"


def write_atomically(path: PathLike, content: str | bytes) -> Path:
    """Write bytes, or text as UTF-8, so that a crash or a full disk leaves the old file whole."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with _writing(path) as target:
        _replace(target, data)
    return expanded(path)


def check_writable(path: PathLike) -> None:
    """Refuse before long work what `write_atomically` would refuse after it. Nothing is left behind."""
    with _writing(path) as target:
        folder = next(each for each in target.parents if each.exists())
        with tempfile.TemporaryDirectory(prefix=".steelviz-", dir=folder) as trial:
            _replace(Path(trial, target.relative_to(folder)), b" ")


@contextlib.contextmanager
def _writing(path: PathLike) -> Iterator[Path]:
    try:
        asked = expanded(path)
        if not asked.exists() or asked.is_file():  # In this order, since another writer may make it meanwhile.
            yield asked.resolve()  # Write through a link, do not replace it.
            return
    except _PATH_FAULTS as error:
        raise SteelvizError(f"Cannot write {path}: {_cause(error)}. Choose another place.") from None
    raise SteelvizError(f"Cannot write {path}: it is a folder or a device. Give a file's name.")


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".steelviz-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).rstrip(".")
