"""Computing the stops next to the sliders while those rest, so that a small move is answered from memory."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import ipywidgets

from steelviz.notebook.controls import label_of, stops_of
from steelviz.notebook.lab_runs import LabRuns
from steelviz_solver.core.progress import shown_elsewhere
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.settings import Settings

_SLICE = 0.02  # Seconds. A real move waits for the slice that is under way.
_LONGEST_RUN = 2.0  # Seconds of computing, past which guesses cost more than they are worth.
_LONGEST_BUILD = 1.0  # A build cannot be sliced, so it holds up the user's cells.


def neighbours(controls: Mapping[str, Any], chosen: Mapping[str, Any], last_moved: str) -> Iterator[dict[str, Any]]:
    """The likeliest first. Switches and choices are left out, since they often need new kernels."""
    sliders = [key for key, control in controls.items() if isinstance(control, ipywidgets.SelectionSlider)]
    for key in sorted(sliders, key=lambda key: key != last_moved):
        stops = stops_of(controls[key])
        for move in (1, -1, 2, -2) if key == last_moved else (1, -1):
            if 0 <= (place := controls[key].index + move) < len(stops):
                yield {**chosen, key: stops[place]}


class Prefetcher:
    def __init__(self, rerunner: Rerunner, runs: LabRuns, fixed: Mapping[str, Any], starts: Mapping[str, Any]) -> None:
        self._rerunner, self._runs, self._fixed, self._starts = rerunner, runs, fixed, starts
        self._builds_quickly = True

    def job(self, shown: Mapping[str, Any], guesses: Iterator[dict[str, Any]]) -> Iterator[None]:
        current = self._runs.current
        # A controller may keep a state of its own, which a run that nobody asked for would move.
        if self._rerunner.controller or current is None or record_of(current.run).contents.is_slow:
            return
        if current.run.wall_seconds > _LONGEST_RUN:
            return
        for chosen in guesses:
            if self._builds_quickly and not self._runs.recall(chosen):
                yield from self._quietly(self._compute(chosen))
        if self._builds_quickly:
            yield from self._quietly(self._return_to(shown))

    def _compute(self, chosen: Mapping[str, Any]) -> Iterator[None]:
        started = time.monotonic()
        running = self._rerunner.start(Settings.flatten(self._fixed, chosen))
        self._builds_quickly = time.monotonic() - started < _LONGEST_BUILD
        while running.steps_left:
            yield
            with shown_elsewhere():
                running.advance_until(time.monotonic() + _SLICE)
        yield
        self._runs.remember(chosen, self._runs.result_of(label_of(chosen, self._starts), running.finish()))
        yield

    def _return_to(self, shown: Mapping[str, Any]) -> Iterator[None]:
        """The next move then rebuilds no more than it would have."""
        self._rerunner.start(Settings.flatten(self._fixed, shown))
        yield

    def _quietly(self, work: Iterator[None]) -> Iterator[None]:
        try:
            yield from work
        except Exception:  # It is shown if the user does go there.
            self._rerunner.forget()
