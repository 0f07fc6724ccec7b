"""What several commands share."""

import contextlib
import ctypes
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import PathLike, check_writable, expanded
from steelviz_solver.engines.registry import runnable_engines
from steelviz_solver.runtime.engine_choice import values_of
from steelviz_solver.settings import Settings
from steelviz_solver.settings.assignments import parse_assignments

UNHEALTHY, BAD_INPUT, INTERRUPTED = 1, 2, 130


def one_of(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}."


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N. The default is CUDA if there is one.")]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="Settings, in TOML or JSON, or Isaac Lab's env.yaml.")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One setting. Repeat it for more.")
]
Seconds = Annotated[float | None, typer.Option(help="Simulated time. The default is a lesson's own, or 2.")]
EngineName = Annotated[str, typer.Option("--engine", help=one_of(runnable_engines()))]


def given_values(settings: Path | None, assignments: list[str] | None, engine: str | None) -> dict[str, Any]:
    return Settings.flatten(values_of(settings, engine), parse_assignments(assignments or []))


def check_outputs(inputs: Iterable[PathLike | None], outputs: Iterable[Path | None]) -> None:
    """Before any work: each output can be written, and is neither an input nor another output."""
    given = list(filter(None, outputs))
    for read, written in itertools.product(filter(None, inputs), given):
        with contextlib.suppress(OSError):  # One of them does not exist.
            if expanded(written).samefile(expanded(read)):
                raise SteelvizError(f"That would overwrite {read}. Give the output another name.")
    for written in given:
        check_writable(written)
    for first, second in itertools.combinations(given, 2):
        if expanded(first).resolve() == expanded(second).resolve():
            raise SteelvizError(f"Two outputs would both be written to {first}. Give each its own name.")


def is_lesson(target: str) -> bool:
    return Path(target).suffix.lower() in ("", ".py")


def announce(written: Path) -> None:
    print(f"Wrote {written}", file=sys.stderr)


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
