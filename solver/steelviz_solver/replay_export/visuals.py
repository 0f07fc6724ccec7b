"""What a replay draws of a run's bodies: their visuals where they have some, and else their shapes."""

import functools
import weakref
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from steelviz_replay.drawing import Drawing
from steelviz_replay.format import Shape, ShapeType
from steelviz_replay.packing_looks import rounded
from steelviz_replay.simplifying import outline
from steelviz_replay.visuals import Visual, in_runs
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, compose, relative
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.spec.data import Body, Geom
from steelviz_solver.spec.visuals import visuals_of

_GROUNDS = ("plane", "heightfield")
# By a model's own function for its shapes, so that all runs on one model share the work.
_DONE: weakref.WeakKeyDictionary[Callable[[], list[Shape]], Drawing] = weakref.WeakKeyDictionary()


def drawing_of(record: RunRecord) -> Drawing:
    layout = record.layout
    if layout.drawing:
        return layout.drawing()
    if not any(body.looks for body in record.contents.bodies.values()):
        return Drawing(layout.shapes(), [], [])
    if layout.shapes not in _DONE:
        _DONE[layout.shapes] = _drawing(record)
    return _DONE[layout.shapes]


def _drawing(record: RunRecord) -> Drawing:
    names, bodies, notes = record.layout.bodies, record.contents.bodies, list[str]()
    own = visuals_of(bodies.values(), notes)
    stand_in = functools.cache(lambda name, place: _stand_in(bodies[name].geoms[place]))
    shapes: list[Shape] = []
    fixed: dict[str, dict[int, tuple[float, ...]]] = {}  # By static body and world: its pose.
    for shape, body, place in _with_owners(record):
        if body is None or body.name not in own:
            shapes.append(shape)
            continue
        geom = body.geoms[place]
        shapes.append(shape.model_copy(update={"hidden": True} | ({} if geom.collides else stand_in(body.name, place))))
        if shape.b < 0:
            pose = as_tuple(compose(shape.x, relative(geom.pose, IDENTITY_POSE)))
            fixed.setdefault(body.name, {}).setdefault(-1 if shape.w is None else shape.w, pose)
    every_world = list(range(names.worlds)) if names.worlds > 1 else [-1]
    visuals: list[Visual] = []
    for name, parts in own.items():
        parts = [each for each in parts if each.opacity != 0]
        if bodies[name].motion == "static":
            visuals += _scenery(parts, fixed.get(name) or dict.fromkeys(every_world, bodies[name].pose))
        else:
            visuals += in_runs(parts, names.by_name[name], every_world)
    return Drawing(shapes, visuals, list(dict.fromkeys(notes)))


def _with_owners(record: RunRecord) -> Iterator[tuple[Shape, Body | None, int]]:
    """Each shape, with its body and its place in that. They come in the scene's order, in each world."""
    bodies, names = record.contents.bodies, record.layout.bodies.names

    def solids(body: Body) -> list[tuple[Body, int]]:
        return [(body, place) for place, geom in enumerate(body.geoms) if geom.kind not in _GROUNDS]

    of_body = {name: solids(body) for name, body in bodies.items()}
    scenery = [each for name, body in bodies.items() if body.motion == "static" for each in of_body[name]]
    met: Counter[tuple[int, int | None]] = Counter()
    for shape in record.layout.shapes():
        owners = scenery if shape.b < 0 else of_body.get(names[shape.b], [])
        if shape.t == ShapeType.PLANE or shape.g or met[shape.b, shape.w] >= len(owners):
            yield shape, None, 0
        else:
            yield shape, *owners[met[shape.b, shape.w]]
            met[shape.b, shape.w] += 1


def _stand_in(geom: Geom) -> dict[str, object]:
    """For a reader that knows no visuals, of a shape that is only there to be seen."""
    if geom.mesh is None:
        return {"collides": False}
    vertices, faces = outline(geom.mesh.points)
    return {"collides": False, "v": rounded(np.ravel(vertices).tolist()), "i": faces.ravel().tolist()}


def _scenery(parts: list[Visual], poses: dict[int, tuple[float, ...]]) -> Iterator[Visual]:
    sharing: dict[tuple[float, ...], list[int]] = {}
    for world, pose in poses.items():
        sharing.setdefault(pose, []).append(world)
    for pose, worlds in sharing.items():
        placed = [each.model_copy(update={"x": rounded(compose(pose, each.x).tolist())}) for each in parts]
        yield from in_runs(placed, [-1] * len(worlds), worlds)
