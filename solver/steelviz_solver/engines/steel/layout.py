"""Reading from a `newton.Model` what a run needs to know about it."""

import functools
from collections.abc import Mapping
from typing import Any

import newton
import numpy as np

from steelviz_replay.newton_looks import drawing_of
from steelviz_replay.newton_model import drawn_shapes
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import IDENTITY_POSE, compose, relative
from steelviz_solver.engines.steel.model_info import colliders_of, mechanism_of
from steelviz_solver.engines.steel.parts import parts_of_model, tethers_of
from steelviz_solver.results.trajectory import Joints, Layout, NameIndex
from steelviz_solver.spec.contents import Contents

_FREE = [int(newton.JointType.FREE), int(newton.JointType.DISTANCE)]


def host(model: Any, name: str) -> Array:
    return np.array(getattr(model, name).numpy())


def overwrite(array: Any, places: Any, values: Any) -> None:
    """Some entries of a Warp array, in the memory that graphs read."""
    edited = array.numpy().copy()
    edited[places] = values
    array.assign(edited)


def layout_of(
    model: Any, contents: Contents, drawn: Mapping[tuple[str | None, str], Array], colors: list[str | None]
) -> Layout:
    worlds, world_of = max(1, model.world_count), host(model, "body_world")
    return Layout(
        bodies=NameIndex("moving body", list(model.body_label), world_of, worlds),
        mass=host(model, "body_mass"),
        inertia=host(model, "body_inertia"),
        center_of_mass=host(model, "body_com"),
        gravity=host(model, "gravity")[world_of],
        is_kinematic=host(model, "body_flags") & int(newton.BodyFlags.KINEMATIC) != 0,
        joints=_joints(model, contents, worlds),
        shape_body=host(model, "shape_body"),
        shapes=functools.cache(lambda: drawn_shapes(model, colors * worlds)),
        drawing=None if contents.bodies or contents.deformables else functools.cache(lambda: drawing_of(model)),
        randomized=drawn,
        colliders=functools.cache(lambda: colliders_of(model)),
        mechanism=functools.cache(lambda: mechanism_of(model)),
        parts=functools.cache(lambda: parts_of_model(model, contents)),
        tethers=tethers_of(model),
    )


def carrying_joints(model: Any) -> Array:
    is_free = np.isin(host(model, "joint_type"), _FREE)
    return np.flatnonzero(~is_free & (host(model, "joint_articulation") >= 0))


def _joints(model: Any, contents: Contents, worlds: int) -> Joints:
    kinds, carrying = host(model, "joint_type"), carrying_joints(model)
    sizes = host(model, "joint_dof_dim").reshape(-1, 2)[carrying]
    labels = [model.joint_label[index] for index in carrying]
    entries = [(label, joint, 0 if sum(sizes[joint]) == 1 else -1) for joint, label in enumerate(labels)]
    axis_names = {(joint.name, axis): name for name, (joint, axis) in contents.axes().items()}
    for joint in np.flatnonzero((kinds[carrying] == int(newton.JointType.D6)) & (sizes.sum(axis=1) > 1)):
        label = labels[joint]
        entries += [
            (axis_names.get((label, axis), f"{label}/{axis}"), int(joint), axis) for axis in range(sum(sizes[joint]))
        ]
    of_entry = np.array([joint for _, joint, _ in entries], dtype=int)
    return Joints(
        name_index=NameIndex(
            "joint that carries a body",
            [name for name, _, _ in entries],
            host(model, "joint_world")[carrying][of_entry],
            worlds,
        ),
        joint=of_entry,
        axis=np.array([axis for _, _, axis in entries], dtype=int),
        parent=host(model, "joint_parent")[carrying],
        child=host(model, "joint_child")[carrying],
        parent_frame=host(model, "joint_X_p")[carrying],
        child_frame=host(model, "joint_X_c")[carrying],
        q_start=host(model, "joint_q_start")[carrying],
        qd_start=host(model, "joint_qd_start")[carrying],
        linear_axes=sizes[:, 0],
        angular_axes=sizes[:, 1],
        is_ball=kinds[carrying] == int(newton.JointType.BALL),
        directions=host(model, "joint_axis"),
        kp=host(model, "joint_target_ke"),
        kd=host(model, "joint_target_kd"),
    )


class FreeJoints:
    """The free joint of each body that has one. A tether's distance joint counts as that."""

    def __init__(self, model: Any) -> None:
        free = np.flatnonzero(np.isin(host(model, "joint_type"), _FREE))
        self.of_body = np.full(model.body_count, -1)
        self.of_body[host(model, "joint_child")[free]] = free
        self._q_start, self._qd_start = host(model, "joint_q_start"), host(model, "joint_qd_start")
        self._is_tether = host(model, "joint_type") == int(newton.JointType.DISTANCE)
        self._anchors, self._points = host(model, "joint_X_p"), host(model, "joint_X_c")

    def moved(self, bodies: Array, coordinates: Array, poses: Array) -> Array:
        """The bodies' `coordinates` once they are at `poses`, in which NaN leaves a part as it is."""
        result, joints = np.where(np.isnan(poses), coordinates, poses), self.of_body[bodies]
        if (tied := self._is_tether[joints]).any():  # Its coordinates lead from the anchor to the point on the body.
            anchors, points = self._anchors[joints[tied]], self._points[joints[tied]]
            present = compose(compose(anchors, coordinates[tied]), relative(points, IDENTITY_POSE))
            result[tied] = relative(anchors, compose(np.where(np.isnan(poses[tied]), present, poses[tied]), points))
        return result

    def coordinates(self, bodies: Array) -> Array:
        """(bodies, 7) places in `joint_q`."""
        return np.asarray(self._q_start[self.of_body[bodies], None] + np.arange(7))

    def velocities(self, bodies: Array) -> Array:
        """(bodies, 6) places in `joint_qd`."""
        return np.asarray(self._qd_start[self.of_body[bodies], None] + np.arange(6))


class WorldPlaces:
    """Masks of what belongs to some worlds. With only one world, what is in none belongs to that."""

    def __init__(self, model: Any) -> None:
        self._count, of_joints = max(1, model.world_count), host(model, "joint_world")
        self._bodies, self._articulations = host(model, "body_world"), host(model, "articulation_world")
        self._q, self._dofs = (np.repeat(of_joints, np.diff(host(model, f"joint_{q}_start"))) for q in ("q", "qd"))

    def bodies(self, worlds: Array) -> Array:
        return np.asarray(self._chosen(worlds)[self._bodies])

    def articulations(self, worlds: Array) -> Array:
        return np.asarray(self._chosen(worlds)[self._articulations])

    def q(self, worlds: Array) -> Array:
        return np.asarray(self._chosen(worlds)[self._q])

    def dofs(self, worlds: Array) -> Array:
        return np.asarray(self._chosen(worlds)[self._dofs])

    def _chosen(self, worlds: Array) -> Array:
        chosen = np.full(self._count + 1, self._count == 1)
        chosen[worlds] = True
        return chosen
