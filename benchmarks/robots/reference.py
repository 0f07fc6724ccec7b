"""MuJoCo as the reference: what it makes of an MJCF file."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco

from steelviz_solver.engines.mujoco.log import captured_log


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Real files use deprecated attributes, of which MuJoCo warns in two ways."""
    with captured_log(), warnings.catch_warnings(action="ignore"):
        yield


def compiled(path: Path) -> Any:
    """Raises ValueError for a file that MuJoCo refuses."""
    with quietly():
        return mujoco.MjModel.from_xml_path(str(path))


def has_mechanism(model: Any) -> bool:
    """Whether it has a joint other than a free one. Arenas, loose objects and files for including have none."""
    return bool((model.jnt_type != mujoco.mjtJoint.mjJNT_FREE).any())
