"""A Newton viewer that records any Newton program."""

import math
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import newton
import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, check_writable
from steelviz_replay.format import Replay, checked_fps, frame_count, nearest_samples
from steelviz_replay.kept_worlds import AllWorlds, Worlds, checked_worlds, kept_of
from steelviz_replay.long_recordings import Forecast, frame_bytes, save_recording
from steelviz_replay.provenance import new_replay
from steelviz_replay.snapshots import ContactsCopy, copy_of
from steelviz_replay.take import Take

_FPS_WITHOUT_A_CLOCK = 60.0


class ReplayViewer(newton.viewer.ViewerNull):  # type: ignore[misc]
    """Use it in place of any Newton viewer. Each `set_model` starts a variant, and `log_scalar` gives metrics.

    Args:
        path: Where `close` writes the replay.
        seconds: When `is_running` turns false, by the time that the program gives to `begin_frame`.
        fps: The replay's frame rate. The default is the program's own.
        worlds: How many of a model's worlds to record, or a list of their numbers. The default is all.
    """

    def __init__(
        self, path: PathLike | None = None, *, seconds: float = 5.0, fps: float | None = None, worlds: Worlds = None
    ) -> None:
        super().__init__()
        if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
            raise SteelvizError(f"seconds must be a positive number; got {seconds!r}.")
        self._path, self._seconds, self._fps = path, seconds, None if fps is None else checked_fps(fps)
        if path is not None:
            check_writable(path)
        self._worlds, self._forecast = checked_worlds(worlds), Forecast("ReplayViewer")
        self._takes: list[tuple[AllWorlds, list[SimpleNamespace]]] = []
        self._state: Any = None
        self._contacts: ContactsCopy | None = None
        self._scalars: dict[str, Any] = {}

    def set_model(self, model: Any, *args: Any, **kwargs: Any) -> None:
        super().set_model(model, *args, **kwargs)
        self._state, self._contacts, self._scalars = None, None, {}
        if model is not None:
            self._takes.append((kept_of(model, self._worlds), []))

    def begin_frame(self, time: float) -> None:
        self.time = time

    def log_state(self, state: Any) -> None:
        if not self._takes:
            raise SteelvizError("The viewer has no model. Call viewer.set_model(model) before log_state.")
        kept = self._takes[-1][0]
        self._state = SimpleNamespace(
            state=kept.state(state),
            particles=copy_of(kept.rows("particle", state.particle_q)) if kept.model.particle_count else None,
        )

    def log_contacts(self, contacts: Any, state: Any, *, observables: Any = None) -> None:
        kept = self._takes[-1][0] if self._takes else None
        if kept is not None and kept.model.body_count and getattr(contacts, "rigid_contact_max", 0):
            self._contacts = kept.contacts(state, contacts, observables)

    def log_scalar(self, name: str, value: Any, **_: Any) -> None:
        self._scalars[name] = float(value)

    def end_frame(self) -> None:
        super().end_frame()
        if self._state is not None:
            self._takes[-1][1].append(
                SimpleNamespace(
                    **vars(self._state), contacts=self._contacts, time=float(self.time), metrics=dict(self._scalars)
                )
            )
            self._foresee(*self._takes[-1])
        self._contacts = None

    def is_running(self) -> bool:
        frames = self._takes[-1][1] if self._takes else []
        if len(frames) > 1 and frames[-1].time > frames[0].time:
            return bool(frames[-1].time < self._seconds - 1e-9)
        return bool(self.frame_count <= self._seconds * _FPS_WITHOUT_A_CLOCK)

    def close(self) -> None:
        if self._path is not None:
            self.save(self._path)

    def save(self, path: PathLike) -> Path:
        return save_recording(self._thinned, path, self._forecast.bytes)[1]

    def replay(self) -> Replay:
        """What has been recorded so far."""
        return self._thinned(1)

    def _foresee(self, kept: AllWorlds, frames: list[SimpleNamespace]) -> None:
        last = frames[-1]
        gap = (last.time - frames[0].time) / max(1, len(frames) - 1)
        share = min(1, self._fps * gap) if self._fps and gap > 0 else 1  # Of the frames, that the replay keeps.
        self._forecast.planned = round((self._seconds - frames[0].time) / gap) + 1 if gap > 0 else 0
        size = share * frame_bytes(last.state, last.particles, last.contacts)
        self._forecast.count(size, len(frames), kept.model.world_count)

    def _thinned(self, stride: int) -> Replay:
        takes = [(kept, frames) for kept, frames in self._takes if frames]
        if not takes:
            raise SteelvizError("Nothing was recorded. Call begin_frame, log_state and end_frame for each frame.")
        labels = ["run"] if len(takes) == 1 else [f"run {number + 1}" for number in range(len(takes))]
        variants = [self._take(label, *take).thinned(stride) for label, take in zip(labels, takes, strict=True)]
        return new_replay(variants, fps=variants[0].fps, device_name=takes[0][0].model.device.name)

    def _take(self, label: str, kept: AllWorlds, frames: list[SimpleNamespace]) -> Take:
        times = np.array([frame.time for frame in frames]) - frames[0].time
        if len(frames) == 1 or not times[-1] or (np.diff(times) < 0).any():  # The clock stands still, or was reset.
            times = np.arange(len(frames)) / _FPS_WITHOUT_A_CLOCK
        gaps = np.diff(np.unique(times))
        fps = self._fps or (round(1 / float(np.median(gaps)), 6) if len(gaps) else _FPS_WITHOUT_A_CLOCK)
        take = Take(label, kept, fps=fps, ghost=False, slot=None, scene=None, units={})
        for index in nearest_samples(times, np.arange(frame_count(times[-1], fps)) / fps):
            frame = frames[index]
            take.add(frame.state, None, frame.particles, frame.metrics, frame.contacts)
        return take
