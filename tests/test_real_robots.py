"""A few of the robots of `make robots`, whose wheels the first run downloads."""

import json

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.doctor.robots import FAULTY, HEALTHY, lifts_the_cube
from benchmarks.plain_newton import plain_loop
from benchmarks.robots.air import air_test
from benchmarks.robots.catalog import robot_path
from benchmarks.robots.ground import ground_test
from benchmarks.robots.masses import mass_test
from tests.support import OTHER_ENGINES

pytestmark = pytest.mark.slow

FILES = {
    "go1": ("mjlab", "go1.xml"),
    "g1": ("mjlab", "g1.xml"),
    "yam": ("mjlab", "yam.xml"),
    "humanoid": ("gymnasium", "humanoid.xml"),
    "cheetah": ("gymnasium", "half_cheetah.xml"),
    "go2": ("example_robot_data", "go2.urdf"),
    "baxter": ("example_robot_data", "baxter.urdf"),
    "panda": ("example_robot_data", "panda.urdf"),
    "talos": ("example_robot_data", "talos_full_v2.urdf"),
}


def path_of(name):
    return robot_path(*FILES[name])


@pytest.mark.parametrize("name", ["go1", "g1", "yam", "humanoid", "cheetah"])
def test_an_mjcf_robot_moves_in_the_air_as_in_mujoco(name):
    assert air_test(path_of(name)).faults == ()


@pytest.mark.parametrize("name", ["go2", "baxter", "panda", "talos"])
def test_a_urdf_robot_has_its_files_mass(name):
    assert mass_test(path_of(name)).faults == ()


@pytest.mark.parametrize("name", ["go1", "g1", "humanoid", "panda"])
def test_it_has_no_false_finding_on_the_ground(name):
    assert ground_test(path_of(name)).faults == ()


def test_the_doctor_finds_that_a_limp_go1_needs_its_limits(cli):
    done = cli("doctor", path_of("go1"), "--seconds", 0.5, "--json")
    report = json.loads(done.out)
    assert done.status == 1
    assert report["fix"]["changes"]["enable_joint_limits"]
    assert "_calf_joint' within its limits, -2.82 to -0.888" in str(report["advice"])


def standing_go1():
    scene = sv.Scene()
    scene.add_ground()
    crouch = {
        f"{leg}_{part}_joint": q for leg in ("FR", "FL", "RR", "RL") for part, q in (("thigh", 0.9), ("calf", -1.8))
    }
    scene.add_robot("go1", path_of("go1"), pos=(0, 0, -0.15), joint_positions=crouch, kp=100, kd=2)
    return scene


@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_go1_stands_on_the_other_engines_as_on_steel(engine):
    steel, other = (sv.simulate(standing_go1(), seconds=0.5, engine=each) for each in ("steel", engine))
    assert steel.position("trunk")[-1, 2] > 0.25
    assert other.position("trunk")[-1, 2] == approx(steel.position("trunk")[-1, 2], abs=0.02)


def test_go1_stands_in_its_own_newton_code_too():
    run, names = sv.simulate(standing_go1(), seconds=0.25), {}
    exec(run.to_newton(), names)
    poses = plain_loop(names["model"], names["pipeline"], names["solver"], dt=names["dt"], steps=60)
    trunk = next(at for at, label in enumerate(names["model"].body_label) if label.endswith("trunk"))
    assert np.abs(poses[:, trunk, :3] - run.position("trunk")).max() < 1e-3


@pytest.mark.parametrize("name", HEALTHY)
def test_a_robot_at_its_work_gets_no_finding(name):
    assert sv.simulate(HEALTHY[name]()).health.findings == ()


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_in_a_robot_at_its_work_is_named_and_fixed(name):
    make, symptom = FAULTY[name]
    report = sv.doctor(make())
    run = report.fix.run
    assert (report.findings[0].symptom, run.health.findings) == (symptom, ())
    if name.startswith("Go1"):
        assert run.position("trunk")[-1, 2] > 0.27
    elif name.startswith("Panda"):
        assert lifts_the_cube(run)
    else:
        assert abs(run.joint_position("shoulder_lift_joint")[-1]) < 0.05
