"""One variant of a `Recorder`, while it is being recorded."""

import copy
import time
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.arrays import Floats
from steelviz_replay.blow_ups import blow_ups
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.format import Particles, Variant, rounded_metrics
from steelviz_replay.kept_worlds import AllWorlds
from steelviz_replay.long_recordings import Forecast, fixed_bytes, frame_bytes
from steelviz_replay.model_structure import COMMANDS, model_structure
from steelviz_replay.newton_looks import drawing_of
from steelviz_replay.newton_model import body_worlds, joints_of, solver_options
from steelviz_replay.slips import packed_slips
from steelviz_replay.snapshots import ContactsCopy, StateCopy, copy_of
from steelviz_replay.states import BODY_COLUMNS, CONTACT_COLUMNS, MAX_NUMBERS, States, deflated
from steelviz_replay.structure import Structure


class Take:
    """Call `frame` once a frame and `check` after the last. `Recorder.variant` makes these."""

    def __init__(
        self,
        label: str,
        kept: AllWorlds,
        *,
        fps: float,
        ghost: bool,
        slot: int | None,
        scene: str | None,
        units: Mapping[str, str],
        forecast: Forecast | None = None,
    ) -> None:
        self.label = str(label)
        self._kept, self._forecast = kept, forecast
        self._model = model = kept.model
        drawing = drawing_of(model)
        self._empty = Variant(
            label=self.label,
            fps=fps,
            ghost=bool(ghost),
            slot=None if slot is None else int(slot),
            scene=None if scene is None else str(scene),
            bodies=int(model.body_count),
            frames=0,
            poses=np.zeros(0, np.float32),
            shapes=drawing.shapes,
            visuals=drawing.visuals,
            notes=[*kept.notes, *drawing.notes],
            metric=[],
            wall_s=0.0,
            overflow=False,
            body_names=[str(name) for name in model.body_label],
            body_masses=model.body_mass.numpy().tolist() if model.body_count else [],
            body_worlds=body_worlds(model),
            units=dict(units),
        )
        if forecast:
            forecast.bytes += fixed_bytes(self._empty)
        self._states: list[StateCopy] = []
        self._contacts: list[ContactsCopy | None] = []
        self._commands: list[list[Floats]] = []
        self._awake: list[list[int]] = []
        self._particles: list[Floats] = []
        self._metric: list[dict[str, float | None]] = []
        self._overflow = False
        self._settings: dict[str, Any] | None = None
        self._started = self._last_frame_at = time.perf_counter()

    def frame(self, state: Any, awake: Any = None, particles: Any = None, **metrics: Any) -> None:
        """Record a `newton.State`. `awake` and `particles` are Warp arrays; metrics are numbers.

        `contacts=` also takes the `newton.Contacts`, and then `observables=` the solver's, which have their forces.
        `control=` takes the `newton.Control`, which has the joints' targets and efforts.
        """
        contacts = None
        control = metrics.pop("control") if hasattr(metrics.get("control"), "joint_f") else None
        if hasattr(metrics.get("contacts"), "rigid_contact_count"):  # A number of that name is a metric.
            contacts = self._kept.contacts(state, metrics.pop("contacts"), metrics.pop("observables", None))
        kept = self._kept
        self.add(kept.state(state), kept.rows("body", awake), kept.rows("particle", particles), metrics, contacts)
        arrays = [getattr(control, name, None) for name in COMMANDS]
        if all(each is not None for each in arrays):
            self._commands.append([copy_of(kept.commands(each)) for each in arrays])
        if self._forecast:
            size = frame_bytes(self._states[-1], self._particles[-1] if self._particles else None, contacts)
            self._forecast.count(size, len(self._states), self._model.world_count)

    def add(
        self, state: Any, awake: Any, particles: Any, metrics: Mapping[str, Any], contacts: ContactsCopy | None = None
    ) -> None:
        """As `frame`, for metrics of any name, and for arrays that have only the worlds that are kept."""
        numbers = {name: self._number(name, value) for name, value in metrics.items()}
        flags = None if awake is None else (copy_of(awake) != 0).astype(int).tolist()
        points = None if particles is None else copy_of(particles)
        self._check_like_earlier_frames("awake", flags, self._awake)
        self._check_like_earlier_frames("particles", points, self._particles)
        if flags is not None and len(flags) != self._empty.bodies:
            raise SteelvizError(
                f"{self.label!r}: awake= has {len(flags)} flags. Pass one for each of the {self._empty.bodies} bodies."
            )
        copied = StateCopy.of(state)
        if self._empty.bodies and (copied.body_q is None or len(copied.body_q) != self._empty.bodies):
            raise SteelvizError(f"{self.label!r}: this state is not of the model that the variant was given.")
        self._states.append(copied)
        self._contacts.append(contacts)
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
        poses, twists = self._stacked("body_q"), self._stacked("body_qd")
        coordinates = {} if poses is None else self._coordinates(poses, twists)
        recorded = {
            "frames": len(self._states),
            "poses": self._empty.poses if poses is None else poses,
            "joints": joints_of(self._model, *coordinates.values()) if coordinates else None,
            "structure": None if poses is None else self._structure(coordinates),
            "frame_states": None if poses is None else self._frame_states(poses, twists),
            "metric": self._metric,
            "awake": self._awake or None,
            "particles": self._particle_cloud() if self._particles else None,
            "wall_s": round(self._last_frame_at - self._started, 3),
            "overflow": self._overflow,
            "settings": self._settings,
        }
        variant = Variant.model_validate(dict(self._empty) | recorded)
        return variant.model_copy(update={"events": blow_ups(variant, twists)})

    def thinned(self, stride: int) -> Variant:
        """With every `stride`th of the frames so far."""
        other, empty = copy.copy(self), self._empty
        for name in ("_states", "_contacts", "_awake", "_particles", "_metric"):
            setattr(other, name, getattr(self, name)[::stride])
        other._commands = self._commands[::stride] if len(self._commands) == len(self._states) else []
        notes = [f"Only one frame in {stride} was kept, so that the file is not too large to open."] * (stride > 1)
        other._empty = empty.model_copy(update={"fps": empty.fps / stride, "notes": [*empty.notes, *notes]})
        return other.finished()

    def _stacked(self, name: str) -> Floats | None:
        """One array of the states, if every frame has it."""
        arrays = [getattr(state, name) for state in self._states]
        return np.array(arrays) if self._empty.bodies and arrays and all(each is not None for each in arrays) else None

    def _coordinates(self, poses: Floats, twists: Floats | None) -> dict[str, Floats]:
        positions, velocities = self._stacked("joint_q"), self._stacked("joint_qd")
        if positions is None or velocities is None or not self._model.joint_count:
            return {}
        # Solvers such as XPBD move the bodies, and leave the joints' coordinates as they were at the start.
        is_stale = twists is not None and (positions == positions[0]).all() and (poses != poses[0]).any()
        if twists is not None and is_stale and joints_of(self._model, positions, velocities):
            positions, velocities = self._kept.coordinates_from_bodies(poses, twists)
        return {"joint_q": positions, "joint_qd": velocities}

    def _structure(self, history: dict[str, Floats]) -> Structure:
        model, frames = self._model, len(self._states)
        if len(self._commands) == frames:
            history = history | dict(zip(COMMANDS, map(np.array, zip(*self._commands, strict=True)), strict=True))
        time, labels = np.arange(frames) / self._empty.fps, list(map(str, model.joint_label))
        return model_structure(lambda name: getattr(model, name).numpy(), labels, time, history, self._settings or {})

    def _frame_states(self, poses: Floats, twists: Floats | None) -> States | None:
        """Only contacts are worth a second copy of the poses."""
        frames, bodies, _ = poses.shape
        if not any(self._contacts):
            return None
        contacts = [each or ContactsCopy.unknown(bodies) for each in self._contacts]
        counts = [len(each.table) for each in contacts]
        if max(frames * bodies * BODY_COLUMNS, sum(counts) * CONTACT_COLUMNS) > MAX_NUMBERS:
            warnings.warn(f"{self.label!r} is too large to keep its contacts. Record fewer frames.", stacklevel=2)
            return None
        columns = [
            poses,
            np.full((frames, bodies, 6), np.nan) if twists is None else twists,
            np.array([each.forces for each in contacts]),
            np.array([each.penetrations for each in contacts])[..., None],
            np.array(self._awake or np.full((frames, bodies), np.nan))[..., None],
        ]
        return States(
            time=np.arange(frames, dtype=np.float32) / np.float32(self._empty.fps),
            bodies=deflated(np.concatenate(columns, axis=-1, dtype=np.float32)),
            contact_counts=counts,
            contacts=deflated(np.concatenate([each.table for each in contacts])),
            contacts_left_out=not all(each.is_whole for each in contacts),
            slips=packed_slips(np.concatenate([each.slips for each in contacts])),
        )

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
        if self._states and size_before != (None if value is None else len(value)):
            raise SteelvizError(
                f"{self.label!r}: {name}= differs in frame {len(self._states)} from the frames before. "
                "Pass it in every frame, at one length, or in none."
            )
