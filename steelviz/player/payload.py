"""A replay as the player is sent it: without what the player would not read, or would read twice."""

import base64
import gzip
import json
from typing import Any

from steelviz.player.light_colliders import lighten
from steelviz_replay.format import Replay, Variant
from steelviz_replay.visuals import assets_of


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def gzipped(value: object) -> str:
    """As base64 of its gzipped JSON."""
    return base64.b64encode(gzip.compress(compact_json(value).encode(), 2, mtime=0)).decode()


def replay_payload(replay: Replay, *, every_setting: bool = False) -> dict[str, Any]:
    variants = list(map(variant_payload, replay.variants))
    known = [variant["settings"] for variant in variants if variant["settings"] and not every_setting]
    for key in list(known[0] if known else ()):  # The player lists only the settings that differ.
        if all(key in each and each[key] == known[0][key] for each in known):
            for each in known:
                del each[key]
    assets = assets_of(each for variant in replay.variants for each in variant.visuals)
    return {"variants": variants, "opening": replay.opening.model_dump(), **assets, **_shared_shapes(variants)}


def _shared_shapes(variants: list[dict[str, Any]]) -> dict[str, Any]:
    """Shapes with meshes that several variants have are sent once. Those variants get their place for `shapes`."""
    groups: list[list[dict[str, Any]]] = []
    for variant in (each for each in variants if any("v" in shape for shape in each["shapes"])):
        if group := next((each for each in groups if each[0]["shapes"] == variant["shapes"]), None):
            group.append(variant)
        else:
            groups.append([variant])
    shared = []
    for group in (each for each in groups if len(each) > 1):
        shared.append(group[0]["shapes"])
        for variant in group:
            variant["shapes"] = len(shared) - 1
    return {"sharedShapes": shared} if shared else {}


def variant_payload(variant: Variant) -> dict[str, Any]:
    repeated = [*(("poses", "awake") if variant.tables() else ()), *(("joints",) if variant.structure else ())]
    data = variant.model_dump(exclude={"body_worlds", *repeated})
    data.pop("index", None)  # The player has its own use for this key, and for a shape's "like".
    stepped = variant.steps.metric if variant.steps else {}
    if all(row.keys() <= stepped.keys() for row in variant.metric):
        data["metric"] = []
    first_with: dict[tuple[tuple[float, ...], ...], int] = {}
    for index, shape in enumerate(data["shapes"]):
        shape.pop("like", None)
        if "v" in shape and "i" in shape:
            first = first_with.setdefault((tuple(shape["v"]), tuple(shape["i"])), index)
            if first != index:
                del shape["v"], shape["i"]
                shape["like"] = first
    lighten(data["shapes"])
    return data
