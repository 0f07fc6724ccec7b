"""The public `watch` and `Watch`."""

import contextlib
import functools
import itertools
import logging
import numbers
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike, check_writable, expanded
from steelviz_replay.format import Replay
from steelviz_replay.provenance import running_script
from steelviz_solver.health.findings import Finding, Health
from steelviz_solver.spec import kinds
from steelviz_solver.watching.causes import cause_of
from steelviz_solver.watching.checks import FEWEST_WORLDS
from steelviz_solver.watching.findings import findings_of
from steelviz_solver.watching.stretch import Stretch
from steelviz_solver.watching.writing import replay_of_incident

DEFAULT_OUTPUT, DEFAULT_STEPS, DEFAULT_MEGABYTES = "incident.json", 256, 512
_STEPS = kinds.Kind(Annotated[kinds.Whole, Field(ge=8, le=100_000)], "a whole number from 8 to 100,000")
_log = logging.getLogger("steelviz.watch")
# These outlive their solvers, so that the end of the program can tell of their causes.
with_findings: dict["Watch", None] = {}


def watch(
    solver: Any,
    output: PathLike | None = DEFAULT_OUTPUT,
    *,
    steps: int = DEFAULT_STEPS,
    megabytes: float = DEFAULT_MEGABYTES,
) -> "Watch":
    """Check every step that a Newton solver takes from now on, and keep the worlds that go wrong.

    Call it before the program captures its steps in a graph. The program's results do not change. A solver that is
    being watched already, as under `steelviz watch`, keeps that watch and its size.

    Args:
        solver: Any Newton solver of rigid bodies. `health.notes` says what is not checked for it.
        output: Where the first incident is written as soon as it happens, and its cause is logged when the program
            ends. Later ones get a number after that name, and so does the first if there is such a file already.
            None writes nothing.
        steps: How many of each world's last steps are kept, as far as they fit into `megabytes`.
        megabytes: The most memory that the watch takes on the solver's device.
    """
    if not (callable(getattr(solver, "step", None)) and hasattr(getattr(solver, "model", None), "body_world_start")):
        raise SteelvizError(
            f"watch takes a Newton solver, such as newton.solvers.SolverSteel(model); got {shown(solver)}."
        )
    if isinstance(earlier := getattr(solver.step, "watch", None), Watch):
        return earlier._asked_again(output, steps, megabytes)
    return Watch(solver, output, steps, megabytes)


@dataclass
class _Kept:
    version: tuple[int, int, int]
    findings: list[Finding]
    replay: Replay
    path: Path | None


