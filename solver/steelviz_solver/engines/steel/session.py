"""The engine's entry points, and a run in progress whose capacities grow until nothing is dropped."""

import contextlib
import functools
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import warp as wp

from steelviz_replay.newton_model import find_device
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.notes import Note, newton_note
from steelviz_solver.core.pacing import Pace, interrupt_held, interruptibly
from steelviz_solver.core.progress import RunProgress
from steelviz_solver.engines.engine import ModelEdit
from steelviz_solver.engines.steel.capacities import first_guess, grown, overflow_messages
from steelviz_solver.engines.steel.command_log import CommandLog
from steelviz_solver.engines.steel.cuda import is_capturing
from steelviz_solver.engines.steel.first_use import compile_collision, solver_compiling
from steelviz_solver.engines.steel.gap_cost import gap_notes
from steelviz_solver.engines.steel.model import build_model, set_body_settings
from steelviz_solver.engines.steel.recording import BATCH
from steelviz_solver.engines.steel.shards import Shard, most_shards
from steelviz_solver.engines.steel.stepper import Stepper
from steelviz_solver.engines.steel.warp_internals.log import CompileWatcher, DamagedKernelError, warp_lock
from steelviz_solver.plan.request import Request
from steelviz_solver.results.trajectory import Layout, Outcome, Trajectory
from steelviz_solver.settings import Settings
from steelviz_solver.settings.resolve import refuse_cuda_only, without_cuda_only
from steelviz_solver.spec.data import CommandKind

_WORTH_SPLITTING = 16  # Steps.
_Result = TypeVar("_Result")


def is_busy() -> bool:
    with warp_lock():
        return is_capturing()


def uses_gpu(device: str | None) -> bool:
    with warp_lock():
        return bool(find_device(device).is_cuda)


def check(request: Request, device: str | None) -> None:
    if is_busy():
        raise SceneError("A Warp graph capture is open, and would take in this run's kernels. End the capture first.")
    if uses_gpu(device):
        return
    if not request.settings.isaaclab:
        refuse_cuda_only(request.settings)
    for body in request.contents.bodies.values():
        if any(geom.sdf for geom in body.geoms):
            raise SceneError(
                f'Mesh {body.name!r}: collision="sdf" needs a CUDA GPU, and this run is on the CPU. '
                'Use "decompose" or "mesh", or run with device="cuda".'
            )


def start(request: Request, device: str | None, *, expected_steps: int) -> "SteelSession":
    faults = set()
    while True:
        try:
            return SteelSession(request, device, expected_steps)
        except DamagedKernelError as error:
            if str(error) in faults:
                raise
            faults.add(str(error))


