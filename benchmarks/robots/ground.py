"""Does a robot stand or lie on the ground for a second with no false finding?

Many files do have faults at the default settings: they start with links inside each other, or fall too hard for the
step. So a finding counts as false only if it is still there in a careful run from a clean start, and is
not among the faults that `known_faults.py` has from reading the files.
"""

from pathlib import Path
from typing import Any

import mujoco

import steelviz as sv
from benchmarks.robots.catalog import format_of
from benchmarks.robots.known_faults import FAULTS_OF_FILES
from benchmarks.robots.reference import quietly
from benchmarks.robots.verdict import Verdict
from steelviz_solver.engines.steel.gap_cost import SMALL_GAP
from steelviz_solver.importers.mjcf.compiling import compile_document
from steelviz_solver.importers.xml_files import read_xml
from steelviz_solver.scene.base import contents_of

SECONDS = 1.0
CAREFUL_DT, CAREFUL_ITERATIONS = 1 / 2000, 100
_MANY_BODIES = 60  # At the default gap, a second of these would take up to half an hour.
_MOST_STEPS = 2000  # The fruit fly's second has 10,000.


def ground_test(path: Path) -> Verdict:
    """Joint limits are on, since without them every limp robot truly bends through its own."""
    scene = sv.Scene.load(path)
    scene.settings = scene.settings.replace(enable_joint_limits=True)
    if len(scene.names) > _MANY_BODIES:
        scene.settings = scene.settings.replace(contact_gap=SMALL_GAP)
    seconds = min(SECONDS, _MOST_STEPS * scene.settings.dt)
    run = sv.simulate(scene, seconds=seconds)
    if run.health.ok:
        return Verdict((), run.notes)
    _widen_limits_to_the_start(scene)
    if format_of(path) == "MJCF":
        _exclude_what_overlaps_in_mujoco(scene, path)
    dt = min(scene.settings.dt, CAREFUL_DT)
    careful = sv.simulate(
        scene, seconds=seconds, dt=dt, iterations=CAREFUL_ITERATIONS, contact_gap=SMALL_GAP, enable_joint_friction=True
    )
    known = {symptom for (ending, symptom) in FAULTS_OF_FILES if path.match(ending)}
    faults = tuple(str(each) for each in careful.health.findings if each.symptom not in known)
    if known & set(careful.health.symptoms) and not faults:
        return Verdict((), careful.notes, "have a fault in their file, or one that no run here can honour")
    return Verdict(faults, careful.notes, None if faults else "have true findings at the default settings")


def _widen_limits_to_the_start(scene: sv.Scene) -> None:
    """To move the joint instead would open any loop that it is in."""
    for name, (joint, index) in contents_of(scene).axes().items():
        axis = joint.axes[index]
        if axis.limits and not axis.limits[0] <= axis.position <= axis.limits[1]:
            scene.edit(name, limits=(min(axis.limits[0], axis.position), max(axis.limits[1], axis.position)))


def _exclude_what_overlaps_in_mujoco(scene: sv.Scene, path: Path) -> None:
    """The pairs are MuJoCo's, so an overlap that only steelviz sees is still a finding."""
    model = compile_document(read_xml(path, is_text=False), []).model
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    with quietly():
        mujoco.mj_forward(model, data)
    overlapping = data.contact.geom[data.contact.dist < data.contact.includemargin - 1e-4]
    for pair in {frozenset(_owner_of(model, geom, scene, path.stem) for geom in geoms) for geoms in overlapping}:
        if pair <= set(scene.names):  # A plane that is not level has been replaced.
            scene.exclude(*pair)


def _owner_of(model: Any, geom: int, scene: sv.Scene, robot: str) -> str:
    """A plane, or a shape of MuJoCo's world, is a body of its own, which gets a number if its name was taken."""
    body = model.geom_bodyid[geom]
    if body and model.geom_type[geom] != int(mujoco.mjtGeom.mjGEOM_PLANE):
        return f"{robot}/{model.body(body).name}"
    name = f"{robot}/{model.geom(geom).name}"
    return f"{name}_2" if f"{name}_2" in scene.names else name
