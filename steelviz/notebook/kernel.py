"""Finding out whether we run in a notebook, without importing IPython where we do not."""

import sys
from typing import Any


def notebook_shell() -> Any:
    """The kernel's IPython shell, or None anywhere else."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


def in_notebook() -> bool:
    return notebook_shell() is not None


def display(item: object) -> None:
    from IPython import display as ipython_display

    ipython_display.display(item)
