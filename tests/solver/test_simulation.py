"""Closed-loop use: `scene.build()`, and controllers."""

import itertools

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_scene
from tests.support import DT, G, one_box, poses_of


def lifts(worlds=1):
    scene = sv.Scene({"gravity": (0, 0, 0)}, worlds=worlds)
    scene.add_box("box", (0.1, 0.1, 0.1))
    scene.add_slider("rail", None, "box", axis=(0, 0, 1), kp=1e4, kd=200)
    scene.add_sphere("ball", 0.05, mass=2, pos=(1, 0, 0))
    scene.add_box("paddle", (0.1, 1, 1), pos=(0.8, 0, 0), kinematic=True)
    return scene


@pytest.mark.parametrize(
    "values", [{}, {"contact_warmstart": True}, {"enable_sleeping": True, "sleep_quiet_time": 0.01}], ids=str
)
def test_stepping_in_pieces_looking_and_resetting_give_simulates_run(values):
    scene = boxes_scene(OVERLAPPING_STACK)
    values |= {"max_depenetration_velocity": 0.3}
    whole, simulation = sv.simulate(scene, seconds=100 * DT, **values), scene.build(**values)
    for _ in range(2):
        for steps in (1, 6, 40, 0, 53):
            simulation.step(steps=steps)
            assert simulation.state.position("box2").tobytes() == simulation.run.position("box2")[-1].tobytes()
        run = simulation.run
        simulation.reset()
        assert poses_of(run).tobytes() == poses_of(whole).tobytes()
        for reading in ("penetration", "contact_force", "awake"):
            np.testing.assert_array_equal(getattr(run, reading)("box1"), getattr(whole, reading)("box1"))
        np.testing.assert_array_equal(run.time, whole.time)
    assert simulation.time == simulation.state.time == 0


def test_steps_of_their_own_length(tmp_path):
    simulation, lengths = one_box(ground=False, pos=(0, 0, 0)).build(), np.tile([0.01, DT, 0.002, 0.03], 5)
    for dt in lengths:
        simulation.step(dt)
    run = simulation.run
    assert run.time[1:] == approx(np.cumsum(lengths))
    assert run.position("box")[1:, 2] == approx(-G * np.cumsum(run.time[1:] * lengths), abs=1e-6)
    (variant,) = sv.load(run.save(tmp_path / "run.json")).variants
    assert variant.steps.time == approx(run.time)
    assert variant.metric[3]["max_speed"] == approx(G * run.time[np.abs(run.time - 0.1).argmin()], rel=1e-4)


def test_targets_hold_by_world_and_take_over_from_the_scenes():
    scene = lifts(worlds=3)
    scene.set_target("rail", 0.05)
    simulation = scene.build()
    simulation.set_targets({"rail": -0.1}, world=1)
    simulation.step(steps=100)
    assert simulation.state.joint_position("rail", "all") == approx([0.05, -0.1, 0.05], abs=1e-4)
    simulation.set_targets({"rail": [0.1, 0.2, 0.3]})
    simulation.set_targets({"rail": 100}, kind="effort")
    simulation.step(steps=100)
    assert simulation.state.joint_position("rail", "all") == approx([0.11, 0.21, 0.31], abs=1e-4)


def test_a_wrench_lasts_for_one_step_call_and_adds_to_the_scenes():
    scene = lifts()
    scene.set_force("ball", (0, 2, 0))
    simulation = scene.build()
    for _ in range(2):
        simulation.apply_wrench("ball", (0, 3, 0), torque=(0, 0, 0.001))
    simulation.apply_wrench("box", (0, 0, 100))
    simulation.step(steps=120)
    assert simulation.state.joint_position("rail") == approx(0.01, abs=1e-5)
    simulation.step(steps=120)
    assert simulation.state.velocity("ball") == approx([0, (8 + 2) / 2 * 0.5, 0], abs=1e-4)
    assert simulation.state.spin("ball")[2] == approx(0.5, rel=0.05)  # Less the default damping.
    assert simulation.state.joint_position("rail") == approx(0, abs=1e-5)


