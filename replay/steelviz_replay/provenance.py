"""Where a recording came from: the script, and the versions of Newton and Warp."""

import contextlib
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

from steelviz_replay.command_line import is_own
from steelviz_replay.format import FORMAT, Replay, Variant

_SPDX_BLOCK = re.compile(rb"\A# SPDX-.*\n(?:#.*\n)*(?:\r?\n)*")


def new_replay(variants: list[Variant], *, fps: float, device_name: str, script: Path | None = None) -> Replay:
    """A replay of `variants`, made here and now by `script` (default: the running one, if any)."""
    script = script or running_script()
    return Replay(
        format=FORMAT,
        script=script.name if script else "",
        script_sha256=script_hash(script.read_bytes()) if script else "",
        newton_commit=os.environ.get("NEWTON_COMMIT") or _newton_checkout_commit(),
        newton_version=_version("newton", "newton"),
        warp_version=_version("warp", "warp-lang"),
        gpu=device_name,
        fps=fps,
        variants=variants,
    )


def running_script() -> Path | None:
    """The file that Python was asked to run; None in a notebook, at a prompt and under pytest."""
    name = getattr(sys.modules.get("__main__"), "__file__", None)
    return Path(name) if name and is_own() and Path(name).is_file() else None


def script_hash(source: bytes) -> str:
    """SHA-256 of a script, which adding a licence header does not change."""
    return hashlib.sha256(_SPDX_BLOCK.sub(b"", source)).hexdigest()


def _version(module: str, distribution: str) -> str:
    # A checkout on PYTHONPATH has no metadata, and the loaded module is what ran.
    loaded = getattr(sys.modules.get(module), "__version__", None)
    return str(loaded or importlib.metadata.version(distribution))


@functools.cache
def _newton_checkout_commit() -> str | None:
    spec = importlib.util.find_spec("newton")
    checkout = Path(spec.origin).parents[1] if spec and spec.origin else None
    # Without this check, git would answer for whichever repository holds the environment.
    if checkout and (checkout / ".git").exists():
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True).strip()
    return None
