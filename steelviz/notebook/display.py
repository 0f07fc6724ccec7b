"""Showing runs and replays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from steelviz.notebook.kernel import in_notebook, notebook_shell
from steelviz.notebook.markup import Html, Picture
from steelviz.notebook.outputs import publish
from steelviz.notebook.reports import Reportable, notebook_address, parts_of
from steelviz.player.browser import open_in_browser
from steelviz.showable import Showable, as_replay
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.format import Replay
from steelviz_replay.worlds import World, opened_on
from steelviz_solver.replay_export.metrics import Measures
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis
from steelviz_solver.search.fit import Fit
from steelviz_solver.search.sweep import Sweep

if TYPE_CHECKING:
    from steelviz.notebook.three_view import ThreeView


def show(
    item: Showable,
    *,
    layers: Sequence[str] | None = None,
    speed: float | None = None,
    overlay: bool | None = None,
    world: World = None,
    metrics: Measures | None = None,
    every_step: bool = False,
    backend: Literal["player", "pythreejs"] = "player",
) -> "ThreeView | None":
    """Play a run, a comparison, a replay or a replay's file: in the notebook, or else in a browser.

    Args:
        layers: Those that start on, of "contacts", "penetration", "velocities", "trails", "sleep", "colliders",
            "joints" and "inertia".
        speed: From 0.02 to 4.
        overlay: Start with the variants in one view, as ghosts.
        world: Start with only this world on show, or with "all" of them.
        metrics: A run's charts, such as `{"height (m)": lambda run: run.position("crate")[:, 2]}`.
        every_step: Keep every step of a run, however large.
        backend: "pythreejs" returns a widget whose scene you can extend, in place of showing the player.
    """
    if backend not in ("player", "pythreejs"):
        raise SteelvizError(f"backend must be 'player' or 'pythreejs'; got {shown(backend)}.")
    if backend == "pythreejs" and (layers or metrics or every_step):
        raise SteelvizError("The pythreejs view has only the frames' poses. Leave out layers, metrics and every_step.")
    replay = opened_on(as_replay(item, metrics, every_step), world=world)
    replay = replay.model_copy(update={"opening": replay.opening.but(layers, speed, overlay)})
    if backend == "pythreejs":
        from steelviz.notebook.three_view import ThreeView

        return ThreeView(replay)
    if in_notebook():
        publish(replay)
    else:
        open_in_browser(replay, replay.script or "Replay")
    return None


def register_formatters() -> None:
    """Make a bare run at the end of a cell play, without `Run` knowing how."""
    if shell := notebook_shell():
        for kind in (Run, Comparison, Replay):
            shell.display_formatter.ipython_display_formatter.for_type(kind, show)
        for report in (Crosscheck, Diagnosis, Fit, Sweep):
            shell.display_formatter.ipython_display_formatter.for_type(report, show_report)


def show_report(report: Reportable) -> None:
    """As plain outputs, which a saved notebook keeps."""
    from IPython.display import Image, display

    for part in parts_of(report, notebook_address):
        if isinstance(part, Html):
            # The classes keep MathJax off users' names that have $ signs.
            wrapped = f'<div class="tex2jax_ignore mathjax_ignore">{part.markup}</div>'
            display({"text/html": wrapped, "text/plain": part.text}, raw=True)
        elif isinstance(part, Picture):
            display(Image(part.png, alt=part.alt))
        else:
            publish(part)
