"""The structure of a Newton model, with what a program's joints did."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from steelviz_replay.structure import (
    Array,
    CarryingJoints,
    JointAxes,
    JointKind,
    Quantity,
    Structure,
    drive_series,
    packed_structure,
)

# The values of `newton.JointType`. Any other kind leaves its child free.
_KINDS = {0: JointKind.AXES, 1: JointKind.AXES, 2: JointKind.BALL, 3: JointKind.FIXED, 6: JointKind.AXES}
COMMANDS = ("joint_target_q", "joint_target_qd", "joint_f")
LIMIT_SWITCHES = {"limits": "enable_joint_limits", "speed limits": "enable_joint_velocity_limits"}


def unenforced_by(settings: Mapping[str, object]) -> list[str]:
    return [name for name, key in LIMIT_SWITCHES.items() if not settings.get(key, True)]


def model_structure(
    read: Callable[[str], Array],
    labels: Sequence[str],
    time: Array,
    history: Mapping[str, Array],
    settings: Mapping[str, object],
) -> Structure:
    """`read` gives an array of the model by its name, and `labels` are its joints'.

    `history` has `joint_q`, `joint_qd` and the `COMMANDS` at each `time`, as far as the program gave them.
    """
    if not labels:
        read = _without_joints(read)
    kinds = np.array([_KINDS.get(kind, JointKind.FREE) for kind in read("joint_type").tolist()], int)
    # A joint that closes a loop comes after the one that carries its child.
    carrying = np.sort(np.unique(read("joint_child"), return_index=True)[1])
    carrying = carrying[kinds[carrying] != JointKind.FREE]
    parents, children = read("joint_parent")[carrying], read("joint_child")[carrying]
    frames = (read(name).reshape(-1, 7)[carrying] for name in ("joint_X_p", "joint_X_c"))
    joints = CarryingJoints(parents, children, kinds[carrying], *frames)
    sizes = read("joint_dof_dim").reshape(-1, 2)
    counts = (sizes.sum(axis=1) * (kinds == JointKind.AXES))[carrying]
    joint, place = np.repeat(carrying, counts), np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    coordinates, dofs = read("joint_q_start")[joint] + place, read("joint_qd_start")[joint] + place
    effort_limit, speed_limit = (_bound(read(f"joint_{name}_limit")[dofs]) for name in ("effort", "velocity"))
    is_compound = (sizes.sum(axis=1) > 1).tolist()
    axes = JointAxes(
        names=[labels[j] + f"/{at}" * is_compound[j] for j, at in zip(joint.tolist(), place.tolist(), strict=True)],
        body=read("joint_child")[joint],
        is_linear=place < sizes[joint, 0],
        direction=read("joint_axis").reshape(-1, 3)[dofs],
        limits=np.column_stack([read("joint_limit_lower")[dofs], read("joint_limit_upper")[dofs]]),
        effort_limits=np.outer(effort_limit, (-1, 1)),
        speed_limit=speed_limit,
    )
    series: dict[Quantity, Array] = {}
    if len(joint) and "joint_q" in history and "joint_qd" in history:
        series = {"position": history["joint_q"][:, coordinates], "velocity": history["joint_qd"][:, dofs]}
    if series and all(name in history for name in COMMANDS):
        targets, speeds, efforts = (history[name] for name in COMMANDS)
        # Newton lays position targets out as the coordinates or, by an older setting, as the velocities.
        places = coordinates if targets.shape == history["joint_q"].shape else dofs
        kp, kd = read("joint_target_ke")[dofs], read("joint_target_kd")[dofs]
        commands = targets[:, places], speeds[:, dofs], efforts[:, dofs]
        series |= drive_series(series["position"], series["velocity"], commands, kp, kd, effort_limit)
    return packed_structure(read("body_com"), read("body_inertia"), joints, axes, time, series, unenforced_by(settings))


def _bound(limits: Array) -> Array:
    return np.where(limits > 0, limits, np.inf)


def _without_joints(read: Callable[[str], Array]) -> Callable[[str], Array]:
    """A model without joints may lack their arrays."""
    return lambda name: np.zeros(0, int) if name.startswith("joint_") else read(name)
