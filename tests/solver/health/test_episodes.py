"""The health of runs whose worlds are reset or edited, and what their sick worlds have drawn in common."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.doctor.faults import FAULTS
from benchmarks.doctor.healthy import HEALTHY
from steelviz_solver.health.draws import _CHANCE, _leads
from tests.solver.test_episodes import CUBE, crates, lifts
from tests.support import ROOT, G


def notes(run, kind):
    return [note for note in run.health.notes if note.kind == kind]


def pendulums():
    scene = crates(pos=(0, 0, 0.3))
    scene.add_box("shelf", (0.5, 0.5, 0.02), pos=(2, 0, 0.5), static=True)
    scene.add_box("bob", CUBE, pos=(1, 0, 0.7))
    scene.add_hinge("pivot", None, "bob", axis=(0, 1, 0), anchor=(1, 0, 1))
    scene.add_box("car", CUBE, pos=(3, 0, 1))
    scene.add_slider("lift", None, "car", axis=(0, 0, -1), kp=2000, kd=90, limits=(-0.5, 0.5))
    return scene


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        lambda sim, turn: sim.reset(world=turn),
        lambda sim, turn: sim.set_joints({"pivot": 0.5 + turn / 2, "lift": 0.3}, {"pivot": 5}, world=turn),
        lambda sim, turn: sim.edit(gravity=2 + 4 * turn),
        lambda sim, turn: sim.edit("bob", mass=2 + 3 * turn),
        lambda sim, turn: sim.edit("lift", kp=1000 * 4**turn, kd=64 * 2**turn),
        lambda sim, turn: (sim.edit("lift", limits=(0.1 * turn, 0.5)), sim.set_targets({"lift": 0.1 * turn})),
    ],
    ids=["reset", "set_joints", "gravity", "mass", "gains", "limits"],
)
def test_what_the_user_does_is_no_finding(command):
    sim = pendulums().build(enable_joint_limits=True)
    sim.set_joints({"pivot": 0.5})
    sim.step(steps=140)
    for turn in range(4):
        command(sim, turn)
        sim.step(steps=140)
    assert sim.run.health.findings == ()
    assert not [note for note in notes(sim.run, "unchecked") if "stretch" in note]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "symptom"),
    [({"kp": 100, "kd": 20}, "tracking"), ({"kp": 500, "kd": 0.1}, "ringing"), ({"effort_limit": 5}, "saturation")],
)
def test_a_fault_between_two_resets_is_found_as_in_a_run_of_its_own(fields, symptom):
    alone = sv.simulate(lifts(**fields), seconds=1).health.findings
    sim = lifts().build()
    sim.step(steps=240)
    sim.reset(world=2)
    sim.edit("lift", world=2, **fields)
    sim.step(steps=240)
    sim.reset(world=[1, 2])
    sim.step(steps=240)
    found = sim.run.health.findings
    assert symptom in [each.symptom for each in alone]
    assert [(each.symptom, each.world, each.time, each.value, each.cause) for each in found] == [
        (each.symptom, 2, approx(1 + each.time), approx(each.value), each.cause) for each in alone
    ]


def test_a_body_that_fell_through_the_ground_is_found_after_its_reset():
    scene = crates(pos=(0, 0, 0.2))
    scene.exclude("crate", "ground")
    sim = scene.build()
    sim.step(steps=120)
    sim.reset(world="all")
    sim.step()
    assert sim.run.health.symptoms == ["escaped"]
    assert "4 of 8 last under 0.5 s" in notes(sim.run, "unchecked")[0]


@pytest.mark.parametrize("keep_every", [1, 1000])
def test_a_blow_up_is_found_although_a_reset_has_written_over_it(keep_every):
    sim = lifts(kp=0, kd=0, stiffness=1e7).build(keep_every=keep_every)
    while np.isfinite(sim.state.joint_positions("all")).all():
        sim.step()
    sim.reset(world="all")
    assert np.isfinite(sim.state.joint_force("lift", "all")).all()
    assert np.isfinite(sim.run.position("car", "all")).all()
    assert sim.run.health.status == "invalid"


def test_an_episode_that_starts_in_the_ground_is_found():
    sim = crates().build()
    sim.step(steps=24)
    sim.reset(world=3)
    sim.set_pose("crate", (0, 0, 0.03), world=3)
    sim.step(steps=60)
    first = sim.run.health.findings[0]
    assert (first.symptom, first.world, first.time, first.value) == ("start_overlap", 3, approx(0.1), approx(0.02))


@pytest.mark.slow
def test_the_doctor_mends_a_fault_of_an_episode():
    def resets(sim):
        if round(sim.time * 240) == 200:
            sim.reset(world=[0, 1])

    report = sv.doctor(lifts(worlds=2, kp=100, kd=20), seconds=0.9, controller=resets)
    assert "kp" in [edit.field for edit in report.fix.edits]
    assert report.fix.run.health.ok


def sagging(worlds, when="build"):
    scene = lifts(worlds, kp=900, kd=90)
    scene.randomize("car", "mass_scale", 0.5, 3, when=when)
    scene.randomize("lift", "damping", 0, 1, when=when)
    scene.randomize("car", "position", (0, 0, 0), (1, 1, 0))
    return scene


def told(run):
    (note,) = notes(run, "draws")
    words = r"(\d+) of (\d+) (\w+) have tracking. All \1 have mass_scale of 'car' over ([\d.]+), against none of .*"
    sick, total, units, bound = re.fullmatch(words, note).groups()
    return int(sick), int(total), units, float(bound)


@pytest.mark.slow
@pytest.mark.parametrize("worlds", [16, 600])
def test_the_sick_worlds_draw_is_named_and_all_of_them_are_counted(worlds):
    run = sv.simulate(sagging(worlds), seconds=1)
    sick, total, units, bound = told(run)
    assert len(run.health.findings) == 1
    assert (sick, total, units) == ((run.randomized["car", "mass_scale"] > bound).sum(), worlds, "worlds")
    assert bound == approx(0.0173 * 900 / G, abs=0.2 if worlds < 100 else 0.01)  # A tenth of the car's diagonal.


@pytest.mark.slow
def test_draws_at_resets_are_counted_by_episode():
    sim, scales = sagging(4, "reset").build(), []
    for _ in range(6):
        sim.step(steps=240)
        scales += sim.run.randomized["car", "mass_scale"].tolist()
        sim.reset(world="all")
    sick, total, units, bound = told(sim.run)
    assert (sick, total, units) == ((np.array(scales) > bound).sum(), 24, "episodes")


@pytest.mark.slow
def test_nothing_is_said_of_draws_that_are_not_the_cause():
    scene = lifts(32)
    scene.randomize("car", "mass_scale", 0.9, 1.1)
    sim = scene.build()
    sim.edit("lift", kp=100, kd=20, world=range(0, 32, 3))
    sim.step(steps=240)
    assert sim.run.health.symptoms == ["tracking"]
    assert not notes(sim.run, "draws")


def test_chance_alone_seldom_gives_a_lead():
    rng, sick = np.random.default_rng(0), {(world, 0.0) for world in range(12)}
    tables = ({(world, 0.0): value for world, value in enumerate(rng.random(40))} for _ in range(2000))
    assert np.mean([any(2 * lead.chance < _CHANCE for lead in _leads(table, sick)) for table in tables]) <= _CHANCE


@pytest.mark.slow
def test_the_manuals_note_is_what_its_scene_gives():
    page = (ROOT / "site" / "episodes.md").read_text("utf-8")
    code, printed = re.search(r"(?s)```python\n(lifts = .*?)```\n\n```text\n(.*?)\n```", page).groups()
    said = []
    exec(code, {"sv": sv, "print": said.append})
    assert said == [printed]


MACHINES = HEALTHY | {name: plant for name, (plant, _) in FAULTS.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", MACHINES)
def test_a_machine_is_judged_in_its_second_episode_as_in_a_run_of_its_own(name):
    def findings(episodes):
        case = MACHINES[name](np.random.default_rng(0))
        arguments = dict(case.arguments)
        seconds, controller = arguments.pop("seconds", 2), arguments.pop("controller", None)
        sim = case.scene.build(**arguments)
        steps = round(seconds / sim.settings.dt)
        for episode in range(episodes):
            sim.reset(world=[0] * episode)
            for step in range(steps if controller else 0):
                controller(SimpleNamespace(time=step * sim.settings.dt, state=sim.state, set_targets=sim.set_targets))
                sim.step()
            sim.step(steps=0 if controller else steps)
        return {(each.symptom, each.body, each.joint): each.value for each in sim.run.health.findings}

    assert findings(2) == approx(findings(1), rel=0.01)
