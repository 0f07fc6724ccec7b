"""Commands about the engines."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from steelviz.cli.options import AsJson, announce, check_outputs, one_of, print_json
from steelviz_solver.engines.registry import find_engine, runnable_engines
from steelviz_solver.runtime.translate import sources, targets
from steelviz_solver.runtime.translate import translate as translate_settings


def engines(
    install: Annotated[
        str | None, typer.Option(metavar="jolt", help="First install Jolt's npm package into your cache.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say which engines are ready, and how to install the others."""
    if install is not None:
        engine = find_engine(install)
        if engine.install:
            print(f"{engine.settings.title} is in {engine.install()}", file=sys.stderr)
        engine.require_installed()  # The others are pip's to install, and this says how.
    found = {name: engine.availability() for name, engine in runnable_engines().items() if engine.availability}
    if as_json:
        print_json([{"name": name} | asdict(each) | {"ready": each.install is None} for name, each in found.items()])
        return
    for name, each in found.items():
        state = f"missing  {each.install}" if each.install else f"ready    {each.package} {each.version}"
        print(f"{name:<7} {state}")


def translate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Settings, in TOML or JSON, or Isaac Lab's env.yaml.")],
    source: Annotated[str, typer.Option("--from", help=one_of(sources()))],
    target: Annotated[str, typer.Option("--to", help=one_of(targets()))],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="Write the settings as .toml or .json; for Isaac Lab, as .py, .yaml or .json.",
        ),
    ] = None,
    scene: Annotated[
        Path | None, typer.Option(help="A scene's file, whose size makes relative values absolute.")
    ] = None,
    up: Annotated[str | None, typer.Option(help="y or z: the axis that points up in FILE.")] = None,
    as_json: AsJson = False,
) -> None:
    """Convert settings to another engine's, and report what became of every key.

    Without -o, the settings go to standard output as JSON, and the report to standard error.
    """
    check_outputs([file, scene], [output])
    axis: Any = up and up.lower()
    translation = translate_settings(file, source, target, scene=scene, up=axis)
    if output is not None:
        announce(translation.save(output))
    if as_json:
        print_json(translation.to_dict())
    elif output is None:
        print(translation, file=sys.stderr)
        print_json(translation.settings.to_dict())
    else:
        print(translation)
