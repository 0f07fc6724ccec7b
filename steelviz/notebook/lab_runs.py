"""The lab's runs: the one on show, the one before it, the pinned ones, and those that may be asked for again."""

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


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    variant: Variant
    payload: dict[str, Any]


class LabRuns:
    def __init__(self, metrics: Sequence[Metric], fps: float, opening: Opening) -> None:
        self._metrics, self._fps, self._opening = metrics, fps, opening
        self.current: Result | None = None  # Finished, as are the others.
        self.previous: Result | None = None
        self.pins: list[Result] = []
        self._remembered: OrderedDict[str, Result] = OrderedDict()

    def result_of(self, label: str, run: Run) -> Result:
        variant = variant_of(label, run, self._fps, self._metrics)
        return Result(run, variant, variant_payload(variant))

    def recall(self, chosen: Mapping[str, Any]) -> Result | None:
        return self._remembered.get(repr(chosen))

    def put(self, chosen: Mapping[str, Any], result: Result) -> None:
        if result is not self.current:
            self.previous, self.current = self.current, result
        self.remember(chosen, result)

    def remember(self, chosen: Mapping[str, Any], result: Result) -> None:
        kept, key = self._remembered, repr(chosen)
        kept[key] = result
        kept.move_to_end(key)
        sizes = [record_of(each.run).trajectory.awake.size for each in kept.values()]
        while len(sizes) > _REMEMBERED_RUNS or sum(sizes[:-1]) > _REMEMBERED_BODY_STEPS:
            kept.popitem(last=False)
            sizes.pop(0)

    def pin(self) -> None:
        if self.current:
            self.pins = [*(pin for pin in self.pins if pin is not self.current), self.current][-_MOST_PINS:]

    def content(self, partial: Result | None, progress: dict[str, float]) -> str:
        """What the player is sent."""
        variants = [result.payload | changes for result, changes in self._roles(partial)]
        replay = {"variants": variants, "opening": self._opening.model_dump()}
        return compact_json({"replay": replay, "progress": progress})

    def replay(self) -> Replay:
        roles = self._roles(None)
        variants = [result.variant.model_copy(update=changes) for result, changes in roles]
        replay = new_replay(variants, fps=self._fps, device_name=roles[0][0].run.device)
        return replay.model_copy(update={"opening": self._opening})

    def _roles(self, partial: Result | None) -> list[tuple[Result, dict[str, Any]]]:
        shown, before = (partial, self.current) if partial else (self.current, self.previous)
        roles: list[tuple[Result, dict[str, Any]]] = [(shown, {"slot": 0})] if shown else []
        roles += [(pin, {"label": f"pinned: {pin.variant.label}"}) for pin in self.pins]
        return roles + ([(before, {"ghost": True, "slot": 0})] if before else [])
