"""Starting JupyterLab on the notebooks."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote


def serve(folder: Path, first_notebook: Path, arguments: Sequence[str]) -> None:
    """Run JupyterLab until it is stopped, and compile the kernels meanwhile."""
    from jupyterlab.labapp import LabApp

    # -P keeps the user's own modules off the path. A session of its own spares it the terminal's Ctrl-C.
    # Progress and errors go to standard error. The rest is what Steel's kernels say about the lessons.
    command = [sys.executable, "-P", "-m", "steelviz", "warmup"]
    warmup = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        LabApp.launch_instance(argv=jupyter_arguments(folder, first_notebook, arguments))
    finally:
        warmup.terminate()
        warmup.wait()


def jupyter_arguments(folder: Path, first_notebook: Path, given: Sequence[str]) -> list[str]:
    """Ours, unless the user gave the same option: Jupyter refuses one that comes twice."""
    ours = {
        ("--ServerApp.ip", "--ip"): "127.0.0.1",
        ("--ServerApp.root_dir", "--notebook-dir"): str(folder.resolve()),
        ("--LabApp.default_url",): f"/lab/tree/{quote(first_notebook.name)}",
    }
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # As in most containers.
        ours["--ServerApp.allow_root", "--allow-root"] = "True"
    named = {argument.partition("=")[0] for argument in given}
    return [*(f"{names[0]}={value}" for names, value in ours.items() if named.isdisjoint(names)), *given]
