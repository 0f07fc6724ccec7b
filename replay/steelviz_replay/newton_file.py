"""Opening what Newton's own `ViewerFile` recorded: a model, and its state at each frame."""

import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from steelviz_replay.errors import ReplayError, SteelvizError, reason_of
from steelviz_replay.files import PathLike, expanded
from steelviz_replay.format import FORMAT, Replay, checked_fps
from steelviz_replay.kept_worlds import AllWorlds
from steelviz_replay.newton_model import read_recording
from steelviz_replay.take import Take

_USUAL_FPS = 60.0
_COMMON_FPS = np.array([10, 20, 24, 25, 30, 40, 50, 60, 100, 120, 200, 240, 250, 400, 480, 500, 1000])


def is_newtons(data: object) -> bool:
    """For a JSON file's content."""
    return isinstance(data, dict) and "variants" not in data and {"model", "states"} <= _keys_of(data)


def is_binary(content: bytes) -> bool:
    """Newton's .bin is CBOR, in which a map starts with these three bits. No text does."""
    return bool(content) and content[0] >> 5 == 0b101


def _keys_of(data: dict[str, Any]) -> set[str]:
    items = data.get("items")
    return set(items if isinstance(items, dict) else data)


def load_newtons(path: PathLike, fps: float | None) -> Replay:
    try:
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            return _replay_of(*read_recording(expanded(path)), Path(path).stem, fps, said)
    except SteelvizError:
        raise
    except Exception as error:  # Newton's reader checks nothing, and so fails in any way.
        raise ReplayError(
            f"{path} cannot be read as a recording of Newton's ViewerFile ({reason_of(error)[:200]}). "
            "Copy it again, or record it again with this version of Newton."
        ) from None


def _replay_of(model: Any, frames: list[dict[str, Any]], label: str, fps: float | None, said: list[Any]) -> Replay:
    if not (frames and model.body_count + model.particle_count):
        raise ValueError("it has no frame, or nothing that moves")
    states = [SimpleNamespace(**frame) for frame in frames]
    notes = []
    if fps is None:
        measured = _measured_fps(model, states)
        fps, source = measured or _USUAL_FPS, "measured from its speeds" if measured else "assumed"
        notes.append(f"Newton's recording has no times. Its {fps:g} frames a second were {source}; sv.load takes fps=.")
    take = Take(label, AllWorlds(model), fps=checked_fps(fps), ghost=False, slot=None, scene=None, units={})
    for state in states:
        take.add(state, None, state.particle_q if model.particle_count else None, {})
    variant = take.finished()
    notes += dict.fromkeys(str(each.message) for each in said if each.category is UserWarning)
    variant = variant.model_copy(update={"notes": [*notes, *variant.notes], "wall_s": 0.0})
    unknown: dict[str, Any] = dict.fromkeys(("script", "script_sha256", "newton_version", "warp_version", "gpu"), "")
    return Replay(format=FORMAT, fps=variant.fps, variants=[variant], **unknown)


@np.errstate(all="ignore")
def _measured_fps(model: Any, states: list[Any]) -> float | None:
    """From how far the bodies' centres of mass get in a frame, at the velocities that they have."""
    if len(states) < 2 or not model.body_count:
        return None
    poses, twists = (np.array([getattr(each, name).numpy() for each in states]) for name in ("body_q", "body_qd"))
    axes, center = poses[..., 3:6], model.body_com.numpy()
    centers = poses[..., :3] + center + 2 * np.cross(axes, np.cross(axes, center) + poses[..., 6:] * center)
    # A step moves a body at the velocity that it ends with, and a frame of many steps at about the mean of the two.
    ends, changes = twists[1:, :, :3], np.diff(twists[..., :3], axis=0)
    speeds = np.linalg.norm(ends - changes / 2, axis=-1)
    is_steady = (speeds > 0.01) & (np.linalg.norm(changes, axis=-1) < 0.2 * speeds)
    rates = (speeds / np.linalg.norm(np.diff(centers, axis=0), axis=-1))[is_steady]
    if not (len(rates) and 1 <= (rate := float(np.median(rates))) <= 10_000):
        return None
    nearest = _COMMON_FPS[np.argmin(np.abs(np.log(_COMMON_FPS / rate)))]
    return float(nearest if abs(nearest / rate - 1) < 0.08 else f"{rate:.2g}")
