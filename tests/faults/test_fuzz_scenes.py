"""A damaged scene or robot is refused in our own words, or else it saves, and runs or is refused when it is built."""

import json
import warnings
from xml.etree import ElementTree

import pytest

import steelviz as sv
from tests.faults.mutation import NUMBERS, WORDS, garbled, mutated, outcome_of, seeds
from tests.support import ENGINES, SAMPLES, SCENES, one_box

URDF = """<robot name="arm">
<link name="base"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
<link name="upper">
  <inertial><origin xyz="0 0 0.1"/><mass value="1"/>
    <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin rpy="0 1 0"/><geometry><cylinder radius="0.02" length="0.2"/></geometry></collision>
</link>
<link name="tip"><visual><geometry><sphere radius="0.02"/></geometry></visual></link>
<joint name="hip" type="revolute"><parent link="base"/><child link="upper"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="1" effort="5" velocity="2"/><dynamics damping="0.1" friction="0.1"/></joint>
<joint name="reach" type="prismatic"><parent link="upper"/><child link="tip"/><origin xyz="0 0 0.3"/>
  <limit lower="0" upper="1"/><mimic joint="hip" multiplier="0.1"/></joint>
</robot>"""


def rigid():
    return json.loads((SAMPLES / "scene_format_1.json").read_text())


def plain():
    """What all four engines can run."""
    scene = one_box(velocity=(1, 0, 0), contact_gap=0.01)
    scene.add_capsule("arm", 0.02, 0.3, pos=(0, 1, 1))
    scene.add_hinge("hip", None, "arm", axis=(0, 1, 0), anchor=(0, 1, 1.2), kp=5, limits=(-1, 1))
    scene.add_sphere("hand", 0.03, pos=(0, 1, 0.7), mass=0.1)
    scene.add_fixed_joint("wrist", "arm", "hand")
    document = scene.to_dict()
    document["bodies"][-1]["inertial"] = {"mass": 1, "center": [0, 0, 0], "inertia": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
    return document


def soft():
    scene = sv.Scene()
    scene.add_cloth("towel", (0.2, 0.2), pos=(0, 0, 0.3), resolution=3, pinned=["corners"])
    scene.add_box("sponge", (0.05, 0.05, 0.05), pos=(1, 0, 0.1), rigid=False, material="foam")
    scene.add_rod("cable", [(0, 1, 1), (0.3, 1, 1)], radius=0.005, segments=2)
    return scene.to_dict()


def wet():
    scene = one_box()
    scene.add_liquid("water", size=(0.02, 0.02, 0.02), pos=(0, 0, 0.2))
    scene.add_pour("tap", volume=1e-5, rate=1e-4, pos=(0, 0, 0.4))
    return scene.to_dict()


def damaged_scene(chance, folder, samples):
    document, path = chance.choice(samples)(), folder / "damaged.json"
    if chance.random() < 0.1:
        path.write_bytes(garbled(json.dumps(document).encode(), chance))
        return path, "garbled"
    document, changes = mutated(document, chance)
    path.write_text(json.dumps(document))
    return path, changes


def damaged_robot(chance, folder):
    text = chance.choice([URDF, (SCENES / "grasp.xml").read_text(), (SCENES / "ok_pendulum.xml").read_text()])
    root, path = ElementTree.fromstring(text), folder / "damaged.xml"
    parent = chance.choice([each for each in root.iter() if len(each)])
    how, element = chance.choice(["drop", "repeat", "unset", *["set"] * 5]), chance.choice(list(parent))
    if how in ("drop", "repeat") or not element.attrib:
        (parent.remove if how == "drop" else parent.append)(element)
    else:
        key = chance.choice(list(element.attrib))
        words = element.attrib.pop(key).split()
        others = [each.get(key) for each in root.iter() if each.get(key)]
        words[chance.randrange(len(words))] = str(
            chance.choice(chance.choice([NUMBERS, NUMBERS, WORDS, others or WORDS]))
        )
        element.attrib |= {key: " ".join(words)} if how == "set" else {}
        how += f" {key}"
    content = ElementTree.tostring(root)
    path.write_bytes(garbled(content, chance) if chance.random() < 0.1 else content)
    return path, f"{how} {element.tag} {element.attrib!r:.200}"


def loaded(path):
    scene = sv.Scene.load(path)
    scene.summary().encode()
    assert sv.Scene.load(scene.save(path.with_name("again.json"))).to_dict() == scene.to_dict()
    return scene


def run(scene, engine, folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sv.OverflowWarning)
        done = sv.simulate(scene, seconds=2 * scene.settings.dt, engine=engine)
    return sv.load(done.save(folder / "replay.json"))


def read_a_scene(chance, folder):
    path, changes = damaged_scene(chance, folder, [rigid, rigid, plain, soft, wet])
    return outcome_of(lambda: loaded(path), changes)


def run_a_scene(chance, folder):
    engine, scene = chance.choice(ENGINES), None
    while scene is None:
        path, changes = damaged_scene(chance, folder, [plain, plain, rigid] if engine == "steel" else [plain])
        scene = outcome_of(lambda path=path: loaded(path), changes)
    return outcome_of(lambda: run(scene, engine, folder), (engine, changes))


def read_a_robot(chance, folder):
    path, changes = damaged_robot(chance, folder)
    return outcome_of(lambda: loaded(path), changes)


@pytest.mark.slow
@pytest.mark.parametrize(("attempt", "trials"), [(read_a_scene, 300), (read_a_robot, 80), (run_a_scene, 40)])
def test_fuzzed_scenes_are_refused_or_can_be_used(attempt, trials, tmp_path):
    results = [attempt(chance, tmp_path) for chance in seeds(trials)]
    assert len(results) / 10 < sum(result is not None for result in results) < len(results)
