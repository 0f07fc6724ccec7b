"""The plain Newton code that a notebook offers for a run."""

from collections.abc import Mapping
from typing import Any

from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run
from steelviz_solver.search.formatting import spelt


def _has_imports(run: Run) -> bool:
    return bool(record_of(run).contents.sources)


def newton_code(run: Run, *, is_edited: bool = False) -> str:
    """An imported or edited robot needs its gains and hulls too. Of any other scene, users take only the settings."""
    return run.to_newton() if is_edited or _has_imports(run) else run.settings.to_newton()


def needs_program(run: Run, chosen: Mapping[str, Any]) -> bool:
    """Whether the settings alone would leave out a robot, or a slider that changes the scene."""
    return _has_imports(run) or any(key in run.parameters for key in chosen)


def lab_code(run: Run, chosen: Mapping[str, Any]) -> str:
    """The first line has every slider, also one that is at its default or that the scene turns into other numbers."""
    sliders = " ".join(spelt(chosen).split())
    return f"# {sliders}\n{newton_code(run, is_edited=needs_program(run, chosen))}"
