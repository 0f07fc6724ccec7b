"""A URDF's joints, and the pose that they put its links in."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import ValidationError

from steelviz_replay.errors import shown
from steelviz_replay.reader import first_fault
from steelviz_solver.errors import SceneError
from steelviz_solver.importers.naming import unique
from steelviz_solver.importers.urdf.tree import Tree, TreeJoint
from steelviz_solver.importers.xml_files import Numbers, XmlDocument
from steelviz_solver.limits import NO_BOUND
from steelviz_solver.names import full_name, listed
from steelviz_solver.rotations import ORIGIN, Array, as_tuple, compose, from_rotation_vector
from steelviz_solver.scene.contents import Contents
from steelviz_solver.scene.data import Axis, Joint, Mimic

_KINDS = {"revolute": "hinge", "continuous": "hinge", "prismatic": "slider", "fixed": "fixed", "planar": "compound"}
_NUMBER, _BOUND = Numbers(1, low=-1e12, high=1e12), Numbers(1, low=-math.inf, high=math.inf)
_RESISTANCE = Numbers(1, low=0, high=1e12)
_NO_LIMIT = 1e10  # The other end of a limit that has only one.


def add_joints(
    contents: Contents, document: XmlDocument, tree: Tree, positions: Mapping[str, float], *, floating: bool
) -> None:
    """`contents` has the links already, at the origin."""
    *names, base = unique([*(joint.name for joint in tree.joints), "fixed_base"])
    joints = dict(zip(names, tree.joints, strict=True))
    if not floating:
        contents.add_joint(
            Joint(name=base, kind="fixed", parent=None, child=tree.root, parent_frame=ORIGIN, child_frame=ORIGIN)
        )
    for name, joint in joints.items():
        try:
            if joint.kind != "floating":
                contents.replace_joint(_joint(document, tree, name, joint))
        except ValidationError as error:
            raise SceneError(
                f"{document.place_of(joint.element)}: this joint cannot be run: {first_fault(error)}. Correct that."
            ) from None
    contents.notes += _limit_notes(document, joints)
    _add_mimics(contents, document, joints)
    _set_start(contents, positions)
    _place_links(contents, tree)


def _number(document: XmlDocument, joint: TreeJoint, tag: str, key: str, wanted: Numbers, default: float) -> float:
    element = joint.element.find(tag)
    return default if element is None else (document.numbers(element, key, wanted) or [default])[0]


def _joint(document: XmlDocument, tree: Tree, name: str, joint: TreeJoint) -> Joint:
    return Joint.model_validate(
        {
            "name": name,
            "kind": _KINDS[joint.kind],
            "parent": joint.parent,
            "child": joint.child,
            "parent_frame": tree.origin_of(joint.element),
            "child_frame": ORIGIN,
            "axes": () if joint.kind == "fixed" else _axes(document, joint),
        }
    )


def _axes(document: XmlDocument, joint: TreeJoint) -> list[Axis]:
    element = joint.element.find("axis")
    given = (None if element is None else document.numbers(element, "xyz", Numbers(3))) or [1.0, 0.0, 0.0]
    if (length := math.hypot(*given)) < 1e-12:
        raise SceneError(f"{document.place_of(joint.element)}: this joint's <axis> is 0 0 0. Give it a direction.")
    direction = np.divide(given, length)
    values: dict[str, Any] = {
        key: _number(document, joint, "dynamics", key, _RESISTANCE, 0.0) for key in ("damping", "friction")
    }
    lower, upper = _range(document, joint)
    is_limited = joint.kind != "continuous" and lower <= upper and min(abs(lower), abs(upper)) < NO_BOUND
    limits = (max(lower, -_NO_LIMIT), min(upper, _NO_LIMIT)) if is_limited else None
    if joint.kind == "planar":
        across = np.cross(np.eye(3)[0 if np.isclose(abs(direction[1]), 1) else 1], direction)
        across /= np.linalg.norm(across)
        slides = (across, np.cross(direction, across))
        return [
            *(Axis(linear=True, direction=as_tuple(each), limits=limits, **values) for each in slides),
            Axis(direction=as_tuple(direction), **values),
        ]
    for key in ("effort", "velocity"):
        # Both attributes are required, so exporters write 0 for one that they do not know.
        bound = _number(document, joint, "limit", key, _BOUND, math.inf)
        values[f"{key}_limit"] = bound if 0 < bound < NO_BOUND else None
    return [Axis(linear=joint.kind == "prismatic", direction=as_tuple(direction), limits=limits, **values)]


def _range(document: XmlDocument, joint: TreeJoint) -> tuple[float, float]:
    return (
        _number(document, joint, "limit", "lower", _BOUND, -math.inf),
        _number(document, joint, "limit", "upper", _BOUND, math.inf),
    )


def _limit_notes(document: XmlDocument, joints: dict[str, TreeJoint]) -> list[str]:
    moving = {name: joint for name, joint in joints.items() if _KINDS.get(joint.kind) in ("hinge", "slider")}
    found = {
        f'{key}="0"': [name for name, joint in moving.items() if not _number(document, joint, "limit", key, _BOUND, 1)]
        for key in ("effort", "velocity")
    }
    found["a lower limit above the upper one"] = [
        name for name, joint in moving.items() if joint.kind != "continuous" and np.diff(_range(document, joint)) < 0
    ]
    return [f"{what} was read as no limit, for {listed(names)}." for what, names in found.items() if names]


def _add_mimics(contents: Contents, document: XmlDocument, joints: dict[str, TreeJoint]) -> None:
    """A scene's leader follows no other joint, so a chain is led by its first."""
    movable = {name for name, joint in contents.joints.items() if joint.kind in ("hinge", "slider")}
    leaders = {
        name: element.get("joint", "")
        for name, joint in joints.items()
        if (element := joint.element.find("mimic")) is not None
    }
    lost = []
    for follower in leaders:
        leader, ratio, offset, chain = follower, 1.0, 0.0, set()
        while leader in leaders and leader in movable:
            if leader in chain:
                place = document.place_of(joints[follower].element)
                raise SceneError(f"{place}: {listed(sorted(chain))} mimic each other in a ring. Remove one <mimic>.")
            chain.add(leader)
            offset += ratio * _number(document, joints[leader], "mimic", "offset", _NUMBER, 0.0)
            ratio *= _number(document, joints[leader], "mimic", "multiplier", _NUMBER, 1.0)
            leader = leaders[leader]
        if leader in movable and max(abs(ratio), abs(offset)) <= _NUMBER.high:
            name = f"{follower}_mimic"[-1000:]
            contents.add_mimic(Mimic(name=name, follower=follower, leader=leader, ratio=ratio, offset=offset))
        else:
            lost.append(follower)
    if fixed := [name for name in lost if joints[name].kind == "fixed"]:
        contents.notes.append(f"the fixed joint(s) {listed(fixed)} have a <mimic>, and stay fixed.")
    if others := [name for name in lost if name not in fixed]:
        contents.notes.append(
            f"not honoured: the <mimic> of {listed(others)}. It must join two hinges or sliders of the file, "
            f"and that of {shown(others[0])} names {shown(leaders[others[0]])}."
        )


