"""Describing, saving, refusing, showing and stopping scenes with cloth, rods and liquids."""

import logging
import re
import signal

import numpy as np
import pytest

import steelviz as sv
from steelviz_replay.errors import SteelvizError
from steelviz_solver.core import progress
from steelviz_solver.engines.steel.deformables.log import DeformableLog
from steelviz_solver.scene.materials import ELASTICITY
from tests.support import ROOT

slow = pytest.mark.slow


def napkin(scene=None, name="napkin", size=(0.1, 0.1), **cloth):
    scene = scene or sv.Scene()
    scene.add_cloth(name, size, **{"pos": (0, 0, 0.05), "resolution": 3} | cloth)
    return scene


def dry():
    scene = napkin(sv.Scene(cloth_accuracy="fast"), pinned=["-x", "+x+y"], color="red", friction=0.9)
    scene.add_ground()
    scene.add_box("sponge", (0.1, 0.1, 0.1), pos=(0.3, 0, 0.05), material="foam", rigid=False)
    scene.add_rod("cable", length=0.2, pos=(0, 0.2, 0.1), segments=4, clamp="both")
    return scene


def wet():
    scene = sv.Scene(liquid_accuracy="super")
    scene.add_liquid("pool", (0.02, 0.02, 0.01), "cylinder")
    scene.add_pour("tap", 2e-6, (0, 0, 0.05), rate=4e-5)
    return scene


@slow
@pytest.mark.parametrize("make", [dry, wet])
def test_a_saved_scene_runs_like_the_original_and_so_does_its_replay(make, tmp_path):
    scene = make()
    loaded = sv.Scene.load(scene.save(tmp_path / "scene.json"))
    assert loaded.to_dict() == scene.to_dict()
    first, second = (sv.simulate(each, seconds=1 / 30) for each in (scene, loaded))
    (variant,) = sv.load(second.save(tmp_path / "run.json")).variants
    points = np.concatenate([first.points(group.name)[::8] for group in variant.particles.groups], axis=1)
    assert np.array_equal(variant.particles.frames, points, equal_nan=True)
    assert [rod.bodies for rod in variant.rods] == ([[0, 1, 2, 3]] if make is dry else [])


def test_the_summary_names_each_solver_and_what_is_one_way():
    for pattern in ("napkin: .*SolverVBD, fast", "sponge: .*SolverVBD", "cable: .*SolverSteel", "rods or .*one-way"):
        assert re.search(pattern, dry().summary())
    assert "cable/0" not in dry().summary()
    assert re.search(r"(?s)tap: .*SolverImplicitMPM, super.*Liquid and rigid bodies: one-way", wet().summary())


def test_the_manuals_table_of_elasticity_is_the_built_in_one():
    rows = re.findall(r"^\| (\w+) \| (\S+e\d+) \| (\S+) \|$", (ROOT / "site/deformables.md").read_text("utf-8"), re.M)
    assert {name: tuple(map(float, values)) for name, *values in rows} == ELASTICITY


def with_ball(scene):
    scene.add_sphere("ball", 0.02, pos=(0, 0, 0.2))
    return scene


def run_after(scene, change):
    change(scene)
    sv.simulate(scene)


