"""The state that a run starts from: MuJoCo's own at a keyframe."""

from typing import Any

import mujoco

from steelviz_replay.errors import shown
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import listed
from steelviz_solver.importers.mjcf.compiling import Compiled


def keyframe_of(compiled: Compiled, wanted: int | str | None) -> int | None:
    names = [compiled.model.key(number).name for number in range(compiled.model.nkey)]
    if wanted is None or (wanted == 0 and not names):
        return None
    for number, name in enumerate(names):
        if wanted in (number, name or None):
            return number
    there = listed([name or str(number) for number, name in enumerate(names)]) or "none"
    raise SceneError(f"{compiled.document.name} has no keyframe {shown(wanted)}. It has {there}.")


def start_state(compiled: Compiled, key: int | None) -> Any:
    data = mujoco.MjData(compiled.model)
    if key is not None:
        mujoco.mj_resetDataKeyframe(compiled.model, data, key)
        mujoco.mj_normalizeQuat(compiled.model, data.qpos)
    return data
