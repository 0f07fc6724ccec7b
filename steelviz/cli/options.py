"""What several commands share."""

import json
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N. The default is CUDA if there is one.")]


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
