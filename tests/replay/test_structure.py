"""What a replay keeps of joints, inertias and slipping, from a run and from a recorded program."""

import json

import newton
import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import boxes_builder
from steelviz.showable import as_replay
from steelviz_replay.reader import parse_replay
from steelviz_replay.recorder import Recorder
from steelviz_replay.states import deflated
from tests.replay.test_programs import DT, pendulums
from tests.support import G, one_box

GIMBAL = """<mujoco><worldbody><body name="arm" pos="0 0 1" euler="10 20 30">
<joint name="lift" type="slide" axis="0 0 1" stiffness="400"/>
<joint name="yaw" axis="0 0 1" stiffness="3"/><joint name="pitch" axis="0 1 0" stiffness="5"/>
<geom type="box" size="0.1 0.02 0.03" pos="0.15 0.05 0"/></body></worldbody>
<actuator><motor joint="yaw" gear="4" ctrlrange="-0.5 1"/></actuator></mujoco>"""


def tables_of(item):
    """Read back from the file's text, by key."""
    (variant,) = parse_replay(as_replay(item).to_json(), "a replay").variants
    structure = variant.structure
    keys = structure.table_shapes(variant.bodies)
    return structure, {key.removeprefix("series."): structure.table(key, variant.bodies) for key in keys}


def servo(worlds=1, **joint):
    """A level rod of 1 kg, whose weight pulls at its hinge with G / 5."""
    scene = sv.Scene(worlds=worlds)
    scene.add_box("rod", (0.4, 0.05, 0.05), pos=(0.2, 0, 1), mass=1)
    scene.add_hinge("hinge", None, "rod", axis=(0, 1, 0), anchor=(0, 0, 1), kp=200, kd=5, limits=(-1, 2), **joint)
    return scene


def last_slips(variant):
    states = variant.states or variant.frame_states
    return states.slip_speeds()[-states.contact_counts[-1] :]


@pytest.mark.parametrize("engine", ["steel", "mujoco"])
def test_a_servo_that_holds_a_rod_exerts_its_weight(engine):
    run = sv.simulate(servo(target=-0.3, effort_limit=8), seconds=1, engine=engine)
    structure, tables = tables_of(run)
    assert (structure.names, len(structure.time)) == (["hinge"], len(run.time))
    assert tables["axes"][0, :10] == approx([0, 0, 0, 0, 1, 0, -1, 2, -8, 8])
    assert tables["position"][:, 0] == approx(run.joint_position("hinge"), abs=1e-4)
    assert tables["target"] == approx(-0.3, abs=1e-4)
    weight = -G / 5 * np.cos(run.joint_position("hinge")[-1])
    assert [tables["effort"][-1, 0], tables["load"][-1, 0]] == approx([weight] * 2, rel=0.01)
    assert tables["effort"].min() == -8
    assert ("limits" in structure.unenforced) == (engine == "steel")
    assert tables["bodies"][0, 16:] == approx([0, 0, 0, 0.005 / 12, 0.1625 / 12, 0.1625 / 12, 0, 0, 0], abs=1e-7)


def test_the_effort_follows_gains_that_were_edited_on_the_way():
    sim = servo(worlds=2).build()
    sim.step(steps=120)
    sim.edit("hinge", kp=50, world=1)
    sim.step(steps=240)
    _, tables = tables_of(sim.run)
    assert tables["position"][-1] == approx([G / 5 / 200, G / 5 / 50], rel=0.01)
    assert tables["effort"][[119, -1]] == approx(-G / 5, rel=0.01)


def test_a_compound_joints_loads_are_the_runs_and_a_motor_has_its_range(tmp_path):
    (tmp_path / "gimbal.xml").write_text(GIMBAL)
    run = sv.simulate(tmp_path / "gimbal.xml", seconds=0.3)
    structure, tables = tables_of(run)
    assert len(structure.names) == 3
    for axis, name in enumerate(structure.names):
        assert tables["load"][1:, axis] == approx(run.joint_force(name)[1:], rel=1e-3, abs=1e-4)
    assert tables["axes"][1, 8:10] == approx([-2, 4])
    assert "target" not in tables


