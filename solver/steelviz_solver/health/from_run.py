"""The evidence in a run."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from steelviz_solver.health.evidence import Evidence
from steelviz_solver.health.overlaps import Touches
from steelviz_solver.health.solids import Solids, colliders_from
from steelviz_solver.history import kept_rows
from steelviz_solver.scene.data import Transmission
from steelviz_solver.scene.keyframes import sampler_of
from steelviz_solver.trajectory import Joints

if TYPE_CHECKING:
    from steelviz_solver.run import Run

_SETTLING = 5  # Time constants.


def evidence_of(run: "Run") -> Evidence:
    layout, contacts, joints = run._layout, run._contacts, run._layout.joints
    colliders = layout.colliders() if layout.colliders else colliders_from(layout.shapes(), layout.bodies.names)
    mechanism = layout.mechanism() if layout.mechanism and len(joints.child) else None
    closed = [(closure.parent, closure.child) for closure in (mechanism.closures if mechanism else ())]
    child_at = dict(zip(joints.q_start, joints.child, strict=True))  # A fixed joint shares its start with the next.
    closed += [(child_at[each.leader], each.child) for each in (mechanism.couplings if mechanism else ())]
    contents = run._request.contents
    forces = [each for each in contents.actuators.values() if each.kind == "force"]
    shares = {body.name: body.gravcomp for body in contents.bodies.values()}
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
        pulled=_moved_by([*forces, *contents.tendons.values()], joints),
        gravcomp=np.array([shares.get(name, 0.0) for name in layout.bodies.names]),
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
        elif track.quantity == "control":
            actuator = contents.actuators[track.of]
            is_on = np.count_nonzero(values - before if actuator.kind == "position" else values, axis=1) > 0
            flags["steer"][:, _moved_by([actuator], joints)] |= is_on[:, None]
    for actuator in contents.actuators.values():
        if actuator.dynamics == "integrator" and actuator.control:
            flags["steer"][:, _moved_by([actuator], joints)] = True
        elif actuator.dynamics == "filter" and actuator.control != actuator.activation:
            flags["steer"][:, _moved_by([actuator], joints)] |= time[:, None] < _SETTLING * actuator.time_constant
    return {"pushed": flags["push"], "teleported": flags["teleport"], "steered": flags["steer"]}


def _moved_by(transmissions: Iterable[Transmission], joints: Joints) -> list[int]:
    entries = [joints.roster.find(axis, "all") for each in transmissions for axis, _ in each.ratios]
    return [body for each in entries for body in joints.child[joints.joint[each]].tolist()]
