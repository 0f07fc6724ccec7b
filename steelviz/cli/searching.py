"""Commands that look for faults and for settings."""

import contextlib
import math
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any

import typer

import steelviz as sv
from steelviz.cli.options import (
    INTERRUPTED,
    UNHEALTHY,
    AsJson,
    Assignments,
    Device,
    EngineName,
    Seconds,
    SettingsFile,
    announce,
    check_outputs,
    given_values,
    is_lesson,
    only_json_on_stdout,
    print_json,
)
from steelviz.course.catalog import find_lesson
from steelviz.lessons.lesson import plan_of
from steelviz.showable import as_replay
from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import write_atomically
from steelviz_replay.json_text import as_strict_json
from steelviz_solver.core.extras import needs_extra
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS
from steelviz_solver.search.diagnosis import Fix, report_of
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.settings.assignments import parse_assignments
from steelviz_solver.settings.declaration import plain
from steelviz_solver.settings.updating import updated_text

Target = Annotated[str, typer.Argument(help="A scene, MJCF, URDF or USD file; or a lesson, for its scene.")]
Axes = Annotated[
    list[str] | None, typer.Option("--grid", metavar="KEY=A,B,C", help="A key's values. Repeat it for more keys.")
]
Outputs = Annotated[
    list[Path] | None, typer.Option("--output", "-o", metavar="FILE", help="The table as .csv, or the figure as .png.")
]
Workers = Annotated[int | None, typer.Option(help="Processes to use. The default is one a core, once that would pay.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run the cells on.")]
SaveSettings = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write what was found as .toml or .json. A file keeps its comments.")
]
Tolerate = Annotated[
    list[str] | None, typer.Option(metavar="SYMPTOM", help="A symptom that does not count. Repeat it for more.")
]
Budget = Annotated[float | None, typer.Option(metavar="SECONDS", help="How long the search may take.")]


def doctor(
    target: Annotated[
        str, typer.Argument(metavar="FILE", help="A scene, MJCF, URDF, USD, replay or incident file, or a lesson.")
    ],
    settings: SettingsFile = None,
    assignments: Assignments = None,
    seconds: Seconds = None,
    engine: EngineName = "steel",
    device: Device = None,
    record: Annotated[Path | None, typer.Option(metavar="OUT.json", help="Write before and after as a replay.")] = None,
    save_settings: SaveSettings = None,
    as_json: AsJson = False,
    save_scene: Annotated[
        Path | None, typer.Option(metavar="OUT.json", help="Write the scene with the whole fix, its edits too.")
    ] = None,
    tolerate: Tolerate = None,
    budget: Budget = None,
    notes: Annotated[bool, typer.Option("--notes", help="Print the notes too.")] = False,
) -> None:
    """Say what is wrong with a scene, and find changes that fix it. Exits with 1 if it is unhealthy."""
    check_outputs([target], [record, save_settings, save_scene])
    check_outputs([settings], [record, save_scene])
    _check_settings_file(save_settings)
    if save_scene and save_scene.suffix.lower() != ".json":
        raise SteelvizError(f"Cannot write {save_scene}: --save-scene takes a name that ends in .json.")
    with only_json_on_stdout(as_json):
        scene, shared = _arguments(target, seconds, engine, device)
        values = given_values(settings, assignments, engine)
        diagnosis = sv.doctor(scene, values, tolerate=_names(tolerate), budget=budget, **shared)
    if as_json:
        print_json(diagnosis.to_dict())
    else:
        print(report_of(diagnosis).text(with_notes=notes))
        _print_lessons(finding.lesson for finding in diagnosis.findings)
    if record:
        announce(as_replay(diagnosis).save(record))
    _save_fix(diagnosis.fix, save_settings, save_scene)
    raise typer.Exit(INTERRUPTED if diagnosis.interrupted else UNHEALTHY if diagnosis.findings else 0)


def _print_lessons(numbers: Iterable[int]) -> None:
    """As addresses, which a terminal makes links of."""
    lessons = [find_lesson(str(number)) for number in dict.fromkeys(numbers)]
    if lessons:
        print("\nTo read:", *(f"  Lesson {each.title}: {each.path.absolute().as_uri()}" for each in lessons), sep="\n")


def _save_fix(fix: Fix | None, settings: Path | None, scene: Path | None) -> None:
    _save(settings, fix.settings if fix else None)
    if scene and fix and fix.scene:
        announce(fix.scene.save(scene))
    elif scene:
        print(f"There is no fixed scene, so {scene} was not written.", file=sys.stderr)
    elif settings and fix and fix.edits:
        print("Settings cannot hold the fix's edits. --save-scene writes those too.", file=sys.stderr)


def _names(options: list[str] | None) -> str | None:
    return ",".join(options) if options else None


