"""Runs to a replay: poses at the frame rate, metrics at every step."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz_replay.errors import shown
from steelviz_replay.format import Replay, Steps, Variant, checked_fps, frame_count, nearest_samples, rounded_metrics
from steelviz_replay.provenance import new_replay
from steelviz_solver.metrics import DEFAULT_METRICS, Metric
from steelviz_solver.settings.declaration import plain

if TYPE_CHECKING:
    from steelviz_solver.run import Run

DEFAULT_FPS = 30


def replay_of(
    runs: Mapping[str, "Run"],
    *,
    fps: float = DEFAULT_FPS,
    metrics: Sequence[Metric] = DEFAULT_METRICS,
    script: Path | None = None,
) -> Replay:
    fps = checked_fps(fps)
    variants = [_variant(label, run, fps, metrics) for label, run in runs.items()]
    return new_replay(variants, fps=fps, device_name=next(iter(runs.values())).device, script=script)


def _variant(label: str, run: "Run", fps: float, metrics: Sequence[Metric]) -> Variant:
    frames = frame_count(float(run.time[-1]), fps)
    # Each frame shows the nearest real step: a blend of two steps could hide an overlap.
    steps = nearest_samples(run.time, np.arange(frames) / fps)
    is_even = np.allclose(np.diff(run.time), run.settings.dt, rtol=1e-6, atol=0)
    with np.errstate(all="ignore"):  # A run that blew up has a note that says so.
        series = {metric.name: metric.series(run) for metric in metrics}
        every_step = {name: values.astype(np.float32) for name, values in series.items()}
    return Variant(
        label=label,
        fps=fps,
        ghost=False,
        bodies=len(run._layout.bodies.names),
        frames=frames,
        poses=run._trajectory.poses[steps],
        shapes=run._layout.shapes(),
        metric=[rounded_metrics({name: float(values[step]) for name, values in series.items()}) for step in steps],
        awake=run._trajectory.awake[steps].astype(int).tolist() if run.settings.enable_sleeping else None,
        wall_s=round(run.wall_seconds, 3),
        overflow=run.overflow,
        body_names=run._layout.bodies.names,
        units={metric.name: metric.unit for metric in metrics},
        settings=run.settings.to_dict(defaults=True),
        parameters={name: _as_json(value) for name, value in run.parameters.items()},
        notes=list(run.notes),
        steps=Steps(
            dt=run.settings.dt,
            count=len(run.time),
            metric=every_step,
            time=None if is_even else run.time.astype(np.float32),
        ),
    )


def _as_json(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    is_json = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else shown(value)
