"""Named positions of a lab's controls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    """A question, and the values that answer it. The controls that it does not name are at their start."""

    text: str  # With code in backticks.
    values: Mapping[str, Any]
    chart: str | None = None  # The metric that shows the answer.
