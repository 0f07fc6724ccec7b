"""Which runs a lesson's sliders get on the site. Their number grows with the sum of the stops, not their product."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from steelviz.lessons.plan import Plan
from steelviz.lessons.questions import Exploration
from steelviz_solver.settings import Settings

Cell = tuple[int, ...]  # For each slider, the place of its stop.
USUAL_STOPS = 5


@dataclass(frozen=True)
class GridLayout:
    stops: dict[str, list[Any]]
    tooltips: dict[str, str]
    fixed: Mapping[str, Any]
    start: Cell
    answers: list[list[Cell]]  # For each question, the runs that it compares.

    def chosen(self, cell: Cell) -> dict[str, Any]:
        return {key: stops[place] for (key, stops), place in zip(self.stops.items(), cell, strict=True)}

    def values(self, cell: Cell) -> dict[str, Any]:
        """For `Rerunner.run`."""
        return Settings.flatten(self.fixed, self.chosen(cell))

    def neighbours(self, cell: Cell) -> Iterator[Cell]:
        """Those that one slider reaches."""
        for slider, stops in enumerate(self.stops.values()):
            yield from ((*cell[:slider], place, *cell[slider + 1 :]) for place in range(len(stops)))

    def cells(self, budget: int) -> list[Cell]:
        """The start, the answers and the start's neighbours. Then, within the budget, the nearest of the others."""
        answers = [cell for cells in self.answers for cell in cells]
        cells = list(dict.fromkeys([self.start, *answers, *self.neighbours(self.start)]))
        # The steps by which a reader who drags one slider at a time comes to an answer.
        ways = (cell[:count] + self.start[count:] for cell in answers for count in range(len(cell)))
        cells += [cell for cell in dict.fromkeys(ways) if cell not in cells][: max(budget - len(cells), 0)]
        for cell in cells:  # It grows meanwhile, which makes this a breadth-first search.
            cells += [each for each in self.neighbours(cell) if each not in cells][: max(budget - len(cells), 0)]
        return cells


def layout_of(plan: Plan, exploration: Exploration, budget: int) -> GridLayout:
    """The stops are the start, the questions' values and the variants', and others while there is room."""
    from steelviz.notebook.controls import controls_for, stop_for, stops_of, value_of
    from steelviz.notebook.presets import Preset

    presets = exploration.presets(plan.charted[0].name)
    sliders = (exploration.rerunner(), exploration.keys, exploration.values)
    keys = set(controls_for(*sliders, {}, presets, exploration.starts)[0])
    recipes = (recipe for recipe in plan.variants.values() if not callable(recipe))
    presets += [Preset("", {key: recipe[key] for key in keys & recipe.keys()}) for recipe in recipes]
    controls, fixed = controls_for(*sliders, {}, presets, exploration.starts)
    count = int(np.clip(1 + budget // (2 * len(controls)), 2, USUAL_STOPS))
    stops = {}
    for key, control in controls.items():
        offered = stops_of(control)
        asked = [stop_for(key, preset.values[key], offered) for preset in presets if key in preset.values]
        stops[key] = _spread(offered, [value_of(control), *asked], count)
    starts = {key: value_of(control) for key, control in controls.items()}

    def cell_of(values: Mapping[str, Any]) -> Cell:
        return tuple(
            stops[key].index(stop_for(key, value, stops[key])) for key, value in (starts | dict(values)).items()
        )

    answers = [[cell_of(each) for each in question.tries] for question in exploration.questions]
    tooltips = {key: control.tooltip or "" for key, control in controls.items()}
    return GridLayout(stops, tooltips, fixed, cell_of({}), answers)


def _spread(offered: Sequence[Any], needed: Sequence[Any], count: int) -> list[Any]:
    """The needed stops and, up to `count`, those furthest from them."""
    places = {offered.index(stop) for stop in needed}
    while len(places) < min(count, len(offered)):
        places.add(max(range(len(offered)), key=lambda place: min(abs(place - other) for other in places)))
    return [offered[place] for place in sorted(places)]
