"""The command that runs a lesson or a scene."""

from pathlib import Path
from typing import Annotated

import typer

from steelviz.cli.options import (
    AsJson,
    Assignments,
    Device,
    Seconds,
    SettingsFile,
    check_outputs,
    given_values,
    is_lesson,
    only_json_on_stdout,
    print_json,
)
from steelviz.course.catalog import find_lesson
from steelviz.lessons.lesson import plan_of
from steelviz.lessons.plan import Plan
from steelviz_replay.files import expanded
from steelviz_replay.summary import report, summary_document
from steelviz_solver.replay_export.variants import DEFAULT_FPS
from steelviz_solver.runtime.scene import Scene
from steelviz_solver.runtime.simulate import DEFAULT_SECONDS


def run(
    target: Annotated[str, typer.Argument(help="A lesson's number, name or file; or a scene, MJCF, URDF or USD file.")],
    settings: SettingsFile = None,
    assignments: Assignments = None,
    seconds: Seconds = None,
    engine: Annotated[
        str | None, typer.Option(help="steel, rapier, jolt or mujoco. The default is the settings file's, or steel.")
    ] = None,
    device: Device = None,
    keep_every: Annotated[int, typer.Option(metavar="N", help="For a long run: keep only every Nth step.")] = 1,
    record: Annotated[Path | None, typer.Option(metavar="OUT.json", help="Write the replay here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run a scene file, or each of a lesson's variants, and print the final metrics. Your settings override theirs."""
    check_outputs([target, settings], [record])
    overrides = given_values(settings, assignments, engine)
    with only_json_on_stdout(as_json):
        if is_lesson(target):
            lesson = find_lesson(target)
            plan, script = plan_of(lesson), lesson.path
        else:
            plan, script = (
                Plan(Scene.load(target), DEFAULT_SECONDS, DEFAULT_FPS, variants={Path(target).stem: {}}),
                Path(target),
            )
        replay = plan.record(
            script=expanded(script),
            overrides=overrides,
            seconds=seconds,
            engine=engine,
            device=device,
            keep_every=keep_every,
        )
        report(replay, record)
    if as_json:
        print_json(summary_document(replay))
