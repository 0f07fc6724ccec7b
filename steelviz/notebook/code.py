"""The plain Newton code that a notebook offers for a run."""

from steelviz_solver.run import Run


def has_imports(run: Run) -> bool:
    return bool(run._request.contents.sources)


def newton_code(run: Run) -> str:
    """An imported robot needs its gains and hulls too. Of any other scene, users take only the settings along."""
    return run.to_newton() if has_imports(run) else run.settings.to_newton()