def _set_start(contents: Contents, positions: Mapping[str, float]) -> None:
    """A joint starts where it is told to, or else where its leader puts it, or else as near to 0 as it may."""
    axes = {name: joint.axes[index] for name, (joint, index) in contents.axes().items()}
    given = {full_name(name, axes, "hinge, slider or joint axis"): value for name, value in positions.items()}
    followers = {mimic.follower: mimic for mimic in contents.mimics.values()}
    nearest = {
        name: min(axis.limits, key=abs)
        for name, axis in axes.items()
        if axis.limits and not axis.limits[0] <= 0 <= axis.limits[1] and name not in given and name not in followers
    }
    start = nearest | given
    followed = {name: each.offset + each.ratio * start.get(each.leader, 0.0) for name, each in followers.items()}
    contents.change_axes((name, {"position": value, "target": value}) for name, value in (followed | start).items())
    if nearest:
        contents.notes.append(
            f"0 is outside the limits of {listed(nearest)}, so each starts at its nearer limit. "
            "add_robot(joint_positions=) gives a start pose."
        )


def _place_links(contents: Contents, tree: Tree) -> None:
    poses: dict[str, Array] = {tree.root: np.array(ORIGIN)}
    for each in tree.joints:
        pose = compose(poses[each.parent], tree.origin_of(each.element))
        for axis in contents.carrier[each.child].axes if each.child in contents.carrier else ():
            if axis.position:
                step = np.multiply(axis.direction, axis.position)
                pose = compose(pose, [*step, *ORIGIN[3:]] if axis.linear else [0, 0, 0, *from_rotation_vector(step)])
        poses[each.child] = pose
        contents.bodies[each.child] = contents.bodies[each.child].but(pose=as_tuple(pose))