def crosscheck(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An MJCF file, a saved scene or an incident.")],
    settings: SettingsFile = None,
    assignments: Assignments = None,
    seconds: Annotated[float, typer.Option(help="Simulated time.")] = DEFAULT_SECONDS,
    keyframe: Annotated[str, typer.Option(help="The number or name of the keyframe to start from.")] = "0",
    tolerance: Annotated[float, typer.Option(help="A share of how far a joint or body has moved.")] = 0.05,
    device: Device = None,
    record: Annotated[Path | None, typer.Option(metavar="OUT.json", help="Write both runs as a replay.")] = None,
    save_settings: SaveSettings = None,
    as_json: AsJson = False,
) -> None:
    """Run an MJCF file in MuJoCo and on Steel, and say where and why they part. Exits with 1 if they do."""
    check_outputs([file], [record, save_settings])
    check_outputs([settings], [record])
    _check_settings_file(save_settings)
    with only_json_on_stdout(as_json):
        start = int(keyframe) if keyframe.isdecimal() else keyframe
        values = given_values(settings, assignments, None)
        check = sv.crosscheck(file, values, seconds=seconds, keyframe=start, tolerance=tolerance, device=device)
    if as_json:
        print_json(check.to_dict())
    else:
        print(check)
    if record:
        announce(as_replay(check).save(record))
    _save(save_settings, check.settings)
    raise typer.Exit(0 if check.agrees else UNHEALTHY)


def sweep(
    target: Target,
    grid: Axes = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
    seconds: Seconds = None,
    engine: EngineName = "steel",
    device: Device = None,
    output: Outputs = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run a grid of settings, and print each cell's health, metrics and cost."""
    if not grid:
        raise SteelvizError("Give the values to try, such as --grid iterations=4,12,48 --grid dt=1/120,1/240.")
    _check_tables(output)
    check_outputs([target, settings], output or ())
    with only_json_on_stdout(as_json), _cluster(scheduler) as executor:
        scene, shared = _arguments(target, seconds, engine, device)
        values = given_values(settings, assignments, engine)
        result = sv.sweep(scene, _grid(grid), values, executor=executor, workers=workers, **shared)
    _report(result, {}, output, as_json)


def tune(
    target: Target,
    grid: Axes = None,
    settings: SettingsFile = None,
    assignments: Assignments = None,
    seconds: Seconds = None,
    engine: EngineName = "steel",
    device: Device = None,
    output: Outputs = None,
    save_settings: SaveSettings = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    tolerate: Tolerate = None,
    budget: Budget = None,
) -> None:
    """Find the cheapest healthy settings. Exits with 1 if there are none."""
    _check_tables(output)
    check_outputs([target], [save_settings, *(output or ())])
    _check_settings_file(save_settings)
    with only_json_on_stdout(as_json), _cluster(scheduler) as executor:
        scene, shared = _arguments(target, seconds, engine, device)
        axes, values = _grid(grid) if grid else None, given_values(settings, assignments, engine)
        shared |= {"tolerate": _names(tolerate), "budget": budget}
        result = sv.tune(scene, axes, values, executor=executor, workers=workers, **shared)
    _save(save_settings, result.settings)
    _report(result, {"settings": result.settings, "remaining": result.remaining}, output, as_json)
    raise typer.Exit(0 if result.best and not result.remaining else UNHEALTHY)


def _arguments(target: str, seconds: float | None, engine: str, device: str | None) -> tuple[Any, dict[str, Any]]:
    scene: Any = target
    if is_lesson(target):
        plan = plan_of(find_lesson(target))
        scene, seconds = plan.scene, plan.seconds if seconds is None else seconds
    return scene, {"engine": engine, "device": device} | ({} if seconds is None else {"seconds": seconds})


def _grid(axes: list[str]) -> dict[str, list[Any]]:
    """Values are split at commas, or at semicolons if they are vectors."""
    grid: dict[str, list[Any]] = {}
    for axis in axes:
        key, _, text = (part.strip() for part in axis.partition("="))
        parts = text.strip("[]").split(";" if ";" in text or key.lower() == "gravity" else ",")
        if not (key and all(map(str.strip, parts))):
            raise SteelvizError(f"--grid takes KEY=A,B,C, such as iterations=4,12,48; got {shown(axis)}.")
        values = [plain(parse_assignments([f"{key}={part}"])[key.lower()]) for part in parts]
        grid.setdefault(key.lower(), []).extend("unbounded" if value == math.inf else value for value in values)
    return grid


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise SteelvizError(f"--scheduler {needs_extra('cluster')}") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SteelvizError(f"No Dask scheduler answers at {shown(address)}: {error}") from None
    with client:
        if not client.nthreads():
            print("The scheduler has no workers yet. Waiting for one.", file=sys.stderr)
        yield client.get_executor(pure=False)


def _check_tables(paths: list[Path] | None) -> None:
    for path in (path for path in paths or () if path.suffix.lower() not in (".csv", ".png")):
        raise SteelvizError(f"Cannot write {path}: -o takes a name that ends in .csv or .png.")


def _check_settings_file(path: Path | None) -> None:
    if path:
        updated_text(path, {})


def _save(path: Path | None, values: dict[str, Any] | None) -> None:
    if path and values:
        announce(write_atomically(path, updated_text(path, values)))
    elif path:
        print(f"No settings were found, so {path} was not written.", file=sys.stderr)


def _report(result: Sweep, more: dict[str, Any], outputs: list[Path] | None, as_json: bool) -> None:
    if as_json:
        print_json({**more, "interrupted": result.interrupted, "cells": as_strict_json(result.table())})
    else:
        print(result)
    for path in outputs or ():
        announce(sv.export(result, path))
    if result.interrupted:
        raise typer.Exit(INTERRUPTED)