class SteelSession:
    """Keeps every command since the start. After an overflow it plays them into a roomier solver, so that the
    caller, and a controller, never see a step that lacked rows."""

    _pace: Pace
    _progress: RunProgress

    def __init__(self, request: Request, device: str | None, expected_steps: int) -> None:
        self._expected_steps, self._episode = expected_steps, 0
        self.notes: tuple[Note, ...] = ()
        self._commands = CommandLog()
        self._capacities: dict[str, int] = {}
        with warp_lock():
            self._device = find_device(device)
        self._request, self._replaced = self._for_the_device(request)
        self._begin(rebuild=True)

    @property
    def settings(self) -> Settings:
        return self._stepper.settings

    @property
    def layout(self) -> Layout:
        return self._stepper.layout

    @property
    def time(self) -> float:
        return self._stepper.clock.now

    @property
    def steps_done(self) -> int:
        return self._stepper.steps_done

    def advance(self, steps: int, dt: float) -> None:
        if self._pace.may_be_slow:
            with self._locked():  # Waits for a step that Ctrl-C left running.
                pass
        end = self.steps_done + steps
        if end > self._progress.last:
            self._progress = RunProgress(end)
        self._progress.reach(self.steps_done)
        has_points = bool(self._request.contents.deformables)  # Their steps are long, so they go one by one.
        while self.steps_done < end:
            # Most scenes are at their busiest from the start, so the first check for an overflow comes after one step.
            # Checks fall on the same steps at any pace, since the capacities follow from them.
            check = min(end, self.steps_done + (BATCH if self.steps_done and not has_points else 1))
            while self.steps_done < check:
                batch = min(check - self.steps_done, self._pace.steps)
                work = functools.partial(self._take, batch, dt, end - self.steps_done, self.steps_done + batch == check)
                with interrupt_held() if has_points and not self._pace.may_be_slow else contextlib.nullcontext():
                    had_to_compile = self._patiently(work)
                self._progress.reach(self.steps_done, had_to_compile=had_to_compile)

    def _take(self, steps: int, dt: float, steps_in_call: int, is_check_due: bool) -> bool:
        """Returns whether a kernel had to be compiled."""
        with self._locked() as watcher:
            started = time.perf_counter()
            self._do(Stepper.advance, steps, dt, steps_in_call)
            self._pace.record(steps, time.perf_counter() - started)
            while is_check_due and (larger := grown(self._stepper, self._request.settings)):
                self._capacities |= larger
                self._play_again()
            return watcher.compiled > 0

    def _patiently(self, work: Callable[[], _Result]) -> _Result:
        if self._pace.may_be_slow:
            return interruptibly(work, lambda: self._progress.reach(self.steps_done))
        return work()

    def set_targets(self, kind: CommandKind, places: Array, values: Array) -> None:
        with self._locked():
            self._do(Stepper.set_targets, kind, places, values)

    def set_poses(self, bodies: Array, poses: Array, twists: Array) -> None:
        with self._locked():
            self._do(Stepper.set_poses, bodies, poses, twists)

    def add_wrenches(self, bodies: Array, wrenches: Array) -> None:
        with self._locked():
            self._do(Stepper.add_wrenches, bodies, wrenches)

    def set_joints(self, worlds: Array, positions: tuple[Array, Array], velocities: tuple[Array, Array]) -> None:
        with self._locked():
            self._do(Stepper.set_joints, worlds, *positions, *velocities)

    def edit(self, worlds: Array, edits: list[ModelEdit]) -> None:
        with self._locked():
            self._do(Stepper.edit, worlds, edits)

    def reset_worlds(self, worlds: Array) -> None:
        with self._locked():
            self._do(Stepper.reset_worlds, worlds)

    def reset(self) -> None:
        self._episode = int(self._stepper.episodes.numbers.max()) + 1
        self._begin(rebuild=any(each.when == "reset" for each in self._request.contents.randomizations.values()))

    def restart(self, request: Request, expected_steps: int) -> None:
        request, replaced = self._for_the_device(request)
        before, after = self._request.settings, request.settings
        changed = [key for key in after.declarations() if getattr(before, key) != getattr(after, key)]
        reads = {after.declaration(key).read for key in changed}
        if request.builder is not None and before.explicit().keys() != after.explicit().keys():
            reads.add("model")  # Only the keys that were set override a builder's own values.
        if replaced != self._replaced:
            reads.add("solver")  # For its notes.
        if self._stepper.changes:
            reads.add("solver")  # A new one starts from the model as it was built.
        if request.contents.deformables:
            reads.add("model")  # Their solvers keep more than a reset clears.
        if self._built.elements and "dt" in changed:
            reads.add("model")  # They are sized for the step.
        with self._locked():
            self._request, self._replaced, self._expected_steps = request, replaced, expected_steps
            if "model" not in reads:
                set_body_settings(self._built, request)
            # A solver's watermarks never fall, so one that has overflowed, or that reports them, is not used again.
            if reads <= {"step"} and not (after.row_watermark or overflow_messages(self._stepper)):
                self._forget_the_run()
                self._stepper.restart(after.replace(**self._capacities), expected_steps)
            else:
                self._capacities, self.notes = {}, ()
                self._begin(rebuild="model" in reads)

    def latest(self) -> Trajectory:
        with self._locked():
            return self._stepper.latest()

    def outcome(self) -> Outcome:
        return self._patiently(self._outcome)  # It finds the contacts of the present, which is most of a slow step.

    def _outcome(self) -> Outcome:
        with self._locked():
            slow = gap_notes(self._request, self.steps_done, *self._stepper.near_and_far())
            return Outcome(
                layout=self.layout,
                trajectory=self._stepper.trajectory(),
                contacts=self._stepper.recorded_contacts(),
                settings=self.settings,
                device_name=self._device.name,
                wall_seconds=self._wall_seconds,
                watermarks=self._stepper.physics.watermarks(),
                notes=(*overflow_messages(self._stepper), *self.notes, *self._stepper.late_notes, *slow),
                changes=tuple(self._stepper.changes),
            )

    def _for_the_device(self, request: Request) -> tuple[Request, list[Note]]:
        if self._device.is_cuda:
            return request, []
        if most_shards(request.moving_bodies, request.contents.worlds) > 1:  # So that any number of threads agree.
            request = request.with_worlds_apart()
        if not request.settings.isaaclab:
            return request, []
        # A task is configured for the GPU that it trains on, and must run on a laptop all the same.
        settings, notes = without_cuda_only(request.settings)
        return replace(request, settings=settings, engine_settings=settings), notes

    @contextlib.contextmanager
    def _locked(self) -> Iterator[CompileWatcher]:
        with warp_lock() as watcher, wp.ScopedDevice(self._device):
            yield watcher

    def _do(self, command: Callable[..., None], *arguments: Any) -> None:
        started = time.perf_counter()
        command(self._stepper, *arguments)
        self._commands.add(command, arguments)
        self._wall_seconds += time.perf_counter() - started

    def _begin(self, *, rebuild: bool) -> None:
        with self._locked() as watcher, solver_compiling(self._device, self._request.settings, watcher) as is_compiling:
            self._forget_the_run()
            if rebuild:
                with self._building():
                    self._built = build_model(self._request, self._episode)
            self.notes = tuple(dict.fromkeys([*self._replaced, *self._built.notes, *self.notes]))
            self._capacities = first_guess(self._built.model, self._request.settings) | self._capacities
            if is_compiling:
                with self._building():
                    compile_collision(self._built, self._request.settings.replace(**self._capacities))
            self._play_again()

    def _forget_the_run(self) -> None:
        self._commands, self._wall_seconds = CommandLog(), 0.0
        self._progress, self._pace = RunProgress(self._expected_steps), Pace()

    def _play_again(self) -> None:
        with self._building():
            settings = self._request.settings.replace(**self._capacities)
            self._stepper = Stepper(
                self._built, self._shards(), settings, self._episode, self._expected_steps, self._request.keep_every
            )
        self.notes = tuple(dict.fromkeys([*self.notes, *self._stepper.notes]))
        commands, self._commands, self._wall_seconds = self._commands, CommandLog(), 0.0
        for command, arguments in commands:
            self._do(command, *arguments)
            if not self._pace.may_be_slow:  # Or else the thread that waits for this one reports.
                self._progress.reach(self.steps_done)

    def _shards(self) -> list[Shard]:
        """Splitting would change the order of unsorted contacts, and what a room that was set for them drops."""
        asked, is_short = self._request.settings, 0 < self._expected_steps < _WORTH_SPLITTING
        is_same = asked.deterministic == "run_to_run" and asked.rigid_contact_max is None
        if not (self._built.splitter and self._device.is_cpu and is_same) or is_short:
            return [Shard.whole(self._built.model)]
        return self._built.splitter.shards()

    @contextlib.contextmanager
    def _building(self) -> Iterator[None]:
        """Newton's warnings become notes, and its refusals of a model our own errors."""
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            try:
                yield
            except SceneError:
                raise
            except (NotImplementedError, ValueError) as error:
                raise SceneError(f"Steel cannot run this scene: {error}") from error
        warned = (newton_note(None, f"Newton: {warning.message}") for warning in said)
        self.notes = tuple(dict.fromkeys([*self.notes, *warned]))
