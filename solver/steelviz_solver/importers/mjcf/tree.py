"""A compiled model's bodies and joints as a scene's."""

from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import full_name, listed, unused
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple, compose, relative, rotate
from steelviz_solver.importers.imported import Options
from steelviz_solver.importers.mjcf.compiling import Compiled
from steelviz_solver.importers.mjcf.geoms import GROUNDS, Geoms, is_fixed, pose_of
from steelviz_solver.importers.mjcf.joints import (
    BALL,
    FREE,
    HINGE,
    SLIDE,
    anchor_of,
    are_one,
    axes_of,
    joints_of,
    motion_of,
)
from steelviz_solver.importers.mjcf.repairs import KEPT_INERTIAS
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Body, GeomReference, Joint, Site
from steelviz_solver.spec.measures import inertial_of

_KINDS = {BALL: "ball", SLIDE: "slider", HINGE: "hinge"}

_LEAST_MOMENT, _LEAST_SHARE = 2e-10, 2e-6  # Twice Newton's floors: in kg·m², and of the largest moment.


class Tree:
    """Attributes:
    bodies: The scene's name for each of the model's bodies. None is the world.
    axes: The scene's name for each hinge and slide. A base's are absent if `floating` replaced them.
    geoms: Where each geom that was kept is in the scene.
    held: The axes whose drives are to hold the start position that the user gave.
    tethered: The tendons whose limits have become tethers.
    """

    def __init__(self, compiled: Compiled, data: Any, options: Options, notes: list[str]) -> None:
        self.compiled, self.model, self.data, self.notes = compiled, compiled.model, data, notes
        self.contents, self.floating, model = Contents(), options.floating, compiled.model
        self.contents.require_room(model.nbody - 1)
        self._shapes = Geoms(compiled, notes)
        self._body_names, self._joint_names = (
            _names(model.body, model.nbody, "body"),
            _names(model.joint, model.njnt, "joint"),
        )
        self.bodies: list[str | None] = [None, *self._body_names[1:]]
        self._taken_by_bodies, self._taken_by_joints = set(self._body_names[1:]), set(self._joint_names)
        self.axes = {
            joint: self._joint_names[joint]
            for body in range(1, model.nbody)
            for joint in self._joints_kept(body)
            if model.jnt_type[joint] in (SLIDE, HINGE)
        }
        self.geoms: dict[int, GeomReference] = {}
        self.tethered: set[int] = set()
        self.held = self._pose(options.joint_positions)
        is_of_joints = model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT)
        self._equated = {*model.eq_obj1id[is_of_joints].tolist(), *model.eq_obj2id[is_of_joints].tolist()}
        self._scenery: list[int] = self._shapes.worth_keeping(0)
        self._raised: list[str] = []
        for body in range(1, model.nbody):
            self._add_body(body)
        for geom in self._scenery:
            self._add_scenery(geom)
        if self._raised:
            notes.append(f"the inertia of {listed(self._raised)} was raised to {_LEAST_MOMENT:g} kg·m², for Newton.")

    def is_free(self, body: int) -> bool:
        if self._is_replaced(body):
            return bool(self.floating)
        return any(self.model.jnt_type[joint] == FREE for joint in joints_of(self.model, body))

    def new_joint_name(self, wanted: str) -> str:
        self._taken_by_joints.add(name := unused(wanted, self._taken_by_joints))
        return name

    def _new_body_name(self, wanted: str) -> str:
        self._taken_by_bodies.add(name := unused(wanted, self._taken_by_bodies))
        return name

    def _is_replaced(self, body: int) -> bool:
        return self.floating is not None and self.model.body_parentid[body] == 0 and self.model.body_mocapid[body] < 0

    def _joints_kept(self, body: int) -> list[int]:
        return [] if self._is_replaced(body) or self.is_free(body) else joints_of(self.model, body)

    def _pose(self, positions: dict[str, float]) -> set[str]:
        model, data, joints = self.model, self.data, {name: joint for joint, name in self.axes.items()}
        positions = {full_name(name, joints, "hinge, slider or joint axis"): each for name, each in positions.items()}
        for name, position in positions.items():
            place = model.jnt_qposadr[joints[name]]
            data.qpos[place] = model.qpos0[place] + position
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(model, data)
        return set(positions)

    def _pose_of(self, body: int) -> Array:
        return pose_of(self.data.xpos[body], self.data.xquat[body])

    def _stated_moments(self, body: int) -> Array:
        """To compile, MuJoCo had to even out impossible moments. The file's are kept, so that the checks see them."""
        moments = np.asarray(self.model.body_inertia[body])
        if KEPT_INERTIAS not in self.compiled.repairs or np.ptp(moments):
            return moments
        own = self.compiled.items("bodies")[body]
        stated, full = np.asarray(own.inertia), np.asarray(own.fullinertia)
        if np.isfinite(full[0]):  # MuJoCo orders the principal axes from the largest moment down.
            stated = np.linalg.eigvalsh(full[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]])[::-1]
        is_impossible = 2 * stated.max() > stated.sum() > 0
        return stated * moments.mean() / stated.mean() if is_impossible else moments

    def _moments(self, body: int) -> Array:
        """Newton adds 1e-6 kg·m² to a moment below its floor, which is many times all that a mouse's bones have."""
        moments = self._stated_moments(body)
        lacking = max(_LEAST_MOMENT, _LEAST_SHARE * moments.max()) - moments.min()
        if lacking <= 0 or not moments.any():
            return np.asarray(moments)
        if lacking > 1e-3 * moments.max() and self.model.body_dofnum[body]:
            self._raised.append(self._body_names[body])
        return np.asarray(moments + lacking)

    def _add_body(self, index: int) -> None:
        model, name = self.model, self._body_names[index]
        is_mocap, geoms = model.body_mocapid[index] >= 0, self._shapes.worth_keeping(index)
        if is_fixed(model, index):
            planes = [each for each in geoms if model.geom_type[each] in GROUNDS]
            self._scenery, geoms = self._scenery + planes, [each for each in geoms if each not in planes]
        self.geoms |= {geom: (name, place) for place, geom in enumerate(geoms)}
        rotation, twist = rotate(np.roll(model.body_iquat[index], -1), np.eye(3)).T, np.zeros(6)
        if self.is_free(index):
            mujoco.mj_objectVelocity(model, self.data, mujoco.mjtObj.mjOBJ_BODY, index, twist, 0)
        inertia = rotation * self._moments(index) @ rotation.T
        body = Body(
            name=name,
            motion="kinematic" if is_mocap else "dynamic",
            pose=as_tuple(self._pose_of(index)),
            velocity=as_tuple(twist[3:]),
            spin=as_tuple(twist[:3]),
            geoms=tuple(map(self._shapes.geom, geoms)),
            inertial=inertial_of(model.body_mass[index], model.body_ipos[index], (inertia + inertia.T) / 2),
            gravcomp=float(model.body_gravcomp[index]),
            sites=tuple(_sites(model, index)),
        )
        if is_mocap or self.is_free(index):
            self.contents.add_body(body)
        else:
            self._carry(body, index)

    def _carry(self, body: Body, index: int) -> None:
        """Joints that cannot be one compound joint act one after another, with a massless link between each two."""
        model, joints, above = self.model, self._joints_kept(index), self.model.body_parentid[index]
        *before, last = [joints] if len(joints) < 2 or are_one(model, joints, self._equated) else [[j] for j in joints]
        parent, frame = self.bodies[above], pose_of(model.body_pos[index], model.body_quat[index])
        if self._is_replaced(index):
            frame = self._pose_of(index)
        pose = compose(self._pose_of(above), frame)
        for (joint,) in before:
            anchor = anchor_of(model, [joint])
            pose = compose(
                compose(compose(pose, anchor), motion_of(model, self.data, joint)), relative(anchor, IDENTITY_POSE)
            )
            link = Body(name=self._new_body_name(f"{self._joint_names[joint]}_link"), pose=as_tuple(pose))
            self._join(parent, frame, link, [joint])
            parent, frame = link.name, np.array(IDENTITY_POSE)
        self._join(parent, frame, body, last)

    def _join(self, parent: str | None, frame: Array, child: Body, joints: list[int]) -> None:
        model, names = self.model, [self._joint_names[joint] for joint in joints]
        axes = [axis for joint in joints for axis in axes_of(self.compiled, self.data, joint)]
        if len(joints) == 1:
            name, kind = names[0], _KINDS[model.jnt_type[joints[0]]]
        else:
            name = self.new_joint_name("_".join(names) or f"{child.name}_joint")
            kind = "compound" if joints else "fixed"
            axes = [axis.but(name=own) for axis, own in zip(axes, names, strict=True)]
        anchor = anchor_of(model, joints)
        frames = {"parent_frame": as_tuple(compose(frame, anchor)), "child_frame": as_tuple(anchor)}
        joint = Joint.model_validate(
            {"name": name, "kind": kind, "parent": parent, "child": child.name, "axes": axes, **frames}
        )
        self.contents.add_body(child)
        self.contents.add_joint(
            joint.but(turn=as_tuple(motion_of(model, self.data, joints[0])[3:])) if kind == "ball" else joint
        )

    def _add_scenery(self, index: int) -> None:
        """Each of the world's own geoms is a static body."""
        geom, body = self._shapes.geom(index), self.model.geom_bodyid[index]
        number = index - self.model.body_geomadr[body]
        name = self._new_body_name(geom.name or f"{self._body_names[body]}_geom_{number}")
        self.geoms[index], pose = (name, 0), as_tuple(compose(self._pose_of(body), geom.pose))
        self.contents.add_body(
            Body(name=name, motion="static", pose=pose, geoms=(geom.but(pose=IDENTITY_POSE, name=None),))
        )


def _sites(model: Any, body: int) -> Iterator[Site]:
    """Those that have a name to be read by."""
    for site in np.flatnonzero(model.site_bodyid == body).tolist():
        if name := model.site(site).name:
            pose = as_tuple(pose_of(model.site_pos[site], model.site_quat[site]))
            yield Site(name=name, pose=pose, radius=max(0.0, float(model.site_size[site, 0])))


def _names(item: Any, count: int, noun: str) -> list[str]:
    names = [item(index).name for index in range(count)]
    taken = set(names)
    return [name or unused(f"{noun}_{index}", taken) for index, name in enumerate(names)]
