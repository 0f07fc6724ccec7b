"""Which links of an imported robot never collide."""

import itertools

from steelviz_solver.scene.contents import Contents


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
    solid = {top: [name for name in links if contents.bodies[name].geoms] for top, links in groups.items()}
    pairs = [pair for links in solid.values() for pair in itertools.combinations(links, 2)]
    for child, joint in contents.carrier.items():
        if joint.kind != "fixed" and joint.parent in top_of and not joint.collide:
            pairs += itertools.product(solid[top_of[joint.parent]], solid[child])
    exclude(contents, pairs)


def exclude(contents: Contents, pairs: list[tuple[str, str]]) -> None:
    """Keep the colliders of each pair of links apart, unless a joint between the two decides that."""
    joined = {frozenset((joint.parent, joint.child)) for joint in contents.joints.values()}
    colliders = {
        name: [(name, index) for index, geom in enumerate(body.geoms) if geom.collides]
        for name, body in contents.bodies.items()
    }
    known = set(map(frozenset, contents.never_collide))
    contents.never_collide += [
        shapes
        for first, second in pairs
        if frozenset((first, second)) not in joined
        for shapes in itertools.product(colliders[first], colliders[second])
        if frozenset(shapes) not in known
    ]
