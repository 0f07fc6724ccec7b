"""Commands about settings."""

from typing import Annotated

import typer

from steelviz.cli.options import one_of, print_json
from steelviz_solver.engines.registry import find_engine, runnable_engines
from steelviz_solver.runtime.engine_choice import declared_key
from steelviz_solver.settings.schema import settings_schema


def config_schema(
    key: Annotated[str | None, typer.Argument(help="One setting. The default is all of them.")] = None,
    engine: Annotated[str, typer.Option(help=one_of(runnable_engines()))] = "steel",
    _always_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print the settings as JSON Schema, with defaults, units, limits and symptoms."""
    kind = find_engine(engine).settings
    print_json(settings_schema(kind, key and declared_key(kind, key)))
