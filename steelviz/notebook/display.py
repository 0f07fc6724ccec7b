"""Showing runs and replays."""

import os

from steelviz.notebook.kernel import display, in_notebook, notebook_shell
from steelviz.player.browser import open_in_browser
from steelviz.player.embed import notebook_output
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import PathLike
from steelviz_replay.format import Replay
from steelviz_replay.reader import load
from steelviz_solver.comparison import Comparison
from steelviz_solver.run import Run
from steelviz_solver.to_replay import replay_of

Showable = Run | Comparison | Replay | PathLike


def show(item: Showable) -> None:
    """Play a run, a comparison, a replay or a replay's file: in the notebook, or else in a browser."""
    replay = _as_replay(item)
    if in_notebook():
        display(notebook_output(replay), raw=True)
    else:
        open_in_browser(replay, replay.script or "Replay")


def register_formatters() -> None:
    """Make a bare run at the end of a cell play, without `Run` knowing how."""
    if shell := notebook_shell():
        for kind in (Run, Comparison, Replay):
            shell.display_formatter.mimebundle_formatter.for_type(kind, lambda item: notebook_output(_as_replay(item)))


def _as_replay(item: Showable) -> Replay:
    if isinstance(item, Replay):
        return item
    if isinstance(item, Run):
        return replay_of({"run": item})
    if isinstance(item, Comparison):
        return replay_of(item)
    if isinstance(item, str | os.PathLike):
        return load(item)
    raise SteelvizError(
        f"show takes a run, a comparison, a replay or a replay's path; got {shown(item)}. "
        "To see a scene, simulate it first."
    )
