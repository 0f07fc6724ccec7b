"""MuJoCo as the reference: what it makes of an MJCF file."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mujoco


@contextlib.contextmanager
def mujoco_warnings() -> Iterator[list[str]]:
    """Left alone, MuJoCo prints them, and writes them to a file in the working folder."""
    said: list[str] = []
    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(said.append)
    try:
        yield said
    finally:
        mujoco.set_mju_user_warning(before)


def compiled(path: Path) -> Any:
    """Raises ValueError for a file that MuJoCo refuses."""
    with mujoco_warnings():
        return mujoco.MjModel.from_xml_path(str(path))


def has_mechanism(model: Any) -> bool:
    """Whether it has a joint other than a free one. Arenas, loose objects and files for including have none."""
    return bool((model.jnt_type != mujoco.mjtJoint.mjJNT_FREE).any())
