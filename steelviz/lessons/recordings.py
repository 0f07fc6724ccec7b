"""Keeping the lessons' committed recordings true."""

from dataclasses import asdict

import numpy as np

from steelviz.course.catalog import LessonFile
from steelviz.lessons.lesson import plan_of
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import check_writable
from steelviz_replay.format import Replay
from steelviz_replay.series import series_of

# CPUs round differently, so a fresh run may differ by this share of a metric's range,
_AGREEMENT = 0.02
# and by more at this share of the steps, where an impact falls a step earlier or later.
_STRAYS = 0.03


def record_if_stale(lesson: LessonFile, *, force: bool = False) -> str | None:
    """Run the lesson, and replace its recording if that is stale. Returns the reason, if it did."""
    check_writable(lesson.recording_path)
    plan = plan_of(lesson)
    runs = plan.run_all("cpu")
    fresh = plan.replay_of({label: runs[label] for label in plan.variants}, lesson.path)
    fresh.code_sha256, fresh.claims = lesson.code_hash, list(map(asdict, plan.judge(runs, None)))
    reason = "it was asked for" if force else why_stale(lesson, fresh, plan.repeatable_until)
    if reason:
        fresh.save(lesson.recording_path)
    return reason


def why_stale(lesson: LessonFile, fresh: Replay, repeatable_until: float | None) -> str | None:
    try:
        kept = lesson.recording()
    except SteelvizError:
        return "there is no readable recording"
    if kept.code_sha256 != lesson.code_hash:
        return "the lesson's code has changed"
    return disagreement(kept, fresh, repeatable_until)


def disagreement(kept: Replay, fresh: Replay, until: float | None) -> str | None:
    old, new = (
        {(variant.label, name): each for variant in replay.variants for name, each in series_of(variant).items()}
        for replay in (kept, fresh)
    )
    if {key: len(each.time) for key, each in old.items()} != {key: len(each.time) for key, each in new.items()}:
        return "its variants, metrics or length have changed"
    for (label, name), series in new.items():
        steady = [each.until(until) for (_, other), each in new.items() if other == name]
        finite = np.concatenate([values[np.isfinite(values)] for values in steady])
        # A metric that hardly varies is held to its size instead.
        allowed = _AGREEMENT * max(np.ptp(finite), 0.01 * np.abs(finite).max()) if finite.size else 0
        agrees = np.isclose(old[label, name].until(until), series.until(until), rtol=0, atol=allowed, equal_nan=True)
        if agrees.mean() < 1 - _STRAYS:
            return f"{name!r} of {label!r} differs from a fresh run, first at {series.time[np.argmin(agrees)]:.3g} s"
    return None
