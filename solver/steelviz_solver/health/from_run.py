"""The evidence in a run."""

from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.overlaps import Touches
from steelviz_solver.health.solids import Solids, colliders_from
from steelviz_solver.history import kept_rows
from steelviz_solver.scene.keyframes import sampler_of

if TYPE_CHECKING:
    from steelviz_solver.run import Run


def evidence_of(run: "Run") -> Evidence:
    layout, contacts, joints = run._layout, run._contacts, run._layout.joints
    colliders = layout.colliders() if layout.colliders else colliders_from(layout.shapes(), layout.bodies.names)
    mechanism = layout.mechanism() if layout.mechanism and len(joints.child) else None
    closed = [(closure.parent, closure.child) for closure in (mechanism.closures if mechanism else ())]
    solved, longest_step = None, float(np.diff(run.time).max(initial=0))
    if layout.colliders:
        bodies, depths = colliders.body[contacts.shapes], -contacts.distances
        solved = Touches(
            contacts.steps, contacts.shapes, bodies, depths, contacts.normals, contacts.points, contacts.forces
        )
    return Evidence(
        layout=layout,
        whole=run._trajectory,
        solids=Solids(colliders),
        dt=longest_step if longest_step and run._request.keep_every == 1 else run.settings.dt,
        settings=dict(run.settings),
        solved=solved,
        links=np.array([*zip(joints.parent, joints.child, strict=True), *closed], int).reshape(-1, 2),
        mechanism=mechanism,
        watermarks=run._watermarks,
        **_disturbances(run),
    )


def _disturbances(run: "Run") -> dict[str, Any]:
    roster, joints, contents, time = run._layout.bodies, run._layout.joints, run._request.contents, run.time
    flags = {kind: np.zeros((len(time), len(roster.names)), bool) for kind in ("push", "teleport", "steer")}
    for command in run._commands:
        first, last = (kept_rows(step, run._request.keep_every) - 1 for step in (command.first, command.last))
        flags[command.kind][first : last + 1, command.bodies] = True
    if run._layout.deformables:
        flags["push"] |= run._trajectory.point_reactions.any(axis=-1)
    for push in contents.pushes:
        is_on = (time >= push.every) & (time % push.every < push.duration + 2 * np.diff(time).max(initial=0))
        flags["push"][:, roster.find(push.body, "all")] |= is_on[:, None]
    for track in contents.tracks.values():
        values = sampler_of(track)(time)
        before = np.vstack([values[:1], values[:-1]])
        if track.quantity in ("force", "torque"):
            flags["push"][:, roster.find(track.of, "all")] |= np.hstack([values, before]).any(axis=1, keepdims=True)
        elif track.quantity in ("position", "velocity", "effort"):
            is_on = np.count_nonzero(values - before if track.quantity == "position" else values, axis=1) > 0
            flags["steer"][:, joints.child[joints.joint[joints.roster.find(track.of, "all")]]] |= is_on[:, None]
    return {"pushed": flags["push"], "teleported": flags["teleport"], "steered": flags["steer"]}
