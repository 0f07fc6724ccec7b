"""A user's own `newton.ModelBuilder`, which is read and copied but never changed."""

import copy
from typing import Any

import newton
import numpy as np

from steelviz_replay.newton_model import triangles_of_source
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.core.notes import Note, notes_of
from steelviz_solver.core.rotations import IDENTITY_POSE, compose
from steelviz_solver.plan.scene_info import SceneInfo
from steelviz_solver.settings import Settings
from steelviz_solver.settings.declaration import Feature
from steelviz_solver.settings.isaaclab.on_builders import apply_to_builder, joints_of, left_to_the_builder
from steelviz_solver.settings.isaaclab.task import Task
from steelviz_solver.settings.to_newton import SCALED_LISTS
from steelviz_solver.spec.isaaclab import actuator_remarks, task_notes
from steelviz_solver.spec.measures import enclosing, shape_bounds


def settings_of_builder(builder: Any) -> dict[str, Any]:
    """Its gravity, where all its worlds have the same and that is not our default."""
    gravities = {
        tuple(float(str(np.float32(part))) + 0 for part in each) for each in builder.world_gravity or [builder.gravity]
    }
    return {"gravity": gravities.pop()} if len(gravities) == 1 and gravities != {Settings().gravity} else {}


def scene_info_of_builder(builder: Any, settings: Settings) -> SceneInfo:
    said = _task_notes(builder, settings.isaaclab)
    if settings.isaaclab:
        builder = _copy_of(builder)
        apply_to_builder(settings.isaaclab, builder)
    joints = [index for index, kind in enumerate(builder.joint_type) if kind != newton.JointType.FREE]

    def declaring(is_declared: Any) -> list[str]:
        starts, sizes = builder.joint_qd_start, builder.joint_dof_dim
        return [builder.joint_label[j] for j in joints if np.any(is_declared[starts[j] : starts[j] + sum(sizes[j])])]

    nearest_limit = np.minimum(np.abs(builder.joint_limit_lower), np.abs(builder.joint_limit_upper))
    trees = builder.joint_articulation
    present: dict[Feature, object] = {
        "joints": joints,
        "robots that branch": any(
            own == before >= 0 and parent != previous
            for before, own, previous, parent in zip(
                trees, trees[1:], builder.joint_child, builder.joint_parent[1:], strict=False
            )
        ),
        "closed loops": -1 in trees,
        "drives with a kp": any(builder.joint_target_ke),
        "drives with a kd": any(builder.joint_target_kd),
        "restitution": any(builder.shape_material_restitution),
    }
    notes = []
    if loose := set(range(builder.body_count)) - set(builder.joint_child):
        notes.append(
            f"Steel does not move {builder.body_label[min(loose)]!r}, or any body without a joint. Use add_body."
        )
    return SceneInfo(
        moving_bodies=builder.body_count,
        diagonal=lambda: _diagonal(builder),
        # Custom attributes can give a builder any of the last three.
        features={feature for feature, has in present.items() if has}
        | {"speed limits", "torsion radii", "hydroelastic contacts"},
        declared={
            "enable_joint_limits": declaring(nearest_limit < NO_BOUND),
            "enable_joint_velocity_limits": declaring(np.less(builder.joint_velocity_limit, NO_BOUND)),
            "enable_joint_friction": declaring(np.greater(builder.joint_friction, 0)),
        },
        notes=[*notes_of("scene", None, notes), *said],
    )


def _task_notes(builder: Any, task: Task) -> list[Note]:
    joints = [name for name, _ in joints_of(builder)] if task else []
    remarks = [remark for asset in task.assets for remark in actuator_remarks(asset, joints)]
    return task_notes(task, [*remarks, *left_to_the_builder(task)])


def _copy_of(builder: Any) -> Any:
    # A mesh that has been finalized holds device pointers, which cannot be copied deeply.
    return copy.deepcopy(builder, {id(each): copy.copy(each) for each in builder.shape_source if each is not None})


def _diagonal(builder: Any) -> float:
    boxes = []
    for shape, body in enumerate(builder.shape_body):
        kind = newton.GeoType(builder.shape_type[shape]).name.lower()
        if kind != "plane" and builder.shape_world[shape] <= 0:
            pose = compose(builder.body_q[body] if body >= 0 else IDENTITY_POSE, builder.shape_transform[shape])
            points = triangles_of_source(builder.shape_source[shape])[0] if kind.endswith(("mesh", "hfield")) else None
            boxes.append(shape_bounds(kind, list(builder.shape_scale[shape]), pose, points))
    return float(np.linalg.norm(np.ptp(enclosing(boxes), axis=0)))


def model_of_builder(original: Any, settings: Settings) -> Any:
    """Only the settings that were set override what the builder says."""
    builder = _copy_of(original)
    newton.solvers.SolverSteel.register_custom_attributes(builder)
    explicit = settings.explicit()
    if "contact_gap" in explicit:
        builder.shape_gap = [settings.contact_gap] * builder.shape_count
    if not settings.enable_contact:
        builder.shape_collision_group = [0] * builder.shape_count
    apply_to_builder(settings.isaaclab, builder)
    _apply_scaling(builder, settings)
    model = builder.finalize()
    if "gravity" in explicit:
        model.set_gravity(settings.gravity)
    for key in explicit.keys() & Settings.per_body_keys():
        getattr(model.steel, f"rigid_body_{key}").fill_(explicit[key])
    newton.eval_fk(model, model.joint_q, model.joint_qd, model)
    return model


def _apply_scaling(builder: Any, settings: Settings) -> None:
    for key, names in SCALED_LISTS.items():
        for name in names if (factor := getattr(settings, key)) != 1 else ():
            setattr(builder, name, [each * factor for each in getattr(builder, name)])
    for joint, start in enumerate(builder.joint_qd_start if settings.armature is not None else ()):
        if builder.joint_type[joint] not in (newton.JointType.FREE, newton.JointType.DISTANCE):
            count = sum(builder.joint_dof_dim[joint])
            builder.joint_armature[start : start + count] = [settings.armature] * count
