"""Equalities as a scene's loop closures, mimic joints and locked tendons."""

import mujoco
import numpy as np

from steelviz_replay.errors import shown
from steelviz_solver.core.arrays import Array
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.names import unused
from steelviz_solver.core.rotations import IDENTITY_QUAT, as_tuple, compose, relative
from steelviz_solver.importers.mjcf.geoms import pose_of
from steelviz_solver.importers.mjcf.lengths import Length, by_leaders, joint_length, tendon_length
from steelviz_solver.importers.mjcf.omissions import omit_equality
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.spec.contents import Contents
from steelviz_solver.spec.data import ZERO, Axis, Joint, Mimic, Tendon

_Type, _Off = mujoco.mjtEq, mujoco.mjtDisableBit


def add_equalities(tree: Tree) -> None:
    model = tree.model
    if tree.compiled.disables(_Off.mjDSBL_EQUALITY, _Off.mjDSBL_CONSTRAINT):
        return
    adders = {
        _Type.mjEQ_CONNECT: _close,
        _Type.mjEQ_WELD: _close,
        _Type.mjEQ_JOINT: _couple,
        _Type.mjEQ_TENDON: _couple,
    }
    for index in np.flatnonzero(model.eq_active0).tolist():
        try:
            if (add := adders.get(_Type(model.eq_type[index]))) is None:
                raise SceneError("It is not between rigid bodies.")
            add(tree, index)
        except SceneError as error:
            omit_equality(tree, index)
            name = f" {shown(name)}" if (name := model.equality(index).name) else ""
            tree.notes.append(
                f"not honoured: the equality{name} ({tree.compiled.line_of('equalities', index)}). {error}"
            )


def _close(tree: Tree, index: int) -> None:
    model, contents = tree.model, tree.contents
    ends = [(tree.bodies[body], as_tuple(frame)) for body, frame in _frames(tree, index)]
    can_move = [
        name is not None and contents.bodies[name].motion == "dynamic" and bool(contents.weld_of(name))
        for name, _ in ends
    ]
    if not any(can_move):
        return
    (parent, parent_frame), (child, child_frame) = ends if can_move[1] else ends[::-1]
    is_weld = model.eq_type[index] == int(_Type.mjEQ_WELD) and model.eq_data[index, 10] != 0  # Its `torquescale`.
    earlier = int(np.isin(model.eq_type[:index], [int(_Type.mjEQ_CONNECT), int(_Type.mjEQ_WELD)]).sum())
    assert child is not None
    closure = Joint(
        name=tree.new_joint_name(model.equality(index).name or f"joint_{model.nbody + earlier}"),
        kind="fixed" if is_weld else "ball",
        parent=parent,
        child=child,
        parent_frame=parent_frame,
        child_frame=child_frame,
        axes=() if is_weld else tuple(Axis(direction=as_tuple(axis)) for axis in np.eye(3)),
        collide=True,  # Unless a filter says otherwise, as in MuJoCo.
        closes_loop=True,
    )
    contents.add_joint((all(can_move) and _as_carrier(contents, closure)) or closure)


def _as_carrier(contents: Contents, closure: Joint) -> Joint | None:
    """Steel cannot tie two free mechanisms by a closure, but one's root can be the child of the other."""
    assert closure.parent is not None
    swapped = closure.but(
        parent=closure.child, child=closure.parent, parent_frame=closure.child_frame, child_frame=closure.parent_frame
    )
    for joint in (closure, swapped):
        parent, child = contents.bodies[joint.parent or ""], contents.bodies[joint.child]
        gap = relative(compose(parent.pose, joint.parent_frame), compose(child.pose, joint.child_frame))
        is_closed = np.abs(gap[: 6 if joint.kind == "fixed" else 3]).max() < 1e-5
        is_other_free = contents.root_of(parent.name) not in contents.carrier
        is_still = child.velocity == child.spin == ZERO
        if is_closed and is_still and is_other_free and not contents.would_close_loop(parent.name, child.name):
            return joint.but(closes_loop=False, turn=as_tuple(gap[3:]) if joint.kind == "ball" else IDENTITY_QUAT)
    return None


def _frames(tree: Tree, index: int) -> list[tuple[int, Array]]:
    """The two bodies, each with the frame in it that the equality holds to the other's."""
    model = tree.model
    first, second, data = model.eq_obj1id[index], model.eq_obj2id[index], model.eq_data[index]
    if model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE):
        return [(model.site_bodyid[at], pose_of(model.site_pos[at], model.site_quat[at])) for at in (first, second)]
    if model.eq_type[index] == int(_Type.mjEQ_CONNECT):
        return [(first, np.array([*data[:3], *IDENTITY_QUAT])), (second, np.array([*data[3:6], *IDENTITY_QUAT]))]
    return [
        (first, pose_of(data[3:6], data[6:10] / np.linalg.norm(data[6:10]))),
        (second, np.array([*data[:3], *IDENTITY_QUAT])),
    ]


def _couple(tree: Tree, index: int) -> None:
    """MuJoCo's polynomial is between how far each of two lengths has moved, which is each less its offset."""
    model, contents = tree.model, tree.contents
    length_of = joint_length if model.eq_type[index] == int(_Type.mjEQ_JOINT) else tendon_length
    first, second = (
        length_of(tree, at) if at >= 0 else Length({}) for at in (model.eq_obj1id[index], model.eq_obj2id[index])
    )
    constant, slope, *higher = model.eq_data[index, :5].tolist()
    if first is None or second is None:
        raise SceneError("Only hinges, sliders and fixed tendons can be coupled.")
    if second.ratios and any(higher):
        raise SceneError("It is no straight line.")
    gap = by_leaders(tree, Length(first.ratios, -constant) + Length(second.ratios) * -slope)
    terms = gap.terms()
    if len(terms) == 2 and all(axis in contents.joints for axis, _ in terms):
        (follower, own), (leader, other) = terms
        _add_mimic(tree, follower, leader, -other / own, -gap.offset / own)
    elif terms:
        taken = {*contents.tendons, *(model.tendon(tendon).name for tendon in range(model.ntendon))}
        name = unused(model.equality(index).name or f"equality_{index}", taken)
        contents.tendons[name] = Tendon(name=name, ratios=terms, offset=gap.offset + 0, locked=True)


def _add_mimic(tree: Tree, follower: str, leader: str, ratio: float, offset: float) -> None:
    """Whatever followed `follower` now follows its leader, since a leader may follow none."""
    mimics = tree.contents.mimics
    for name, each in mimics.items():
        if each.leader == follower:
            mimics[name] = each.but(leader=leader, ratio=each.ratio * ratio, offset=each.offset + each.ratio * offset)
    tree.contents.add_mimic(
        Mimic(name=f"{follower}_mimic", follower=follower, leader=leader, ratio=ratio, offset=offset + 0)
    )
