"""Runs to a replay: poses at the frame rate, and metrics and states at the steps."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from steelviz_replay.errors import shown
from steelviz_replay.format import Replay, Steps, Variant, checked_fps, frame_count, nearest_samples, rounded_metrics
from steelviz_replay.provenance import new_replay
from steelviz_solver.health.examined_run import ExaminedRun
from steelviz_solver.replay_export.deformables import particles_of, rods_of
from steelviz_solver.replay_export.events import events_of
from steelviz_solver.replay_export.fixtures import conveyors_of, tethers_of
from steelviz_solver.replay_export.metrics import DEFAULT_METRICS, Metric
from steelviz_solver.replay_export.states import kept_steps, states_of
from steelviz_solver.replay_export.structure import structure_of
from steelviz_solver.replay_export.visuals import drawing_of
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.settings.declaration import plain

DEFAULT_FPS = 30


def replay_of(
    runs: Mapping[str, ExaminedRun],
    *,
    fps: float = DEFAULT_FPS,
    metrics: Sequence[Metric] = DEFAULT_METRICS,
    every_step: bool = False,
) -> Replay:
    fps = fps_for(runs.values(), fps)
    variants = [variant_of(label, run, fps, metrics, every_step) for label, run in runs.items()]
    return new_replay(variants, fps=fps, device_name=next(iter(runs.values())).device)


def fps_for(runs: Iterable[ExaminedRun], asked: float) -> float:
    """Where steps were left out, more frames than samples would only repeat those."""
    gaps = [run.settings.dt * every for run in runs if (every := record_of(run).keep_every) > 1]
    return min([checked_fps(asked), *(1 / gap for gap in gaps)])


def variant_of(
    label: str, run: ExaminedRun, fps: float, metrics: Sequence[Metric], every_step: bool = False
) -> Variant:
    record = record_of(run)
    frames = frame_count(float(run.time[-1]), fps)
    # Each frame shows the nearest real step: a blend of two steps could hide an overlap.
    steps = nearest_samples(run.time, np.arange(frames) / fps)
    is_even = np.allclose(np.diff(run.time), run.settings.dt, rtol=1e-6, atol=0)
    with np.errstate(all="ignore"):  # A run that blew up has a note that says so.
        series = {metric.name: metric.series(run) for metric in metrics}
        packed = {name: values.astype(np.float32) for name, values in series.items()}
        theory = {metric.name: metric.theory(run).astype(np.float32) for metric in metrics}
        events = events_of(run)
        peaks = [int(np.argmax(values)) for values in series.values()]
        marked = nearest_samples(run.time, np.array([event.time for event in events if event.fault]))
        kept = kept_steps(record, steps, [*peaks, *marked], every_step)
        states, structure = states_of(record, kept, every_step), structure_of(record, kept)
    at_each_step = Steps(
        dt=run.settings.dt,
        count=len(run.time),
        metric=packed,
        analytic={name: values for name, values in theory.items() if values.size},
        time=None if is_even else run.time.astype(np.float32),
    )
    drawing = drawing_of(record)
    return Variant(
        label=label,
        fps=fps,
        ghost=False,
        bodies=len(record.layout.bodies.names),
        frames=frames,
        poses=record.trajectory.poses[steps],
        shapes=drawing.shapes,
        visuals=drawing.visuals,
        metric=[rounded_metrics({name: float(values[step]) for name, values in series.items()}) for step in steps],
        awake=record.trajectory.awake[steps].astype(int).tolist() if run.settings.enable_sleeping else None,
        particles=particles_of(record, steps),
        rods=rods_of(record),
        tethers=tethers_of(record.layout),
        conveyors=conveyors_of(record),
        wall_s=round(run.wall_seconds, 3),
        overflow=run.overflow,
        body_names=record.layout.bodies.names,
        body_masses=[float(str(mass)) for mass in record.layout.mass],
        units={metric.name: metric.unit for metric in metrics},
        settings={key: each for key, each in run.settings.to_dict(defaults=True).items() if each != {}},
        parameters={name: _as_json(value) for name, value in run.parameters.items()},
        notes=[*map(str, run.notes), *drawing.notes],
        states=states,
        structure=structure,
        events=events,
        steps=at_each_step if record.keep_every == 1 else None,
    )


def _as_json(value: Any) -> Any:
    value = plain(value)
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    is_json = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else shown(value)