@pytest.mark.parametrize(("push", "speed"), [(0.3, 0), (0.8, 0.3 * G * 0.25)])
def test_a_box_slips_once_friction_is_overcome(push, speed):
    run = sv.simulate(one_box(friction=0.5), seconds=0.25, gravity=(push * G, 0, -G))
    slips = last_slips(as_replay(run).variants[0])
    assert len(slips) >= 2
    assert slips == approx(speed, rel=0.07)


def test_a_ball_slips_until_it_rolls_and_a_box_until_the_conveyor_carries_it():
    scene = sv.Scene()
    scene.add_ground(friction=0.5)
    scene.add_sphere("ball", 0.05, pos=(0, 3, 0.05), velocity=(2, 0, 0), friction=0.5)
    scene.add_conveyor("belt", (4, 1, 0.1), surface_velocity=(0.5, 0, 0), pos=(0, 0, 0.05), friction=0.5)
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.15), friction=0.5)
    states = as_replay(sv.simulate(scene, seconds=0.3)).variants[0].states
    times, bodies = np.repeat(states.time, states.contact_counts), states.contact_table()[:, 9]
    for body, until in enumerate([2 * 2 / (7 * 0.5 * G), 0.5 / (0.5 * G)]):
        assert times[bodies == body].max() > 0.29
        assert times[(bodies == body) & (states.slip_speeds() > 0)].max() == approx(until, abs=0.012)


@pytest.mark.parametrize("gives_control", [True, False])
def test_a_recorded_program_has_targets_and_efforts_if_it_gives_its_control(gives_control):
    model = pendulums(worlds=2)
    model.joint_target_ke.fill_(20)
    solver, now, after, control = newton.solvers.SolverSteel(model), model.state(), model.state(), model.control()
    control.joint_target_q.assign(np.array([0.1, 0.2], np.float32))
    control.joint_f.fill_(0.5)
    take = (recorder := Recorder(fps=1 / DT)).variant("swing", model)
    for _ in range(3):
        solver.step(now, after, control, None, DT)
        now, after = after, now
        take.frame(now, **({"control": control} if gives_control else {}))
    take.check(solver)
    structure, tables = tables_of(recorder.replay())
    assert (structure.names, structure.unenforced) == (["hinge"], ["limits", "speed limits"])
    assert tables["bodies"][1, :16] == approx([-1, 3, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0.15, 0, 0, 0, 1])
    assert tables["axes"][1] == approx([1, 0, 0, 0, 1, 0, -2, 3, -np.inf, np.inf, np.inf])
    assert set(structure.series) == {"position", "velocity", *(("target", "effort") if gives_control else ())}
    if gives_control:
        assert tables["effort"][-1] == approx(20 * ([0.1, 0.2] - now.joint_q.numpy()) + 0.5, rel=1e-3)


def test_a_recorded_programs_contacts_slip_at_its_bodies_speed():
    model = boxes_builder([(0, 0, 0.049)]).finalize()
    state, pipeline = model.state(), newton.CollisionPipeline(model)
    state.body_qd.assign(np.array([[0.3, 0.4, -2, 0, 0, 0]], np.float32))
    pipeline.collide(state, contacts := pipeline.contacts())
    (recorder := Recorder()).variant("slide", model).frame(state, contacts=contacts)
    assert last_slips(recorder.replay().variants[0]) == approx([0.5] * 4)


def test_many_worlds_add_little_to_a_replay():
    (variant,) = as_replay(sv.simulate(servo(worlds=200), seconds=0.05)).variants
    assert len(variant.structure.bodies + variant.structure.axes) < 8 * 200


def test_a_table_of_the_wrong_size_is_refused():
    data = json.loads(as_replay(sv.simulate(servo(), seconds=0.05)).to_json())
    data["variants"][0]["structure"]["series"]["effort"] = deflated(np.zeros((2, 2)))
    with pytest.raises(sv.SteelvizError, match=r"structure\.series\.effort' does not hold the 13 × 1 numbers"):
        parse_replay(json.dumps(data), "broken.json")