class Watch:
    """What `watch` returns.

    Attributes:
        steps: How many of each world's last steps it keeps.
        bytes: The memory that it takes on the device, which never grows.
    """

    def __init__(self, solver: Any, output: PathLike | None, steps: int, megabytes: float) -> None:
        from steelviz_solver.watching.device import hooks  # These load Warp.
        from steelviz_solver.watching.device.reading import Reader
        from steelviz_solver.watching.device.recorder import Recorder

        steps = _STEPS.check(steps, "watch", "steps")
        if not solver.model.body_count:
            raise SteelvizError("watch checks rigid bodies, and this solver's model has none.")
        if solver.model.device.is_capturing:
            raise SteelvizError("watch cannot start while a graph is being captured. Call it before the capture.")
        self._output = _output_of(output)
        self._recorder = Recorder(solver, steps, kinds.POSITIVE.check(megabytes, "watch", "megabytes"))
        self._reader, self._solver_name = Reader(solver, self._recorder), type(solver).__name__
        self.steps, self.bytes = self._recorder.steps - 1, self._recorder.bytes
        self._script = running_script()
        self._may_replace: Callable[[], bool] = lambda: False
        self._is_reported_at_exit = output is not None
        self._kept: dict[int, _Kept] = {}
        self._news, self._is_reading, self._is_finished = 0, False, False
        solver.step = self._watched(solver.step)
        hooks.register(self._look, self._finish)

    @property
    def health(self) -> Health:
        """What has been found so far, in the program's simulated time. Its notes say what is not checked."""
        self._catch_up()
        findings = [finding for kept in self._kept.values() for finding in kept.findings]
        return Health(tuple(findings), (*self._counted(), *self._unchecked()))

    def save(self, path: PathLike, *, world: int | None = None) -> Path:
        """Write an incident, and return its path: the first, or that of `world`.

        For a world that has had none, it is that world's last steps. Those play and run again in the same way.
        """
        from steelviz_solver.importers.newton_model import checked_world

        path = checked_output(path)
        self._catch_up()
        world = None if world is None else checked_world(world, self._recorder.model)
        for kept in self._kept.values():
            if world in (None, kept.findings[0].world):
                return kept.replay.save(path)
        if not self._has_stepped:
            raise SteelvizError("No step has been watched yet, so there is nothing to save.")
        return self._examined(self._recorder.latest_stretch(world or 0))[1].save(path)

    def __repr__(self) -> str:
        worlds, size = self._recorder.model.world_count, f"{self.bytes / 2**20:.3g} MB"
        return f"<Watch of {self._solver_name}: the last {self.steps} steps of {worlds:,} world(s), in {size}>"

    def _asked_again(self, output: PathLike | None, steps: int, megabytes: float) -> "Watch":
        if output != DEFAULT_OUTPUT:
            self._output, self._may_replace = _output_of(output), lambda: False
        if (steps, megabytes) != (DEFAULT_STEPS, DEFAULT_MEGABYTES):
            _log.warning("steelviz: this solver has a watch already, so steps= and megabytes= have no effect: %r", self)
        return self

    @property
    def _has_stepped(self) -> bool:
        return self._recorder.progress()[0] > 0

    def _watched(self, step: Callable[..., Any]) -> Callable[..., Any]:
        recorder = self._recorder

        @functools.wraps(step)
        def watched(*arguments: Any, **keywords: Any) -> Any:
            given = (
                dict(zip(("state_in", "state_out", "control", "contacts", "dt"), arguments, strict=False)) | keywords
            )
            before, after, control, dt = (given.get(name) for name in ("state_in", "state_out", "control", "dt"))
            if not (recorder.fits(before) and recorder.fits(after) and isinstance(dt, numbers.Real) and float(dt) > 0):
                return step(*arguments, **keywords)  # What is wrong with this call is the solver's to say.
            recorder.before(before, control)
            result = step(*arguments, **keywords)
            recorder.after(before, after, control, given.get("contacts"), float(dt))
            self._look()
            return result

        watched.watch = self  # type: ignore[attr-defined]
        return watched

    def _look(self) -> None:
        """After a step or a graph. It costs nothing unless a kernel has reported something."""
        if self._recorder.news[0] != self._news and not self._recorder.is_capturing and not self._is_reading:
            self._news = int(self._recorder.news[0])
            with _kept_from_the_program():
                self._catch_up()

    def _catch_up(self) -> None:
        if self._recorder.is_capturing:
            raise SteelvizError("A watch cannot be read while a graph is being captured. Read it after the capture.")
        self._is_reading = True
        try:
            self._recorder.wait()
            for slot, version in self._recorder.versions().items():
                if slot not in self._kept or self._kept[slot].version != version:
                    self._keep(slot, version)
        finally:
            self._is_reading = False

    def _keep(self, slot: int, version: tuple[int, int, int]) -> None:
        findings, replay = self._examined(self._recorder.stretch(slot))
        earlier = self._kept.get(slot)
        kept = _Kept(version, findings, replay, earlier.path if earlier else self._next_path())
        if kept.path:
            try:
                replay.save(kept.path)
            except SteelvizError as error:
                _log.warning("steelviz: %s", error)
                kept.path = None
        self._kept[slot] = kept  # Only now, so that Ctrl-C during the write leaves it for the program's end.
        if self._is_reported_at_exit:
            with_findings[self] = None
        if not earlier:
            where = f" See {kept.path}." if kept.path else ""
            _log.warning(
                "steelviz: %s at %.6g s. %s%s", findings[0].symptom, findings[0].time, findings[0].message, where
            )

    def _examined(self, stretch: Stretch) -> tuple[list[Finding], Replay]:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            subject = self._reader.subject_of(stretch)
            cause = cause_of(subject) if stretch.fault else None
            findings = findings_of(subject, cause) if cause else []
            device = str(self._recorder.device.name)
            return findings, replay_of_incident(self._reader, subject, findings, cause, device, self._script)

    def _next_path(self) -> Path | None:
        if (output := self._output) is None or self._may_replace():
            return output
        numbered = (output.with_stem(f"{output.stem}-{count}") for count in itertools.count(2))
        return next(path for path in itertools.chain([output], numbered) if not path.exists())

    def _counted(self) -> Iterator[str]:
        counts: Counter[str] = Counter()
        for check, count in self._recorder.counted().items():
            counts[check.symptom] += count
        if counts:
            each = ", ".join(f"{count:,} of {symptom}" for symptom, count in counts.most_common())
            yield f"{counts.total():,} more incident(s) were counted and not kept: {each}."

    def _unchecked(self) -> Iterator[str]:
        recorder, model = self._recorder, self._recorder.model
        if not self._has_stepped:
            yield "No step has been watched. A graph that was captured before the watch began is not watched."
        elif recorder.contact_room is None:
            yield "Overlaps and ejection are not checked, because no step was given contacts."
        if not recorder.is_steel:
            lost = "Dropped rows" if recorder.in_joint_space else "Dropped rows, joint limits and jitter"
            yield f"{lost} are not checked on {self._solver_name}."
        if not recorder.compares_worlds and model.world_count > 1:
            yield f"Worlds are not compared with each other, which takes {FEWEST_WORLDS} or more with the same bodies."
        if model.particle_count:
            yield "Particles, cloth and soft bodies are not checked."

    def _finish(self) -> None:
        """When the program ends, for whatever reason."""
        if self._is_finished or not self._is_reported_at_exit or self._recorder.is_capturing:
            return
        self._is_finished = True
        with _kept_from_the_program():
            self._catch_up()
            for kept in self._kept.values():
                _log.warning("steelviz: %s: %s", kept.path or kept.findings[0].symptom, kept.findings[0].cause)
            for line in self._counted():
                _log.warning("steelviz: %s", line)


def _output_of(given: PathLike | None) -> Path | None:
    """A watch never stops its program, so a file that cannot be written gets a warning, before the first step."""
    if given is None:
        return None
    path = checked_output(given)
    try:
        check_writable(path)
    except SteelvizError as error:
        _log.warning("steelviz: %s Until then, only watch.save(path) writes an incident.", error)
    return path


def checked_output(path: PathLike) -> Path:
    """Absolute, since the program may change its folder."""
    try:
        is_json = Path(path).suffix.lower() == ".json"
    except TypeError:
        is_json = False
    if not is_json:
        raise SteelvizError(f"An incident is saved as JSON, so {shown(str(path))} must be a path that ends in .json.")
    return expanded(path).absolute()


@contextlib.contextmanager
def _kept_from_the_program() -> Iterator[None]:
    """A training run of hours must not end because its incident could not be read."""
    try:
        yield
    except Exception as error:
        _log.warning("steelviz: the watch could not be read: %s", error, exc_info=not isinstance(error, SteelvizError))