REFUSALS = {
    "liquid meets only rigid": lambda: napkin(wet()),
    "Leave self_contact=True": lambda: napkin(napkin(), "other", self_contact=False),
    "Use worlds=1": lambda: napkin(sv.Scene(worlds=2)),
    "already has an object": lambda: napkin().add_sphere("napkin", 0.1),
    "size must be two lengths": lambda: napkin(size=(1, 1, 1)),
    "resolution must be a number of cells": lambda: napkin(resolution=0.01),
    "vertices are past the limit": lambda: napkin(size=(9, 9), resolution=500),
    "thicker than its cells": lambda: napkin(thickness=0.05),
    "pinned must be one or more of": lambda: napkin(pinned="left"),
    "no keyword 'restitution'": lambda: napkin(restitution=0.5),
    "Young's modulus of 2e+11": lambda: napkin(material="steel"),
    "cloth_accuracy must be 'fast' or": lambda: sv.Scene(cloth_accuracy="best"),
    "needs a soft material": lambda: sv.Scene().add_sphere("ball", 0.1, rigid=False),
    "no keyword 'static'": lambda: sv.Scene().add_sphere("ball", 0.1, rigid=False, material="foam", static=True),
    "200 ml is 2e-4": lambda: sv.Scene().add_pour("tap", 200, (0, 0, 1)),
    "too small or too thin": lambda: sv.Scene().add_liquid("film", (1, 1, 0.001)),
    "either points or a length": lambda: sv.Scene().add_rod("rod"),
    "no use for pos, length": lambda: sv.Scene().add_rod("rod", [(0, 0, 0), (1, 0, 0)], length=2),
    "a segment of no length": lambda: sv.Scene().add_rod("rod", [(0, 0, 0), (0, 0, 0)]),
    "segments must be": lambda: sv.Scene().add_rod("rod", length=1, segments=10**6),
    "poisson_ratio must be": lambda: sv.Scene().add_material("odd", poisson_ratio=0.5),
    "takes a rigid body": lambda: napkin().set_force("napkin", (1, 0, 0)),
    "needs 3 moving bodies": lambda: sv.Scene.from_dict(napkin().to_dict() | {"rods": [{"name": "x", "segments": 3}]}),
    "'iterations' would have no effect": lambda: sv.simulate(napkin(), iterations=50),
    "'baumgarte' would have no effect": lambda: sv.simulate(wet(), baumgarte=0.5),
    "enable_sleeping is off. Leave it out": lambda: sv.simulate(with_ball(napkin()), sleep_quiet_time=3),
    "A sleeping body would not feel": lambda: sv.simulate(with_ball(napkin()), enable_sleeping=True),
    "one friction for all": lambda: sv.simulate(napkin(napkin(), "other", friction=0.1)),
    "could fall through 'napkin'": lambda: run_after(napkin(pinned="-x"), lambda s: s.add_rod("rod", length=1)),
    "iterations, past the limit": lambda: run_after(
        sv.Scene(), lambda scene: scene.add_sphere("pea", 0.001, material="rubber", rigid=False)
    ),
    "past this scene's limit": lambda: sv.simulate(napkin(size=(1, 1), resolution=200), seconds=100),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_what_cannot_be_run_is_refused_with_the_reason(reason):
    with pytest.raises(SteelvizError, match=re.escape(reason)):
        REFUSALS[reason]()


@pytest.mark.parametrize("engine", ["rapier", "jolt", "mujoco"])
def test_the_other_engines_refuse_them(engine):
    with pytest.raises(SteelvizError, match=r"cannot run .*rods.*cloth, soft bodies or liquids"):
        sv.simulate(dry(), engine=engine)


@slow
def test_ctrl_c_ends_the_step_and_the_simulation_goes_on_from_there(monkeypatch):
    scene = with_ball(napkin(self_contact=False, pinned="-x"))
    simulation, record = scene.build(), DeformableLog.record

    def interrupted(log):
        if simulation._session.steps_done == 5:
            signal.raise_signal(signal.SIGINT)
        record(log)

    monkeypatch.setattr(DeformableLog, "record", interrupted)
    with pytest.raises(KeyboardInterrupt):
        simulation.step(steps=10_000)
    monkeypatch.setattr(DeformableLog, "record", record)
    simulation.step(steps=7)
    whole = sv.simulate(scene, seconds=12 / 240)
    assert np.array_equal(simulation.run.points("napkin"), whole.points("napkin"))
    assert np.array_equal(simulation.state.position("napkin"), whole.position("napkin")[-1])
    with pytest.raises(SteelvizError, match="no pose to set"):
        simulation.set_pose("napkin", (0, 0, 1))
    with pytest.raises(SteelvizError, match="no one spin"):
        whole.spin("napkin")


@slow
def test_a_long_run_tells_its_progress(monkeypatch, caplog):
    for name in ("SECONDS_BETWEEN_REPORTS", "LONG_RUN_SECONDS", "_SECONDS_TO_JUDGE"):
        monkeypatch.setattr(progress, name, 0)
    monkeypatch.setattr(logging.getLogger("steelviz.progress"), "handlers", [caplog.handler])
    sv.simulate(napkin(self_contact=False), seconds=10 / 240)
    assert "step 9 of 10" in caplog.text
    assert "Simulated 10 steps" in caplog.text


@slow
def test_sliders_wait_for_release_and_then_run_the_scene_again():
    lab = sv.explore(lambda mass=0.01: napkin(self_contact=False, mass=mass), mass=[0.01, 0.02], seconds=0.02)
    assert not lab.controls["mass"].continuous_update
    lab.controls["mass"].index = 1
    assert lab.run.mass("napkin") == pytest.approx(0.02)
    lab.close()
