"""Steel's run and MuJoCo's motion as one replay, in which they play overlaid."""

import numpy as np

from steelviz_replay.format import Event, Replay, frame_count, nearest_samples
from steelviz_replay.provenance import new_replay
from steelviz_solver.core.arrays import Array
from steelviz_solver.importers.mjcf.reference import Motion
from steelviz_solver.replay_export.metrics import Metric
from steelviz_solver.replay_export.variants import DEFAULT_FPS, variant_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.crosscheck.parting import Parting, Parts


def overlay_of(run: Run, ours: tuple[Array, Array], theirs: Motion, parts: Parts, parting: Parting | None) -> Replay:
    name, unit, series = _charted(ours, (theirs.poses, theirs.positions), parts, parting)
    steel, mujoco = (
        variant_of(label, run, DEFAULT_FPS, [Metric(name, unit, lambda _, values=values: values)])  # type: ignore[misc]
        for label, values in zip(("Steel", "MuJoCo"), series, strict=True)
    )
    rows = nearest_samples(run.time, np.arange(frame_count(float(run.time[-1]), DEFAULT_FPS)) / DEFAULT_FPS)
    poses = mujoco.poses.copy()
    poses[:, [run.names.index(body) for body in parts.bodies]] = theirs.poses[rows]
    # Only its poses and its chart are MuJoCo's own.
    bare = {"states": None, "settings": None, "awake": None, "events": [], "notes": list(theirs.said), "wall_s": 0.0}
    marks = [Event(time=parting.time, label="Steel and MuJoCo part")] if parting else []
    variants = [
        steel.model_copy(update={"events": [*marks, *steel.events], "notes": []}),
        mujoco.model_copy(update={"poses": poses, **bare}),
    ]
    replay = new_replay(variants, fps=DEFAULT_FPS, device_name=run.device)
    return replay.model_copy(update={"opening": replay.opening.but(None, None, overlay=True)})


def _charted(
    ours: tuple[Array, Array], theirs: tuple[Array, Array], parts: Parts, parting: Parting | None
) -> tuple[str, str, list[Array]]:
    """The joint or the coordinate at which they part; if they agree, the coordinate that moves most."""
    if parting and parting.kind == "joint":
        unit = "m" if parts.is_linear[parting.index] else "rad"
        return parts.axes[parting.index], unit, [positions[:, parting.index] for _, positions in (ours, theirs)]
    spans = np.ptp(theirs[0][..., :3], axis=0)
    if parting:
        spans = (
            np.nan_to_num(np.abs(ours[0] - theirs[0])[..., :3].max(axis=0))
            * (np.arange(len(spans)) == parting.index)[:, None]
        )
    body, axis = np.unravel_index(spans.argmax(), spans.shape)
    return f"{parts.bodies[body]} {'xyz'[axis]}", "m", [poses[:, body, axis] for poses, _ in (ours, theirs)]
