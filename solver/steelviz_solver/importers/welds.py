"""Which links of an imported robot never collide."""

import itertools
from collections.abc import Iterable

from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import MAX_EXCLUDED_PAIRS
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body


def has_colliders(body: Body) -> bool:
    return any(geom.collides for geom in body.geoms)


def weld_groups(contents: Contents) -> dict[str, list[str]]:
    """The moving links that fixed joints join to each other, by the topmost of them."""
    groups: dict[str, list[str]] = {}
    for body in contents.moving():
        top = body.name
        while (joint := contents.carrier.get(top)) and joint.kind == "fixed" and joint.parent:
            top = joint.parent
        groups.setdefault(top, []).append(body.name)
    return groups


def exclude_welded(contents: Contents) -> None:
    """As in MuJoCo, welded links count as one: they meet neither each other nor the links that they are hinged to.

    Real files hang motors, covers and sensors on a link by fixed joints, and those overlap their neighbours.
    """
    groups = weld_groups(contents)
    top_of = {name: top for top, links in groups.items() for name in links}
    solid = {top: [name for name in links if has_colliders(contents.bodies[name])] for top, links in groups.items()}
    hinged = [
        itertools.product(solid[top_of[joint.parent]], solid[child])
        for child, joint in contents.carrier.items()
        if joint.kind != "fixed" and joint.parent in top_of and not joint.collide
    ]
    exclude(contents, itertools.chain(*(itertools.combinations(links, 2) for links in solid.values()), *hinged))


def exclude(contents: Contents, pairs: Iterable[tuple[str, str]]) -> None:
    """Keep the colliders of each pair of links apart, unless a joint between the two decides that."""
    joined = {frozenset((joint.parent, joint.child)) for joint in contents.joints.values()}
    colliders = {
        name: [(name, index) for index, geom in enumerate(body.geoms) if geom.collides]
        for name, body in contents.bodies.items()
    }
    shapes = (
        each
        for first, second in pairs
        if frozenset((first, second)) not in joined
        for each in itertools.product(colliders[first], colliders[second])
    )
    added = list(itertools.islice(shapes, MAX_EXCLUDED_PAIRS + 1))
    if len(added) > MAX_EXCLUDED_PAIRS:
        raise SceneError(
            f"Its shapes make more than the limit of {MAX_EXCLUDED_PAIRS:,} pairs that must not collide. "
            "Put the shapes of welded links into one link, or use fewer."
        )
    known = set(map(frozenset, contents.never_collide))
    contents.never_collide += [each for each in added if frozenset(each) not in known]
