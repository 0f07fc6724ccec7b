"""Conveyors, tethers and terrain, against closed forms."""

import struct

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.core.rotations import transform
from tests.support import DT, G, poses_of

SLOPE = np.radians(20)
FIXTURES = """<mujoco><option timestep="0.004"/>
<asset><hfield name="steps" nrow="3" ncol="4" size="1.5 1 .4 .1" elevation="1 1 0 0  1 1 0 0  .5 .5 .5 .5"/></asset>
<worldbody><geom name="land" type="hfield" hfield="steps" pos="0 0 .1"/><site name="hook" pos="5 0 2"/>
<geom name="belt" type="box" size="1 .3 .05" pos="0 5 -.05" euler="0 0 90" surfacevel=".5 0 0 0 0 0"/>
<body name="high" pos="-1 .5 .56"><freejoint/><geom size=".05"/></body>
<body name="low" pos="1 .6 .16"><freejoint/><geom size=".05"/></body>
<body name="parcel" pos=".1 5 .05"><freejoint/><geom type="box" size=".05 .05 .05"/></body>
<body name="lamp" pos="5 0 1.5"><freejoint/><geom size=".05"/><site name="eye" pos="0 0 .05"/></body></worldbody>
<tendon><spatial name="cord" range="0 .6"><site site="eye"/><site site="hook"/></spatial></tendon></mujoco>"""


def conveyor(**belt):
    scene = sv.Scene()
    scene.add_conveyor("belt", (4, 1, 0.1), **{"surface_velocity": (0.5, 0, 0), "pos": (0, 0, -0.05)} | belt)
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0.25, 0.05), friction=belt.get("friction", 1))
    return scene


def hanging(worlds=1, **tether):
    scene = sv.Scene(worlds=worlds)
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 1.5), rpy=(0, 0, 1))
    scene.add_tether("cord", "box", (0, 0, 2), **{"length": 0.65, "attach": (0, 0, 1.55)} | tether)
    return scene


def hill(points=21, worlds=1):
    """A ball at the top of a slope that falls along y."""
    scene = sv.Scene({"angular_damping": 0}, worlds=worlds)
    scene.add_terrain("hill", np.outer(-np.linspace(-2, 2, points) * np.tan(SLOPE), np.ones(3)), (1, 4), pos=(0, 0, 1))
    scene.add_sphere("ball", 0.05, pos=(0.13, 0.05 * np.sin(SLOPE), 1 + 0.05 * np.cos(SLOPE)))
    return scene


def everything(worlds=1):
    scene = hill(worlds=worlds)
    scene.add_conveyor("belt", (2, 1, 0.1), surface_velocity=(0.5, 0, 0), surface_spin=(0, 0, 0.2), pos=(3, 0, -0.05))
    scene.add_box("parcel", (0.1, 0.1, 0.1), pos=(3, 0.2, 0.05))
    scene.add_box("lamp", (0.1, 0.1, 0.1), pos=(-3, 0, 1.5), rpy=(0.3, 0, 1), velocity=(1, 0, 0))
    scene.add_tether("cord", "lamp", (-3, 0, 2), length=0.6, attach=(-3, 0.03, 1.55))
    return scene


@pytest.fixture
def file(tmp_path):
    (tmp_path / "yard.xml").write_text(FIXTURES)
    return tmp_path / "yard.xml"


def test_a_conveyor_speeds_a_box_up_at_the_coulomb_rate_and_then_carries_it():
    run = sv.simulate(conveyor(friction=0.3), seconds=1.2)
    assert run.velocity("box")[:, 0] == approx(np.minimum(0.3 * G * run.time, 0.5), abs=0.002)
    assert run.position("box")[-1] == approx([0.5 * 1.2 - 0.5**2 / (2 * 0.3 * G), 0.25, 0.05], abs=0.002)
    assert run.health.ok, run.health


