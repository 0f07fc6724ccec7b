"""What the checks need to know of a model's bodies and joints. It is read once, for all worlds together."""

from typing import Any

import newton
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.rotations import rotate, transform
from steelviz_solver.watching import checks
from steelviz_solver.watching.device.arrays import BodyInfo, DofInfo, zeroed

_NO_SHAPE = 0.05  # m: the radius of a body that has no collider.
_SMALLEST_WORLD, _LARGEST_WORLD = 0.05, 1.0  # m
_WITH_AXES = [newton.JointType.REVOLUTE, newton.JointType.PRISMATIC, newton.JointType.D6]


class Structure:
    """Attributes:
    bodies, dofs: As `BodyInfo` and `DofInfo`.
    is_carried: For each body, whether a joint of an articulation holds it.
    extents: For each world, about how large its mechanisms are [m].
    """

    def __init__(self, model: Any, *, in_joint_space: bool) -> None:
        self._model = model
        kinds, children = self._host("joint_type", int), self._host("joint_child", int)
        in_tree = self._host("joint_articulation", int) >= 0
        carrier = np.full(model.body_count, -1)
        carrier[children[in_tree]] = np.flatnonzero(in_tree)
        self.is_carried = carrier >= 0
        kind_of = np.append(kinds, newton.JointType.FREE)[carrier]

        self.bodies = bodies = zeroed(model.body_count, BodyInfo)
        bodies["world"] = np.maximum(model.body_world.numpy(), 0)
        bodies["parent"] = parents = np.append(self._host("joint_parent", int), -1)[carrier]
        is_kinematic = model.body_flags.numpy() & int(newton.BodyFlags.KINEMATIC) != 0
        is_loose = ~self.is_carried & (in_joint_space | (model.body_mass.numpy() == 0))
        bodies["is_dynamic"] = is_movable = ~is_kinematic & ~is_loose
        while (
            welded := is_movable & (kind_of == newton.JointType.FIXED) & ~np.append(is_movable, False)[parents]
        ).any():
            is_movable = is_movable & ~welded
        bodies["is_movable"] = is_movable
        bodies["radius"], bodies["thickness"] = self._sizes()
        is_leaf = ~np.isin(np.arange(model.body_count), parents)
        is_single = is_leaf & (kind_of == newton.JointType.FREE)
        bodies["deep"] = bodies["thickness"] * np.where(is_single, checks.DEEP, checks.DEEP_FOR_A_LINK)
        # A small ball or a wheel may spin fast. What counts there is the speed of its rim.
        spins_freely = is_single | (is_leaf & self._is_wheel(carrier, kind_of))
        bodies["spin_floor"] = np.maximum(checks.SPIN_FLOOR, spins_freely * checks.SPEED_FLOOR / bodies["radius"])
        lengths = np.bincount(bodies["world"], 2 * bodies["radius"] * is_movable, model.world_count)
        self.extents = np.clip(lengths, _SMALLEST_WORLD, _LARGEST_WORLD)

        q_starts, dof_starts = self._host("joint_q_start", int), self._host("joint_qd_start", int)
        self.body_of_coordinate = np.repeat(children, np.diff(q_starts))
        joint = np.repeat(np.arange(len(kinds)), np.diff(dof_starts))
        axis = np.arange(len(joint)) - dof_starts[joint]
        self.dofs = dofs = zeroed(len(joint), DofInfo)
        dofs["body"], dofs["world"] = children[joint], bodies["world"][children[joint]]
        dofs["coordinate"] = np.where(np.isin(kinds, _WITH_AXES)[joint], q_starts[joint] + axis, -1)
        dofs["is_linear"] = axis < self._host("joint_dof_dim", int).reshape(-1, 2)[joint, 0]
        dofs["is_dynamic"] = bodies["is_dynamic"][children[joint]] & in_tree[joint]

    def _host(self, name: str, dtype: type = float) -> Array:
        array = getattr(self._model, name)
        return np.zeros(0, dtype) if array is None else array.numpy().astype(dtype)

    def _sizes(self) -> tuple[Array, Array]:
        """Half the length of each body's longest collider, and the thickness of its thickest."""
        model = self._model
        radii, thicknesses = np.zeros(model.body_count), np.zeros(model.body_count)
        if model.shape_count:
            owners = model.shape_body.numpy()
            used = (owners >= 0) & (model.shape_flags.numpy() & int(newton.ShapeFlags.COLLIDE_SHAPES) != 0)
            sides = (self._host("shape_collision_aabb_upper") - self._host("shape_collision_aabb_lower"))[used]
            np.maximum.at(radii, owners[used], sides.max(axis=1) / 2)
            np.maximum.at(thicknesses, owners[used], sides.min(axis=1))
        radii[radii == 0] = _NO_SHAPE
        return radii, np.maximum(thicknesses, 0.1 * radii)

    def _is_wheel(self, carrier: Array, kind_of: Array) -> Array:
        """Whether a body turns on a hinge without limits, whose axis goes through its centre of mass."""
        is_wheel = kind_of == newton.JointType.REVOLUTE
        if is_wheel.any():
            joints = carrier[is_wheel]
            dofs, frames = self._host("joint_qd_start", int)[joints], self._host("joint_X_c")[joints]
            arms = self._host("body_com")[is_wheel] - transform(frames, np.zeros(3))
            off_axis = np.linalg.norm(np.cross(arms, rotate(frames[:, 3:], self._host("joint_axis")[dofs])), axis=1)
            is_endless = (self._host("joint_limit_upper") - self._host("joint_limit_lower"))[dofs] > 1e3
            is_wheel[is_wheel] = is_endless & (off_axis < 0.05 * self.bodies["radius"][is_wheel])
        return np.asarray(is_wheel)
