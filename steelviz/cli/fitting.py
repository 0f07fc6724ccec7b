"""The command that fits a robot to its log."""

from pathlib import Path
from typing import Annotated, Any

import typer

import steelviz as sv
from steelviz.cli.options import (
    UNHEALTHY,
    AsJson,
    Assignments,
    Device,
    SettingsFile,
    announce,
    check_outputs,
    given_values,
    only_json_on_stdout,
    print_json,
)
from steelviz_replay.errors import SteelvizError, shown
from steelviz_solver.search.fit.report import checked_path


def fit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A scene, MJCF, URDF or USD file.")],
    log: Annotated[Path, typer.Argument(metavar="LOG.csv", help="Time, joint positions, and targets or efforts.")],
    parameters: Annotated[
        list[str],
        typer.Argument(
            metavar="PARAMETER...",
            help="damping, armature, friction, kp, kd or mass. For one joint or link: elbow.damping. "
            "With bounds: damping=0:2.",
        ),
    ],
    settings: SettingsFile = None,
    assignments: Assignments = None,
    fixed_base: Annotated[bool, typer.Option("--fixed-base", help="The robot's base was held, as on a stand.")] = False,
    values_for: Annotated[
        str, typer.Option(help="steel: make up for the damping that Steel adds. robot: do not. auto: as the log says.")
    ] = "auto",
    device: Device = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.json", help="Write the fit, for add_robot(sysid=).")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="OUT.png", help="Draw the log against the fit.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find a robot's joint parameters from a log. Exits with 1 if the values cannot be trusted."""
    check_outputs([file, log, settings], [output, plot])
    if output:
        checked_path(output)
    if plot and plot.suffix.lower() != ".png":
        raise SteelvizError(f"The plot is a PNG picture, so {plot} must end in .png.")
    wanted = dict(_with_bounds(text) for each in parameters for text in each.split(",") if text)
    choice: Any = values_for
    with only_json_on_stdout(as_json):
        scene = _on_a_stand(file) if fixed_base else file
        fitted = sv.fit(scene, log, wanted, given_values(settings, assignments, None), values_for=choice, device=device)
    if as_json:
        print_json(fitted.to_dict())
    else:
        print(fitted)
    if output:
        announce(fitted.save(output))
    if plot:
        announce(sv.export(fitted, plot))
    raise typer.Exit(0 if fitted.ok else UNHEALTHY)


def _with_bounds(text: str) -> tuple[str, tuple[float, float] | None]:
    name, has_bounds, bounds = text.partition("=")
    if not has_bounds:
        return name, None
    try:
        low, high = map(float, bounds.split(":"))
    except ValueError:
        raise SteelvizError(f"Bounds are two numbers, as in damping=0:2.5; got {shown(text)}.") from None
    return name, (low, high)


def _on_a_stand(file: Path) -> sv.Scene:
    if file.suffix.lower() == ".json":
        raise SteelvizError("--fixed-base is for an MJCF, URDF or USD file. A saved scene says itself what is fixed.")
    scene = sv.Scene()
    scene.add_robot(file.stem, file, floating=False)
    return scene
