"""From the `newton.ModelBuilder` that Newton's USD importer filled to a scene's plain data."""

from collections.abc import Mapping
from typing import Any

import newton

from steelviz_solver.core.names import full_name
from steelviz_solver.engines.steel.model import body_overrides, finalized
from steelviz_solver.importers.newton_lists import Names, Start, contents_of_lists, dofs_of
from steelviz_solver.spec.contents import Contents


def convert(builder: Any, names: Names, joint_positions: Mapping[str, float], notes: list[str]) -> Contents:
    Contents().require_room(builder.body_count)
    places = _coordinates(builder, names)
    for name, position in joint_positions.items():
        q = places[full_name(name, places, "hinge, slider or joint axis")]
        builder.joint_q[q] = builder.joint_target_q[q] = position
    model = finalized(builder, device="cpu", skip_validation_joints=True)  # A USD may declare no articulation.
    if model.articulation_count:
        newton.eval_fk(model, model.joint_q, model.joint_qd, model)
    overrides = [body_overrides(model, body) for body in range(model.body_count)]
    start = Start(model.body_q.numpy(), model.body_qd.numpy(), overrides)
    return contents_of_lists(builder, names, start, notes, with_looks=True)


def _coordinates(builder: Any, names: Names) -> dict[str, int]:
    """For each axis of a hinge, slider or compound joint, named as in a scene: its place in `joint_q`."""
    return {
        names.joints[joint] + (f"/{axis}" if len(dofs_of(builder, joint)) > 1 else ""): builder.joint_q_start[joint]
        + axis
        for joint, kind in enumerate(builder.joint_type)
        if newton.JointType(kind).name in ("REVOLUTE", "PRISMATIC", "D6")
        for axis in range(len(dofs_of(builder, joint)))
    }
