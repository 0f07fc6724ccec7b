"""steelviz: the lab for contact-solver settings. What is exported here is the public API."""

from typing import TYPE_CHECKING

from steelviz.exporting import export
from steelviz.lessons.lesson import Lesson
from steelviz.notebook.display import register_formatters as _register_formatters
from steelviz.notebook.display import show
from steelviz.notebook.explore import explore
from steelviz.pictures.figures import plot
from steelviz.progress import show_compile_progress as _show_compile_progress
from steelviz.resources import example_robot
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay
from steelviz_replay.reader import load
from steelviz_solver.core.errors import OverflowWarning, UnhealthyError
from steelviz_solver.runtime.comparison import Comparison
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.runtime.simulate import compare, simulate
from steelviz_solver.runtime.simulation import Simulation
from steelviz_solver.runtime.translate import translate
from steelviz_solver.search.crosscheck import crosscheck
from steelviz_solver.search.doctor import doctor
from steelviz_solver.search.fit import fit
from steelviz_solver.search.sweep import sweep
from steelviz_solver.search.tune import tune
from steelviz_solver.settings import Settings
from steelviz_solver.translation.report import Translation
from steelviz_solver.watching.watch import Watch, watch

if TYPE_CHECKING:
    from steelviz_replay.viewer import ReplayViewer

__all__ = [
    "Comparison",
    "Lesson",
    "OverflowWarning",
    "Replay",
    "ReplayViewer",
    "Run",
    "Scene",
    "Settings",
    "Simulation",
    "SteelvizError",
    "Translation",
    "UnhealthyError",
    "Watch",
    "compare",
    "crosscheck",
    "doctor",
    "example_robot",
    "explore",
    "export",
    "fit",
    "load",
    "plot",
    "show",
    "simulate",
    "sweep",
    "translate",
    "tune",
    "watch",
]


def __getattr__(name: str) -> object:
    if name == "ReplayViewer":  # It derives from a class of Newton's, which is slow to import.
        from steelviz_replay.viewer import ReplayViewer

        return ReplayViewer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_register_formatters()
_show_compile_progress()
