"""Commands about settings."""

from typing import Annotated

import typer

from steelviz.cli.options import print_json
from steelviz_solver.choice import SETTINGS_OF, declared_key, engine_named
from steelviz_solver.settings.schema import settings_schema


def config_schema(
    key: Annotated[str | None, typer.Argument(help="One setting. The default is all of them.")] = None,
    engine: Annotated[str, typer.Option(help="steel, rapier, jolt or mujoco.")] = "steel",
    _always_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the settings as JSON Schema, with defaults, units, limits and symptoms."""
    kind = SETTINGS_OF[engine_named(engine)]
    print_json(settings_schema(kind, key and declared_key(kind, key)))
