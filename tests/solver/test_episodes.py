"""Resetting, setting and editing single worlds, and whole arrays in and out."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.episodes import OurLoop, PlainLoop, quadrupeds
from benchmarks.plain_newton import boxes_builder
from steelviz_solver.engines.steel import capacities, command_log
from tests.solver.test_controls import SERVO, carts
from tests.support import DT, OTHER_ENGINES, G

WORLDS = 4
CUBE = (0.1, 0.1, 0.1)


def crates(worlds=WORLDS, **crate):
    scene = sv.Scene(worlds=worlds)
    scene.add_ground(friction=0.5)
    scene.add_box("crate", CUBE, **{"pos": (0, 0, 0.05), "friction": 0.5} | crate)
    return scene


def lifts(worlds=WORLDS, **joint):
    """1 kg on a slider that points down."""
    scene = sv.Scene(worlds=worlds)
    scene.add_box("car", CUBE, pos=(0, 0, 1))
    scene.add_slider("lift", None, "car", axis=(0, 0, -1), **{"kp": 1000, "kd": 100} | joint)
    return scene


def arms(worlds=WORLDS):
    scene = sv.Scene(worlds=worlds)
    for name, x in (("upper", 0.1), ("lower", 0.4), ("hand", 0.7)):
        scene.add_box(name, CUBE, pos=(x, 0, 1))
    scene.add_ball_joint("shoulder", None, "upper", kp=500, kd=20)
    scene.add_hinge("elbow", "upper", "lower", axis=(0, 1, 0), anchor=(0.2, 0, 1), kp=500, kd=20)
    scene.add_ball_joint("wrist", "lower", "hand", damping=0.1)
    return scene


def busy():
    """Everything that keeps a state from step to step, or follows the clock."""
    scene = crates(velocity=(1, 0, 0))
    scene.add_box("top", CUBE, pos=(0, 0.02, 0.16))
    scene.add_box("pusher", CUBE, pos=(-0.3, 0, 0.06), kinematic=True)
    scene.set_path("pusher", {0: (-0.3, 0, 0.06), 0.5: (0.3, 0, 0.06)})
    scene.add_box("car", CUBE, pos=(1, 1, 1))
    scene.add_slider("lift", None, "car", axis=(0, 0, -1), kp=1000, kd=10)
    scene.set_target("lift", {0: 0, 0.5: 0.3})
    scene.set_force("top", {0: (0, 0, 0), 0.5: (0, 2, 0)})
    scene.add_push("crate", (0, 5, 0), every=0.1, duration=0.02)
    return scene


def motion(run, world):
    return np.hstack([reading(name, world) for name in run.names for reading in (run.position, run.velocity, run.spin)])


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"contact_warmstart": True}, {"collision_interval": 4}], ids=str)
def test_a_reset_world_starts_anew_and_the_others_go_on_bit_for_bit(settings):
    plain, sim = busy().build(**settings), busy().build(**settings)
    plain.step(steps=160)
    sim.set_targets({"lift": -0.2}, world=2)
    sim.set_pose("pusher", (0, 1, 1), world=2)
    sim.step(steps=80)
    sim.apply_wrench("crate", (50, 0, 0), world=2)
    sim.reset(world=2)
    assert not sim.state.contact_force("crate", 2).any()
    sim.step(steps=80)
    assert sim.time == plain.time
    for world in (0, 1, 3):
        assert np.array_equal(motion(sim.run, world), motion(plain.run, world))
    assert motion(sim.run, 2)[80:] == approx(motion(plain.run, 2)[:81], abs=1e-5)


@pytest.mark.slow
def test_episodes_are_those_of_a_plain_newton_loop():
    scene = quadrupeds(5)
    assert np.array_equal(OurLoop(scene, episode=12).act(30), PlainLoop(scene, episode=12).act(30))


@pytest.mark.slow
def test_resets_leave_the_contacts_of_many_robots_in_their_order():
    def last(resets):
        sim = quadrupeds(24).build(contact_gap=0.1)  # Unsorted, world 17 would differ too.
        sim.set_targets(np.full(12, 0.3))
        sim.step(steps=40)
        sim.reset(world=resets)
        sim.step(steps=10)
        return sim.state.joint_positions("all")

    assert np.flatnonzero((last([]) != last([1, 4])).any(axis=1)).tolist() == [1, 4]


@pytest.mark.parametrize("world", [[3, 1], np.array([False, True, False, True]), range(1, 4, 2)], ids=str)
def test_worlds_are_chosen_by_list_or_mask(world):
    sim = crates(pos=(0, 0, 1)).build()
    sim.step(steps=10)
    sim.reset(world=world)
    assert (sim.state.position("crate", "all")[:, 2] == 1).tolist() == [False, True, False, True]
    sim.set_pose("crate", [(0, 0, 2), (0, 0, 3)], world=[3, 1])
    assert sim.state.position("crate", "all")[[3, 1], 2].tolist() == [2, 3]


def test_a_reset_wakes_only_its_own_world():
    scene = crates()
    scene.randomize("crate", "mass", 1, 2, when="reset")
    scene.randomize(None, "gravity", 5, 10, when="reset")
    sim = scene.build(enable_sleeping=True)
    sim.step(steps=200)
    sim.reset(world=1)
    sim.step()
    assert sim.state.awake("crate", "all").tolist() == [False, True, False, False]


def test_a_reset_draws_again_for_its_worlds_alone():
    scene = crates()
    scene.randomize("crate", "mass", 1, 5, when="reset")
    scene.randomize("crate", "x", -1, 1, when="reset")
    scene.randomize("crate", "y", -1, 1)
    sim = scene.build()
    before = sim.run
    sim.reset(world=2)
    sim.step(steps=60)
    drawn = sim.run.randomized
    for field, differs in {"mass": [2], "x": [2], "y": []}.items():
        assert np.flatnonzero(drawn["crate", field] != before.randomized["crate", field]).tolist() == differs
    assert sim.state.contact_force("crate", "all")[:, 2] == approx(G * drawn["crate", "mass"], rel=1e-3)
    assert sim.state.position("crate", "all")[:, 0] == approx(drawn["crate", "x"], abs=1e-4)
    assert before.mass("crate", "all") == approx(before.randomized["crate", "mass"])
    sim.reset()
    assert sim.time == 0
    assert not np.isin(sim.run.randomized["crate", "x"], [*drawn["crate", "x"], *before.randomized["crate", "x"]]).any()


@pytest.mark.slow
def test_an_overflow_plays_resets_and_edits_again_from_the_file(monkeypatch):
    monkeypatch.setattr(command_log, "_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(capacities, "CONTACTS_PER_SHAPE", 1)

    def end(**room):
        scene = sv.Scene(worlds=2)
        scene.add_ground()
        for index in range(4):
            scene.add_box(f"box{index}", CUBE, pos=(0.102 * (index % 4), 0.102 * (index // 4), 0.5 + 0.4 * index))
        scene.randomize("box*", "mass", 1, 2, when="reset", each=True)
        sim = scene.build(**room)

        for world in (0, 1, 0):
            sim.step(steps=3)
            sim.reset(world=world)
            sim.edit("box0", mass=3 + world, world=world)
        first = sim.settings
        sim.step(steps=200)
        return sim.run, sim.settings != first

    (grown, has_grown), (roomy, _) = end(), end(rigid_contact_max=256)
    assert has_grown
    assert np.array_equal(motion(grown, 1), motion(roomy, 1))
    assert np.array_equal(grown.energy(world="all"), roomy.energy(world="all"))


def test_resets_are_marks_that_are_no_faults(tmp_path):
    sim = crates().build()
    for worlds in ([3], [0, 1]):
        sim.step(steps=24)
        sim.reset(world=worlds)
    sim.step(steps=24)
    events = sv.load(sim.run.save(tmp_path / "run.json")).variants[0].events
    assert [(each.time, each.label, each.fault) for each in events] == [
        (approx(0.1), "World 3 was reset", False),
        (approx(0.2), "Worlds 0, 1 were reset", False),
    ]


def test_arrays_have_a_column_for_each_axis():
    sim = arms().build(gravity=(0, 0, 0))
    assert sim.axis_names == ("shoulder/x", "shoulder/y", "shoulder/z", "elbow")
    targets = np.arange(16).reshape(4, 4) / 50
    sim.set_targets(targets)
    sim.set_targets(-targets[0], world=2)
    targets[2] = -targets[0]
    sim.step(steps=200)
    run = sim.run
    assert sim.state.joint_positions(world="all") == approx(targets, abs=2e-3)
    assert run.joint_positions("all").shape == (201, 4, 4)
    for column, name in enumerate(run.axis_names):
        assert np.array_equal(run.joint_positions(3)[:, column], run.joint_position(name, 3))
        assert np.array_equal(run.joint_velocities("all")[..., column], run.joint_velocity(name, "all"))


def test_set_joints_moves_the_links_at_once():
    sim = arms().build()
    sim.set_joints({"elbow": np.pi / 2}, {"elbow": [2, 3]}, world=[1, 3])
    assert sim.state.position("lower", "all") == approx(np.array([(0.4, 0, 1), (0.2, 0, 0.8)] * 2), abs=1e-6)
    assert sim.state.velocity("lower", 3) == approx((-0.6, 0, 0), abs=1e-6)
    sim.set_joints(np.zeros(4), world=1)
    assert sim.state.joint_velocity("elbow", "all").tolist() == [0, 0, 0, 3]


def test_a_mimic_follows_a_joint_that_is_set_or_drawn():
    scene = lifts()
    scene.add_box("other", CUBE, pos=(1, 0, 1))
    scene.add_slider("follower", None, "other", axis=(0, 0, 1))
    scene.add_mimic("gear", "follower", "lift", ratio=2)
    scene.randomize("*", "joint_position", 0.1, 0.2)
    sim = scene.build()
    sim.set_joints({"lift": 0.3}, world=0)
    lift, follower = sim.state.joint_positions("all").T
    assert lift[1:] == approx(sim.run.randomized["*", "joint_position"][1:, 0])
    assert follower == approx(2 * lift)


def test_an_edited_mass_weighs_until_its_world_is_reset():
    sim = crates().build()
    sim.step(steps=20)
    sim.edit("crate", mass=[4, 9], world=[3, 1])
    sim.step(steps=60)
    assert sim.state.contact_force("crate", "all")[:, 2] == approx(G * np.array([1, 9, 1, 4]), rel=1e-3)
    assert sim.run.energy("crate", 3)[[19, 21]] == approx(0.05 * G * np.array([1, 4]), rel=1e-3)
    sim.reset(world=1)
    assert sim.state.mass("crate", "all") == approx([1, 1, 1, 4])
    sim.reset()
    sim.step(steps=20)
    assert sim.state.contact_force("crate", "all")[:, 2] == approx(G, rel=1e-3)


def test_an_edited_friction_brakes_by_coulombs_law():
    sim = crates(velocity=(3, 0, 0)).build()
    sim.step(steps=24)
    sim.edit("crate", friction=0.1, world=2)
    sim.step(steps=48)
    speeds = sim.run.velocity("crate", "all")[..., 0]
    assert (speeds[24] - speeds[-1]) / 0.2 == approx(G * np.array([0.5, 0.5, 0.3, 0.5]), rel=0.01)


def test_an_edited_gravity_pulls_and_is_compensated():
    scene = crates(pos=(0, 0, 5))
    scene.add_box("drone", CUBE, pos=(1, 0, 5))
    scene.edit("drone", gravcomp=1)
    sim = scene.build()
    sim.edit(gravity=(1, 0, 0), world=0)
    sim.edit(gravity=[1.6, 3.7], world=[1, 2])
    sim.edit("drone", mass=3)
    sim.step(steps=24)
    expected = [(1, 0, 0), (0, 0, -1.6), (0, 0, -3.7), (0, 0, -G)]
    assert sim.state.velocity("crate", "all") == approx(0.1 * np.array(expected), abs=1e-5)
    assert sim.state.velocity("drone", "all") == approx(0, abs=1e-5)


# The joint's keywords, the settings, the field and its value; and what is read after one second, with its closed form.
JOINT_FIELDS = [
    ({}, {}, "kp", 2000, "position", G / 2000),
    ({"kp": 0}, {}, "kd", 50, "velocity", G / 50),
    ({"kp": 0, "kd": 0}, {}, "damping", 50, "velocity", G / 50),
    ({"kp": 0, "kd": 0}, {}, "armature", 3, "velocity", G / 4),
    ({}, {"drive_mode": "rows"}, "effort_limit", 4, "velocity", G - 4),
    ({"kp": 0, "kd": 0}, {"enable_joint_velocity_limits": True}, "velocity_limit", 0.5, "velocity", 0.5),
    ({"kp": 0, "kd": 0}, {"enable_joint_friction": True}, "joint_friction", 4, "velocity", G - 4),
    ({"kp": 0, "kd": 0}, {"enable_joint_limits": True}, "limits", (-1, 0.2), "position", 0.2),
]


@pytest.mark.slow
@pytest.mark.parametrize("case", JOINT_FIELDS, ids=lambda case: case[2])
def test_an_edited_joint_follows_the_closed_form(case):
    joint, settings, field, value, reading, expected = case
    scene = lifts(**joint)
    scene.edit("lift", joint_friction=float(field == "joint_friction"))
    sim = scene.build(**settings)
    sim.edit("lift", world=1, **{field: value})
    sim.step(steps=240)
    found = getattr(sim.state, f"joint_{reading}")("lift", "all")
    assert found[1] == approx(expected, rel=0.01)
    assert found[0] == found[2] != approx(expected, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        *JOINT_FIELDS[2:-1],
        ({}, {}, "kp_scale", 2, "position", G / 2000),
        ({"kp": 0}, {}, "kd_scale", 0.5, "velocity", G / 50),
    ],
    ids=lambda case: case[2],
)
def test_a_random_joint_follows_the_closed_form_after_a_reset(case):
    joint, settings, field, value, reading, expected = case
    scene = lifts(**joint)
    scene.randomize("l*", field, 0.8 * value, 1.2 * value, when="reset")
    sim = sv.Scene.from_dict(scene.to_dict()).build(**settings)
    sim.step(steps=5)
    sim.reset(world="all")
    sim.step(steps=240)
    drawn = sim.run.randomized["l*", field]
    forms = {
        "armature": G / (1 + drawn),
        "velocity_limit": drawn,
        "effort_limit": G - drawn,
        "joint_friction": G - drawn,
    }
    found = getattr(sim.state, f"joint_{reading}")("lift", "all")
    assert found == approx(forms.get(field, expected * value / drawn), rel=0.01)


def test_random_masses_inertias_and_centres_swing_a_pendulum():
    scene = sv.Scene(worlds=WORLDS)
    scene.add_box("bob", CUBE, pos=(0.1, 0, 1))
    scene.add_hinge("pivot", None, "bob", axis=(0, 1, 0), anchor=(0, 0, 1), armature=0.01)
    ranges = {
        "mass_scale": (1, 3),
        "inertia_scale": (1, 3),
        "center_of_mass": ((-0.04, 0, 0), (0.04, 0, 0)),
        "z": (0, 1),
    }
    for field, (low, high) in ranges.items():
        scene.randomize("bob", field, low, high, when="reset")
    sim = scene.build()
    built = scene.to_builder()
    assert np.array(built.body_com) == approx(sim.run.randomized["bob", "center_of_mass"], abs=1e-7)
    sim.reset(world=[0, 2])
    sim.step()
    mass, turning, center, z = (sim.run.randomized["bob", field] for field in ranges)
    arm = 0.1 + center[:, 0]
    inertia = mass * (turning * 0.01 / 6 + arm**2) + 0.01
    assert sim.state.joint_velocity("pivot", "all") == approx(mass * G * arm / inertia * DT, rel=1e-3)
    assert sim.run.position("bob", "all")[0, :, 2] == approx(1 + z)


def test_parts_share_a_draw_unless_each_has_its_own():
    scene = arms()
    scene.randomize("*er", "mass_scale", 1, 2)
    scene.randomize("*", "armature", 1, 2, each=True)
    scene.edit("elbow", limits=(-0.01, 0.01))
    scene.randomize("*", "joint_position", 0.1, 0.2)
    run = scene.build().run
    assert run.mass("upper", "all") == approx(run.randomized["*er", "mass_scale"])
    assert run.mass("lower", "all") == approx(run.mass("upper", "all"))
    assert run.mass("hand", "all") == approx(1)
    assert np.reshape(scene.to_builder().joint_armature, (4, 7)) == approx(run.randomized["*", "armature"])
    assert run.joint_positions("all")[0] == approx(np.minimum(run.randomized["*", "joint_position"], [1, 1, 1, 0.01]))


@pytest.mark.slow
@pytest.mark.parametrize("holder", ["world", "kinematic", "lift"])
def test_a_suction_cup_lets_go_and_takes_hold_where_the_part_is(holder):
    scene = lifts() if holder == "lift" else sv.Scene(worlds=WORLDS)
    if holder == "kinematic":
        scene.add_box("car", CUBE, pos=(0, 0, 1), kinematic=True)
    scene.add_box("part", CUBE, pos=(0, 0, 0.89))
    scene.add_fixed_joint("suction", None if holder == "world" else "car", "part", detachable=True)
    sim = sv.Scene.from_dict(scene.to_dict()).build()
    sim.step(steps=200)
    held = sim.state.position("part")[2]
    sim.edit("suction", enabled=False, world=[1, 2])
    sim.step(steps=24)
    assert sim.state.velocity("part", "all")[:, 2] == approx([0, -0.1 * G, -0.1 * G, 0], abs=2e-3)
    caught = sim.state.position("part", 1)[2]
    sim.edit("suction", enabled=True, world=1)
    sim.reset(world=2)
    sim.step(steps=200)
    sag = (1 - 1 / np.e) * G / 1000 * (holder == "lift")  # The lift had risen for one lag of kd / kp.
    assert sim.state.position("part", "all")[:, 2] == approx([held, caught - sag, held, held], abs=2e-3)
    assert sim.run.health.findings == ()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (lambda sim: sim.reset(world=4), "number from 0 to 3"),
        (lambda sim: sim.reset(world=[0, 1, 0, 1]), "without repeats, a mask of 4 booleans"),
        (lambda sim: sim.reset(world=[True, False]), "a mask of 4 booleans"),
        (lambda sim: sim.reset(world=True), "got True"),
        (lambda sim: sim.reset(world=1.0), "got 1.0"),
        (lambda sim: sim.set_targets(np.zeros((4, 2))), r"shape \(4, 1\) or \(1,\) .* 'lift'; got the shape \(4, 2\)"),
        (lambda sim: sim.set_targets([[0], [0], [np.nan], [0]]), "'lift' in world 2 must be a finite number"),
        (lambda sim: sim.set_joints(), "needs positions, velocities or both"),
        (lambda sim: sim.set_joints({"lit": 0}), "Did you mean 'lift'"),
        (lambda sim: sim.edit("car", mas=2), "Did you mean 'mass'"),
        (lambda sim: sim.edit("*", mass=2, kp=-1), "kp must be a number, 0 or more"),
        (lambda sim: sim.edit("car", mass=[1, 2]), "for each of 4 world"),
        (lambda sim: sim.edit("car", gravity=1), "gravity belongs to a whole world"),
        (lambda sim: sim.edit("lift", limits=(0, 1)), "enable_joint_limits=True"),
        (lambda sim: sim.edit("lift", friction=1), "write joint_friction="),
        (lambda sim: sim.edit("lift", enabled=False), "detachable=True"),
    ],
)
def test_bad_commands_are_refused_and_change_nothing(command, message, lift_simulation):
    with pytest.raises(sv.SteelvizError, match=message):
        command(lift_simulation)
    assert lift_simulation.state.mass("car", "all") == approx(1)


@pytest.fixture(scope="module")
def lift_simulation():
    return lifts().build()


@pytest.mark.slow
@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_other_engines_take_arrays_and_refuse_the_rest(engine):
    sim = lifts(worlds=1).build(engine=engine)
    sim.set_targets([0.1])
    sim.step(steps=240)
    assert sim.state.joint_positions("all") == approx(np.array([[0.1 + G / 1000]]), rel=0.02)
    for command in (lambda: sim.reset(world=0), lambda: sim.set_joints([0]), lambda: sim.edit("car", mass=2)):
        with pytest.raises(sv.SteelvizError, match=r"steelviz cannot .*, or run it on Steel"):
            command()


@pytest.mark.slow
@pytest.mark.parametrize(
    "actuator",
    ['<general name="u" joint="a" dyntype="filterexact" dynprm=".5"/>', '<motor name="u" tendon="t"/>', SERVO],
    ids=["filter", "tendon", "servo"],
)
@pytest.mark.parametrize("is_scripted", [False, True])
def test_a_reset_takes_back_controls_and_activations(actuator, is_scripted):
    scene = carts(actuator, worlds=2)
    if is_scripted:
        scene.set_control("u", {0: 0, 0.1: 0.5})
    sim = scene.build()
    sim.set_control("u", 0.9, world=1)
    sim.step(steps=50)
    sim.reset(world=1)
    sim.step(steps=50)
    positions = sim.run.joint_positions("all")
    assert abs(positions[49, 1]).max() > 1e-5
    assert positions[50:, 1] == approx(positions[:51, 0], abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("worlds", [1, 3])
def test_a_controller_resets_the_worlds_of_a_newton_builder(worlds):
    builder = boxes_builder([(0, 0, 1)]) if worlds == 1 else crates(pos=(0, 0, 1), worlds=worlds).to_builder()
    run = sv.simulate(builder, seconds=1.5, controller=lambda sim: sim.reset(world=[0] * (round(sim.time / DT) == 180)))
    heights = run.position(run.names[0])[:, 2]
    assert np.array_equal(heights[180:360], heights[:180])
    assert run.health.ok
