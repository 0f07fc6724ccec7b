"""The widget behind `explore`: controls over a player."""

import html
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ipywidgets

from steelviz.notebook.code import has_imports, newton_code
from steelviz.notebook.controls import as_stop, controls_for, label_of, stop_for, stops_of, value_of
from steelviz.notebook.lab_runs import LabRuns, Result
from steelviz.notebook.prefetch import Prefetcher, neighbours
from steelviz.notebook.presets import Preset
from steelviz.notebook.widgets import CodeWidget, PlayerWidget
from steelviz.notebook.worker import Worker
from steelviz_replay.errors import SteelvizError, reason_of
from steelviz_replay.files import PathLike
from steelviz_solver.core.progress import shown_elsewhere
from steelviz_solver.engines.registry import find_engine
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner, RunInProgress
from steelviz_solver.settings import Settings

# Seconds. A short run ends within its first slice, so dragging a slider gives one whole run after another.
_FIRST_SLICE, _SLICE = 0.2, 0.05
_LEAST_BETWEEN_PICTURES = 0.3


class Lab(ipywidgets.VBox):  # type: ignore[misc]
    """`controls` has each key's ipywidgets control."""

    def __init__(
        self,
        rerunner: Rerunner,
        runs: LabRuns,
        keys: Sequence[str],
        values: Mapping[str, Any],
        settings: Mapping[str, Any] | None = None,
        presets: Sequence[Preset] = (),
        starts: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self._rerunner, self._runs = rerunner, runs
        self.controls, self._fixed = controls_for(rerunner, keys, values, settings or {}, presets, starts)
        self._starts = self._chosen()
        self._last_moved = next(iter(self.controls))
        self._prefetcher = Prefetcher(rerunner, runs, self._fixed, self._starts)
        self._worker = Worker(find_engine(rerunner.engine).is_busy)
        self._player, self._code = PlayerWidget(""), CodeWidget()
        self._code.observe(lambda _: self._write_code(), names="is_open")
        self._status = ipywidgets.HTML()
        self._bar = ipywidgets.FloatProgress(max=1, tooltip="Progress of the run", layout={"visibility": "hidden"})
        self._buttons = self._make_buttons()
        self._partial: Result | None = None
        self._serial = 0
        self._is_resetting = False
        job = self._run(self._starts)
        next(job, None)  # Here a fault is raised in the cell, and the player gets its first picture.
        self._submit(job)
        actions = ipywidgets.HBox([*self._buttons.values(), self._bar], layout={"flex_flow": "row wrap"})
        self.children = [
            *map(self._preset_button, presets),
            *self.controls.values(),
            actions,
            self._status,
            self._player,
            self._code,
        ]
        is_slow = rerunner.request(Settings.flatten(self._fixed, self._starts)).contents.is_slow
        for control in self.controls.values():
            if is_slow and control.has_trait("continuous_update"):
                control.continuous_update = False  # A run for each stop on the way would take minutes.
            control.observe(self._on_change, names="value")

    @property
    def run(self) -> Run:
        """The run on show. If that is still being computed, this waits for it."""
        return self._finished().run

    def pin(self) -> None:
        """Keep the run on show in a view of its own. Past three, the oldest goes."""
        self._finished()
        self._pin_finished()

    def reset(self) -> None:
        """Put the controls back, and drop the ghost and the pins."""
        self._set_controls(self._starts)
        self._submit(self._run(self._starts, afresh=True))

    def choose(self, preset: Preset) -> None:
        """Set the controls for a question, in one move."""
        self._set_controls(self._starts | dict(preset.values))
        self._player.send({"chart": preset.chart})
        self._submit(self._run(self._chosen()))

    def save(self, path: PathLike) -> Path:
        """Write what is on show, with the ghost and the pins, as a replay. Returns its path."""
        self._finished()
        return self._runs.replay().save(path)

    def close(self) -> None:
        if hasattr(self, "_worker"):
            self._worker.submit(None)
        super().close()

    def _set_controls(self, values: Mapping[str, Any]) -> None:
        self._is_resetting = True
        for key, value in values.items():
            self.controls[key].value = as_stop(stop_for(key, value, stops_of(self.controls[key])))
        self._is_resetting = False

    def _preset_button(self, preset: Preset) -> Any:
        button = ipywidgets.Button(description=preset.text.replace("`", ""), layout={"width": "fit-content"})
        button.on_click(lambda _: self.choose(preset))
        return button

    def _make_buttons(self) -> dict[str, Any]:
        actions: dict[str, tuple[Callable[[], object], str]] = {
            "Pin this run": (self._pin_finished, "Keep it beside the next ones"),
            "Reset": (self.reset, "Put the controls back, and drop the ghost and the pins"),
            "Save replay": (self._save_anew, "As a new file in the kernel's folder"),
        }
        buttons = {name: ipywidgets.Button(description=name, tooltip=tip) for name, (_, tip) in actions.items()}
        for button in buttons.values():
            button.on_click(lambda pressed: actions[pressed.description][0]())
        return buttons

    def _pin_finished(self) -> None:
        self._runs.pin()
        self._update_player()

    def _save_anew(self) -> None:
        names = (Path("lab.json" if count == 1 else f"lab-{count}.json") for count in itertools.count(1))
        try:
            self._say(f"Saved {self._runs.replay().save(next(name for name in names if not name.exists())).resolve()}")
        except SteelvizError as error:
            self._say(str(error), is_fault=True)

    def _say(self, text: str, *, is_fault: bool = False) -> None:
        kind = 'role="alert" style="color: var(--jp-error-color1, red)"' if is_fault else 'role="status"'
        self._status.value = f"<span {kind}>{html.escape(text)}</span>"

    def _chosen(self) -> dict[str, Any]:
        return {key: value_of(control) for key, control in self.controls.items()}

    def _finished(self) -> Result:
        self._worker.finish()
        if self._runs.current is None:
            raise SteelvizError("This lab has no finished run. Move one of its controls.")
        return self._runs.current

    def _on_change(self, change: Mapping[str, Any]) -> None:
        if not self._is_resetting:
            self._last_moved = next(key for key, control in self.controls.items() if control is change["owner"])
            self._submit(self._run(self._chosen()))

    def _submit(self, job: Iterator[None]) -> None:
        chosen = self._chosen()
        guesses = neighbours(self.controls, chosen, self._last_moved)
        self._worker.submit(self._reported(job), spare=self._prefetcher.job(chosen, guesses))

    def _run(self, chosen: Mapping[str, Any], *, afresh: bool = False) -> Iterator[None]:
        started, label = time.monotonic(), label_of(chosen, self._starts)
        result = self._runs.recall(chosen)
        running = None if result else self._rerunner.start(Settings.flatten(self._fixed, chosen))
        self._serial += 1
        self._status.value = ""
        if running is not None:
            yield from self._compute(running, label, started)
            result = self._runs.result_of(label, running.finish())
        assert result is not None
        self._runs.put(chosen, result)
        if afresh:
            self._runs.previous, self._runs.pins = None, []
        self._settle()
        self._write_code()

    def _write_code(self) -> None:
        """For a robot that takes Newton's own import, which is too slow for every move of a slider."""
        if (result := self._runs.current) is not None:
            is_put_off = has_imports(result.run) and not self._code.is_open
            self._code.code = "" if is_put_off else newton_code(result.run)

    def _compute(self, running: RunInProgress, label: str, started: float) -> Iterator[None]:
        next_picture, deadline = started, started + _FIRST_SLICE
        while True:
            with shown_elsewhere():
                running.advance_until(deadline)
                if next_picture == started and running.steps_left < running.steps / 2:  # A picture would only delay it.
                    running.advance(running.steps_left)
            if not running.steps_left:
                return
            self._bar.value, self._bar.layout.visibility = 1 - running.steps_left / running.steps, "visible"
            if (now := time.monotonic()) >= next_picture:
                self._partial = self._runs.result_of(label, running.so_far())
                self._update_player()
                # Pictures take at most a fifth of the time.
                next_picture = time.monotonic() + max(_LEAST_BETWEEN_PICTURES, 4 * (time.monotonic() - now))
            yield
            deadline = time.monotonic() + _SLICE

    def _reported(self, job: Iterator[None]) -> Iterator[None]:
        try:
            yield from job
        except (Exception, KeyboardInterrupt) as error:  # Raised from the loop, it would reach only a hidden log.
            self._rerunner.forget()
            self._say(reason_of(error), is_fault=True)
            if self._runs.current:
                self._settle()

    def _settle(self) -> None:
        self._partial, self._bar.layout.visibility = None, "hidden"
        self._update_player()

    def _update_player(self) -> None:
        progress: dict[str, float] = {"run": self._serial}
        if self._partial:
            progress |= {"seconds": float(self._rerunner.seconds), "ready": float(self._partial.run.time[-1])}
        for name in ("Pin this run", "Save replay"):
            self._buttons[name].disabled = self._partial is not None
        self._player.content = self._runs.content(self._partial, progress)
