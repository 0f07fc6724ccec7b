"""The looks of the bodies that came from a `newton.ModelBuilder`, or from one world of a `newton.Model`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steelviz_replay.looks import Look
from steelviz_replay.newton_looks import ShapeLooks
from steelviz_solver.importers.looks import give_looks, scenery_looks
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import GeomReference


def add_looks(contents: Contents, builder: Any, names: list[str], where: Mapping[int, GeomReference]) -> None:
    """`where` has the shapes that the scene kept."""
    if not len(builder.shape_body):
        return
    shapes, looks = ShapeLooks(builder), dict[str, list[Look]]()
    for shape in np.flatnonzero(shapes.has_look & (shapes.body >= 0)).tolist():
        looks.setdefault(names[shapes.body[shape]], []).append(shapes.look(shape))
    of_world = np.flatnonzero(shapes.body < 0).tolist()
    loose = [shapes.look(shape) for shape in of_world if shapes.is_seen[shape] and shape not in where]
    own = {
        where[shape][0]: shapes.look(shape) if shapes.is_seen[shape] else None
        for shape in of_world
        if shape in where
        and (loose or shapes.has_look[shape])
        and (shapes.is_solid[shape] or contents.geom(where[shape]).kind == "plane")
    }
    shown = {names[body] for body in shapes.body[shapes.is_seen & (shapes.body >= 0)]}
    give_looks(contents, {**looks, **scenery_looks(contents, own, loose)}, shown)
