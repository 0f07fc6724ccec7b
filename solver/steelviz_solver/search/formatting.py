"""Settings as a report gives them."""

import math
from collections.abc import Mapping
from typing import Any

from steelviz_solver.results.run_readings import record_of
from steelviz_solver.runtime.run import Run


def spelt_value(key: str, value: Any) -> str:
    if key == "dt" and isinstance(value, float) and value > 0 and math.isclose(1 / value, round(1 / value)):
        return f"1/{round(1 / value)}"
    return f"{value:g}" if isinstance(value, float) else repr(value)


def spelt(values: Mapping[str, Any]) -> str:
    """As Python's keywords and as `--set` take them: dt=1/960, iterations=24."""
    return ", ".join(f"{key}={spelt_value(key, value)}" for key, value in values.items())


def as_json(values: Mapping[str, Any], run: Run) -> dict[str, Any]:
    """As a settings file spells them. A scene's arguments stay as they are."""
    asked = record_of(run).asked_settings
    keys = (values.keys() & asked.declarations().keys()) - run.parameters.keys()
    written = asked.replace(**{key: values[key] for key in keys}).to_dict()
    return {key: written.get(key, value) for key, value in values.items()}
