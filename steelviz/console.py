"""Printing to a console or a pipe that is not UTF-8."""

import io
import sys


def escape_what_stdout_lacks() -> None:
    """As standard error does. On Windows a pipe has the system's code page, and any other character would raise."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors in ("strict", "surrogateescape"):
        sys.stdout.reconfigure(errors="backslashreplace")