@pytest.mark.slow
def test_a_belt_turns_with_its_box_and_a_turntable_carries_round():
    assert sv.simulate(conveyor(rpy=(0, 0, np.pi / 2)), seconds=0.3).velocity("box")[-1] == approx(
        [0, 0.5, 0], abs=1e-3
    )
    run = sv.simulate(conveyor(surface_velocity=(0, 0, 0), surface_spin=(0, 0, 1)), seconds=1.2)
    assert run.spin("box")[-1] == approx([0, 0, 1], abs=0.01)
    assert np.hypot(*run.velocity("box")[-1, :2]) == approx(0.25, rel=0.02)
    assert run.health.ok, run.health


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"enable_sleeping": True}])
def test_a_box_that_a_stop_holds_on_a_belt_feels_its_friction_and_is_healthy(settings):
    scene = conveyor(friction=0.3)
    scene.add_box("stop", (0.1, 1, 0.2), pos=(0.2, 0, 0.1), static=True, friction=0)
    scene.add_box("rider", (0.1, 0.1, 0.1), pos=(-1.5, -0.25, 0.05))
    run = sv.simulate(scene, settings, seconds=2)
    pull, _, load = run.contact_force("box", against="belt")[-1]
    assert pull == approx(0.3 * load, rel=0.02)
    assert run.contact_force("box", against="stop")[-1, 0] == approx(-pull, rel=0.02)
    assert run.velocity("rider")[-1, 0] == approx(0.5, rel=0.01)
    assert run.health.ok, run.health


@pytest.mark.slow
def test_a_load_that_creeps_on_a_carried_tray_is_still_found():
    """Lesson 10's loaded tray, on a belt that runs across the slope."""
    up, tilt = np.array([np.sin(SLOPE), 0, np.cos(SLOPE)]), {"rpy": (0, SLOPE, 0)}
    scene = sv.Scene({"friction_anchor_beta": 0})
    scene.add_conveyor("belt", (2, 8, 0.1), surface_velocity=(0, 0.1, 0), pos=(0, 2, 0) - 0.05 * up, **tilt)
    scene.add_box("tray", (0.1, 0.1, 0.02), pos=0.01 * up, mass=0.1, **tilt)
    scene.add_box("crate", (0.08, 0.08, 0.04), pos=0.04 * up, mass=2, **tilt)
    run = sv.simulate(scene, seconds=1.5)
    assert run.velocity("tray")[-1] == approx([0, 0.1, 0], abs=1e-4)
    assert np.linalg.norm(run.velocity("crate")[60] - run.velocity("tray")[60]) > 0.01
    creeps = [each.message for each in run.health.findings if each.symptom == "creep"]
    assert creeps
    assert not any("'belt'" in message for message in creeps)


def test_a_tethered_ball_swings_with_a_pendulums_period():
    scene = sv.Scene()
    scene.add_sphere("ball", 0.02, pos=(np.sin(0.1), 0, 2 - np.cos(0.1)))
    scene.add_tether("cord", "ball", (0, 0, 2))
    run = sv.simulate(scene, seconds=2)
    first, second = run.time[np.flatnonzero(np.diff(np.sign(run.position("ball")[:, 0])))]
    assert second - first == approx(np.pi * np.sqrt(1 / G), abs=1.5 * DT)
    assert np.linalg.norm(run.position("ball") - (0, 0, 2), axis=1) == approx(1, abs=1e-5)
    assert run.health.ok, run.health
    assert run.notes == ()


def test_a_slack_tether_lets_a_body_fall_until_it_is_taut():
    run = sv.simulate(hanging(), seconds=0.5)
    assert run.position("box")[:, 2] == approx(np.maximum(1.5 - G * run.time * (run.time + DT) / 2, 1.3), abs=1e-4)
    assert run.health.ok, run.health


def test_a_tether_that_is_switched_off_is_a_note_and_a_finding():
    run = sv.simulate(hanging(), seconds=0.5, enable_joint_limits=False)
    assert any("ignores the tether(s) 'cord'" in note for note in run.notes)
    assert [each.symptom for each in run.health.findings] == ["ignored"]


def test_a_tethered_body_can_be_put_elsewhere_and_its_anchor_goes_with_its_world():
    scene = hanging(worlds=2)
    scene.randomize("box", "position", (1, 0, 0), (2, 0, 0))
    sim = scene.build()
    shifts = sim.run.randomized["box", "position"]
    assert sim.state.position("box", "all") == approx(np.add(shifts, (0, 0, 1.5)))
    sim.set_pose("box", rpy=(0.5, 0, 0), world=1)
    assert sim.state.position("box", 1) == approx(shifts[1] + (0, 0, 1.5), abs=1e-6)
    sim.set_pose("box", shifts[1] + (0.1, 0, 1.7), world=1)
    assert sim.state.position("box", 1) == approx(shifts[1] + (0.1, 0, 1.7), abs=1e-6)
    sim.step(steps=100)
    poses = np.hstack([sim.state.position("box", "all"), sim.state.orientation("box", "all")])
    assert np.linalg.norm(transform(poses, (0, 0, 0.05)) - shifts - (0, 0, 2), axis=1) == approx(0.65, abs=0.01)


