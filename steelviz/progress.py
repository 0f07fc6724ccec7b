"""Shows the engine's word of compiling on standard error."""

import logging
import sys

from steelviz.notebook.kernel import in_notebook


class _ProgressHandler(logging.Handler):
    """Transient lines overwrite each other where the screen can do that."""

    _open_line = ""

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        line = f"\r{text:<{len(self._open_line)}}" if self._open_line else text
        stays_open = getattr(record, "transient", False) and (sys.stderr.isatty() or in_notebook())
        print(line, end="" if stays_open else "\n", file=sys.stderr, flush=True)
        self._open_line = text if stays_open else ""


def show_compile_progress() -> None:
    """A minute of silence looks like a hang, so this is on unless the program has set the logger up itself."""
    for logger in map(logging.getLogger, ("steelviz.compile", "steelviz.progress")):
        if not logger.handlers and logger.level == logging.NOTSET:
            logger.addHandler(_ProgressHandler())
            logger.setLevel(logging.INFO)
            logger.propagate = False
