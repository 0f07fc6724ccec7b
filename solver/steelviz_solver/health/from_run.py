"""The evidence in a run."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.health.contact_table import ContactTable
from steelviz_solver.health.contacts import measure_contacts
from steelviz_solver.health.evidence import Evidence, links_of
from steelviz_solver.health.fixtures import conveyed
from steelviz_solver.health.geometry import Geometry, colliders_from
from steelviz_solver.health.parts import parts_of
from steelviz_solver.results.history import kept_samples
from steelviz_solver.results.pair_contacts import unpacked
from steelviz_solver.results.run_record import RunRecord
from steelviz_solver.results.trajectory import Joints, Layout, Trajectory
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Transmission
from steelviz_solver.spec.keyframes import sampler_of

_SETTLING = 5  # Time constants.


def evidence_of(record: RunRecord) -> Evidence:
    layout, contacts, joints = record.layout, record.contacts, record.layout.joints
    colliders = layout.colliders() if layout.colliders else colliders_from(layout.shapes(), layout.bodies.names)
    mechanism = layout.mechanism() if layout.mechanism and len(joints.child) else None
    contents = record.contents
    forces = [each for each in contents.actuators.values() if each.kind == "force"]
    shares = {body.name: body.gravcomp for body in contents.bodies.values()}
    solved, longest_step = None, float(np.diff(record.trajectory.time).max(initial=0))
    if layout.colliders:
        bodies, depths = colliders.body[contacts.shapes], -contacts.distances
        solved = ContactTable(
            contacts.steps, contacts.shapes, bodies, depths, contacts.normals, contacts.points, contacts.forces
        )
    commands, disturbed = _commands(record), functools.partial(_disturbances, contents)
    commands["push"] |= conveyed(record.trajectory, colliders)
    return Evidence(
        layout=layout,
        whole=record.trajectory,
        geometry=Geometry(colliders),
        dt=longest_step if longest_step and record.keep_every == 1 else record.settings.dt,
        settings=dict(record.settings),
        solved=solved,
        measure=measure_contacts,
        links=links_of(joints, mechanism),
        mechanism=mechanism,
        watermarks=record.watermarks,
        contents=contents,
        pulled=_moved_by([*forces, *contents.tendons.values()], joints),
        gravcomp=np.array([shares.get(name, 0.0) for name in layout.bodies.names]),
        cut=(lambda whole: parts_of(whole, record, commands, disturbed)) if record.changes else None,
        **disturbed(layout, record.trajectory, record.trajectory.time, commands),
        **_unlisted(record),
    )


def _unlisted(record: RunRecord) -> dict[str, Any]:
    """What stands in for single contacts, once a run has no room for them."""
    if record.contacts.is_whole.all():
        return {}
    listed = int(np.argmin(record.contacts.is_whole))
    rows, samples = unpacked(record.trajectory.pair_contacts[listed + 1 :])  # A step's are in the sample after it.
    bodies = record.layout.shape_body[rows["shapes"]]
    return {"listed": listed, "late_touches": np.column_stack([listed + samples, bodies])[bodies.min(axis=1) >= 0]}


def _commands(record: RunRecord) -> dict[str, Array]:
    shape = record.trajectory.awake.shape
    flags = {kind: np.zeros(shape, bool) for kind in ("push", "teleport", "steer")}
    for command in record.commands:
        first, last = (kept_samples(step, record.keep_every) - 1 for step in (command.first, command.last))
        flags[command.kind][first : last + 1, command.bodies] = True
    return flags


def _disturbances(
    contents: Contents, layout: Layout, path: Trajectory, time: Array, commands: Mapping[str, Array]
) -> dict[str, Any]:
    """`time` is that of each sample in its episode."""
    name_index, joints = layout.bodies, layout.joints
    flags = {kind: each.copy() for kind, each in commands.items()}
    if layout.deformables:
        flags["push"] |= path.point_reactions.any(axis=-1)
    for push in contents.pushes:
        is_on = (time >= push.every) & (time % push.every < push.duration + 2 * np.diff(time).max(initial=0))
        flags["push"][:, name_index.find(push.body, "all")] |= is_on[:, None]
    for track in contents.tracks.values():
        values = sampler_of(track)(time)
        before = np.vstack([values[:1], values[:-1]])
        if track.quantity in ("force", "torque"):
            flags["push"][:, name_index.find(track.of, "all")] |= np.hstack([values, before]).any(axis=1, keepdims=True)
        elif track.quantity in ("position", "velocity", "effort"):
            is_on = np.count_nonzero(values - before if track.quantity == "position" else values, axis=1) > 0
            flags["steer"][:, joints.child[joints.joint[joints.name_index.find(track.of, "all")]]] |= is_on[:, None]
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
    entries = [joints.name_index.find(axis, "all") for each in transmissions for axis, _ in each.ratios]
    return [body for each in entries for body in joints.child[joints.joint[each]].tolist()]