def test_a_ball_rolls_down_terrain_at_five_sevenths_of_the_sliding_rate():
    run = sv.simulate(hill(points=2), seconds=0.8)
    assert np.linalg.norm(run.velocity("ball")[-1]) == approx(5 / 7 * G * np.sin(SLOPE) * 0.8, rel=0.01)
    assert run.health.ok, run.health


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["steel", "mujoco"])
def test_each_height_is_where_its_row_and_column_say(engine):
    scene, heights = sv.Scene(), np.array([[0.1, -0.2, 0.3], [0.4, 0.0, 0.6]])
    scene.add_terrain("land", np.kron(heights, np.ones((2, 2))), (5, 3), pos=(1, 0, 2))
    for (row, column), height in np.ndenumerate(heights):
        scene.add_sphere(f"{row}{column}", 0.05, pos=(2 * column - 0.8, 2 * row - 1.1, 2.1 + height))
    run = sv.simulate(scene, seconds=0.5, engine=engine)
    assert [run.position(name)[-1, 2] for name in run.names] == approx(2.05 + heights.ravel(), abs=1e-3)
    assert run.health.ok, run.health


@pytest.mark.slow
def test_newton_catches_a_sliding_box_on_the_edges_between_cells():
    """The manual says so, with these speeds."""
    speeds = []
    for points in (2, 21):
        scene = sv.Scene()
        heights = np.tile(-np.linspace(-2, 2, points) * np.tan(SLOPE), (points, 1))
        scene.add_terrain("hill", heights, (4, 4), friction=0.2)
        place = 0.05 * np.array([np.sin(SLOPE), 0, np.cos(SLOPE)])
        scene.add_box("box", (0.1, 0.1, 0.1), pos=place, rpy=(0, SLOPE, 0), friction=0.2)
        speeds.append(np.linalg.norm(sv.simulate(scene, seconds=1).velocity("box")[-1]))
    assert speeds[0] == approx(G * (np.sin(SLOPE) - 0.2 * np.cos(SLOPE)), rel=0.002)
    assert speeds[1] < speeds[0] / 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Heightfield-vs-heightfield")
@pytest.mark.parametrize("worlds", [1, 2])
def test_a_saved_scene_a_builder_and_the_code_all_give_the_run_again(tmp_path, worlds):
    scene = everything(worlds)
    run = sv.simulate(scene, seconds=0.4)
    assert run.velocity("parcel", worlds - 1)[-1, 0] > 0.4
    assert np.array_equal(poses_of(sv.simulate(scene.save(tmp_path / "s.json"), seconds=0.4)), poses_of(run))
    assert poses_of(sv.simulate(scene.to_builder(), scene.settings, seconds=0.4)) == approx(poses_of(run), abs=1e-4)
    assert last_poses_by_code(run)[-3:] == approx(poses_of(run)[-1], abs=1e-3)


def last_poses_by_code(run):
    exec(run.to_newton(), code := {})
    model, contacts = code["model"], code["contacts"]
    states = [model.state(), model.state()]
    for _ in run.time[1:]:
        code["pipeline"].collide(states[0], contacts)
        code["solver"].step(*states, model.control(), contacts, code["dt"])
        states.reverse()
    return states[0].body_q.numpy()


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["steel", "mujoco"])
def test_an_mjcf_files_terrain_belt_and_tether_act(file, engine):
    run = sv.simulate(file, seconds=0.8, engine=engine)
    assert [run.position(name)[-1, 2] for name in ("high", "low", "lamp")] == approx([0.55, 0.15, 1.35], abs=2e-3)
    assert run.velocity("parcel")[-1] == approx([0, 0.5, 0], abs=0.01)
    assert not [note for note in run.notes if "not honoured" in note]
    assert run.health.ok, run.health


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::newton.NewtonWarning")
def test_such_a_file_agrees_with_mujoco_and_goes_back_to_newton(file):
    assert sv.crosscheck(file, seconds=0.6).agrees
    run = sv.simulate(file, seconds=0.4)
    assert "add_mjcf" in run.to_newton()
    assert last_poses_by_code(run) == approx(poses_of(run)[-1], abs=1e-3)


def test_a_placed_file_takes_its_anchor_along(file):
    scene = sv.Scene()
    scene.add_robot("yard", file, pos=(0, 0, 1), rpy=(0, 0, np.pi / 2))
    (tether,) = scene.to_dict()["tethers"]
    assert tether["anchor"] == approx([0, 5, 3])
    assert "omissions" not in scene.to_dict()


