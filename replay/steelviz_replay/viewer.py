"""A Newton viewer that records any Newton program."""

import math
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import newton
import numpy as np

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay, Variant, checked_fps, frame_count, nearest_samples
from steelviz_replay.provenance import new_replay
from steelviz_replay.snapshots import ContactsCopy, StateCopy, copy_of
from steelviz_replay.take import Take

_FPS_WITHOUT_A_CLOCK = 60.0


class ReplayViewer(newton.viewer.ViewerNull):  # type: ignore[misc]
    """Use it in place of any Newton viewer. Each `set_model` starts a variant, and `log_scalar` gives metrics.

    Args:
        path: Where `close` writes the replay.
        seconds: When `is_running` turns false, by the time that the program gives to `begin_frame`.
        fps: The replay's frame rate. The default is the program's own.
    """

    def __init__(self, path: PathLike | None = None, *, seconds: float = 5.0, fps: float | None = None) -> None:
        super().__init__()
        if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
            raise SteelvizError(f"seconds must be a positive number; got {seconds!r}.")
        self._path, self._seconds, self._fps = path, seconds, None if fps is None else checked_fps(fps)
        self._takes: list[tuple[Any, list[SimpleNamespace]]] = []
        self._state: Any = None
        self._contacts: ContactsCopy | None = None
        self._scalars: dict[str, Any] = {}

    def set_model(self, model: Any, *args: Any, **kwargs: Any) -> None:
        super().set_model(model, *args, **kwargs)
        self._state, self._contacts, self._scalars = None, None, {}
        if model is not None:
            self._takes.append((model, []))

    def begin_frame(self, time: float) -> None:
        self.time = time

    def log_state(self, state: Any) -> None:
        if not self._takes:
            raise SteelvizError("The viewer has no model. Call viewer.set_model(model) before log_state.")
        model = self._takes[-1][0]
        self._state = SimpleNamespace(
            state=StateCopy.of(state),
            particles=copy_of(state.particle_q) if model.particle_count else None,
        )

    def log_contacts(self, contacts: Any, state: Any, *, observables: Any = None) -> None:
        model = self._takes[-1][0] if self._takes else None
        if model is not None and model.body_count and getattr(contacts, "rigid_contact_max", 0):
            self._contacts = ContactsCopy.of(model, state, contacts, observables)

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
        return self.replay().save(path)

    def replay(self) -> Replay:
        """What has been recorded so far."""
        takes = [(model, frames) for model, frames in self._takes if frames]
        if not takes:
            raise SteelvizError("Nothing was recorded. Call begin_frame, log_state and end_frame for each frame.")
        labels = ["run"] if len(takes) == 1 else [f"run {number + 1}" for number in range(len(takes))]
        variants = [self._variant(label, *take) for label, take in zip(labels, takes, strict=True)]
        return new_replay(variants, fps=variants[0].fps, device_name=takes[0][0].device.name)

    def _variant(self, label: str, model: Any, frames: list[SimpleNamespace]) -> Variant:
        times = np.array([frame.time for frame in frames]) - frames[0].time
        if len(frames) == 1 or not times[-1] or (np.diff(times) < 0).any():  # The clock stands still, or was reset.
            times = np.arange(len(frames)) / _FPS_WITHOUT_A_CLOCK
        gaps = np.diff(np.unique(times))
        fps = self._fps or (round(1 / float(np.median(gaps)), 6) if len(gaps) else _FPS_WITHOUT_A_CLOCK)
        take = Take(label, model, fps=fps, ghost=False, slot=None, scene=None, units={})
        for index in nearest_samples(times, np.arange(frame_count(times[-1], fps)) / fps):
            frame = frames[index]
            take.add(frame.state, None, frame.particles, frame.metrics, frame.contacts)
        return take.finished()
