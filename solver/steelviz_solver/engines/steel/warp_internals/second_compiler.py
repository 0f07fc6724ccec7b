"""A second process that compiles the solver into a new kernel cache, under this process's `warp.config`."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import warp as wp

from steelviz_solver.engines.steel.warp_internals import kernel_cache

Compiler = subprocess.Popen[str]
_SCRIPT = Path(__file__).with_name("compile_solver.py")


@contextlib.contextmanager
def solver_compiling(device: Any) -> Iterator[Compiler | None]:
    """Gives the second process, if one would help. Whatever that fails to compile, this one does as usual."""
    if not _would_help(device):
        yield None
        return
    plain = bool | int | str | None
    config = {key: value for key, value in vars(wp.config).items() if key[0] != "_" and isinstance(value, plain)}
    with contextlib.ExitStack() as stack:
        try:
            # Warp removes its precompiled headers only at a normal exit, so they get a folder that we remove.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            places = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch) | {"PYTHONPATH": os.pathsep.join(sys.path)}
            compiler = subprocess.Popen(
                [sys.executable, "-P", "-u", _SCRIPT, json.dumps(config)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | places,
                text=True,
                errors="replace",
            )
            stack.enter_context(compiler)
            stack.callback(compiler.kill)
        except OSError:
            compiler = None
        yield compiler


def _would_help(device: Any) -> bool:
    if not (device.is_cpu and wp.config.cache_kernels and kernel_cache.is_new_to_us()):
        return False
    import loky

    # In a program that embeds Python, `sys.executable` is that program.
    return bool(loky.cpu_count() > 1) and Path(sys.executable or "").name.lower().startswith("python")
