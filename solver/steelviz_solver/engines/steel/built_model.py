"""A `newton.Model`, with what steelviz knows of it."""

from dataclasses import dataclass
from typing import Any

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.notes import Note
from steelviz_solver.engines.steel.force_elements import Element
from steelviz_solver.engines.steel.shards import Splitter
from steelviz_solver.engines.steel.variation import Variation
from steelviz_solver.results.trajectory import Layout
from steelviz_solver.spec.contents import Contents


@dataclass(frozen=True)
class BuiltModel:
    model: Any
    contents: Contents
    layout: Layout
    shifts: Array  # (bodies, 3): how far each starts from where the scene put it.
    notes: list[Note]
    elements: tuple[Element, ...] = ()
    variation: Variation | None = None  # A user's own builder has none.
    splitter: Splitter | None = None
    is_crowded: bool = False
