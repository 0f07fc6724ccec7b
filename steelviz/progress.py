"""Shows word of compiling, of long runs and of the doctor's trials: on standard error, or in the notebook."""

import html
import logging
import sys
from typing import Any

from steelviz.notebook.kernel import in_notebook


class _ProgressHandler(logging.Handler):
    """Transient lines overwrite each other where the screen can do that."""

    _open_line = ""
    _output: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "commentary") and in_notebook():
            self._show(record.commentary, is_over=getattr(record, "is_last", False))
            return
        text = record.getMessage()
        line = f"\r{text:<{len(self._open_line)}}" if self._open_line else text
        stays_open = getattr(record, "transient", False) and (sys.stderr.isatty() or in_notebook())
        print(line, end="" if stays_open else "\n", file=sys.stderr, flush=True)
        self._open_line = text if stays_open else ""

    def _show(self, lines: list[str], *, is_over: bool) -> None:
        from IPython.display import DisplayHandle

        summary, told = (
            (lines[-1], lines[:-1])
            if is_over
            else ("The doctor is at work. Interrupt it to keep its best so far.", lines)
        )
        items = "".join(f"<li>{html.escape(line)}</li>" for line in told)
        markup = (
            f"<details{' open' * (not is_over)}><summary>{html.escape(summary)}</summary><ul>{items}</ul></details>"
        )
        bundle = {
            "text/html": f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>',
            "text/plain": "\n".join(lines),
        }
        if len(lines) == 1:
            self._output = DisplayHandle()
            self._output.display(bundle, raw=True)
        elif self._output:
            self._output.update(bundle, raw=True)


def show_compile_progress() -> None:
    """A minute of silence looks like a hang, so this is on unless the program has set the logger up itself."""
    for logger in map(logging.getLogger, ("steelviz.compile", "steelviz.progress")):
        if not logger.handlers and logger.level == logging.NOTSET:
            logger.addHandler(_ProgressHandler())
            logger.setLevel(logging.INFO)
            logger.propagate = False
