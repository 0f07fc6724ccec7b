"""Taking MuJoCo's warnings and errors in place of the terminal."""

import contextlib
from collections.abc import Iterator

import mujoco

from steelviz_solver.core.errors import SceneError


@contextlib.contextmanager
def captured_log() -> Iterator[list[str]]:
    """Left alone, MuJoCo prints its warnings and writes them to a file in the user's folder."""
    said: list[str] = []
    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: said.append(f"MuJoCo: {message.strip()}"))
    try:
        yield said
    except mujoco.FatalError as error:
        raise SceneError(f"MuJoCo cannot run this scene with these settings: {error}") from None
    finally:
        mujoco.set_mju_user_warning(before)