def test_a_free_body_is_put_somewhere_at_once():
    simulation = one_box().build()
    simulation.step(steps=11)
    simulation.set_pose("box", (1, 0, 2), rpy=(0, 0, np.pi), velocity=(1, 0, 0))
    assert simulation.state.position("box").tolist() == [1, 0, 2]
    simulation.step(steps=24)
    assert simulation.state.position("box") == approx([1.1, 0, 2 - G * 0.1 * (0.1 + DT) / 2], abs=1e-5)
    assert simulation.state.orientation("box") == approx([0, 0, 1, 0], abs=1e-6)


def test_a_kinematic_body_travels_to_its_pose_and_pushes():
    simulation = lifts().build()
    simulation.set_pose("paddle", (1.1, 0, 0))
    simulation.step(steps=72)
    assert simulation.run.position("paddle")[:, 0] == approx(0.8 + simulation.run.time, abs=1e-5)
    simulation.step(steps=24)
    assert simulation.state.position("paddle") == approx([1.1, 0, 0], abs=1e-6)
    assert simulation.state.velocity("ball") == approx([1, 0, 0], abs=0.01)


def test_a_controller_closes_the_loop():
    def hover(simulation):
        state = simulation.state
        simulation.apply_wrench("box", (0, 0, 400 * (1 - state.position("box")[2]) - 40 * state.velocity("box")[2]))

    assert sv.simulate(one_box(), seconds=1, controller=hover).position("box")[-1, 2] == approx(1 - G / 400, abs=1e-4)


def test_a_controller_never_sees_an_overflow_and_is_called_once_a_step():
    scene = sv.Scene({"contact_friction_scale": 0})
    scene.add_ground()
    for x, y in itertools.product(range(4), repeat=2):
        scene.add_box(f"{x}{y}", (0.1, 0.1, 0.1), pos=(x - 1.5, y - 1.5, 0.05))

    def run(**capacities):
        seen = []

        def gather(simulation):
            state = simulation.state
            seen.append((simulation.settings.rigid_contact_max, state.position("00")))
            for name in scene.names[1:]:
                simulation.apply_wrench(name, -30 * state.position(name) * (1, 1, 0))

        sv.simulate(scene, seconds=0.3, controller=gather, **capacities)
        return zip(*seen, strict=True)

    (room, positions), (_, roomy_positions) = run(), run(rigid_contact_max=4096, free_body_constraint_max=16_384)
    assert len(room) == 72
    assert room[-1] > room[1]
    np.testing.assert_array_equal(positions, roomy_positions)


def test_an_overflow_of_a_set_capacity_is_reported_with_the_run():
    simulation = one_box().build(free_body_constraint_max=1)
    simulation.step()
    with pytest.warns(sv.OverflowWarning):
        assert simulation.run.overflow


def test_changing_the_scene_leaves_a_simulation_alone():
    scene = one_box()
    scene.randomize("box", "mass", 1, 2, when="reset")
    simulation = scene.build()
    scene.add_sphere("late", 1)
    simulation.reset()
    assert simulation.run.names == ("box",)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda s: s.step(0), "'dt' must be"),
        (lambda s: s.step(steps=10**9), "records at most"),
        (lambda s: s.set_targets({"rial": 1}), "Did you mean 'rail'"),
        (lambda s: s.set_targets({"rail": [1, 2]}), "The target of 'rail' must be a finite number"),
        (lambda s: s.set_targets({"rail": np.nan}), "must be a finite number"),
        (lambda s: s.set_pose("box", (0, 0, 0)), "held by a joint"),
        (lambda s: s.set_pose("ball", quat_xyzw=(0, 0, 0, 0)), "all zeros"),
        (lambda s: s.apply_wrench("paddle", (1, 0, 0)), "is kinematic"),
        (lambda s: s.apply_wrench("ball", 1), "three finite numbers"),
        (lambda s: sv.simulate(one_box(), controller=lambda own: own.step()), "must not step"),
    ],
)
def test_a_bad_command_is_refused(attempt, message):
    with pytest.raises(sv.SteelvizError, match=message):
        attempt(lifts().build())


def test_a_controller_reads_the_arguments_of_the_scenes_function():
    def floating(push=1.0):
        return one_box(ground=False, mass=1)

    def pushing(sim):
        sim.apply_wrench("box", (sim.parameters["push"], 0, 0))

    runs = sv.compare(floating, {"default": {}, "hard": {"push": 3.0}}, seconds=0.1, controller=pushing)
    assert [run.velocity("box")[-1, 0] for run in runs.values()] == approx([0.1, 0.3], rel=1e-3)
