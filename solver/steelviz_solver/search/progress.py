"""Word of a search's progress, on the logger `steelviz.progress`."""

import logging
import time
from typing import Self

_log = logging.getLogger("steelviz.progress")
_INTERVAL = 2.0  # Seconds. A search that is over sooner says nothing.


class Progress:
    def __init__(self, title: str) -> None:
        self._title, self._last, self._has_spoken = title, "", False
        self._started = self._spoke = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def show(self, text: str) -> None:
        self._last = text
        if time.monotonic() - self._spoke > _INTERVAL:
            self._spoke, self._has_spoken = time.monotonic(), True
            _log.info("%s: %s", self._title, text, extra={"transient": True})

    def __exit__(self, *_: object) -> None:
        if self._has_spoken:
            _log.info("%s: %s, in %.0f s.", self._title, self._last, time.monotonic() - self._started)
