"""Reading text as people save it, and writing files so that nothing is lost."""

import codecs
import os
import secrets
import shutil
from pathlib import Path

from steelviz_replay.errors import SteelvizError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, *, max_megabytes: int) -> bytes:
    limit = max_megabytes * 2**20
    try:
        with Path(path).expanduser().open("rb") as file:
            # A pipe reports no size, so the read is bounded as well.
            data = file.read(limit + 1) if os.fstat(file.fileno()).st_size <= limit else None
    except OSError as error:
        raise SteelvizError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if data is None or len(data) > limit:
        raise SteelvizError(f"{path} is larger than the limit of {max_megabytes} MB for this kind of file.")
    return data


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
    asked = Path(path).expanduser()
    if asked.exists() and not asked.is_file():
        raise SteelvizError(f"Cannot write {path}: it is a folder or a device. Give a file's name.")
    target = asked.resolve()  # Write through a link, do not replace it.
    draft = target.with_name(f".steelviz-{secrets.token_hex(6)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SteelvizError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    return asked
