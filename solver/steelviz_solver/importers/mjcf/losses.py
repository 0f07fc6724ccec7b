"""What an MJCF file asks for that a run on Steel will not honour."""

from collections.abc import Iterator

import mujoco
import numpy as np

from steelviz_solver.core.arrays import Array
from steelviz_solver.core.names import listed
from steelviz_solver.importers.mjcf.geoms import GROUNDS
from steelviz_solver.importers.mjcf.joints import BALL, FREE
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.importers.xml_files import XmlDocument
from steelviz_solver.spec.contents import Contents

_SOFTNESS = "Steel's contacts and limits follow baumgarte and contact_regularization"
_EXPLICIT = (mujoco.mjtIntegrator.mjINT_EULER, mujoco.mjtIntegrator.mjINT_RK4)
_NO_FLUID = "there is no fluid"
# By element, as an XPath from the root, and attribute.
_ATTRIBUTES = {
    ".//geom": {**dict.fromkeys(("solref", "solimp", "solmix"), _SOFTNESS), "fluidshape": _NO_FLUID},
    ".//joint": dict.fromkeys(("solreflimit", "solimplimit", "solreffriction", "solimpfriction"), _SOFTNESS),
    ".//pair": dict.fromkeys(("solref", "solreffriction", "solimp"), _SOFTNESS)
    | dict.fromkeys(("margin", "gap"), "each shape has its own"),
    "equality/*": dict.fromkeys(("solref", "solimp"), _SOFTNESS),
    "keyframe/key": {"time": "a run starts at 0"},
    "option": dict.fromkeys(("wind", "density", "viscosity"), _NO_FLUID),
}
_ELEMENTS = {
    "sensor/*": "sensors",
    "deformable/flex": "deformables",
    ".//flexcomp": "<flexcomp> bodies",
    ".//plugin": "plugins",
    "custom/numeric[@name='init_qpos']": "init_qpos (make it a keyframe)",
}
_READ_OPTIONS = {"timestep", "gravity", "actuatorgroupdisable", *_ATTRIBUTES["option"]}
_READ_FLAGS = {"gravity", "contact", "filterparent", "constraint", "equality", "frictionloss", "limit"}
_READ_FLAGS |= {"spring", "damper", "actuation", "clampctrl"}


def stated_losses(document: XmlDocument) -> list[str]:
    """Those that only the text shows, because MuJoCo has a default for each, or because they are not compiled."""
    root, notes = document.root, []
    for path, reasons in _ATTRIBUTES.items():
        by_reason: dict[str, list[str]] = {}
        for attribute, reason in reasons.items():
            for element in root.findall(f"{path}[@{attribute}]")[:1]:
                by_reason.setdefault(reason, []).append(f"{element.tag} {attribute} ({document.line_of(element)})")
        notes += [f"not honoured: {', '.join(found)}; {reason}." for reason, found in by_reason.items()]
    for path, what in _ELEMENTS.items():
        notes += [f"not honoured: {what} ({document.line_of(element)})." for element in root.findall(path)[:1]]
    solver_options = [key for option in root.findall("option") for key in option.attrib if key not in _READ_OPTIONS]
    solver_options += [
        f"flag {key}" for flag in root.findall("option/flag") for key in flag.attrib if key not in _READ_FLAGS
    ]
    if solver_options:
        notes.append(f"not honoured: option {', '.join(solver_options)}; they are for MuJoCo's solver.")
    return notes


def compiled_losses(tree: Tree) -> list[str]:
    notes = []
    for kind, what, flags in _features(tree):
        if len(found := np.flatnonzero(flags).tolist()):
            names = dict.fromkeys(_name_of(tree, kind, index) for index in found)
            notes.append(f"not honoured: {what} (of {listed(names)}) ({tree.compiled.line_of(kind, found[0])}).")
    return [*notes, *_friction_losses(tree.contents, tree.model.opt.fricmix), *_solver_differences(tree)]


def _solver_differences(tree: Tree) -> Iterator[str]:
    """Where the robot is the file's, and yet it moves otherwise than in MuJoCo."""
    model, contents = tree.model, tree.contents
    is_locked = any(tendon.locked for tendon in contents.tendons.values())
    if is_locked or contents.mimics or any(joint.closes_loop for joint in contents.joints.values()):
        yield "its equalities are hard here. MuJoCo's are soft, so there a load makes them lag and sag."
    if model.opt.integrator not in map(int, _EXPLICIT):
        return
    step, unstable = model.opt.timestep, []
    for joint, name in tree.axes.items():
        dof, axis = model.jnt_dofadr[joint], contents.axis(name)[1]
        if axis.kd * step > 2 * (1 / model.dof_invweight0[dof] + model.dof_damping[dof] * step):
            unstable.append(name)
    if unstable:
        yield (
            f"the servos of {listed(unstable)} have too much damping for MuJoCo's explicit integrator at its step of "
            f"{step:g} s, and chatter there. Here they are implicit, and follow their controls."
        )


