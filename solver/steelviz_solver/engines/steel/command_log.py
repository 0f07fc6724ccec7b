"""Every command since a run's start, of which only the latest stay in memory."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any

Entry = tuple[Callable[..., None], tuple[Any, ...]]
_BYTES_IN_MEMORY, _BYTES_AN_ENTRY = 4_000_000, 300


class CommandLog:
    def __init__(self) -> None:
        self._latest: list[Entry] = []
        self._size = self._batches = 0
        self._file: IO[bytes] | None = None

    def add(self, command: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self._latest.append((command, arguments))
        self._size += _BYTES_AN_ENTRY + sum(getattr(each, "nbytes", 0) for each in arguments)
        if self._size > _BYTES_IN_MEMORY:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="steelviz-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            pickle.dump(self._latest, self._file)
            self._latest, self._size, self._batches = [], 0, self._batches + 1

    def __iter__(self) -> Iterator[Entry]:
        """Nothing is added after this."""
        if self._file:
            self._file.seek(0)
            for _ in range(self._batches):
                yield from pickle.load(self._file)
        yield from self._latest
