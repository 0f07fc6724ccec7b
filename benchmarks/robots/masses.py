"""Does a URDF robot have its file's total mass?"""

import math
from pathlib import Path
from xml.etree import ElementTree

import steelviz as sv
from benchmarks.robots.verdict import Verdict


def stated_masses(path: Path) -> dict[str, float]:
    """By link, for those that have an <inertial>."""
    links = ElementTree.fromstring(path.read_bytes().strip()).findall("link")
    return {
        link.attrib["name"]: float(mass.attrib["value"]) for link in links for mass in link.findall("inertial/mass")
    }


def has_links(path: Path) -> bool:
    return ElementTree.fromstring(path.read_bytes().strip()).find("link") is not None


def mass_test(path: Path) -> Verdict:
    """The base is freed, so that every link is a body that moves and the solver has its mass."""
    scene = sv.Scene()
    scene.add_robot("robot", path, floating=True)
    run = sv.simulate(scene, seconds=scene.settings.dt, enable_contact=False)
    stated, ours = stated_masses(path), {name.removeprefix("robot/"): float(run.mass(name)) for name in run.names}
    total, wanted = sum(ours.values()), sum(stated.values())
    if not stated or math.isclose(total, wanted, rel_tol=1e-3):
        return Verdict((), run.notes)
    worst = max(ours, key=lambda name: abs(ours[name] - stated.get(name, 0)))
    fault = f"it weighs {total:.5g} kg for {wanted:.5g}: {worst} has {ours[worst]:.4g} for {stated.get(worst, 0):.4g}"
    return Verdict((fault,), run.notes)
