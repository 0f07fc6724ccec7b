"""What a run says of the parts of a robot that its engine leaves out, or has only a stand-in for."""

from collections.abc import Callable, Iterator

from steelviz_solver.core.names import listed
from steelviz_solver.engines.abilities import Abilities
from steelviz_solver.engines.common.model import RigidModel
from steelviz_solver.engines.common.motor import is_driven
from steelviz_solver.engines.common.shapes import collides, is_flat
from steelviz_solver.engines.common.substitutes import is_too_wide, shared_drives
from steelviz_solver.spec.data import Axis, Geom, Joint


def loss_notes(model: RigidModel, title: str, abilities: Abilities) -> list[str]:
    """Each loss is a sentence with a place for the names, and those names."""
    losses = [*_of_bodies(model, abilities), *([] if abilities.joint_coordinates else _of_joints(model))]
    timed = [name for name, each in model.contents.actuators.items() if each.update_period is not None]
    if abilities.joint_coordinates:
        losses.append(("not honoured on {engine}: the update period of {names}, whose forces it solves itself.", timed))
    return [text.format(engine=title, names=listed(names)) for text, names in losses if names]


def _of_bodies(model: RigidModel, abilities: Abilities) -> Iterator[tuple[str, list[str]]]:
    def having(is_so: Callable[[Geom], object]) -> list[str]:
        return [body.name for body in model.bodies if any(collides(geom) and is_so(geom) for geom in body.geoms)]

    yield "The inertia of {names} was impossible, and was raised for {engine}.", model.raised
    yield "not honoured on {engine}: the flat meshes of {names}, which collide with nothing.", having(is_flat)
    yield "not honoured on {engine}: the contact gaps of {names}.", having(lambda geom: geom.contact_gap is not None)
    if not abilities.has_margins:
        yield "not honoured on {engine}: the margins of {names}.", having(lambda geom: geom.margin)


def _of_joints(model: RigidModel) -> Iterator[tuple[str, list[str]]]:
    def having(is_so: Callable[[Joint, Axis], object]) -> list[str]:
        return [link.joint.name for link in model.carriers if any(is_so(link.joint, each) for each in link.joint.axes)]

    contents, shared = model.contents, [each.mimic.name for each in shared_drives(model)]
    forces = [name for name, each in contents.actuators.items() if each.kind == "force"]
    yield (
        "{engine} has no armature, so that of {names} was added to the inertia of the link that each turns. "
        "That is exact only while the link before it does not turn.",
        having(lambda _, axis: axis.armature and not axis.linear),
    )
    yield (
        "{engine} has no mimic joints, so the followers of {names} share their leader's drive and target. "
        "A load on one of them does not reach the others.",
        shared,
    )
    yield (
        "{engine} has one motor for an axis, so the effort limit of {names} also bounds its spring and damping.",
        having(lambda _, axis: axis.effort_limit is not None and is_driven(axis) and (axis.stiffness or axis.damping)),
    )
    lost = {
        "the armature of the sliders {names}": having(lambda _, axis: axis.armature and axis.linear),
        "the dry friction of {names}": having(lambda _, axis: axis.friction),
        "the limits of {names}, which reach half a turn about an axis of a gimbal": having(is_too_wide),
        "the mimic joints {names}": [name for name in contents.mimics if name not in shared],
        "the tendons {names}": list(contents.tendons),
        "the actuators {names}, which are no servo or motor on one axis": forces,
    }
    yield from ((f"not honoured on {{engine}}: {what}.", names) for what, names in lost.items())
