"""Commands about lessons."""

import contextlib
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from steelviz.cli.options import AsJson, Device, print_json
from steelviz.lessons.catalog import all_lessons, find_lesson
from steelviz.lessons.jupyter import serve
from steelviz_replay.errors import SteelvizError

FAILED_CLAIM = 1
DEFAULT_LAB = Path("steelviz-lab")


def lab(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTER ARGS]",
            help=f"Where the notebooks go (default: {DEFAULT_LAB}), then options for JupyterLab.",
        ),
    ] = None,
    write_only: Annotated[bool, typer.Option("--write-only", help="Do not start JupyterLab.")] = False,
) -> None:
    """Write the lessons as notebooks, and open them in JupyterLab. Your edits are never overwritten."""
    from steelviz.lessons.notebooks import write_notebooks

    for_jupyter = list(arguments or [])
    has_folder = for_jupyter and not for_jupyter[0].startswith("-")
    folder = Path(for_jupyter.pop(0)).expanduser() if has_folder else DEFAULT_LAB
    if for_jupyter and (write_only or not for_jupyter[0].startswith("-")):
        raise SteelvizError(f"Nothing would use {for_jupyter[0]!r}. Give one folder, and Jupyter's options after --.")
    notebooks = write_notebooks(folder)
    for path, is_ours in notebooks.items():
        print(
            f"Wrote {path}" if is_ours else f"Kept your edits to {path}. Delete it for a fresh one.",
            file=sys.stderr,
        )
    if not write_only:
        serve(folder, next(iter(notebooks)), for_jupyter)


def list_lessons(as_json: AsJson = False) -> None:
    """List the lessons."""
    lessons = all_lessons()
    if as_json:
        print_json([{"number": int(each.number), "name": each.name, "title": each.title} for each in lessons])
        return
    width = max(len(lesson.stem) for lesson in lessons)
    for lesson in lessons:
        print(f"{lesson.stem:<{width}}  {lesson.title}")


def warmup(device: Device = None) -> None:
    """Compile the kernels that the lessons need ahead of time, for a class or a container image."""
    for lesson in all_lessons():
        plan = lesson.plan()
        plan.record(seconds=1 / plan.fps, device=device)
    print("The lessons' kernels are compiled.", file=sys.stderr)


def check(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LESSON]...", help="Numbers, names or files. The default is all."),
    ] = None,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Measure the numbers in the lessons' text. Exits with 1 if one does not hold."""
    lessons = [find_lesson(target) for target in targets] if targets else all_lessons()
    claims = []
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        for lesson in lessons:
            verdicts = lesson.plan().check(text=lesson.text, device=device)
            print(lesson.stem, *verdicts, sep="\n  ")
            claims += [{"lesson": lesson.stem, "ok": not each.problem, **asdict(each)} for each in verdicts]
        held = sum(bool(claim["ok"]) for claim in claims)
        print(f"{held} of {len(claims)} claims hold.")
    if as_json:
        print_json({"ok": held == len(claims), "claims": claims})
    if held < len(claims):
        raise typer.Exit(FAILED_CLAIM)
