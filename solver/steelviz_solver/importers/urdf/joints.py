"""A URDF's joints."""

import math
from typing import Any

import numpy as np
from pydantic import ValidationError

from steelviz_replay.errors import shown
from steelviz_replay.reader import first_fault
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import NO_BOUND
from steelviz_solver.core.names import listed, unique
from steelviz_solver.core.rotations import IDENTITY_POSE, as_tuple
from steelviz_solver.importers.urdf.tree import Tree, TreeJoint
from steelviz_solver.importers.xml_files import Numbers, XmlDocument
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import Axis, Joint, Mimic

_KINDS = {"revolute": "hinge", "continuous": "hinge", "prismatic": "slider", "fixed": "fixed", "planar": "compound"}
_NUMBER, _BOUND = Numbers(1, low=-1e12, high=1e12), Numbers(1, low=-math.inf, high=math.inf)
_RESISTANCE = Numbers(1, low=0, high=1e12)
_NO_LIMIT = 1e10  # The other end of a limit that has only one.


def add_joints(contents: Contents, document: XmlDocument, tree: Tree, *, floating: bool) -> None:
    *names, base = unique([*(joint.name for joint in tree.joints), "fixed_base"])
    joints = dict(zip(names, tree.joints, strict=True))
    if not floating:
        contents.add_joint(
            Joint(
                name=base,
                kind="fixed",
                parent=None,
                child=tree.root,
                parent_frame=IDENTITY_POSE,
                child_frame=IDENTITY_POSE,
            )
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
            "child_frame": IDENTITY_POSE,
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
        leader, ratio, offset, chain = follower, 1.0, 0.0, set[str]()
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
