"""steelviz: the lab for contact-solver settings. What is exported here is the public API."""

from steelviz.lessons.lesson import Lesson
from steelviz.notebook.display import register_formatters as _register_formatters
from steelviz.notebook.display import show
from steelviz.notebook.explore import explore
from steelviz.progress import show_compile_progress as _show_compile_progress
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay
from steelviz_replay.reader import load
from steelviz_solver.comparison import Comparison
from steelviz_solver.errors import OverflowWarning
from steelviz_solver.run import Run
from steelviz_solver.scene import Scene
from steelviz_solver.settings import Settings
from steelviz_solver.simulate import compare, simulate

__all__ = [
    "Comparison",
    "Lesson",
    "OverflowWarning",
    "Replay",
    "Run",
    "Scene",
    "Settings",
    "SteelvizError",
    "compare",
    "explore",
    "load",
    "show",
    "simulate",
]

_register_formatters()
_show_compile_progress()
