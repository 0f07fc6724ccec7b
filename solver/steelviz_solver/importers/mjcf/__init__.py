"""MJCF. MuJoCo compiles the file, and the scene is built from the compiled model."""

from typing import Any

import mujoco
from pydantic import ValidationError

from steelviz_replay.reader import first_fault
from steelviz_solver.core.errors import SceneError, SettingsError
from steelviz_solver.importers.imported import Imported, Options
from steelviz_solver.importers.mjcf.actuators import add_actuators
from steelviz_solver.importers.mjcf.compiling import Compiled, compile_document
from steelviz_solver.importers.mjcf.contacts import add_contact_rules
from steelviz_solver.importers.mjcf.equalities import add_equalities
from steelviz_solver.importers.mjcf.looks import add_looks
from steelviz_solver.importers.mjcf.losses import compiled_losses, stated_losses
from steelviz_solver.importers.mjcf.omissions import add_omissions
from steelviz_solver.importers.mjcf.start import keyframe_of, start_state
from steelviz_solver.importers.mjcf.tendons import add_tendons
from steelviz_solver.importers.mjcf.tree import Tree
from steelviz_solver.importers.xml_files import XmlDocument
from steelviz_solver.settings import Settings

_PARTS = {"Geom": "shape", "Axis": "joint", "Inertial": "body"}


def read(document: XmlDocument, options: Options) -> Imported:
    notes = stated_losses(document)
    compiled = compile_document(document, notes)
    settings, key = _settings(compiled), keyframe_of(compiled, options.keyframe)
    try:
        tree = Tree(compiled, start_state(compiled, key), options, notes)
        add_contact_rules(tree, self_collisions=options.self_collisions)
        add_equalities(tree)
        add_tendons(tree)
        add_actuators(tree)
        add_omissions(tree)
        add_looks(tree)
    except ValidationError as error:
        part, fault = _PARTS.get(error.title, error.title.lower()), first_fault(error).replace("'' ", "it ", 1)
        raise SceneError(f"{document.name} has a {part} that cannot be run: {fault}. Correct its numbers.") from None
    contents = tree.contents
    if contents.tethers:
        settings["enable_joint_limits"] = True
        notes.append("it has a tether, which Steel solves as a joint limit, so it asks for enable_joint_limits.")
    contents.notes = list(dict.fromkeys([*notes, *compiled_losses(tree)]))
    is_posed = key is not None and len(compiled.items("keys")[key].qpos) > 0
    is_placed = any(body.pose[2] for body in contents.moving() if body.name not in contents.carrier)
    given = {"floating": options.floating, "enable_self_collisions": None if options.self_collisions else False}
    # Newton reads some equalities otherwise, and Steel refuses others, so code for a run adds its own.
    given["skip_equality_constraints"] = True if compiled.model.neq else None
    newton_options = {name: value for name, value in given.items() if value is not None}
    return Imported(contents, settings, is_posed or is_placed, newton_options, "mjcf")


def _settings(compiled: Compiled) -> dict[str, Any]:
    """Only what the file states. MuJoCo's default step is not a choice that its author made."""
    option, document, settings = compiled.model.opt, compiled.document, dict[str, Any]()
    rate = round(1 / option.timestep) if option.timestep > 1e-9 else 0
    stated: dict[str, tuple[str, Any]] = {
        "timestep": ("dt", 1 / rate if abs(rate * option.timestep - 1) < 1e-7 else option.timestep),  # 0.0041666667
        "gravity": ("gravity", tuple(option.gravity.tolist())),
    }
    for attribute, (key, value) in stated.items():
        for element in document.root.findall(f"option[@{attribute}]")[-1:]:
            try:
                Settings(**{key: value})
            except SettingsError as error:
                raise SceneError(f"{document.place_of(element)}: {error}") from None
            settings[key] = value
    if compiled.disables(mujoco.mjtDisableBit.mjDSBL_GRAVITY):
        settings["gravity"] = (0.0, 0.0, 0.0)
    if compiled.disables(mujoco.mjtDisableBit.mjDSBL_CONTACT, mujoco.mjtDisableBit.mjDSBL_CONSTRAINT):
        settings["enable_contact"] = False
    return settings
