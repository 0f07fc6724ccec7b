"""A replay as a notebook's output. It is HTML and not a widget, so that it plays without a kernel.

The player is larger than most replays, so it is an output of its own, which only two cells keep: the first, which is
the first to be drawn when the notebook opens, and the newest, so that the others still play if that one is cleared.
"""

import functools
import hashlib
import html
import secrets
import sys
from dataclasses import dataclass
from typing import Any, Self

from steelviz.notebook.kernel import notebook_shell
from steelviz.pictures.stills import described, small_png, thumbnail
from steelviz.player.embed import bundle, script_literal
from steelviz.player.packing import packed
from steelviz.player.payload import compact_json, replay_payload
from steelviz_replay.format import Replay

NOTHING = {"text/plain": ""}


@functools.cache
def packed_player() -> str:
    return packed(bundle("player.js"), level=9)


def script_calling(function: str, *arguments: object) -> str:
    """JavaScript that calls one of `notebook.js`'s functions, and leaves no name behind."""
    call = f"steelvizNotebook.{function}({', '.join(map(script_literal, arguments))})"
    return f"(() => {{{bundle('notebook.js')}\n{call}}})();"


def unseen(script: str) -> dict[str, str]:
    """An output that draws nothing. Unlike HTML's, its script runs even while its cell is scrolled out of sight."""
    return {"application/javascript": script, **NOTHING}


@dataclass(frozen=True)
class Still:
    """For wherever scripts do not run."""

    png: str
    small: str  # For what cannot show HTML at all, such as a PDF.
    alt: str

    @classmethod
    def of(cls, replay: Replay) -> Self:
        still = thumbnail(replay)
        return cls(small_png(still), small_png(still.reduce(2)), described(replay))

    @property
    def markup(self) -> str:
        return f'<img src="data:image/png;base64,{self.png}" alt="{html.escape(self.alt)}" style="max-width: 100%">'

    def mime_bundle(self, name: str, markup: str, script: str) -> dict[str, str]:
        return {
            "text/html": f'<div data-steelviz="{name}">{markup}</div><script>{script}</script>',
            "image/png": self.small,
            "text/plain": f"{self.alt}. To play it, run this cell or trust the notebook.",
        }


@dataclass(frozen=True)
class Output:
    id: str
    replay: str
    still: Still

    @classmethod
    def of(cls, replay: Replay, name: str = "replay") -> Self:
        text = packed(compact_json(replay_payload(replay)))
        return cls(f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}", text, Still.of(replay))

    def mime_bundle(self, *, carries_player: bool) -> dict[str, str]:
        player = script_calling("provide", packed_player()) if carries_player else ""
        return self.still.mime_bundle(self.id, self.still.markup, player + script_calling("show", self.id, self.replay))


class PlayerSupply:
    def __init__(self) -> None:
        self._first_cell: str | None = None
        self._supplied: str | None = None  # The execution whose outputs have the player.
        self._newest: str | None = None

    def publish(self) -> None:
        """Give the running cell the player, and take it from the cell that was the newest."""
        from IPython.display import display, update_display

        (cell, execution), name = _running_cell(), secrets.token_hex(8)
        if execution == self._supplied:
            return
        if self._first_cell is None:
            notebook_shell().display_pub.register_hook(self._notice_clearing)
        display(unseen(script_calling("provide", packed_player())), raw=True, display_id=name)
        self._first_cell, self._supplied = self._first_cell or cell, execution
        if cell != self._first_cell and "google.colab" not in sys.modules:  # There each cell is a page of its own.
            if self._newest:
                update_display(NOTHING, raw=True, display_id=self._newest)
            self._newest = name

    def _notice_clearing(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["msg_type"] == "clear_output":
            self._supplied = None
        return message


def _running_cell() -> tuple[str, str]:
    """What identifies the cell, and this execution of it."""
    request: dict[str, Any] = notebook_shell().parent_header or {}
    execution = str(request.get("header", {}).get("msg_id"))
    return request.get("metadata", {}).get("cellId") or execution, execution


publish_player = PlayerSupply().publish


def publish(replay: Replay) -> None:
    from IPython.display import display

    output = Output.of(replay)
    publish_player()
    display(output.mime_bundle(carries_player=False), raw=True)
