"""Using Warp: one thread at a time, no chatter, and word of progress while kernels compile."""

import contextlib
import functools
import logging
import os
import re
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator

import warp as wp

from steelviz_replay.errors import SteelvizError
from steelviz_solver.engines.steel.warp_internals import kernel_cache
from steelviz_solver.engines.steel.warp_internals.compiling import compiling_once

# A graph capture is process-wide: while one thread captures, another's launches and builds fail.
_lock = threading.RLock()
_progress = logging.getLogger("steelviz.compile")
_LOADED = re.compile(r"Module \S+ (\w{7}) load on device .*\((?:cached|compiled)\)")


class DamagedKernelError(SteelvizError):
    """It had no checksum yet. It has been removed, so another try compiles it anew."""


class CompileWatcher:
    """A `warp.Logger` that turns Warp's module log into progress, and passes on real trouble."""

    def __init__(self) -> None:
        self.compiled, self._counting = 0, threading.Lock()
        self.failed_load: tuple[str, BaseException] | None = None  # The module's hash, and what was raised.
        self._started, self._callers_error = time.monotonic(), sys.exception()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def debug(self, message: str) -> None:
        pass

    def info(self, message: str) -> None:
        if loaded := _LOADED.search(message):  # Warp also says so of a load that is failing.
            if (error := sys.exception()) in (None, self._callers_error):
                kernel_cache.seal(loaded[1])
            elif isinstance(error, Exception):
                self.failed_load = loaded[1], error
        if message.endswith("(compiled)"):
            self.count()

    def count(self) -> None:
        with self._counting:
            _announce_compiling()
            self.compiled += 1
            _progress.info("  %d compiled, %.0f s so far", self.compiled, self.seconds, extra={"transient": True})

    def warning(self, message: str, category: type[Warning] | None = None, stacklevel: int = 1) -> None:
        warnings.warn(message, category, stacklevel=stacklevel)

    def error(self, message: str) -> None:
        _progress.error("Warp: %s", message)


@contextlib.contextmanager
def warp_lock() -> Iterator[CompileWatcher]:
    """Warp's logger and log level are put back afterwards, for the user's own Warp code."""
    watcher = CompileWatcher()
    with _lock, wp.ScopedLogger(watcher), wp.ScopedLogLevel(wp.LOG_INFO), compiling_once():
        _start_warp()
        try:
            yield watcher
        except Exception as error:
            if watcher.failed_load is None or watcher.failed_load[1] not in (error, error.__cause__):
                raise
            module_hash, cause = watcher.failed_load
            kernel_cache.drop(module_hash)
            raise DamagedKernelError(
                f"Kernel module {module_hash} in {wp.config.kernel_cache_dir} could not be loaded ({cause}). "
                "Run again. If this comes back, delete that folder."
            ) from None
    if watcher.compiled:
        _progress.info("Compiled %d kernel module(s) in %.0f s.", watcher.compiled, watcher.seconds)


@functools.cache
def _announce_compiling() -> None:
    _progress.info("Compiling Newton's kernels. The first use on a machine takes about a minute; they are then kept.")


@functools.cache
def _start_warp() -> None:
    _init_quietly()
    kernel_cache.drop_damaged()


def _init_quietly() -> None:
    """Warp's native code complains of a missing CUDA driver on file descriptor 2, past any logger."""
    with tempfile.TemporaryFile() as caught:
        try:
            real_stderr = os.dup(2)
        except OSError:  # No standard error, so nothing to keep clean.
            wp.init()
            return
        os.dup2(caught.fileno(), 2)
        try:
            wp.init()
        finally:
            os.dup2(real_stderr, 2)
            os.close(real_stderr)
            caught.seek(0)
            lines = caught.read().decode(errors="replace").splitlines(keepends=True)
            sys.stderr.writelines(line for line in lines if "load the NVIDIA CUDA driver" not in line)
