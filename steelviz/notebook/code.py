"""The plain Newton code that a notebook offers for a run."""

from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run


def has_imports(run: Run) -> bool:
    return bool(record_of(run).contents.sources)


def newton_code(run: Run, *, is_edited: bool = False) -> str:
    """An imported or edited robot needs its gains and hulls too. Of any other scene, users take only the settings."""
    return run.to_newton() if is_edited or has_imports(run) else run.settings.to_newton()
