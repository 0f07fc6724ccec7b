"""The copy of a lab that a saved notebook keeps. A widget is gone with its kernel, so this is a plain output."""

import html
from collections.abc import Mapping
from typing import Any

from steelviz.notebook.outputs import Still, publish_player, script_calling, unseen
from steelviz.player.packing import packed
from steelviz.player.payload import compact_json, replay_payload
from steelviz_replay.format import Replay
from steelviz_replay.visuals import assets_of

_HOW = "Run the cells down to this one to make the sliders live."


class SavedLab:
    def __init__(self, name: str) -> None:
        self._name = name
        # The keys of the meshes and textures that have an output of their own, so that no update sends them again.
        self._assets: dict[str, set[str]] = {}
        self.is_displayed = False

    def display(self, widget: Mapping[str, Any], replay: Replay, remark: str) -> None:
        """The copy must come directly after the widget, whose place it takes."""
        from IPython.display import display

        display(widget, raw=True)
        assets = assets_of(visual for variant in replay.variants for visual in variant.visuals)
        self._assets, self.is_displayed = {kind: set(table) for kind, table in assets.items()}, True
        display(self._mime_bundle(replay, remark), raw=True, display_id=self._name)
        publish_player()
        if assets:
            display(unseen(script_calling("changeLab", self._name, {"assets": packed(compact_json(assets))})), raw=True)

    def update(self, replay: Replay, remark: str) -> None:
        from IPython.display import update_display

        update_display(self._mime_bundle(replay, remark), raw=True, display_id=self._name)

    def _mime_bundle(self, replay: Replay, remark: str) -> dict[str, str]:
        payload, still = replay_payload(replay), Still.of(replay)
        for kind, keys in self._assets.items():
            payload[kind] = {key: asset for key, asset in payload.get(kind, {}).items() if key not in keys}
        script = script_calling("showSavedLab", self._name, packed(compact_json(payload), level=2), bool(self._assets))
        line = f'<p class="tex2jax_ignore mathjax_ignore">{html.escape(remark)} {_HOW}</p>'
        return still.mime_bundle(self._name, f"{line}<div>{still.markup}</div>", script)
