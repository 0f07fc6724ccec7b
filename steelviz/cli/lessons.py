"""Commands about lessons."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from steelviz.cli.options import AsJson, Device, only_json_on_stdout, print_json
from steelviz.course.catalog import LAB_FOLDER, LessonFile, all_lessons, find_lesson
from steelviz.course.topics import checked_symptoms, symptom_words
from steelviz.lessons.jupyter import serve
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.links import chapters, treating
from steelviz.lessons.recordings import record_if_stale
from steelviz_replay.errors import SteelvizError
from steelviz_replay.files import expanded
from steelviz_solver.core.errors import MissingEngineError

FAILED_CLAIM = 1
Lessons = Annotated[
    list[str] | None, typer.Argument(metavar="[LESSON]...", help="Numbers, names or files. The default is all.")
]


def lab(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTER ARGS]",
            help=f"Where the notebooks go (default: {LAB_FOLDER}), then options for JupyterLab.",
        ),
    ] = None,
    write_only: Annotated[bool, typer.Option("--write-only", help="Do not start JupyterLab.")] = False,
) -> None:
    """Write the lessons as notebooks, and open them in JupyterLab. Your edits are never overwritten."""
    from steelviz.lessons.notebooks import write_notebooks

    for_jupyter = list(arguments or [])
    has_folder = for_jupyter and not for_jupyter[0].startswith("-")
    folder = expanded(for_jupyter.pop(0)) if has_folder else LAB_FOLDER
    if for_jupyter and (write_only or not for_jupyter[0].startswith("-")):
        raise SteelvizError(f"Nothing would use {for_jupyter[0]!r}. Give one folder, and Jupyter's options after --.")
    notebooks = write_notebooks(folder)
    print(f"Wrote {sum(notebooks.values())} notebooks into {folder}", file=sys.stderr)
    for path in (path for path, is_ours in notebooks.items() if not is_ours):
        print(f"Kept your edits to {path}. Delete it for a fresh one.", file=sys.stderr)
    if not write_only:
        serve(folder, next(iter(notebooks)), for_jupyter)


def list_lessons(
    symptom: Annotated[
        str | None, typer.Option(help=f"Only those that treat one of: {', '.join(symptom_words())}.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the lessons."""
    wanted = set(checked_symptoms([] if symptom is None else [symptom]))
    lessons = [lesson for lesson in all_lessons() if wanted <= set(lesson.symptoms)]
    if as_json:
        keys = ("name", "title", "chapter", "symptoms")
        print_json([{"number": int(each.number)} | {key: getattr(each, key) for key in keys} for each in lessons])
        return
    width = max((len(lesson.stem) for lesson in lessons), default=0)
    for chapter, members in chapters(lessons).items():
        print(chapter)
        for lesson in members:
            print(f"  {lesson.stem:<{width}}  {', '.join(lesson.symptoms)}")
    for first in (lesson for name in wanted for lesson in treating(name, lessons)[:1]):
        print(f"Read {first.stem} first.")


def warmup(device: Device = None) -> None:
    """Compile the kernels that the lessons need ahead of time, for a class or a container image."""
    from steelviz.lessons.warmup import warm_up

    warm_up(device)
    print("The lessons' kernels are compiled.", file=sys.stderr)


def record(
    targets: Lessons = None,
    force: Annotated[bool, typer.Option("--force", help="Also replace those that are not stale.")] = False,
) -> None:
    """Record the lessons again, on the CPU. A recording that still holds is left alone."""
    for lesson in _chosen(targets):
        reason = record_if_stale(lesson, force=force)
        print(f"{lesson.stem}: " + (f"recorded, because {reason}." if reason else "unchanged."))


def check(targets: Lessons = None, device: Device = None, as_json: AsJson = False) -> None:
    """Measure the numbers in the lessons' text. Exits with 1 if one does not hold."""
    lessons = _chosen(targets)
    claims = []
    with only_json_on_stdout(as_json):
        for lesson in lessons:
            try:
                verdicts = plan_of(lesson).check(text=lesson.text, device=device)
            except MissingEngineError as error:
                if targets:
                    raise
                print(f"Left out {lesson.stem}. {error}", file=sys.stderr)
                continue
            print(lesson.stem, *verdicts, sep="\n  ")
            claims += [{"lesson": lesson.stem, "ok": not each.problem, **asdict(each)} for each in verdicts]
        held = sum(bool(claim["ok"]) for claim in claims)
        print(f"{held} of {len(claims)} claims hold.")
    if as_json:
        print_json({"ok": held == len(claims), "claims": claims})
    if held < len(claims):
        raise typer.Exit(FAILED_CLAIM)


def _chosen(targets: list[str] | None) -> list[LessonFile]:
    return [find_lesson(target) for target in targets] if targets else all_lessons()
