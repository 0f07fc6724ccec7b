"""A replay as a notebook's output. It is a script and not a widget, so that it plays without a kernel.

The player is larger than most replays, so only two outputs carry it: the first cell's, which is the first to be
drawn when the notebook opens, and the newest, so that the others still play if that cell is cleared.
"""

import secrets
import sys
from dataclasses import dataclass
from typing import Any, Self

from steelviz.notebook.kernel import notebook_shell
from steelviz.pictures.stills import described, small_png, thumbnail
from steelviz.player.embed import bundle, script_literal
from steelviz.player.payload import gzipped, replay_payload
from steelviz_replay.format import Replay


@dataclass(frozen=True)
class Output:
    id: str
    replay: str
    still: str
    spare_still: str  # The script cannot reach the other, and shows this while it has no player.
    alt: str

    @classmethod
    def of(cls, replay: Replay, name: str | None = None) -> Self:
        still = thumbnail(replay)
        stills = small_png(still), small_png(still.reduce(2))
        return cls(name or secrets.token_hex(8), gzipped(replay_payload(replay)), *stills, described(replay))

    def mime_bundle(self, *, carries_player: bool) -> dict[str, str]:
        content = {"id": self.id, "replay": self.replay, "still": self.spare_still, "alt": self.alt}
        lines = [bundle("notebook.js"), f"steelvizNotebook.show(element, {script_literal(content)});"]
        if carries_player:
            lines.insert(1, f'steelvizNotebook.provide("{bundle("player.gz.txt")}");')
        return {
            "application/javascript": "((element) => {" + "\n".join(lines) + "})(element);",
            "image/png": self.still,
            "text/plain": f"{self.alt}. To play it, run this cell or trust the notebook.",
        }


class Publisher:
    def __init__(self) -> None:
        self._first_cell: str | None = None
        self._first_cells_execution: str | None = None
        self._newest: Output | None = None

    def publish(self, replay: Replay) -> None:
        from IPython.display import display, update_display

        output, (cell, execution) = Output.of(replay), _running_cell()
        display(output.mime_bundle(carries_player=True), raw=True, display_id=output.id)
        self._first_cell = self._first_cell or cell
        if cell == self._first_cell and execution != self._first_cells_execution:
            self._first_cells_execution = execution
        elif "google.colab" not in sys.modules:  # There each output is a page of its own.
            if self._newest:
                update_display(self._newest.mime_bundle(carries_player=False), raw=True, display_id=self._newest.id)
            self._newest = output


def _running_cell() -> tuple[str, str]:
    """What identifies the cell, and this execution of it."""
    request: dict[str, Any] = notebook_shell().parent_header or {}
    execution = str(request.get("header", {}).get("msg_id"))
    return request.get("metadata", {}).get("cellId") or execution, execution


publish = Publisher().publish
