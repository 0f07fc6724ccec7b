"""Computing other stops while the sliders rest, so that the next move is answered from memory."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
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
_FAR_SECONDS = 6.0  # Of computing after each move, for all the stops beyond the neighbours.
_FARTHEST = 30  # Stops.

Chosen = dict[str, Any]


def neighbours(controls: Mapping[str, Any], chosen: Mapping[str, Any], last_moved: str) -> Iterator[Chosen]:
    """The likeliest first. Switches and choices are left out, since they often need new kernels."""
    yield from _moved(controls, chosen, [last_moved], 1)
    yield from _moved(controls, chosen, [last_moved], 2)
    yield from _moved(controls, chosen, [key for key in controls if key != last_moved], 1)


def far_stops(controls: Mapping[str, Any], chosen: Mapping[str, Any]) -> Iterator[Chosen]:
    """Wherever one slider can be moved to, the nearest first."""
    for distance in range(2, _FARTHEST + 1):
        yield from _moved(controls, chosen, controls, distance)


def _moved(
    controls: Mapping[str, Any], chosen: Mapping[str, Any], keys: Iterable[str], distance: int
) -> Iterator[Chosen]:
    for key, move in itertools.product(keys, (distance, -distance)):
        stops = stops_of(controls[key])
        is_slider = isinstance(controls[key], ipywidgets.SelectionSlider)
        if is_slider and chosen[key] in stops and 0 <= (place := stops.index(chosen[key]) + move) < len(stops):
            yield {**chosen, key: stops[place]}


class Prefetcher:
    def __init__(self, rerunner: Rerunner, runs: LabRuns, fixed: Mapping[str, Any], starts: Mapping[str, Any]) -> None:
        self._rerunner, self._runs, self._fixed, self._starts = rerunner, runs, fixed, starts
        self._builds_quickly = self._builds_far_quickly = True

    def job(
        self, shown: Mapping[str, Any], near: Iterable[Chosen], far: Iterable[Chosen], on_near: Callable[[], None]
    ) -> Iterator[None]:
        """`on_near` is called after each of `near` has been computed."""
        current = self._runs.current
        # A controller may keep a state of its own, which a run that nobody asked for would move.
        if self._rerunner.controller or current is None or record_of(current.run).contents.is_slow:
            return
        if current.run.wall_seconds > _LONGEST_RUN:
            return
        for chosen in near:
            if self._builds_quickly and not self._runs.recall(chosen):
                yield from self._quietly(self._compute(chosen))
                on_near()
        deadline = time.monotonic() + _FAR_SECONDS
        work = self._compute_far(itertools.islice(far, self._runs.room_beside(current)))
        while time.monotonic() < deadline and next(work, work) is not work:
            yield
        if self._builds_quickly:
            yield from self._quietly(self._return_to(shown))

    def _compute_far(self, stops: Iterable[Chosen]) -> Iterator[None]:
        for chosen in stops:
            if self._builds_quickly and self._builds_far_quickly and not self._runs.recall(chosen):
                yield from self._quietly(self._compute(chosen, is_far=True))

    def _compute(self, chosen: Mapping[str, Any], *, is_far: bool = False) -> Iterator[None]:
        started = time.monotonic()
        running = self._rerunner.start(Settings.flatten(self._fixed, chosen))
        if time.monotonic() - started >= _LONGEST_BUILD:
            # A slider's far end may give a much larger scene, which says nothing of its neighbours.
            self._builds_quickly, self._builds_far_quickly = is_far, False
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
