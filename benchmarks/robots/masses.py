"""Does a URDF robot have its file's total mass?"""

import math
from pathlib import Path
from xml.etree import ElementTree

import steelviz as sv
from benchmarks.robots.verdict import Verdict
from steelviz_solver.scene.base import contents_of


def stated_masses(path: Path) -> dict[str, float]:
    """By link, for those that have an <inertial>."""
    links = ElementTree.fromstring(path.read_bytes().strip()).findall("link")
    return {
        link.attrib["name"]: float(mass.attrib["value"]) for link in links for mass in link.findall("inertial/mass")
    }


def has_links(path: Path) -> bool:
    return ElementTree.fromstring(path.read_bytes().strip()).find("link") is not None


def mass_test(path: Path) -> Verdict:
    """A link that is fixed to the world counts only if the file gives it a mass, since it cannot move."""
    scene = sv.Scene()
    scene.add_robot("robot", path)
    run = sv.simulate(scene, seconds=scene.settings.dt, enable_contact=False)
    stated, contents = {f"robot/{link}": mass for link, mass in stated_masses(path).items()}, contents_of(scene)
    ours = {name: float(run.mass(name)) for name in run.names if name in stated or contents.weld_of(name)}
    total, wanted = sum(ours.values()), sum(stated.values())
    if not stated or math.isclose(total, wanted, rel_tol=1e-3):
        return Verdict((), run.notes)
    worst = max(ours, key=lambda name: abs(ours[name] - stated.get(name, 0)))
    fault = f"it weighs {total:.5g} kg for {wanted:.5g}: {worst} has {ours[worst]:.4g} for {stated.get(worst, 0):.4g}"
    return Verdict((fault,), run.notes)
