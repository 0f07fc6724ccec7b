"""The public `Run`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from steelviz_replay.files import PathLike
from steelviz_solver.core.notes import Note
from steelviz_solver.health.examined_run import ExaminedRun
from steelviz_solver.plan.request import Request
from steelviz_solver.replay_export.variants import DEFAULT_FPS, replay_of
from steelviz_solver.results.model_info import Command
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.results.trajectory import Outcome


class Run(ExaminedRun):
    """What `simulate` returns. Each reading has one row for the start and one for every step that was kept.

    Attributes:
        time: Seconds, for each row.
        names, joint_names: The bodies that can move, and the joints and axes that carry them.
        worlds: How many there are.
        settings: The values that were really used: relative ones made absolute, and capacities as sized.
        parameters: A scene function's arguments, its defaults included.
        randomized: By (name, field), the value that each world drew, at its last reset if it had one.
        device: The name of the device.
        wall_seconds: How long the steps took, without building or compiling.
        overflow: Whether contacts or rows were dropped. Only a capacity that you set can cause that.
        notes: Idle settings, overflows, what an import lost, and whatever else Newton had to say.
        row_watermarks: Steel's high-water marks if the setting `row_watermark` is on, else None.
    """

    def __init__(self, outcome: Outcome, request: Request, commands: Sequence[Command] = ()) -> None:
        overflows = [note for note in outcome.notes if note.kind == "overflow"]
        others = [note for note in outcome.notes if note.kind != "overflow"]
        notes = (*overflows, *request.notes, *others, *_late_notes(outcome, request))
        record = RunRecord(
            **vars(replace(outcome, notes=notes)),
            contents=request.contents,
            asked_settings=request.settings,
            parameters=request.parameters,
            keep_every=request.keep_every,
            commands=tuple(commands),
        )
        super().__init__(record)
        self._request = request

    def save(self, path: PathLike, *, fps: float = DEFAULT_FPS, every_step: bool = False) -> Path:
        """Write the run as a replay, and return its path. A large run keeps all steps only with `every_step`."""
        return replay_of({"run": self}, fps=fps, every_step=every_step).save(path)

    def to_newton(self) -> str:
        """Plain Newton code for this run: your own import call, and then all by which the run differs from that.

        It defines `builder`, `model`, `pipeline`, `contacts`, `solver` and `dt`. If anything changes from step to
        step, it also defines `before_step(state, control, time)`. Comments say what code cannot.
        """
        from steelviz_solver.engines.steel.export.program import program_of

        return program_of(self._request, self._record)

    def __repr__(self) -> str:
        worlds = f" in {self.worlds} worlds" if self.worlds > 1 else ""
        steps = f"{len(self.time) - 1} steps" if self._request.keep_every == 1 else f"{len(self.time)} rows"
        return f"<Run of {len(self.names)} bodies{worlds}: {self.time[-1]:g} s in {steps}>"


def _late_notes(outcome: Outcome, request: Request) -> Iterator[Note]:
    """What shows only once the steps have been taken."""
    path = outcome.trajectory
    for step, body in np.argwhere(~np.isfinite(path.poses).all(axis=-1))[:1]:
        name = outcome.layout.bodies.names[body]
        yield Note("blow_up", name, f"The run blew up: {name!r} has no finite pose at {path.time[step]:g} s.")
    for track in request.contents.tracks.values():
        if track.sampled and path.time[-1] > track.times[-1] + outcome.settings.dt:
            yield Note(
                "scene",
                track.of,
                f"The function for the {track.quantity} of {track.of!r} was sampled up to {track.times[-1]:g} s, and "
                "holds from there. Give it a larger seconds=.",
            )
