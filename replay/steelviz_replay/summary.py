"""What a script says about its runs."""

import json
import sys
from typing import Any

from steelviz_replay.files import PathLike
from steelviz_replay.format import Event, Replay, Variant


def _final_metrics(variant: Variant) -> dict[str, float | None]:
    return variant.metric[-1] if variant.metric else {}


def _blow_ups(variant: Variant) -> list[Event]:
    """A recorder's marks. Those of a health check have a symptom."""
    return [event for event in variant.events if event.fault and not event.symptom]


def report(replay: Replay, path: PathLike | None) -> None:
    """Print a line a variant (label, last metrics, seconds, any overflow or blow-up), and save to `path`."""
    width = max((len(variant.label) for variant in replay.variants), default=0)
    for variant in replay.variants:
        mark = "  OVERFLOW: rows were dropped" if variant.overflow else ""
        mark += "".join(f"  {event.label}, at {event.time:g} s" for event in _blow_ups(variant)[:1])
        print(f"{variant.label:<{width}}  {json.dumps(_final_metrics(variant))}  {variant.wall_s:.2f} s{mark}")
    if path:
        print(f"Wrote {replay.save(path)}", file=sys.stderr)


def summary_document(replay: Replay) -> dict[str, Any]:
    """The same and more, for programs."""
    kept = {"label", "units", "wall_s", "overflow", "notes", "settings"}
    return {
        "script": replay.script,
        "device": replay.gpu,
        "variants": [each.model_dump(include=kept) | {"final": _final_metrics(each)} for each in replay.variants],
    }
