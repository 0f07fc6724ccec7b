"""What an MJCF file asks for that a run on Steel will not honour."""

from steelviz_solver.importers.xml_files import XmlDocument
from steelviz_solver.scene.contents import Contents

_SOFTNESS = "Steel's contacts and limits follow baumgarte and contact_regularization"
_NO_FLUID = "there is no fluid"
# By element, as an XPath from the root, and attribute.
_ATTRIBUTES = {
    ".//geom": {
        "solref": _SOFTNESS,
        "solimp": _SOFTNESS,
        "solmix": _SOFTNESS,
        "priority": "Steel takes the mean of two frictions",
        "fluidshape": _NO_FLUID,
    },
    ".//joint": dict.fromkeys(("solreflimit", "solimplimit", "solreffriction", "solimpfriction"), _SOFTNESS)
    | {"springdamper": "give stiffness and damping", "actuatorgravcomp": "gravity is not compensated"},
    ".//joint[@type='ball']": dict.fromkeys(("range", "stiffness"), "Steel's ball joints have no limit or spring"),
    ".//body": {"gravcomp": "gravity is not compensated", "mocap": "the body stays where it is"},
    ".//position": {"dampratio": "give kv", "timeconst": "targets are not filtered"},
    "equality/*": dict.fromkeys(("solref", "solimp"), _SOFTNESS),
    "keyframe/key": dict.fromkeys(("time", "act", "mpos", "mquat"), "only qpos, qvel and ctrl are applied"),
    "option": dict.fromkeys(("wind", "density", "viscosity"), _NO_FLUID),
}
_ELEMENTS = {
    "tendon/*": "tendons",
    "equality/tendon": "tendon equalities",
    "equality/flex": "flex equalities",
    "contact/pair": "contact pairs' own parameters (use set_friction)",
    "sensor/*": "sensors",
    "deformable/*": "deformables",
    ".//flexcomp": "<flexcomp> bodies",
    ".//composite": "<composite> bodies",
    ".//replicate": "<replicate> and all that is in it",
    ".//attach": "<attach> and the model that it names",
    ".//plugin": "plugins",
    "custom/numeric[@name='init_qpos']": "init_qpos (make it a keyframe)",
}
_READ_OPTIONS = {"timestep", "gravity", *_ATTRIBUTES["option"]}
_READ_FLAGS = {"gravity", "contact", "filterparent"}


def losses_of(document: XmlDocument) -> list[str]:
    root, notes = document.root, []
    for path, reasons in _ATTRIBUTES.items():
        by_reason: dict[str, list[str]] = {}
        for attribute, reason in reasons.items():
            for element in root.findall(f"{path}[@{attribute}]")[:1]:
                by_reason.setdefault(reason, []).append(
                    f"{element.tag} {attribute} (line {document.origins[element][1]})"
                )
        notes += [f"not honoured: {', '.join(found)}; {reason}." for reason, found in by_reason.items()]
    for path, what in _ELEMENTS.items():
        notes += [f"not honoured: {what} (line {document.origins[element][1]})." for element in root.findall(path)[:1]]
    solver_options = [key for option in root.findall("option") for key in option.attrib if key not in _READ_OPTIONS]
    solver_options += [
        f"flag {key}" for flag in root.findall("option/flag") for key in flag.attrib if key not in _READ_FLAGS
    ]
    if solver_options:
        notes.append(f"not honoured: option {', '.join(solver_options)}; they are for MuJoCo's solver.")
    return notes


def friction_losses(contents: Contents) -> list[str]:
    frictions = [geom.friction for body in contents.bodies.values() for geom in body.geoms if geom.collides]
    low, high = min(frictions, default=0), max(frictions, default=0)
    if low == high:
        return []
    return [
        "not honoured: MuJoCo gives a contact the larger of its two frictions, and Steel their mean, so "
        f"{low:g} on {high:g} is {(low + high) / 2:g} here. set_friction sets a pair's."
    ]
