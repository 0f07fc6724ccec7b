"""The widget behind `explore`: controls over a player."""

import html
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ipywidgets

from steelviz.notebook.code import lab_code, needs_program
from steelviz.notebook.controls import as_stop, controls_for, is_moved_by_hand, label_of, stop_for, stops_of, value_of
from steelviz.notebook.kernel import display, in_notebook
from steelviz.notebook.lab_runs import LabRuns, Result
from steelviz.notebook.prefetch import Prefetcher, far_stops, neighbours
from steelviz.notebook.presets import Preset
from steelviz.notebook.saved_lab import SavedLab
from steelviz.notebook.widgets import CodeWidget, PlayerWidget
from steelviz.notebook.worker import Worker
from steelviz_replay.errors import SteelvizError, reason_of
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay
from steelviz_solver.core.progress import shown_elsewhere
from steelviz_solver.engines.registry import find_engine
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.running import Rerunner, RunInProgress
from steelviz_solver.settings import Settings

# Seconds. A short run ends within its first slice, so dragging a slider gives one whole run after another.
_FIRST_SLICE, _SLICE = 0.2, 0.05
_LEAST_BETWEEN_PICTURES = 0.3
_NO_CODE = "These values could not be run, so there is no code for them."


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
        self._starts = self._answered = self._chosen()
        self._last_moved = next(iter(self.controls))
        self._prefetcher = Prefetcher(rerunner, runs, self._fixed, self._starts)
        self._worker = Worker(find_engine(rerunner.engine).is_busy)
        ids = [control.model_id for control in self.controls.values()]
        self._player, self._code = PlayerWidget(ids, runs.opening), CodeWidget(controls=ids)
        self._player.on_msg(self._begin_drag)
        self._code.observe(self._on_code_toggled, names="is_open")
        self._saved = SavedLab(self._player.lab_id)
        self._status = ipywidgets.HTML()
        self._bar = ipywidgets.FloatProgress(max=1, tooltip="Progress of the run", layout={"visibility": "hidden"})
        self._buttons = self._make_buttons()
        self._partial: Result | None = None
        self._fault = ""  # Why the values that the controls have could not be run.
        self._clicks: list[tuple[dict[str, Any], Callable[[], None]]] = []  # That wait for the run of their values.
        self._drag: object = None
        self._move: object = None  # That of the run under way.
        self._is_setting_controls = False
        job = self._run(self._starts)
        next(job, None)  # Here a fault is raised in the cell, and the player gets its first picture.
        self._submit(job)
        actions = ipywidgets.HBox([*self._buttons.values(), self._bar], layout={"flex_flow": "row wrap"})
        questions = map(self._preset_button, presets)
        self.children = [*questions, *self.controls.values(), actions, self._status, self._player, self._code]
        self.add_class("steelviz-lab")
        is_slow = rerunner.request(Settings.flatten(self._fixed, self._starts)).contents.is_slow
        for control in self.controls.values():
            if is_slow and control.has_trait("continuous_update"):
                control.continuous_update = False  # A run for each stop on the way would take minutes.
            control.add_class("steelviz-control")
            control.observe(self._on_change, names="value")

    @property
    def run(self) -> Run:
        """The run for the controls' values. If that is still being computed, this waits for it."""
        return self._finished().run

    def pin(self) -> None:
        """Keep the run on show in a view of its own. Past three, the oldest goes."""
        self._finished()
        self._pin_finished()
        self._submit(iter(()))

    def reset(self) -> None:
        """Put the controls back, and drop the ghost and the pins."""
        self._set_controls(self._starts)
        self._runs.pins = []
        self._clicks.clear()
        self._submit(self._run(self._starts, afresh=True))

    def choose(self, preset: Preset) -> None:
        """Set the controls for a question, in one move."""
        self._set_controls(self._starts | dict(preset.values))
        if preset.chart:
            self._player.send({"chart": preset.chart})
        self._submit(self._run(self._chosen()))

    def save(self, path: PathLike) -> Path:
        """Write what is on show, with the ghost and the pins, as a replay. Returns its path."""
        self._finished()
        return self._runs.replay().save(path)

    def close(self) -> None:
        if hasattr(self, "_player"):
            self._worker.submit(None)
            self._player.close()
        super().close()

    def _ipython_display_(self) -> None:
        widget = self._repr_mimebundle_() | {"text/plain": f"Sliders for {', '.join(self.controls)}"}
        if in_notebook():
            self._saved.display(widget, *self._copy())
        else:
            display(widget["text/plain"])

    def _copy(self) -> tuple[Replay, str]:
        """What a saved notebook shows, and a remark on it."""
        if self._runs.current is None:
            return self._runs.replay(self._partial), "This lab was saved before its run had finished."
        return self._runs.replay(), "This is the lab's last run."

    def _set_controls(self, values: Mapping[str, Any]) -> None:
        self._is_setting_controls = True
        try:
            for key, value in values.items():
                self.controls[key].value = as_stop(stop_for(key, value, stops_of(self.controls[key])))
        finally:
            self._is_setting_controls = False

    def _preset_button(self, preset: Preset) -> Any:
        button = ipywidgets.Button(description=preset.text.replace("`", ""), tooltip="Set the sliders to try this")
        button.on_click(lambda _: self.choose(preset))
        return button.add_class("steelviz-question")

    def _make_buttons(self) -> dict[str, Any]:
        actions: dict[str, tuple[Callable[[], object], str]] = {
            "Pin this run": (lambda: self._after_run(self._pin_finished), "Keep it beside the next ones"),
            "Reset": (self.reset, "Put the controls back, and drop the ghost and the pins"),
            "Save replay": (lambda: self._after_run(self._save_anew), "As a new file in the kernel's folder"),
        }
        buttons = {name: ipywidgets.Button(description=name, tooltip=tip) for name, (_, tip) in actions.items()}
        for button in buttons.values():
            button.on_click(lambda pressed: actions[pressed.description][0]())
        return buttons

    def _after_run(self, action: Callable[[], None]) -> None:
        """The browser may be showing a stop that we have yet to answer, and a click is meant for that one."""
        self._clicks.append((self._chosen(), action))
        self._submit(iter(()))

    def _after_clicks(self, job: Iterator[None]) -> Iterator[None]:
        """A slider's move replaces the job that is waiting, but must not lose a click that came before it."""
        while self._clicks:
            chosen, action = click = self._clicks[0]
            yield from self._run(chosen)
            if click in self._clicks:  # Or else Reset has dropped it.
                self._clicks.remove(click)
                action()
        yield from job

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
        if self._fault:
            raise SteelvizError(f"This lab has no run for its values. Move one of its controls. {self._fault}")
        if self._runs.current is None:
            raise SteelvizError("This lab has no finished run. Move one of its controls.")
        return self._runs.current

    def _begin_drag(self, *_: object) -> None:
        self._drag = object()

    def _on_change(self, change: Mapping[str, Any]) -> None:
        if not self._is_setting_controls:
            self._last_moved = next(key for key, control in self.controls.items() if control is change["owner"])
            self._submit(self._run(self._chosen(), self._drag if is_moved_by_hand(change["owner"]) else None))

    def _on_code_toggled(self, _: object) -> None:
        if self._code.is_open and self._partial is None:  # Every run ends by writing it.
            self._submit(self._run(self._chosen()))

    def _submit(self, job: Iterator[None]) -> None:
        self._worker.submit(self._reported(self._after_clicks(job)), spare=self._at_rest())

    def _at_rest(self) -> Iterator[None]:
        if self._saved.is_displayed and self._runs.current:
            self._saved.update(*self._copy())
            yield
        chosen = self._answered
        near, far = neighbours(self.controls, chosen, self._last_moved), far_stops(self.controls, chosen)
        yield from self._prefetcher.job(chosen, near, far, self._update_player)

    def _run(self, chosen: dict[str, Any], drag: object = None, *, afresh: bool = False) -> Iterator[None]:
        started, label = time.monotonic(), label_of(chosen, self._starts)
        self._answered, self._move, self._fault, self._status.value = chosen, drag or object(), "", ""
        if (result := self._runs.recall(chosen)) is None:
            self._write_code()
            running, number = self._rerunner.start(Settings.flatten(self._fixed, chosen)), next(self._runs.numbers)
            yield from self._compute(running, label, number, started)
            result = self._runs.result_of(label, running.finish(), number)
        self._runs.put(chosen, result, self._move)
        if afresh:
            self._runs.previous = None
        self._settle()

    def _write_code(self) -> None:
        """A whole program takes a model to write, which is too slow for every move of a slider."""
        chosen, code, refusal = self._answered, "", _NO_CODE if self._fault else ""
        if (result := self._runs.recall(chosen)) and (self._code.is_open or not needs_program(result.run, chosen)):
            try:
                code = lab_code(result.run, chosen)
            except SteelvizError as error:  # Another engine may have run what Newton cannot build.
                refusal = str(error)
        with self._code.hold_sync():
            self._code.code, self._code.refusal, self._code.stops = code, refusal, self._stops_key(chosen)

    def _compute(self, running: RunInProgress, label: str, number: int, started: float) -> Iterator[None]:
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
                self._partial = self._runs.result_of(label, running.so_far(), number)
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
            self._clicks.clear()
            self._fault, older = reason_of(error), self._runs.current
            remark = f" (The player shows an earlier run: {older.variant.label}.)" if older else ""
            self._say(self._fault + remark, is_fault=True)
            self._settle()

    def _settle(self) -> None:
        self._partial = self._partial if self._runs.current is None else None
        self._update_player()
        self._bar.layout.visibility = "hidden"
        self._write_code()

    def _update_player(self) -> None:
        runs, partial, chosen = self._runs, self._partial, self._answered
        shown, ghost = (partial, runs.before(self._move)[0]) if partial else (runs.current, runs.previous)
        if shown is not None:
            seconds = float(self._rerunner.seconds)
            progress = {"seconds": seconds, "ready": float(partial.run.time[-1])} if partial else {}
            near = [chosen, *neighbours(self.controls, chosen, self._last_moved)]
            ahead = {self._stops_key(each): result for each in near if (result := runs.recall(each))}
            self._player.show(shown, ghost, runs.pins, ahead, self._stops_key(chosen), progress)
        for name in ("Pin this run", "Save replay"):
            self._buttons[name].disabled = partial is not None or bool(self._fault)

    def _stops_key(self, chosen: Mapping[str, Any]) -> str:
        """The places of the controls, as the browser spells them."""
        stops = {key: stops_of(control) for key, control in self.controls.items()}
        return ",".join(str(stops[key].index(value)) if value in stops[key] else "" for key, value in chosen.items())
