"""The lab's own front ends."""

import secrets
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import anywidget
import ipywidgets
import traitlets

from steelviz.notebook.lab_runs import Result
from steelviz.notebook.outputs import packed_player
from steelviz.player.embed import bundle
from steelviz.player.payload import compact_json
from steelviz_replay.opening import Opening
from steelviz_replay.visuals import assets_of

_SPARE_PARTS = 16  # Kept beyond those in use: a slider often comes back, and the browser may still be fetching one.
_STYLE = """
.steelviz-lab .steelviz-question {
  width: fit-content; max-width: 700px; height: auto; padding: 4px 10px;
  line-height: 1.4; text-align: left; white-space: normal;
}
"""


class Part(ipywidgets.Widget):  # type: ignore[misc]
    """Text that is never shown. As a widget of its own it is sent once, and is still there after a page's reload."""

    text = traitlets.Unicode().tag(sync=True)


_carriers: list[Part] = []


def _carrier() -> str:
    """anywidget sends a module again for every instance, so the player lies in one part that all labs share."""
    if not _carriers or _carriers[0].comm is None:
        _carriers[:] = [Part(text=packed_player())]
    return str(_carriers[0].model_id)


class PlayerWidget(anywidget.AnyWidget):
    _esm = bundle("lab.js") + "\nexport default { initialize: steelvizLab.initialize, render: steelvizLab.render };"
    _css = _STYLE
    lab_id = traitlets.Unicode().tag(sync=True)
    carrier = traitlets.Unicode().tag(sync=True)
    controls = traitlets.List(traitlets.Unicode()).tag(sync=True)
    opening = traitlets.Dict().tag(sync=True)
    content = traitlets.Unicode().tag(sync=True)  # JSON, in which a run is the ids of its parts.

    def __init__(self, controls: list[str], opening: Opening) -> None:
        self.parts: OrderedDict[Hashable, Part] = OrderedDict()
        super().__init__(
            lab_id=secrets.token_hex(8), carrier=_carrier(), controls=controls, opening=opening.model_dump()
        )

    def show(
        self,
        current: Result,
        ghost: Result | None,
        pins: Sequence[Result],
        ahead: Mapping[str, Result],
        stops: str,
        progress: Mapping[str, float],
    ) -> None:
        """`stops` says where the controls were for this answer, as the keys of `ahead` do for those runs."""
        content = {"current": self._sent(current), "ghost": ghost and self._sent(ghost)}
        more = {"pins": list(map(self._sent, pins)), "stops": stops, "progress": progress}
        # The picture does not wait behind runs that the browser has yet to be sent.
        known = {key: result for key, result in ahead.items() if result.motion in self.parts}
        for runs in (known, ahead):
            self.content = compact_json(content | more | {"ahead": {key: self._sent(runs[key]) for key in runs}})
        in_use = {key for result in (current, ghost, *pins, *ahead.values()) if result for key in _keys_of(result)}
        while len(self.parts) > len(in_use) + _SPARE_PARTS:
            self.parts.popitem(last=False)[1].close()

    def close(self) -> None:
        while self.parts:
            self.parts.popitem()[1].close()
        super().close()

    def _sent(self, result: Result) -> dict[str, Any]:
        motion, shapes, assets = _keys_of(result)
        return {
            "run": result.number,
            "motion": self._part(motion, lambda: result.motion),
            "shapes": self._part(shapes, lambda: result.shapes),
            "assets": self._part(assets, lambda: compact_json(assets_of(result.variant.visuals))),
        }

    def _part(self, key: Hashable, text: Callable[[], str]) -> str:
        if key not in self.parts:
            self.parts[key] = Part(text=text())
        self.parts.move_to_end(key)
        return str(self.parts[key].model_id)


def _keys_of(result: Result) -> tuple[Hashable, Hashable, Hashable]:
    return result.motion, result.shapes, frozenset((each.m, each.tx) for each in result.variant.visuals if each.m)


class CodeWidget(anywidget.AnyWidget):
    _esm = bundle("code.js") + "\nexport default { render: steelvizCode.render };"
    code = traitlets.Unicode().tag(sync=True)  # Empty until it has been written.
    controls = traitlets.List(traitlets.Unicode()).tag(sync=True)
    stops = traitlets.Unicode().tag(sync=True)  # Where the controls were for this code.
    refusal = traitlets.Unicode().tag(sync=True)  # Why there is no code.
    is_open = traitlets.Bool().tag(sync=True)
