"""What a run says of where its engine departs from the scene, or from Steel."""

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.losses import loss_notes
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.shapes import collides
from steelviz_solver.results.trajectory import Trajectory


def scene_notes(model: RigidModel, title: str, abilities: Abilities) -> list[str]:
    notes = []
    if model.contents.notes:
        notes.append(f"A file is imported as for Steel, so {title} gets only what that import kept.")
    for kind in abilities.hulls:
        if names := [body.name for body in model.bodies if any(g.kind == kind and collides(g) for g in body.geoms)]:
            notes.append(f"{title} has no {kind}, so a convex hull stands in for that of {listed(names)}.")
    for field, rule in abilities.mixing.items():
        if len({getattr(collider.geom, field) for collider in model.colliders}) > 1:
            notes.append(f"{title} mixes the {field} of two shapes by {rule}, where Steel takes their mean.")
    if bounded := [link.joint.name for link in model.links if any(axis.velocity_limit for axis in link.joint.axes)]:
        notes.append(f"The speed limits of {len(bounded)} joint(s), such as {bounded[0]!r}, do not act on {title}.")
    gimbals = [link.joint.name for link in model.links if link.joint.kind == "compound"]
    if gimbals and not abilities.joint_coordinates:
        notes.append(
            f"{title} has angles of its own for the limits and drives of {listed(gimbals)}. "
            "They are the gimbal's only while it turns about one axis."
        )
    return notes + loss_notes(model, title, abilities)


def short_way_notes(model: RigidModel, title: str, targets: Array, angles: Array) -> list[str]:
    """From some steps' targets, by degree of freedom, and their joint coordinates. They are in the order of time."""
    hinges = [
        (link, start)
        for link, start in zip(model.carriers, model.layout.joints.q_start, strict=True)
        if link.joint.kind == "hinge" and link.joint.axes[0].kp
    ]
    errors = targets[:, [link.first_dof for link, _ in hinges], 0] - angles[:, [start for _, start in hinges]]
    return [
        f"{title} drives a hinge the short way round, and the target of {hinges[number][0].joint.name!r} "
        "is more than half a turn from it."
        for number in dict.fromkeys(np.nonzero(np.abs(errors) > np.pi)[1].tolist())
    ]


def unknown_force_notes(model: RigidModel, title: str, trajectory: Trajectory) -> list[str]:
    unknown = np.isnan(trajectory.contact_forces).any(axis=(0, 2)) & np.isfinite(trajectory.poses).all(axis=(0, 2))
    names = [model.bodies[body].name for body in np.flatnonzero(unknown)]
    note = (
        f"{title} does not report whole contact forces, and those on a jointed or kinematic body "
        f"do not follow from its motion. They read NaN while {listed(names)} touches something."
    )
    return [note] if names else []
