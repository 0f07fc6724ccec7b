"""Contacts by shape and by pair, and sites."""

import newton
import numpy as np
import pytest
from newton.sensors import SensorContact
from pytest import approx

import steelviz as sv
from steelviz_solver.results import contact_history
from steelviz_solver.results.run_readings import record_of
from tests.support import DT, OTHER_ENGINES, G, one_box

# 4 kg, a quarter of the way from the heel to the toe.
SHOE = """<mujoco><worldbody><body name="shoe" pos="0 0 .02"><freejoint/>
<inertial pos="-.05 0 0" mass="4" diaginertia=".01 .02 .02"/>
<geom name="heel" size=".02" pos="-.1 0 0"/><geom name="toe" type="box" size=".001 .05 .02" pos=".1 0 0"/>
<geom name="lace" size=".01" pos="0 0 .05"/>
<site name="pad" pos="-.1 0 -.02"/><site name="imu" pos=".3 0 .1" euler="0 0 90"/></body></worldbody></mujoco>"""


def tower(worlds=1, **settings):
    """2 kg on 1 kg."""
    scene = sv.Scene(settings, worlds=worlds)
    scene.add_ground()
    scene.add_box("lower", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    scene.add_box("upper", (0.08, 0.08, 0.1), pos=(0, 0, 0.15), mass=2)
    return scene


def shoe(**keywords):
    scene = sv.Scene()
    scene.add_ground()
    scene.add_robot("left", SHOE, **keywords)
    return scene


def upward(newtons):
    """Friction rows that have not quite converged leave a few hundredths of that sideways."""
    return [approx(0, abs=0.05 * abs(newtons))] * 2 + [approx(newtons, rel=0.01)]


def test_each_pair_of_a_tower_bears_the_weight_above_it():
    run = sv.simulate(tower(), seconds=0.3)
    assert run.contact_force("lower", against="ground")[-1].tolist() == upward(3 * G)
    assert run.contact_force("lower", against="upper")[-1].tolist() == upward(-2 * G)
    assert run.contact_force("upper", against="lower")[-1].tolist() == upward(2 * G)
    assert run.contact_force("ground")[-1].tolist() == upward(-3 * G)
    assert run.contact_force("*er")[-1].tolist() == upward(3 * G)
    assert not run.contact_force("upper", against="ground").any()
    assert not run.touching("upper", against="ground").any()
    assert run.touching("upper", against="lower")[1:].all()


def test_the_shapes_of_one_body_share_its_weight_by_the_lever_rule():
    run = sv.simulate(shoe(), seconds=0.3)
    assert run.contact_force("heel", against="ground")[-1, 2] == approx(3 * G, rel=0.01)
    assert run.contact_force("left/toe")[-1, 2] == approx(G, rel=0.02)
    assert run.contact_force("left", against="ground") == approx(run.contact_force("shoe"), abs=1e-4)
    assert np.array_equal(run.contact_force("pad"), run.contact_force("heel"))
    assert not run.touching("lace").any()


def test_a_pairs_impulse_is_the_momentum_that_it_passes_on():
    scene = sv.Scene({"gravity": (0, 0, 0)})
    scene.add_sphere("cue", 0.05, mass=1, velocity=(2, 0, 0), restitution=0.8)
    scene.add_sphere("target", 0.05, mass=3, pos=(0.3, 0.03, 0), restitution=0.8)
    run = sv.simulate(scene, seconds=0.3)
    impulse = run.contact_force("target", against="cue").sum(axis=0) * DT
    assert impulse[0] > 1
    assert impulse == approx(3 * run.velocity("target")[-1], abs=1e-4)
    assert -impulse == approx(run.velocity("cue")[-1] - (2, 0, 0), abs=1e-4)
    assert 1 <= run.touching("cue").sum() <= 3


def test_a_falling_box_touches_only_once_it_lands():
    run = sv.simulate(one_box(pos=(0, 0, 0.25)), seconds=0.4)
    assert run.time[run.touching("box", against="ground").argmax()] == approx(np.sqrt(2 * 0.2 / G), abs=1.5 * DT)


@pytest.mark.slow
def test_the_readings_are_those_of_newtons_contact_sensor():
    scene = shoe(pos=(0, 0, 0.02), velocity=(0.5, 0.2, 0))
    scene.add_box("load", (0.05, 0.05, 0.05), pos=(0.05, 0.02, 0.2))
    run = sv.simulate(scene, seconds=0.3)
    exec(run.to_newton(), code := {})
    model, contacts, solver = code["model"], code["contacts"], code["solver"]
    shapes = {name: code["shape"](name) for name in ("heel", "toe", "lace", "load", "ground")}
    sensor = SensorContact(model, sensing_shapes=list(shapes.values()), counterpart_shapes=list(shapes.values()))
    observed, states, sensed = solver.observables({"contact_f"}, contacts=contacts), [model.state(), model.state()], []
    for _ in run.time[1:]:
        code["pipeline"].collide(states[0], contacts)
        solver.step(*states, model.control(), contacts, DT, observables=observed)
        sensor.update(states[1], contacts, observables=observed)
        sensed.append(sensor.force_matrix.numpy().copy())
        states.reverse()
    for one, other in [("heel", "ground"), ("ground", "toe"), ("load", "lace")]:
        row = sensor.sensing_indices.index(shapes[one])
        theirs = np.array(sensed)[:, row, sensor.counterpart_indices[row].index(shapes[other])]
        assert np.abs(theirs).max() > 1
        assert run.contact_force(one, against=other)[1:] == approx(theirs, rel=0.01, abs=0.02)


def test_worlds_are_read_apart_on_a_run_and_on_a_state():
    scene = tower(worlds=3)
    scene.randomize("upper", "mass", 1, 3)
    sim = scene.build(keep_every=7)
    assert not sim.state.touching("upper", "all").any()
    sim.step(steps=60)
    sim.set_pose("upper", (0, 0, 1), world=1)
    sim.step()
    state, run = sim.state, sim.run
    weights = run.mass("upper", "all") * G * (1, 0, 1)
    assert state.contact_force("upper", "all", against="lower")[:, 2] == approx(weights, rel=0.01)
    assert state.contact_force("upper", 2, against="lower").tolist() == upward(weights[2])
    assert state.touching("upper", "all").tolist() == [True, False, True]
    assert not state.touching("upper", 1)
    assert run.contact_force("upper", "all", against="lower") == approx(run.contact_force("upper", "all"), abs=1e-4)
    assert run.touching("lower", "all").shape == (len(run.time), 3)


def test_the_limits_on_single_contacts_do_not_shorten_a_reading(monkeypatch):
    monkeypatch.setattr(contact_history, "CONTACTS_A_RUN", (10, 10))
    run = sv.simulate(tower(worlds=4), seconds=0.3)
    assert not record_of(run).contacts.is_whole[1:].any()
    assert run.contact_force("lower", "all", against="ground")[-1, :, 2] == approx([3 * G] * 4, rel=0.01)


@pytest.mark.slow
def test_a_sleeping_tower_keeps_its_forces():
    run = sv.simulate(tower(enable_sleeping=True), seconds=1.5)
    assert not run.awake("upper")[-1]
    assert run.contact_force("lower", against="ground")[-1].tolist() == upward(3 * G)
    assert run.touching("upper", against="lower")[-1]


@pytest.mark.slow
@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_another_engine_gives_a_pairs_force_or_says_that_it_is_unknown(engine):
    run = sv.simulate(tower(), seconds=0.5, engine=engine)
    assert run.contact_force("lower", against="upper")[-1].tolist() == upward(-2 * G)
    assert run.touching("lower", against="ground")[-1]
    below = run.contact_force("lower", against="ground")[-1]
    assert below.tolist() == upward(3 * G) if engine == "mujoco" else np.isnan(below).all()


def test_a_builders_shapes_are_read_by_their_labels():
    builder = newton.ModelBuilder()
    builder.add_ground_plane(label="floor")
    builder.add_shape_sphere(builder.add_body(xform=(0, 0, 0.1, 0, 0, 0, 1), label="ball"), radius=0.1, label="skin")
    builder.add_site(0, xform=(0, 0, 0.1, 0, 0, 0, 1), label="top")
    run = sv.simulate(builder, seconds=0.1)
    assert run.contact_force("skin", against="floor")[-1].tolist() == upward(run.mass("ball") * G)
    assert run.position("top")[-1] == approx([0, 0, 0.2], abs=1e-4)


def test_a_site_moves_with_its_body_and_is_saved_with_the_scene():
    scene = sv.Scene({"gravity": (0, 0, 0), "angular_damping": 0}, worlds=2)
    scene.add_robot("left", SHOE, spin=(0, 0, 2))
    run = sv.simulate(sv.Scene.from_dict(scene.to_dict()), seconds=0.5)
    assert run.position("imu")[-1] == approx([-0.05 + 0.35 * np.cos(1), 0.35 * np.sin(1), 0.12], abs=1e-3)
    assert run.velocity("imu", 1)[-1] == approx([-0.7 * np.sin(1), 0.7 * np.cos(1), 0], abs=1e-3)
    assert run.orientation("left/imu")[0] == approx([0, 0, 0.5**0.5, 0.5**0.5])
    assert run.spin("imu", "all")[-1] == approx(np.array([(0, 0, 2)] * 2), abs=1e-4)
    assert scene.build().state.position("imu", "all") == approx(np.array([(0.3, 0, 0.12)] * 2))


@pytest.mark.parametrize(
    ("name", "against", "words"),
    [
        ("hel", None, "Did you mean 'heel'"),
        ("heel", "grond", "Did you mean 'ground'"),
        ("imu", None, "lies on none of its body's colliders"),
        ("heel", "pad", "the same shapes"),
        ("heel", 3, "Expected the name"),
    ],
)
def test_a_wrong_name_is_explained(name, against, words):
    with pytest.raises(sv.SteelvizError, match=words):
        shoe().build().state.contact_force(name, against=against)


@pytest.mark.slow
def test_what_a_cloth_bears_is_counted_or_refused():
    scene = sv.Scene()
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    scene.add_cloth("towel", (0.08, 0.08), resolution=3, pos=(0, 0, 0.11), self_contact=False)
    run = sv.simulate(scene, seconds=0.2)
    parts = run.contact_force("box", against="towel"), run.contact_force("box", against="ground")
    assert parts[0][-1, 2] < 0
    assert sum(parts) == approx(run.contact_force("box"), abs=1e-4)
    with pytest.raises(sv.SteelvizError, match="is not known"):
        run.contact_force("ground")


def test_a_world_that_was_just_reset_touches_nothing():
    sim = tower(worlds=2).build()
    sim.step(steps=10)
    sim.reset(world=0)
    assert sim.state.touching("lower", "all", against="ground").tolist() == [False, True]
    assert not sim.state.contact_force("ground").any()
