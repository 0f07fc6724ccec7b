"""A body that falls out of the scene, past something that should have held it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steelviz_replay.format import ShapeType
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import rotate
from steelviz_solver.health.contacts import body_poses, into_shape, middles
from steelviz_solver.health.edits import Edit, Repair
from steelviz_solver.health.evidence import Evidence, worst
from steelviz_solver.health.findings import Finding, length
from steelviz_solver.health.passages import passage
from steelviz_solver.health.remedies import LATE_CONTACTS, wider_gaps
from steelviz_solver.health.statics import Topology
from steelviz_solver.health.symptom import Symptom

_DROP = 4  # Of its reach.


@dataclass(frozen=True)
class _Escape:
    body: int
    wall: int
    sample: int
    drop: float
    may_meet: bool


def _escapes(evidence: Evidence) -> list[_Escape]:
    if evidence.samples < 3 or not evidence.settings.get("enable_contact", True):
        return []
    groups, of, topology = evidence.articulation, evidence.geometry.of, evidence.derived(Topology)
    down = evidence.layout.gravity / evidence.g[:, None]
    drops = ((evidence.centers[-1] - evidence.centers[0]) * down).sum(axis=-1)
    has_dropped = evidence.is_dynamic & (drops > _DROP * evidence.reach) & ~evidence.is_mounted
    is_falling = (evidence.path.twists[-1, :, :3] * down).sum(axis=-1) > 0
    is_still = ~np.append(np.isin(groups, groups[has_dropped]), False)[of.body]
    found: dict[int, _Escape | None] = {}
    for body in worst(has_dropped * drops / evidence.reach) if is_still.any() else ():
        if groups[body] not in found:
            walls = np.flatnonzero(is_still & ((of.world < 0) | (of.world == evidence.layout.bodies.world_of[body])))
            shapes = np.flatnonzero(np.isin(of.body, topology.below(groups[body])))
            if not is_falling[body] or _has_something_below(evidence, body, shapes, walls, down[body]):
                walls = _meant_to_hold(evidence, body, shapes, walls, down[body])
            found[groups[body]] = _escape(evidence, shapes, walls, drops)
    return [each for each in found.values() if each]


def _meant_to_hold(evidence: Evidence, body: int, shapes: Array, walls: Array, down: Array) -> Array:
    """Those that it was put right on top of, and cannot touch. Any other that it falls through may be a mere mark."""
    geometry, reach = evidence.geometry, evidence.reach[body]
    is_broad = np.median(geometry.half[walls], axis=1) > reach
    chosen = []
    for wall in walls[is_broad & (geometry.of.kind[walls] != ShapeType.MESH)].tolist():
        if not _may_meet(evidence, shapes, wall):
            line = evidence.centers[0, body] + np.outer(np.linspace(0, 2 * reach, 9), down)
            distances = geometry.distance(wall, into_shape(evidence, wall, line[None], slice(1))[0][0])
            chosen += [wall] * bool(distances[0] > 0 and distances.min() < reach / 4)
    return np.array(chosen, int)


def _may_meet(evidence: Evidence, shapes: Array, wall: int) -> bool:
    of = evidence.geometry.of
    return any(of.collides[[shape, wall]].all() and (not of.may_meet or of.may_meet(shape, wall)) for shape in shapes)


def _has_something_below(evidence: Evidence, body: int, shapes: Array, walls: Array, down: Array) -> bool:
    """Then it may yet land."""
    for wall in walls.tolist():
        offset = middles(evidence, wall)[-1] - evidence.centers[-1, body]
        if evidence.geometry.is_plane[wall]:
            frame = body_poses(evidence, evidence.geometry.of.body[wall])[-1, 3:]
            normal = rotate(frame, rotate(evidence.geometry.of.pose[wall, 3:], (0, 0, 1)))
            is_below = normal @ down < 0 and offset @ normal < evidence.reach[body]
        else:
            is_below = offset @ down > -evidence.reach[body]
        if is_below and _may_meet(evidence, shapes, wall):
            return True
    return False


def _escape(evidence: Evidence, shapes: Array, walls: Array, drops: Array) -> _Escape | None:
    of = evidence.geometry.of
    largest = shapes[np.argsort(-evidence.geometry.radius[shapes], kind="stable")].tolist()
    passed: list[tuple[int, int, int]] = []
    for some in (largest[:3], largest[3:]):  # The small ones matter only if the large ones missed everything.
        passed = passed or [
            (sample, shape, wall)
            for shape in some
            for wall in walls.tolist()
            if (sample := passage(evidence, shape, wall)) is not None
        ]
    if not passed:
        return None  # It falls where the scene has nothing, as off the end of a ramp.
    sample, shape, wall = min(passed, key=lambda each: (each[0], not of.collides[each[2]]))
    body = int(of.body[shape])
    return _Escape(body, wall, sample, float(drops[body]), _may_meet(evidence, shapes, wall))


def check(evidence: Evidence) -> Iterator[Finding]:
    of = evidence.geometry.of
    for each in evidence.derived(_escapes):
        name, wall = evidence.name_of(each.body), evidence.name_of_shape(each.wall)
        causes = {
            "The two do collide, but the contact does not stop it.": each.may_meet,
            f"The shape of {wall} is only drawn, and collides with nothing.": not of.collides[each.wall],
            "Its own shapes are only drawn, and collide with nothing.": not of.collides[of.body == each.body].any(),
            "A collision filter or group keeps the two from colliding.": True,
        }
        message = f"{name} falls {length(each.drop)}, through {wall}."
        cause = next(text for text, holds in causes.items() if holds)
        yield evidence.finding(each.body, each.sample, each.drop, "m", message, cause=cause)


def repairs(evidence: Evidence) -> Iterator[Repair]:
    of, edits = evidence.geometry.of, []
    for each in (each for each in evidence.derived(_escapes) if not each.may_meet):
        holder = evidence.names[of.body[each.wall]] if of.body[each.wall] >= 0 else of.names[each.wall]
        edits.append(Edit(evidence.names[each.body], "collide_with", None, holder))
    yield tuple(dict.fromkeys(edits))


SYMPTOM = Symptom(
    name="escaped",
    words="A body falls out of the scene",
    lesson=3,
    check=check,
    remedies=lambda finding, evidence: wider_gaps(finding, evidence) if _is_solvers(evidence) else (),
    repairs=repairs,
    suspects=LATE_CONTACTS,
    effort="none",
)


def _is_solvers(evidence: Evidence) -> bool:
    return any(each.may_meet for each in evidence.derived(_escapes))
