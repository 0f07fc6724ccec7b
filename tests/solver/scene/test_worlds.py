"""Many worlds, and each random field against a closed form."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.support import DT, G

WORLDS = 5


def boxes(seed=0, worlds=WORLDS, **box):
    scene = sv.Scene(worlds=worlds, seed=seed)
    scene.add_ground(friction=0.2)
    scene.add_box("box", (0.2, 0.2, 0.025), **{"pos": (0, 0, 0.0125)} | box)
    return scene


def drawn(scene, name, field, lo, hi, **settings):
    scene.randomize(name, field, lo, hi)
    run = sv.simulate(scene, **{"seconds": 0.25} | settings)
    values = run.randomized[name, field]
    assert len(np.unique(values, axis=0)) == WORLDS
    assert ((np.less_equal(lo, values)) & (np.less_equal(values, hi))).all()
    return run, values


def test_each_world_has_its_own_position_and_meets_no_other():
    heights = np.linspace(0.5, 0.52, WORLDS)
    run = sv.simulate(boxes(pos=[(0, 0, z) for z in heights]), seconds=0.2)
    assert run.position("box", world="all")[-1, :, 2] == approx(heights - G * 0.2 * (0.2 + DT) / 2, abs=1e-5)
    assert run.position("box")[0, 2] == 0.5
    assert run.energy(world=4)[0] == approx(G * 0.52)
    assert not run.penetration(world="all").any()
    with pytest.raises(sv.SteelvizError, match="world must be a number from 0 to 4"):
        run.position("box", world=5)


def test_random_position_of_a_free_body():
    run, shifts = drawn(boxes(), "box", "position", (-1, 0, 0), (1, 2, 0))
    assert run.position("box", "all")[-1] == approx(np.add(shifts, (0, 0, 0.0125)), abs=1e-4)


def test_random_position_of_scenery_and_of_what_hangs_on_it():
    scene = boxes(pos=(0, 0, 0.12))
    scene.add_sphere("lamp", 0.05, pos=(1, 0, 1))
    scene.add_fixed_joint("pole", "ground", "lamp")
    run, shifts = drawn(scene, "ground", "position", (0, 0, 0), (0, 0, 0.1), seconds=0.4)
    assert run.position("box", "all")[-1, :, 2] == approx(shifts[:, 2] + 0.0125, abs=1e-4)
    assert run.position("lamp", "all")[-1, :, 2] == approx(shifts[:, 2] + 1, abs=1e-6)


def test_random_position_of_a_kinematic_bodys_path():
    scene = boxes(kinematic=True)
    scene.set_path("box", {0: (0, 0, 1), 1: (4, 0, 1)})
    run, shifts = drawn(scene, "box", "position", (0, 0, 0), (1, 1, 1))
    assert run.position("box", "all")[-1] == approx(np.add(shifts, (1, 0, 1)), abs=1e-6)


@pytest.mark.parametrize(("field", "lo", "hi", "per_unit"), [("mass", 1, 9, 1), ("density", 200, 3000, 0.001)])
def test_random_mass_and_density_scale_weight_and_inertia(field, lo, hi, per_unit):
    scene = boxes(pos=(0, 0, 0.0125), friction=0)
    scene.set_force("box", torque=(0, 0, 0.01))
    run, values = drawn(scene, "box", field, lo, hi, enable_friction=False, angular_damping=0)
    masses = values * per_unit
    assert run.contact_force("box", "all")[-1, :, 2] == approx(masses * G, rel=1e-3)
    assert run.spin("box", "all")[-1, :, 2] == approx(0.01 * 0.25 / (masses * 0.08 / 12), rel=1e-3)


def test_random_friction_sets_the_length_of_a_slide():
    run, values = drawn(boxes(velocity=(1, 0, 0)), "box", "friction", 0.2, 1.0, seconds=0.6)
    assert run.position("box", "all")[-1, :, 0] == approx(1 / (2 * (values + 0.2) / 2 * G) - DT / 2, rel=0.01)


def test_random_restitution_sets_the_bounce():
    run, values = drawn(boxes(velocity=(0, 0, -2)), "box", "restitution", 0.2, 1.0, gravity=(0, 0, 0), iterations=50)
    assert run.velocity("box", "all")[-1, :, 2] == approx(2 * values / 2, rel=0.01)


@pytest.mark.parametrize("field", ["kp", "kd"])
def test_random_drive_gains(field):
    scene = boxes(pos=(0, 0, 1))
    scene.add_slider("lift", None, "box", axis=(0, 0, -1), kp=2000 * (field == "kp"), kd=100)
    run, values = drawn(scene, "lift", field, 1000, 4000, seconds=1)
    reading = run.joint_position if field == "kp" else run.joint_velocity
    assert reading("lift", "all")[-1] == approx(G / values, rel=1e-3)


@pytest.mark.parametrize(("lo", "hi"), [(1, 20), ((-1, -1, -9), (1, 1, -2))], ids=["strength", "vector"])
def test_random_gravity(lo, hi):
    run, values = drawn(boxes(pos=(0, 0, 5)), None, "gravity", lo, hi)
    vectors = values if values.ndim == 2 else np.outer(values, (0, 0, -1))
    assert run.velocity("box", "all")[-1] == approx(vectors * 0.25, abs=1e-4)


def test_a_push_of_some_strength_is_level_and_differs_by_world():
    scene = boxes(pos=(0, 0, 5))
    scene.add_push("box", 20, every=0.1, duration=0.05)
    kicks = sv.simulate(scene, seconds=0.19, gravity=(0, 0, 0)).velocity("box", "all")[-1]
    assert np.hypot(kicks[:, 0], kicks[:, 1]) == approx(1, rel=1e-4)
    assert len(set(kicks[:, 0])) == WORLDS


def test_the_seed_decides_the_run_and_only_reset_fields_are_drawn_again():
    def episodes(seed, worlds=WORLDS):
        scene = boxes(seed, worlds)
        scene.randomize("box", "mass", 1, 2)
        scene.randomize("box", "position", (0, 0, 0), (1, 1, 1), when="reset")
        scene.add_push("box", 5, every=0.02, duration=0.01)
        simulation, found = scene.build(), []
        for _ in range(2):
            simulation.step(steps=20)
            found.append(
                np.column_stack([simulation.state.mass("box", "all"), simulation.state.position("box", "all")])
            )
            simulation.reset()
        return np.array(found)

    first = episodes(7)
    assert np.array_equal(first, episodes(7))
    assert np.array_equal(first[:, :2], episodes(7, worlds=2))
    assert (first != episodes(8)).all()
    assert (first[0] == first[1]).tolist() == [[True, False, False, False]] * WORLDS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("box", "fricton", 0, 1), "Did you mean 'friction'.*kp, kd, gravity"),
        (("bax", "mass", 1, 2), "No body is named 'bax'"),
        (("box", "mass", 2, 1), "lo is above hi"),
        (("box", "mass", 0, 1), "Random mass of 'box': lo must be a positive number"),
        (("ground", "mass", 1, 2), "no mass that matters"),
        (("box", "position", 0, 1), "lo must be three finite numbers"),
        (("box", "gravity", 1, 2), "Pass None"),
        (("box", "mass", 1, 2, "step"), "'build' or 'reset'"),
    ],
)
def test_a_bad_random_field_is_refused(arguments, message):
    with pytest.raises(sv.SteelvizError, match=message):
        boxes().randomize(*arguments)
