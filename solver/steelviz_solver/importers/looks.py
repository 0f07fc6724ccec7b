"""What the formats' readers share in giving bodies their looks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from steelviz_replay.looks import UNSEEN, Look
from steelviz_solver.core.rotations import as_tuple, relative
from steelviz_solver.importers.welds import weld_groups
from steelviz_solver.spec.contents import Contents


def give_looks(contents: Contents, looks: Mapping[str, Sequence[Look]], shown: Collection[str] = ()) -> None:
    """Files often put a link's colliders on bodies that are welded to it. Those are hidden too, unless `shown`."""
    hidden = [name for links in weld_groups(contents).values() if any(map(looks.get, links)) for name in links]
    given = {name: [UNSEEN] for name in hidden if name not in shown and contents.bodies[name].geoms}
    given |= {name: list(own) for name, own in looks.items() if own}
    contents.bodies |= {name: contents.bodies[name].but(looks=tuple(own)) for name, own in given.items()}


def scenery_looks(
    contents: Contents, own: Mapping[str, Look | None], loose: Sequence[Look]
) -> dict[str, Sequence[Look]]:
    """Each of the world's shapes is a static body, which has its `own` look, or None if the file does not show it.

    The `loose` looks are of no shape that was kept, so one of those bodies takes them. All are in the world's frame.
    """
    looks = {name: [look] if look else [UNSEEN] * bool(loose) for name, look in own.items()}
    if own and loose:  # A robot's own ground plane is left out of a scene, and would take them with it.
        holder = next((name for name in own if contents.bodies[name].geoms[0].kind != "plane"), next(iter(own)))
        looks[holder] += loose
    return {
        name: [replace(look, pose=as_tuple(relative(contents.bodies[name].pose, look.pose))) for look in each]
        for name, each in looks.items()
    }
