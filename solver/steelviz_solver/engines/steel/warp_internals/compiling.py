"""Compiling each kernel module once among all processes, and some ahead of time on other threads.

Warp compiles a module when it is first launched. It has no lock on its cache, and no public way to compile into that
without also loading.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import filelock
import warp as wp

_compile = wp.Module._compile
_BLOCK_ON_CPU = 1


@contextlib.contextmanager
def compiling_once() -> Iterator[None]:
    """Meanwhile, whoever wants a module that another is compiling waits for it."""
    usual, wp.Module._compile = wp.Module._compile, _compile_or_wait
    try:
        yield
    finally:
        wp.Module._compile = usual


@contextlib.contextmanager
def compiling_ahead(names: Sequence[str], threads: int, on_compiled: Callable[[], None]) -> Iterator[None]:
    """For the CPU, in this order. What these threads fail at, or do not get to, is compiled at its launch as usual."""

    def work(module: Any, lock: filelock.BaseFileLock) -> None:
        with lock.acquire(blocking=False):  # If another has it, the next module is a better use of this thread.
            if _compile(module, wp.get_device("cpu"), options=module.resolved_options[_BLOCK_ON_CPU]):
                on_compiled()

    pool = ThreadPoolExecutor(threads, "steelviz compiler")
    try:
        for module in map(wp.get_module, names):
            pool.submit(work, module, _lock_of(module.get_module_identifier(_BLOCK_ON_CPU)))
        yield
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _compile_or_wait(module: Any, device: Any = None, folder: Any = None, *others: Any, **options: Any) -> bool:
    with contextlib.ExitStack() as stack:
        if folder is not None and not Path(folder).exists():
            with contextlib.suppress(OSError, NotImplementedError):  # Without locks, the work is only done twice.
                stack.enter_context(_lock_of(Path(folder).name))
        return bool(_compile(module, device, folder, *others, **options))


def _lock_of(identifier: str) -> filelock.BaseFileLock:
    """The system lets go of it when its process ends, however that happens."""
    return filelock.FileLock(Path(wp.config.kernel_cache_dir, "locks", identifier))
