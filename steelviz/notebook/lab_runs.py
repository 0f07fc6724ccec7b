"""The lab's runs: the one on show, the one before it, the pinned ones, and those that may be asked for again."""

import itertools
import sys
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from steelviz.player.payload import compact_json, variant_payload
from steelviz_replay.format import Replay, Variant
from steelviz_replay.opening import Opening
from steelviz_replay.provenance import new_replay
from steelviz_solver.replay_export.metrics import Metric
from steelviz_solver.replay_export.variants import variant_of
from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run

_MOST_PINS = 3
_REMEMBERED_RUNS, _REMEMBERED_BODY_STEPS = 64, 1_000_000
_RUNS_FOR_NEIGHBOURS = 16
_SELDOM_CHANGED = ("shapes", "visuals")


@dataclass(frozen=True, eq=False)
class Result:
    """`motion` and `shapes` are JSON, and together they are the variant as the player takes it."""

    run: Run
    variant: Variant
    number: int  # The same for a run and for the unfinished parts of it.
    motion: str
    shapes: str


class LabRuns:
    def __init__(self, metrics: Sequence[Metric], fps: float, opening: Opening) -> None:
        self._metrics, self._fps, self.opening = metrics, fps, opening
        self.current: Result | None = None  # Finished, as are the others.
        self.previous: Result | None = None
        self.pins: list[Result] = []
        self.numbers = itertools.count(1)
        self._remembered: OrderedDict[str, Result] = OrderedDict()
        self._move: object = None
        self._before_move: tuple[Result | None, Result | None] = None, None

    def result_of(self, label: str, run: Run, number: int | None = None) -> Result:
        variant = variant_of(label, run, self._fps, self._metrics)
        payload = variant_payload(variant)
        shapes = sys.intern(compact_json({key: payload.pop(key) for key in _SELDOM_CHANGED if key in payload}))
        return Result(run, variant, number or next(self.numbers), compact_json(payload), shapes)

    def recall(self, chosen: Mapping[str, Any]) -> Result | None:
        if (result := self._remembered.get(key := repr(chosen))) is not None:
            self._remembered.move_to_end(key)
        return result

    def put(self, chosen: Mapping[str, Any], result: Result, move: object) -> None:
        """The stops that one drag passes have the same `move`. The ghost is the run from before it."""
        start, its_ghost = self._before_move = self.before(move)
        self._move = move
        self.current, self.previous = result, its_ghost if result is start else start
        self.remember(chosen, result)

    def before(self, move: object) -> tuple[Result | None, Result | None]:
        """The run on show when `move` began, and its ghost."""
        return self._before_move if move is self._move else (self.current, self.previous)

    def remember(self, chosen: Mapping[str, Any], result: Result) -> None:
        kept, key = self._remembered, repr(chosen)
        kept[key] = result
        kept.move_to_end(key)
        sizes = list(map(_body_steps, kept.values()))
        while len(sizes) > _REMEMBERED_RUNS or sum(sizes[:-1]) > _REMEMBERED_BODY_STEPS:
            kept.popitem(last=False)
            sizes.pop(0)

    def room_beside(self, result: Result) -> int:
        """How many more runs of its size can be remembered without forgetting it or its neighbours."""
        most = min(_REMEMBERED_RUNS, _REMEMBERED_BODY_STEPS // max(1, _body_steps(result)))
        return max(0, most - _RUNS_FOR_NEIGHBOURS)

    def pin(self) -> None:
        if self.current:
            self.pins = [*(pin for pin in self.pins if pin is not self.current), self.current][-_MOST_PINS:]

    def replay(self, partial: Result | None = None) -> Replay:
        """What is on show, or `partial` until there is a finished run. `lab.js` arranges runs in the same way."""
        shown, ghost = self.current or partial, self.previous
        assert shown is not None
        variants = [
            shown.variant.model_copy(update={"slot": 0}),
            *(pin.variant.model_copy(update={"label": f"pinned: {pin.variant.label}"}) for pin in self.pins),
            *([ghost.variant.model_copy(update={"ghost": True, "slot": 0})] if ghost else []),
        ]
        replay = new_replay(variants, fps=self._fps, device_name=shown.run.device)
        return replay.model_copy(update={"opening": self.opening})


def _body_steps(result: Result) -> int:
    return int(record_of(result.run).trajectory.awake.size)
