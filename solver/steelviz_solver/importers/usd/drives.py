"""USD's acceleration drives, whose gains are for each unit of inertia. Newton's importer takes them for forces."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import newton
import numpy as np

from steelviz_solver.core.names import listed
from steelviz_solver.engines.steel.model import finalized, new_builder
from steelviz_solver.engines.steel.to_builder import translate
from steelviz_solver.importers.newton_lists import dofs_of
from steelviz_solver.settings import Settings
from steelviz_solver.spec.contents import Contents

_DRIVES = ("linear", "transX", "transY", "transZ", "angular", "rotX", "rotY", "rotZ")
Gains = dict[tuple[int, int], tuple[float, float]]  # By joint, and axis within it: stiffness and damping.


def acceleration_gains(stage: Any, builder: Any, joints: Mapping[str, int]) -> Gains:
    """In 1/s² and 1/s. `joints` is by path, and `builder` is still in the stage's units."""
    gains: Gains = {}
    for path, joint in joints.items():
        for name, stiffness, damping in _acceleration_drives(stage.GetPrimAtPath(path)):
            # Newton merges the joints between two bodies, and leaves out locked axes, so we go by the values.
            for place, dof in enumerate(dofs_of(builder, joint)):
                own = builder.joint_target_ke[dof], builder.joint_target_kd[dof]
                is_its_kind = (place < builder.joint_dof_dim[joint][0]) == (name in _DRIVES[:4])
                is_along = name[-1] not in "XYZ" or abs(builder.joint_axis[dof]["XYZ".index(name[-1])]) > 0.5
                if is_its_kind and is_along and any(own) and np.allclose(own, (stiffness, damping), rtol=1e-5, atol=0):
                    gains[joint, place] = own
    return gains


def _acceleration_drives(prim: Any) -> Iterator[tuple[str, float, float]]:
    for name in _DRIVES:
        kind, stiffness, damping = (
            (attribute := prim.GetAttribute(f"drive:{name}:physics:{key}")) and attribute.Get()
            for key in ("type", "stiffness", "damping")
        )
        if kind == "acceleration":
            per_radian = 1.0 if name in _DRIVES[:4] else math.degrees(1)
            yield name, (stiffness or 0.0) * per_radian, (damping or 0.0) * per_radian


def apply_acceleration_gains(contents: Contents, gains: Gains, joint_names: list[str]) -> None:
    """The inertia is what an effort on that axis alone meets in the start pose, as PhysX takes it at each step."""
    axes = {(joint.name, place): name for name, (joint, place) in contents.axes().items()}
    driven = {key: own for (joint, place), own in gains.items() if (key := (joint_names[joint], place)) in axes}
    if not driven:
        return
    builder = new_builder()
    joints = translate(contents, Settings(), builder).joints
    model = finalized(builder, device="cpu")
    state = model.state()
    newton.eval_fk(model, model.joint_q, model.joint_qd, state)
    matrices = newton.eval_mass_matrix(model, state).numpy().astype(float)
    changes = {}
    for (name, place), (kp, kd) in driven.items():
        articulation = builder.joint_articulation[joints[name]]
        members = [joint for joint, each in enumerate(builder.joint_articulation) if each == articulation]
        dofs = [dof for joint in members for dof in dofs_of(builder, joint)]
        index = dofs.index(dofs_of(builder, joints[name])[place])
        response = np.linalg.pinv(matrices[articulation, : len(dofs), : len(dofs)], hermitian=True)[index, index]
        inertia = float(1 / response) if response > 0 else 0.0
        changes[axes[name, place]] = {"kp": min(kp * inertia, 1e12), "kd": min(kd * inertia, 1e12)}
    contents.change_axes(changes.items())
    contents.notes.append(
        f"the acceleration drives of {listed(changes)} became force drives, with the inertia of the start pose. "
        "Their gains do not follow the pose or a load."
    )
