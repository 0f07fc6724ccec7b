"""What can be shown, plotted and exported."""

import os

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay
from steelviz_replay.reader import load
from steelviz_solver.replay_export.metrics import Measures, metrics_of
from steelviz_solver.replay_export.variants import replay_of
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis, Fix
from steelviz_solver.search.formatting import spelt

Showable = Run | Comparison | Crosscheck | Diagnosis | Replay | PathLike


def _in_short(fix: Fix) -> str:
    fields = dict.fromkeys(edit.field for edit in fix.edits if edit.old != edit.new)
    return ", ".join(filter(None, [spelt(fix.changes), *(f"{field} edited" for field in fields)]))


def as_replay(item: Showable, metrics: Measures | None = None, every_step: bool = False) -> Replay:
    if isinstance(item, Crosscheck):
        item = item._replay
    if isinstance(item, Diagnosis):
        before, fix = item.before, item.fix or item.closest
        if fix and isinstance(before, Run):
            item = Comparison({"before": before, f"after: {_in_short(fix)}": fix.run})
        else:
            item = before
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
