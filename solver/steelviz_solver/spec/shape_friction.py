"""Friction values for shapes, such that their means are what each pair of shapes is to have."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from steelviz_replay.errors import shown
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Geom, GeomReference
from steelviz_solver.spec.pair_friction import fitted_values, wanted_by_surface

# What the user set comes first, and then what a file's priorities and pairs govern. Among equals, a pair with
# something static comes first, because it is sure to meet.
_WEIGHT_SET = 1e9
_WEIGHTS = {(True, True): 1e6, (False, True): 1e3, (True, False): 30.0, (False, False): 1.0}  # By governed, static.
_MOST_LISTED = 5
_MOST_UNKNOWNS = 300


@dataclass(frozen=True)
class Frictions:
    values: dict[GeomReference, float] = field(default_factory=dict)  # Any other shape keeps its own.
    frictionless: set[GeomReference] = field(default_factory=set)  # Two of these have no friction with each other.
    notes: list[str] = field(default_factory=list)


def shape_frictions(contents: Contents) -> Frictions:
    """With a note if some pairs cannot have theirs."""
    geoms = {
        (body.name, place): geom
        for body in contents.bodies.values()
        for place, geom in enumerate(body.geoms)
        if geom.collides
    }
    rules = _Rules(contents, geoms)
    is_governed = bool(contents.contact_pairs) or len({geom.priority for geom in geoms.values()}) > 1
    if not (is_governed or contents.pair_frictions):
        return Frictions(frictionless=rules.frictionless)
    unknowns = rules.unknowns()
    is_random = any(key == "friction" for _, key in contents.randomizations)
    if not contents.pair_frictions and (is_random or len(unknowns) > _MOST_UNKNOWNS):
        why = "friction is random" if is_random else f"there are over {_MOST_UNKNOWNS} different surfaces"
        note = f"not honoured: the friction of shapes with a priority, and of contact pairs, because {why}."
        return Frictions(frictionless=rules.frictionless, notes=[note])
    rows, examples = [], []
    for (i, first), (j, second) in itertools.combinations_with_replacement(enumerate(unknowns), 2):
        if (pair := next(rules.meeting(first, second), None)) and (wish := rules.wish(*pair)):
            rows.append((i, j, *wish))
            examples.append(pair)
    own = [geoms[members[0]].friction for members in unknowns]
    if all(abs((own[i] + own[j]) / 2 - mu) < 1e-9 for i, j, mu, _ in rows):
        return Frictions(frictionless=rules.frictionless)
    # Of solutions that are equally good, take the nearest to the values as they were.
    values = fitted_values([*rows, *((i, i, each, 1e-5) for i, each in enumerate(own))], len(unknowns))
    changed = [
        f"{shown(a[0])} and {shown(b[0])} get {(values[i] + values[j]) / 2:.3g} in place of {mu:.3g}"
        for (i, j, mu, _), (a, b) in zip(rows, examples, strict=True)
        if abs((values[i] + values[j]) / 2 - mu) > 1e-4
    ]
    return Frictions(
        {member: float(values[i]) for i, members in enumerate(unknowns) for member in members},
        rules.frictionless,
        [_note(list(dict.fromkeys(changed)), contents)] if changed else [],
    )


def _note(changed: list[str], contents: Contents) -> str:
    more = f"; and {len(changed) - _MOST_LISTED} more" if len(changed) > _MOST_LISTED else ""
    cause = "set_friction conflicts" if contents.pair_frictions else "priorities and contact pairs conflict"
    return (
        f"Steel takes the mean of two shapes' frictions, so {cause} with other pairs: "
        f"{'; '.join(changed[:_MOST_LISTED])}{more}. So do pairs of the same materials."
    )


class _Rules:
    def __init__(self, contents: Contents, geoms: dict[GeomReference, Geom]) -> None:
        self._contents, self._geoms = contents, geoms
        self._set = wanted_by_surface(contents, contents.pair_frictions.values())
        self._listed = {frozenset((pair.first, pair.second)): pair.friction for pair in contents.contact_pairs}
        self._filtered = set(map(frozenset, contents.never_collide))
        self._joined = {frozenset((each.parent, each.child)) for each in contents.joints.values() if not each.collide}
        self.frictionless = {reference for reference, geom in geoms.items() if geom.frictionless}
        rubbing = {surface for pair, mu in self._set.items() if mu for surface in pair}
        self.frictionless -= {each for each in self.frictionless if self._surface(each) in rubbing}
        for pair, mu in self._listed.items():
            if mu and pair <= self.frictionless:
                self.frictionless.remove(min(pair, key=lambda each: (not self._is_static(each), each)))

    def unknowns(self) -> list[list[GeomReference]]:
        """Shapes that get one value: those of a surface or a pair that was named, or all others that are alike."""
        surfaces, paired = set(itertools.chain(*self._set)), set(itertools.chain(*self._listed))
        alike: dict[object, list[GeomReference]] = {}
        for each, geom in self._geoms.items():
            named = each if each in paired else self._surface(each) if self._surface(each) in surfaces else None
            traits = (geom.friction, geom.priority, geom.frictionless, each in self.frictionless, geom.group)
            alike.setdefault((named, self._is_static(each), *traits), []).append(each)
        return list(alike.values())

    def meeting(
        self, first: list[GeomReference], second: list[GeomReference]
    ) -> Iterator[tuple[GeomReference, GeomReference]]:
        groups = self._geoms[first[0]].group, self._geoms[second[0]].group
        groups_meet = 0 not in groups and (groups[0] == groups[1]) == (min(groups) > 0)
        if groups_meet and not (self._is_static(first[0]) and self._is_static(second[0])):
            for a, b in itertools.product(first, reversed(second)):
                if a[0] != b[0] and {a, b} not in self._filtered and {a[0], b[0]} not in self._joined:
                    yield a, b

    def wish(self, a: GeomReference, b: GeomReference) -> tuple[float, float] | None:
        """A pair's friction and its weight; None if it has none whatever its shapes' values."""
        if {a, b} <= self.frictionless:
            return None
        if (surfaces := frozenset(map(self._surface, (a, b)))) in self._set:
            return self._set[surfaces], _WEIGHT_SET
        lower, higher = sorted((self._geoms[a], self._geoms[b]), key=lambda geom: geom.priority)
        governed = self._listed.get(frozenset((a, b)))
        if governed is None and (lower.priority < higher.priority or (lower.frictionless and higher.frictionless)):
            governed = 0.0 if higher.frictionless else higher.friction
        weight = _WEIGHTS[governed is not None, self._is_static(a) or self._is_static(b)]
        return (lower.friction + higher.friction) / 2 if governed is None else governed, weight

    def _surface(self, reference: GeomReference) -> tuple[str, float]:
        return reference[0], self._geoms[reference].friction

    def _is_static(self, reference: GeomReference) -> bool:
        name = reference[0]
        return self._contents.bodies[name].motion != "dynamic" or self._contents.weld_of(name) is None
