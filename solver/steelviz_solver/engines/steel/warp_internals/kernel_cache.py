"""Checksums beside the kernels that we load from Warp's cache. Warp has none, and a damaged kernel can crash it."""

import contextlib
import shutil
import zlib
from pathlib import Path

import warp as wp

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import write_atomically

_SEAL = ".crc32"
_LOADED = (".o", ".meta", ".ptx", ".cubin")


def is_new_to_us() -> bool:
    return not any(_cache().glob("wp_steelviz_solver.engines.steel.kernels_*"))


def seal(module_hash: str) -> None:
    """For a module that has just been loaded."""
    with contextlib.suppress(OSError, SteelvizError):  # A read-only cache still works.
        for path in _cache().glob(f"wp_*_{module_hash}/*"):
            if path.suffix in _LOADED and not (beside := path.with_name(path.name + _SEAL)).exists():
                write_atomically(beside, _checksum(path))


def drop_damaged() -> None:
    """Warp then compiles those modules again."""
    for beside in list(_cache().glob(f"wp_*/*{_SEAL}")):
        with contextlib.suppress(OSError):  # Warp sees a missing file by itself.
            if beside.read_bytes() != _checksum(beside.with_suffix("")).encode():
                shutil.rmtree(beside.parent)


def drop(module_hash: str) -> None:
    for folder in _cache().glob(f"wp_*_{module_hash}"):
        shutil.rmtree(folder, ignore_errors=True)


def _cache() -> Path:
    return Path(wp.config.kernel_cache_dir)


def _checksum(path: Path) -> str:
    return f"{zlib.crc32(path.read_bytes()):08x}"
