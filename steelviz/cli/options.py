"""What several commands share."""

import contextlib
import ctypes
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from steelviz_solver.request import values_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.assignments import parse_assignments

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N. The default is CUDA if there is one.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", metavar="FILE", help="Settings, in TOML or JSON.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting. Repeat it for more.")
]
Seconds = Annotated[float | None, typer.Option(help="Simulated time. The default is a lesson's own, or 2.")]
EngineName = Annotated[str, typer.Option("--engine", help="steel, rapier, jolt or mujoco.")]


def given_values(settings: Path | None, assignments: list[str] | None, engine: str | None) -> dict[str, Any]:
    return Settings.flatten(values_of(settings, engine), parse_assignments(assignments or []))


@contextlib.contextmanager
def only_json_on_stdout(as_json: bool) -> Iterator[None]:
    """Newton's kernels print from C, so the file descriptor is diverted too."""
    if not as_json:
        yield
        return
    sys.stdout.flush()
    real_stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(real_stdout, 1)
        os.close(real_stdout)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
