"""Some of a run's worlds, as if they were all of it. They keep their numbers."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.results.model_info import Colliders, Mechanism
from steelviz_solver.results.trajectory import Layout, NameIndex, Trajectory

_BY_BODY = ("poses", "twists", "contact_forces", "penetrations", "awake", "joint_wrenches", "poses_before")
_BY_JOINT = ("parent_frame", "child_frame", "linear_axes", "angular_axes", "is_ball")


class Selection:
    """Attributes:
    bodies, joints, coordinates, dofs: The places of those that are chosen. Free joints are left out.
    """

    def __init__(self, layout: Layout, worlds: Array) -> None:
        self._layout, self._worlds, joints = layout, np.append(worlds, -1), layout.joints
        self._is_chosen = np.isin(layout.bodies.world_of, self._worlds)
        self.bodies, self.joints = np.flatnonzero(self._is_chosen), np.flatnonzero(self._is_chosen[joints.child])
        self._dof_counts = (joints.linear_axes + joints.angular_axes)[self.joints]
        self._coordinate_counts = self._dof_counts + joints.is_ball[self.joints]
        self.coordinates = _ranges(joints.q_start[self.joints], self._coordinate_counts)
        self.dofs = _ranges(joints.qd_start[self.joints], self._dof_counts)

    @functools.cached_property
    def new_body(self) -> Array:
        """By old place. It is −1 for the world, which is last, and for those that are left out."""
        return np.append(np.where(self._is_chosen, np.cumsum(self._is_chosen) - 1, -1), -1)

    @functools.cached_property
    def columns(self) -> dict[str, Array]:
        """For the arrays of a trajectory."""
        by_dof = dict.fromkeys(("joint_qd", "joint_commands"), self.dofs)
        return (
            dict.fromkeys(_BY_BODY, self.bodies)
            | dict.fromkeys(("joint_q", "joint_q_before"), self.coordinates)
            | by_dof
        )

    def last_sample(self, path: Trajectory) -> dict[str, Array]:
        return {name: each[-1, places] for name, places in self.columns.items() if (each := getattr(path, name)).size}

    def trajectory(self, path: Trajectory, samples: slice) -> Trajectory:
        """A copy."""
        return Trajectory(
            **{
                name: each[samples].take(self.columns[name], axis=1)
                if name in self.columns and each.size
                else each[samples].copy()
                for name, each in vars(path).items()
            }
        )

    def shapes(self, colliders: Colliders) -> Array:
        owned = np.append(self._is_chosen, True)[colliders.body]
        return np.flatnonzero(owned & np.isin(colliders.world, self._worlds))

    def layout(self, colliders: Colliders, mechanism: Mechanism | None) -> Layout:
        """Those two are of all worlds."""
        layout, joints, shapes = self._layout, self._layout.joints, self.shapes(colliders)
        entries = np.flatnonzero(np.isin(joints.joint, self.joints))
        own_colliders, own_mechanism = self._colliders(colliders, shapes), mechanism and self._mechanism(mechanism)
        return replace(
            layout,
            **_taken(layout, ("mass", "inertia", "center_of_mass", "gravity", "is_kinematic"), self.bodies),
            bodies=_names(layout.bodies, self.bodies),
            joints=replace(
                joints,
                **_taken(joints, _BY_JOINT, self.joints),
                **_taken(joints, ("directions", "kp", "kd"), self.dofs),
                name_index=_names(joints.name_index, entries),
                joint=np.searchsorted(self.joints, joints.joint[entries]),
                axis=joints.axis[entries],
                parent=self.new_body[joints.parent[self.joints]],
                child=self.new_body[joints.child[self.joints]],
                q_start=np.cumsum(self._coordinate_counts) - self._coordinate_counts,
                qd_start=np.cumsum(self._dof_counts) - self._dof_counts,
            ),
            shape_body=own_colliders.body,
            tethers=tuple(
                each._replace(body=int(self.new_body[each.body]))
                for each in layout.tethers
                if self._is_chosen[each.body]
            ),
            randomized={},
            colliders=lambda: own_colliders,
            mechanism=(lambda: own_mechanism) if own_mechanism else None,
        )

    def _colliders(self, colliders: Colliders, shapes: Array) -> Colliders:
        may_meet = colliders.may_meet
        return replace(
            colliders,
            **_taken(colliders, _arrays_in(colliders), shapes) | {"body": self.new_body[colliders.body[shapes]]},
            names=[colliders.names[shape] for shape in shapes.tolist()],
            mesh=lambda shape: colliders.mesh(int(shapes[shape])),
            may_meet=(lambda first, second: may_meet(int(shapes[first]), int(shapes[second]))) if may_meet else None,
        )

    def _mechanism(self, mechanism: Mechanism) -> Mechanism:
        new_body, new_place = self.new_body, self.coordinates.searchsorted
        return replace(
            mechanism,
            **_taken(mechanism, _arrays_in(mechanism), self.dofs),
            closures=tuple(
                each._replace(
                    parent=new_body[each.parent], child=new_body[each.child], child_point=each.child_point + 0
                )
                for each in mechanism.closures
                if self._is_chosen[each.child] and not np.isnan(each.child_point[0])
            ),
            couplings=tuple(
                each._replace(
                    child=new_body[each.child],
                    follower=int(new_place(each.follower)),
                    leader=int(new_place(each.leader)),
                )
                for each in mechanism.couplings
                if self._is_chosen[each.child]
            ),
        )


def _ranges(starts: Array, counts: Array) -> Array:
    return np.asarray(np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts), int)


def _arrays_in(table: object) -> tuple[str, ...]:
    return tuple(name for name, each in vars(table).items() if isinstance(each, np.ndarray))


def _taken(table: object, names: tuple[str, ...], places: Array) -> dict[str, Any]:
    return {name: getattr(table, name)[places] for name in names}


def _names(index: NameIndex, places: Array) -> NameIndex:
    return NameIndex(index.noun, [index.names[at] for at in places.tolist()], index.world_of[places], index.worlds)
