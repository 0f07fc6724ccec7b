"""Which pairs of colliders may meet, and which have a friction that the engine's own mixing would not give them."""

import itertools

from steelviz_solver.engines.common.shapes import Collider
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, GeomReference

Pair = tuple[int, int]


class PairRules:
    """Colliders and bodies are named by their index, and a pair has the lower one first.

    Attributes:
        owners: For each collider, its body.
        bodies_apart: The bodies of which no colliders meet.
        colliders_apart: The colliders that do not meet, although others of the same two bodies do.
        listed: The friction of each contact pair.
    """

    def __init__(self, contents: Contents, bodies: list[Body], colliders: list[Collider]) -> None:
        self._geoms, self.owners = [each.geom for each in colliders], [each.body for each in colliders]
        self._by_body: list[list[int]] = [[] for _ in bodies]
        for number, owner in enumerate(self.owners):
            self._by_body[owner].append(number)
        index = {body.name: number for number, body in enumerate(bodies)}
        numbers = {(bodies[each.body].name, each.place): number for number, each in enumerate(colliders)}

        def numbered(first: GeomReference, second: GeomReference) -> Pair | None:
            return ordered(numbers[first], numbers[second]) if first in numbers and second in numbers else None

        self.listed = {
            pair: each.friction for each in contents.contact_pairs if (pair := numbered(each.first, each.second))
        }
        self.bodies_apart = {
            ordered(index[joint.parent], index[joint.child])
            for joint in contents.joints.values()
            if joint.parent and not joint.collide
        }
        self.colliders_apart: set[Pair] = set()
        self._filter({pair for ends in contents.never_collide if (pair := numbered(*ends))})

    def may_meet(self, first: int, second: int) -> bool:
        bodies = ordered(self.owners[first], self.owners[second])
        return bodies not in self.bodies_apart and ordered(first, second) not in self.colliders_apart

    def friction(self, first: int, second: int) -> float | None:
        """None leaves it to the engine."""
        if (listed := self.listed.get(ordered(first, second))) is not None:
            return listed
        lower, higher = sorted((self._geoms[first], self._geoms[second]), key=lambda geom: geom.priority)
        if lower.priority < higher.priority or (lower.frictionless and higher.frictionless):
            return 0.0 if higher.frictionless else higher.friction
        return None

    def between(self, first_body: int, second_body: int) -> list[Pair]:
        return [ordered(*pair) for pair in itertools.product(self._by_body[first_body], self._by_body[second_body])]

    def _filter(self, filtered: set[Pair]) -> None:
        odd = {owner for owner, geom in zip(self.owners, self._geoms, strict=True) if geom.group != 1}
        suspects = {ordered(self.owners[first], self.owners[second]) for first, second in filtered}
        suspects |= {ordered(*pair) for pair in itertools.product(odd, set(self.owners))}
        for bodies in (pair for pair in suspects - self.bodies_apart if pair[0] != pair[1]):
            pairs = self.between(*bodies)
            apart = {pair for pair in pairs if pair in filtered or not self._groups_meet(*pair)}
            if len(apart) == len(pairs):
                self.bodies_apart.add(bodies)
            else:
                self.colliders_apart |= apart

    def _groups_meet(self, first: int, second: int) -> bool:
        """Newton's rule: a positive group meets itself and the negative ones, and a negative one all but itself."""
        one, other = self._geoms[first].group, self._geoms[second].group
        return one == other if min(one, other) > 0 else one != other


def ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)
