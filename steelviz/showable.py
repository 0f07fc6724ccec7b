"""What can be shown, plotted and exported."""

import os

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay
from steelviz_replay.reader import load
from steelviz_replay.worlds import opened_on, world_count
from steelviz_solver.health.findings import Finding
from steelviz_solver.replay_export.metrics import Measures, metrics_of
from steelviz_solver.replay_export.variants import replay_of
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis, Fix, report_of
from steelviz_solver.search.formatting import spelt

Showable = Run | Comparison | Crosscheck | Diagnosis | Replay | PathLike
_LEAD_IN = 0.05  # Seconds before a fault at which a diagnosis opens.


def _in_short(fix: Fix) -> str:
    fields = dict.fromkeys(edit.field for edit in fix.edits if edit.old != edit.new)
    return ", ".join(filter(None, [spelt(fix.changes), f"new {', '.join(fields)}" if fields else ""]))


def _opened_on_its_fault(replay: Replay, finding: Finding | None) -> Replay:
    if finding is None:
        return replay
    world = finding.world if (finding.world or 0) < world_count(replay) else None
    return opened_on(replay, world=world, time=finding.time - _LEAD_IN, caption=finding.message)


def as_replay(item: Showable, metrics: Measures | None = None, every_step: bool = False) -> Replay:
    if isinstance(item, Crosscheck):
        item = item._replay
    if isinstance(item, Diagnosis):
        before: Run | Replay | Comparison = item.before
        fix = item.fix or item.closest
        if fix and isinstance(before, Run):
            before = Comparison({"before": before, f"after: {_in_short(fix)}": fix.run})
        replay = as_replay(before, metrics, every_step)
        # An incident's own replay has its own clock, and already opens on its fault.
        return replay if replay.incident else _opened_on_its_fault(replay, report_of(item).worst)
    if isinstance(item, Run | Comparison):
        runs = {"run": item} if isinstance(item, Run) else item
        return replay_of(runs, metrics=metrics_of(metrics), every_step=every_step)
    if not isinstance(item, Replay | str | os.PathLike):
        raise SteelvizError(
            f"Expected a run, a comparison, a replay or a replay's path; got {shown(item)}. "
            "To see a scene, simulate it first."
        )
    if metrics is not None or every_step:
        raise SteelvizError("A replay keeps what it was recorded with. metrics= and every_step= need a run.")
    return item if isinstance(item, Replay) else load(item)
