"""Commands about settings."""

from typing import Annotated

import typer

from steelviz.cli.options import print_json
from steelviz_solver.settings import Settings
from steelviz_solver.settings.schema import settings_schema


def config_schema(
    key: Annotated[str | None, typer.Argument(help="One setting. The default is all of them.")] = None,
    _always_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the settings as JSON Schema, with defaults, units, limits and symptoms."""
    print_json(settings_schema(Settings, key and key.lower()))
