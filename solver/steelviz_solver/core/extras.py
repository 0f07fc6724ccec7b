"""The commands that install what is optional."""

import sys


def pip_command(requirement: str) -> str:
    """It names this Python, because the `pip` on the path may well belong to another."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} -m pip install "{requirement}"'


def needs_extra(extra: str) -> str:
    """The end of a sentence. pip reads the extra from the installed steelviz, so it needs no checkout."""
    return f'needs the extra "{extra}". To install it, run: {pip_command(f"steelviz[{extra}]")}'