def _name_of(tree: Tree, kind: str, index: int) -> str:
    if kind == "geoms":
        return tree.geoms[index][0]
    item = tree.compiled.items(kind)[index]
    return str(item.name or (item.parent.name if kind == "joints" else f"number {index}"))


def _features(tree: Tree) -> Iterator[tuple[str, str, Array]]:
    """Each is a kind of item, a feature, and which of the items have it."""
    model, dofs = tree.model, tree.model.jnt_dofadr
    collides = np.array(
        [at in tree.geoms and tree.contents.geom(tree.geoms[at]).collides for at in range(model.ngeom)], bool
    )
    is_ground = collides & np.isin(model.geom_type, GROUNDS)
    yield "geoms", "rolling and spin friction", collides & (model.geom_condim > 3)
    yield "geoms", "adhesion", collides & (model.geom_adhesion != 0)
    yield "geoms", "the surface velocity of a plane or a height field", is_ground & model.geom_surfacevel.any(axis=1)
    yield "pairs", "rolling and spin friction of contact pairs", model.pair_dim > 3
    yield (
        "pairs",
        "friction that differs by direction",
        (model.pair_dim > 1) & (np.ptp(model.pair_friction[:, :2], axis=1) > 0),
    )
    yield "pairs", "adhesion of contact pairs", model.pair_adhesion != 0
    is_free = (model.jnt_type == FREE) & (tree.floating is not False)
    passive = (model.dof_damping, model.dof_armature, model.dof_frictionloss)
    yield (
        "joints",
        "the damping, armature, friction and spring of a free joint",
        is_free & np.any([*(each[dofs] for each in passive), model.jnt_stiffness], axis=0),
    )
    yield "joints", "the limit of a ball joint", (model.jnt_type == BALL) & (model.jnt_limited != 0)
    yield "joints", "the spring of a ball joint", (model.jnt_type == BALL) & (model.jnt_stiffness != 0)
    is_curved = model.jnt_stiffnesspoly.any(axis=1) | model.dof_dampingpoly[dofs].any(axis=1)
    yield "joints", "springs and dampers that are not linear", is_curved | (model.jnt_plasticadr >= 0)
    is_limited = model.jnt_actfrclimited != 0
    yield (
        "joints",
        "the smaller end of a lopsided actuatorfrcrange",
        is_limited & (model.jnt_actfrcrange.sum(axis=1) != 0),
    )
    yield "joints", "gravity compensation's share of the force range", is_limited & (model.jnt_actgravcomp != 0)
    is_curved = model.tendon_stiffnesspoly.any(axis=1) | model.tendon_dampingpoly.any(axis=1)
    yield "tendons", "tendons' springs and dampers that are not linear", is_curved | (model.tendon_plasticadr >= 0)
    yield "tendons", "tendons' friction and armature", (model.tendon_frictionloss != 0) | (model.tendon_armature != 0)
    yield "tendons", "tendons' actuatorfrcrange", model.tendon_actfrclimited != 0
    yield "actuators", "the delay of controls", model.actuator_delay != 0
    yield "actuators", "actuators' damping that is not linear", model.actuator_dampingpoly.any(axis=1)


def _friction_losses(contents: Contents, rule: int) -> list[str]:
    """Only shapes of one priority have their frictions mixed."""
    geoms = [geom for body in contents.bodies.values() for geom in body.geoms if geom.collides]
    spans = [
        (min(values), max(values))
        for priority in {geom.priority for geom in geoms}
        if (values := [geom.friction for geom in geoms if geom.priority == priority])
    ]
    low, high = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    if low == high:
        return []
    mix = mujoco.mjtFricMix
    which = {mix.mjFRICMIX_MAX: "larger", mix.mjFRICMIX_MIN: "smaller"}.get(mix(rule), "geometric mean")
    return [
        f"not honoured: MuJoCo gives a contact the {which} of its two frictions, and Steel their mean, so "
        f"{low:g} on {high:g} is {(low + high) / 2:g} here. set_friction sets a pair's."
    ]
