"""`steelviz watch`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from steelviz.cli.options import check_outputs
from steelviz_replay.errors import SteelvizError
from steelviz_solver.watching.script import run_watched
from steelviz_solver.watching.watch import DEFAULT_MEGABYTES, DEFAULT_STEPS

# All that follows the script is the script's, options included.
PASSES_ARGUMENTS_ON = {"allow_interspersed_args": False}
_PYTHONS_OWN_WAY = warnings.showwarning


def watch(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A Python program that steps a Newton solver.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARGS]", help="Its own arguments.")] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT.json", help="For the first incident. The default is incident.json."
        ),
    ] = None,
    steps: Annotated[
        int, typer.Option(min=8, max=100_000, help="How many of each world's last steps to keep.")
    ] = DEFAULT_STEPS,
    megabytes: Annotated[float, typer.Option(min=1, help="The most memory to take on the device.")] = DEFAULT_MEGABYTES,
) -> None:
    """Run your own Newton program, and keep the worlds that go wrong. Exits as it does, or with 1 after a finding."""
    if not script.is_file():
        raise SteelvizError(f"There is no script {script}. Check the path, and put steelviz's own options before it.")
    check_outputs([script], [output])
    warnings.showwarning = _PYTHONS_OWN_WAY
    raise typer.Exit(run_watched(script, arguments or [], output, steps, megabytes))
