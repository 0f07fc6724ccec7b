"""A xacro file as the URDF that it expands to."""

import json
import os
import subprocess
import sys
from pathlib import Path

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_XACRO_SECONDS
from steelviz_solver.importers.xml_files import XmlDocument, read_xml

_SCRIPT = Path(__file__).with_name("run_xacro.py")


def expand_xacro(path: Path) -> tuple[XmlDocument, list[str]]:
    """With notes. Its expressions are Python, so they run in a process that can be bounded and ended."""
    if read_xml(path, is_text=False).root.tag != "robot":
        raise SceneError(f"{path} does not start with <robot>, so it is no URDF. Expand it with xacro first.")
    try:
        done = subprocess.run(
            [sys.executable, "-P", _SCRIPT, path.absolute()],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            # NumPy's threads would each take a share of the limit on memory.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            timeout=MAX_XACRO_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SceneError(
            f"{path} was still expanding at the limit of {MAX_XACRO_SECONDS} s. Look for an endless expression."
        ) from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:500]
        raise SceneError(f"xacro ended with the status {done.returncode} on {path}. {last_words}")
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise SceneError(answer["error"])
    document = read_xml(answer["text"], is_text=True)
    document.name, document.folder = f"{path}, as expanded", path.parent
    return document, answer["notes"]
