"""One variant of a `Recorder`, while it is being recorded."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.arrays import Floats
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.format import Particles, Variant, rounded_metrics
from steelviz_replay.newton_model import drawn_shapes, solver_options


class Take:
    """Call `frame` once a frame and `check` after the last. `Recorder.variant` makes these."""

    def __init__(
        self,
        label: str,
        model: Any,
        *,
        fps: float,
        ghost: bool,
        slot: int | None,
        scene: str | None,
        units: Mapping[str, str],
    ) -> None:
        self.label = str(label)
        self._model = model
        self._empty = Variant(
            label=self.label,
            fps=fps,
            ghost=bool(ghost),
            slot=None if slot is None else int(slot),
            scene=None if scene is None else str(scene),
            bodies=int(model.body_count),
            frames=0,
            poses=np.zeros(0, np.float32),
            shapes=drawn_shapes(model),
            metric=[],
            wall_s=0.0,
            overflow=False,
            body_names=[str(name) for name in model.body_label],
            body_masses=model.body_mass.numpy().tolist() if model.body_count else [],
            units=dict(units),
        )
        self._poses: list[Floats] = []
        self._awake: list[list[int]] = []
        self._particles: list[Floats] = []
        self._metric: list[dict[str, float | None]] = []
        self._overflow = False
        self._settings: dict[str, Any] | None = None
        self._started = self._last_frame_at = time.perf_counter()

    def frame(self, state: Any, awake: Any = None, particles: Any = None, **metrics: Any) -> None:
        """Record a `newton.State`. `awake` and `particles` are Warp arrays; metrics are numbers."""
        self.add(state, awake, particles, metrics)

    def add(self, state: Any, awake: Any, particles: Any, metrics: Mapping[str, Any]) -> None:
        """As `frame`, for metrics of any name."""
        numbers = {name: self._number(name, value) for name, value in metrics.items()}
        flags = None if awake is None else (copy_of(awake) != 0).astype(int).tolist()
        points = None if particles is None else copy_of(particles)
        self._check_like_earlier_frames("awake", flags, self._awake)
        self._check_like_earlier_frames("particles", points, self._particles)
        if flags is not None and len(flags) != self._empty.bodies:
            raise SteelvizError(
                f"{self.label!r}: awake= has {len(flags)} flags. Pass one for each of the {self._empty.bodies} bodies."
            )
        poses = copy_of(state.body_q) if self._empty.bodies else np.zeros((0, 7), np.float32)
        if len(poses) != self._empty.bodies:
            raise SteelvizError(f"{self.label!r}: this state is not of the model that the variant was given.")
        self._poses.append(poses)
        self._metric.append(rounded_metrics(numbers))
        if flags is not None:
            self._awake.append(flags)
        if points is not None:
            self._particles.append(points)
        self._last_frame_at = time.perf_counter()

    def check(self, solver: Any) -> None:
        """Note whether the solver dropped rows, and the options that it ran with."""
        self._settings = solver_options(solver)
        if hasattr(solver, "check_constraint_capacity"):  # Only Steel has rows to drop.
            try:
                solver.check_constraint_capacity()
            except RuntimeError:
                self._overflow = True

    def finished(self) -> Variant:
        """The frames so far."""
        recorded = {
            "frames": len(self._poses),
            "poses": np.array(self._poses, np.float32),
            "metric": self._metric,
            "awake": self._awake or None,
            "particles": self._particle_cloud() if self._particles else None,
            "wall_s": round(self._last_frame_at - self._started, 3),
            "overflow": self._overflow,
            "settings": self._settings,
        }
        return Variant.model_validate(dict(self._empty) | recorded)

    def _particle_cloud(self) -> Particles:
        model, count = self._model, len(self._particles[0])
        has_own_triangles = model.tri_count and count == model.particle_count
        return Particles(
            count=count,
            frames=np.array(self._particles),
            radius=float(str(model.particle_radius.numpy().max())) if model.particle_count else 0.0,
            tris=model.tri_indices.numpy().ravel().tolist() if has_own_triangles else None,
        )

    def _number(self, name: str, value: Any) -> float:
        try:
            return np.nan if value is None else float(np.asarray(value).item())
        except (TypeError, ValueError):
            raise SteelvizError(
                f"{self.label!r}: the metric {name!r} is {shown(value)}. Give one number a frame."
            ) from None

    def _check_like_earlier_frames(self, name: str, value: Any, earlier: list[Any]) -> None:
        size_before = len(earlier[0]) if earlier else None
        if self._poses and size_before != (None if value is None else len(value)):
            raise SteelvizError(
                f"{self.label!r}: {name}= differs in frame {len(self._poses)} from the frames before. "
                "Pass it in every frame, at one length, or in none."
            )


def copy_of(array: Any) -> Floats:
    # On the CPU, `numpy()` is a view of memory that the next step overwrites.
    return np.array(array.numpy() if hasattr(array, "numpy") else array, dtype=np.float32)