def test_a_height_field_is_read_from_its_file_unless_that_is_missing_or_too_large(tmp_path):
    def loaded(name):
        asset = f'<compiler assetdir="maps"/><asset><hfield name="h" file="{name}" size="1 1 2 1"/></asset>'
        world = '<worldbody><geom name="land" type="hfield" hfield="h"/></worldbody>'
        (tmp_path / "a.xml").write_text(f"<mujoco>{asset}{world}</mujoco>")
        return sv.Scene.load(tmp_path / "a.xml").summary()

    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / "h.bin").write_bytes(struct.pack("<ii6f", 2, 3, *range(6)))
    (tmp_path / "maps" / "h.png").write_bytes(b"\x89PNG" + bytes(12) + struct.pack(">II", 50_000, 50_000))
    assert "a/land: heightfield" in loaded("h.bin")
    assert "not honoured: the hfield shape 'land'" in loaded("h.png")
    assert "'gone.png' is missing" in loaded("gone.png")


@pytest.mark.parametrize("engine", ["rapier", "jolt"])
def test_the_engines_that_lack_them_refuse_them(engine):
    with pytest.raises(sv.SteelvizError, match=r"tether 'cord'; the height field of 'hill'; the moving surface of 'b"):
        sv.simulate(everything(), engine=engine)


@pytest.mark.parametrize(
    ("add", "words"),
    [
        (lambda s: s.add_terrain("t", [1, 2, 3], (1, 1)), "table of numbers"),
        (lambda s: s.add_terrain("t", [[1, 2], [3]], (1, 1)), "table of numbers"),
        (lambda s: s.add_terrain("t", [[0, 0], [np.nan, 0]], (1, 1)), r"heights\[1, 0\] is nan"),
        (lambda s: s.add_terrain("t", np.zeros((2000, 2000)), (1, 1)), "past the limit"),
        (lambda s: s.add_terrain("t", np.zeros((2, 2)), (1, 1, 1)), "lengths along x and y"),
        (lambda s: s.add_terrain("t", np.zeros((2, 2)), (1, 1), mass=2), "no keyword 'mass'"),
        (lambda s: s.add_conveyor("c", (1, 1, 1)), "would not move"),
        (lambda s: s.add_conveyor("c", (1, 1, 1), surface_velocity=0.5), "three finite numbers"),
        (lambda s: s.add_tether("t", "ball", (0, 0, 9), length=1), "starts 7.95.* m from the anchor"),
        (lambda s: s.add_tether("t", "belt", (0, 0, 9)), "is static"),
        (lambda s: s.add_tether("t", "lamp", (0, 0, 9)), "has the tether 'cord'"),
        (lambda s: s.add_tether("cord", "ball", (0, 0, 9)), "already has an object"),
        (lambda s: s.add_fixed_joint("j", "ball", "lamp"), "has a tether"),
        (lambda s: (s.add_fixed_joint("j", "lamp", "ball"), s.add_tether("t", "ball", (0, 0, 9))), "a joint holds"),
        (lambda s: (s.add_cloth("towel", (0.1, 0.1), resolution=2), s.build()), "cannot share a scene"),
    ],
)
def test_bad_input_is_explained(add, words):
    with pytest.raises(sv.SteelvizError, match=words):
        add(everything())


@pytest.mark.slow
def test_belts_tethers_and_terrain_act_again_after_one_worlds_reset():
    scene = everything(worlds=3)
    scene.randomize("lamp", "position", (-2, 0, 0), (-1, 0, 0), when="reset")
    sim = scene.build()
    sim.step(steps=24)
    sim.reset(world=1)
    start = sim.state.position("lamp", 1)
    sim.step(steps=144)
    run = sim.run
    for name in ("ball", "parcel"):
        assert run.position(name, 1)[-1] == approx(run.position(name, 0)[144], abs=2e-3)
    assert run.position("lamp", 1)[-1] - start == approx(run.position("lamp")[144] - run.position("lamp")[0], abs=1e-3)
    assert any("moved a tether's anchor" in note for note in run.notes)
    assert run.health.ok, run.health


def test_a_tether_that_is_switched_off_is_found_in_a_world_that_was_reset():
    sim = hanging(worlds=2).build(enable_joint_limits=False)
    sim.step(steps=10)
    sim.reset(world=1)
    sim.step(steps=120)
    assert {each.symptom for each in sim.run.health.findings} == {"ignored"}
