"""Sorting bodies into the groups that a reduced-coordinate solver takes as one."""

from steelviz_solver.spec.contents import Contents


def articulations_of(contents: Contents) -> list[list[str]]:
    """The moving bodies of each group, parents before children. Loops and mimic joints tie trees into one group."""
    moving = [body.name for body in contents.moving()]
    children: dict[str | None, list[str]] = {}
    for name in moving:
        parent = joint.parent if (joint := contents.carrier.get(name)) else None
        children.setdefault(parent if parent and contents.bodies[parent].motion != "static" else None, []).append(name)
    trees = {root: _depth_first(root, children) for root in children.get(None, [])}
    root_of = {name: root for root, tree in trees.items() for name in tree}

    ties = [
        (contents.joints[each.follower].child, contents.joints[each.leader].child) for each in contents.mimics.values()
    ]
    ties += [
        (joint.parent, joint.child)
        for joint in contents.joints.values()
        if joint.closes_loop and joint.parent and contents.bodies[joint.parent].motion == "dynamic"
    ]
    for first, second in ties:
        # Steel moves a free body rightly only if that is the first of its articulation.
        roots = (root_of[first], root_of[second])
        kept, merged = sorted(roots, key=lambda root: (root in contents.carrier, moving.index(root)))
        if kept != merged:
            root_of |= dict.fromkeys(trees[merged], kept)
            trees[kept] += trees.pop(merged)
    return list(trees.values())


def _depth_first(root: str, children: dict[str | None, list[str]]) -> list[str]:
    ordered, waiting = [], [root]
    while waiting:
        ordered.append(waiting.pop())
        waiting += reversed(children.get(ordered[-1], []))
    return ordered
