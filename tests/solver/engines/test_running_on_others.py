"""What works on Steel works on the other engines, or is refused by name."""

import dataclasses

import numpy as np
import pytest
import trimesh
from pytest import approx
from scipy.integrate import solve_ivp

import steelviz as sv
from steelviz_solver.engines.common import support
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.scene.base import contents_of
from tests.support import ENGINES, OTHER_ENGINES, SCENES, G, bundled, one_box, overlapping_stack, poses_of

on_others = pytest.mark.parametrize("engine", OTHER_ENGINES)
OWN_KEY = {"rapier": "num_solver_iterations", "jolt": "mNumPositionSteps", "mujoco": "solref_dampratio"}


def test_one_comparison_holds_all_engines_and_saves_as_a_replay(tmp_path):
    runs = sv.compare(overlapping_stack(), {name: {"engine": name} for name in ENGINES}, seconds=0.2)
    assert [run.settings.engine for run in runs.values()] == list(ENGINES)
    replay = sv.load(runs.save(tmp_path / "four.json"))
    assert [variant.settings.get("engine") for variant in replay.variants] == [None, *OTHER_ENGINES]
    for run, variant in zip(runs.values(), replay.variants, strict=True):
        assert variant.poses[-1] == approx(poses_of(run)[-1])
        assert [run.penetration(name)[0] for name in run.names] == approx([0.03] * 3, abs=1e-5)


@on_others
def test_stepping_by_hand_and_looking_on_the_way_gives_the_same_run(engine):
    whole = sv.simulate(overlapping_stack(), seconds=0.1, engine=engine)
    simulation = overlapping_stack().build(engine=engine)
    assert simulation.run.penetration() == approx([0.03], abs=1e-5)
    simulation.step(steps=50)
    simulation.reset()
    for _ in range(8):
        simulation.step(steps=3)
        assert simulation.run.penetration() == approx(whole.penetration()[: len(simulation.run.time)], abs=1e-3)
    assert np.array_equal(poses_of(simulation.run), poses_of(whole))


@on_others
def test_a_controller_commands_it(engine):
    scene = one_box(ground=False)
    scene.add_box("hand", size=(0.1, 0.1, 0.1), pos=(5, 0, 0), kinematic=True)
    scene.add_sphere("knob", 0.1, pos=(9, 0, 0), mass=1)
    scene.add_ball_joint("socket", None, "knob")
    scene.add_sphere("car", 0.1, pos=(7, 0, 0), mass=1)
    scene.add_slider("rail", None, "car", axis=(-1, 0, 0), kp=400, kd=40)
    simulation = scene.build(engine=engine, linear_damping=0)
    simulation.set_pose("box", (1, 2, 3), velocity=(0, 1, 0))
    simulation.set_pose("hand", (5, 0, 1))
    simulation.set_targets({"rail": 0.2})
    simulation.apply_wrench("box", (0, 0, G))
    simulation.step(steps=120)
    assert simulation.state.position("box") == approx((1, 2.5, 3), abs=1e-3)
    assert simulation.state.position("hand") == approx((5, 0, 1), abs=1e-4)
    assert simulation.state.position("car") == approx((6.8, 0, 0), abs=1e-3)
    simulation.step(dt=0.01)
    assert (simulation.time, simulation.state.velocity("box")[2]) == approx((0.51, -0.01 * G), abs=1e-3)


@on_others
def test_sliders_move_its_own_keys_and_steels(engine):
    key = OWN_KEY[engine]
    lab = sv.explore(overlapping_stack(), "dt", **{key: [1, 3]}, seconds=0.1, engine=engine)
    lab.controls[key].value = 3
    assert np.array_equal(
        poses_of(lab.run), poses_of(sv.simulate(overlapping_stack(), {key: 3}, seconds=0.1, engine=engine))
    )
    assert "SolverSteel" in lab._code.code
    lab.close()
    lab = sv.explore(overlapping_stack(), "baumgarte", seconds=0.1, engine=engine)
    before = lab.run.position("top")[-1, 2]
    lab.controls["baumgarte"].value = 0.05
    assert lab.run.position("top")[-1, 2] < before
    lab.close()


def test_a_rerunner_changes_engine_between_runs():
    rerunner = Rerunner(one_box(), 0.05, None, "steel", None)
    assert [rerunner.run({"engine": name}).settings.engine for name in ENGINES * 2] == list(ENGINES * 2)


@pytest.mark.parametrize("engine", ["rapier", "jolt", "mujoco"])
def test_a_resting_box_sleeps_and_keeps_its_weight(engine):
    run = sv.simulate(one_box(), seconds=1.5, engine=engine, enable_sleeping=True)
    assert run.awake("box")[[0, -1]].tolist() == [True, False]
    assert run.contact_force("box")[-1] == approx((0, 0, G), abs=0.05)


@on_others
def test_a_contact_force_that_cannot_be_known_is_nan_and_said(engine, tmp_path):
    scene = one_box()
    scene.add_slider("rail", None, "box", axis=(0, 0, 1))
    run = sv.simulate(scene, seconds=0.3, engine=engine)
    is_known = engine == "mujoco"
    assert run.contact_force("box")[-1, 2] == approx(G if is_known else np.nan, rel=0.01, nan_ok=True)
    assert any("read NaN" in note for note in run.notes) != is_known
    assert run.health.ok
    assert sv.load(run.save(tmp_path / "run.json")).variants[0].frames == 10


@on_others
def test_bodies_that_a_file_keeps_apart_do_not_collide(engine):
    scene = one_box(ground=False)
    scene.add_sphere("ghost", 0.05, pos=(0.02, 0, 0.05))
    contents_of(scene).never_collide.append((("box", 0), ("ghost", 0)))
    run = sv.simulate(scene, seconds=0.1, engine=engine)
    assert run.position("ghost")[-1] - run.position("box")[-1] == approx((0.02, 0, 0), abs=1e-6)


def _with(change, **options):
    scene = sv.Scene(**options)
    for name, x in (("a", 0), ("b", 1)):
        scene.add_box(name, size=(0.1, 0.1, 0.1), pos=(x, 0, 0))
    change(scene)
    return scene


def _concave(scene):
    box = trimesh.creation.box()
    scene.add_mesh("bowl", vertices=box.vertices, faces=box.faces, collision="mesh", static=True)


@on_others
@pytest.mark.parametrize(
    ("scene", "named"),
    [
        (_with(lambda scene: None, worlds=2), "several worlds"),
        (_with(_concave), "the mesh shape of 'bowl'"),
        (_with(lambda scene: scene.randomize("a", "mass", 1, 2)), "random fields"),
        (_with(lambda scene: scene.set_friction("a", "b", 0.3)), "pair frictions"),
        (_with(lambda scene: scene.add_push("a", 1, 0.5, 0.1)), "pushes"),
        (_with(lambda scene: scene.set_inertia_floor(True)), "inertia floor"),
        (_with(lambda scene: scene.add_sphere("c", 0.1, contact_gap=0.01)), "the contact_gap of 'c'"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(engine, scene, named):
    with pytest.raises(sv.SteelvizError, match=f"(?i)On {engine}, steelviz cannot run .*{named}"):
        sv.simulate(scene, engine=engine)


def test_a_kind_of_content_that_is_added_later_is_refused(monkeypatch):
    grown = dataclasses.make_dataclass("Grown", [("balloons", tuple, ())], bases=(support.Contents,))
    monkeypatch.setattr(support, "Contents", grown)
    assert list(support._lacking(grown(balloons=("red",)), support.Abilities(()))) == ["the scene's balloons"]


def test_a_newton_builder_is_refused():
    from benchmarks.plain_newton import boxes_builder

    with pytest.raises(sv.SteelvizError, match="runs only on Steel"):
        sv.simulate(boxes_builder([(0, 0, 1)]), engine="rapier")


def test_a_mujoco_run_that_blows_up_says_so_and_leaves_no_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = _with(lambda scene: scene.add_slider("s", None, "a", axis=(1, 0, 0), stiffness=1e9, rest=1))
    run = sv.simulate(scene, seconds=1, engine="mujoco")
    assert any(note.startswith("MuJoCo: ") for note in run.notes)
    assert "non_finite" in run.health.symptoms
    assert list(tmp_path.iterdir()) == []


@on_others
@pytest.mark.parametrize("name", ["ok_rest", "ok_pendulum"])
def test_a_healthy_file_is_healthy(engine, name):
    assert sv.simulate(SCENES / f"{name}.xml", seconds=1, engine=engine, strict=True, sanity_check=True).health.ok


@on_others
def test_the_health_checks_find_an_overlap_and_what_follows_from_it(engine):
    symptoms = sv.simulate(overlapping_stack(), seconds=1, engine=engine, baumgarte=0.2).health.symptoms
    assert "start_overlap" in symptoms
    assert ("ejection" in symptoms) == (engine != "jolt")  # Jolt gives no speed.
    with pytest.raises(sv.UnhealthyError, match="strict is on"):
        sv.simulate(overlapping_stack(), seconds=0.1, engine=engine, strict=True)
    with pytest.raises(sv.SteelvizError, match="sanity_check refuses"):
        sv.simulate(overlapping_stack(), engine=engine, sanity_check=True)


@pytest.mark.parametrize(
    ("engine", "soft", "blind"),
    [
        ("rapier", {"static_contact_softness": (3, 1)}, {"max_ccd_substeps": 0, "normalized_prediction_distance": 0}),
        ("jolt", {"mSpeculativeContactDistance": 0, "mPenetrationSlop": 0.05}, {"mSpeculativeContactDistance": 0}),
        ("mujoco", {"solref": (0.3, 1)}, {}),
    ],
)
def test_the_health_checks_find_sinking_and_tunnelling(engine, soft, blind):
    dropped = one_box(pos=(0, 0, 0.051), velocity=(0, 0, -4 if engine == "jolt" else 0))
    assert "sinking" in sv.simulate(dropped, soft, seconds=1.5, engine=engine).health.symptoms
    scene = sv.Scene()
    scene.add_box("wall", size=(0.004, 1, 1), static=True)
    scene.add_sphere("shot", 0.01, pos=(-0.25, 0, 0), velocity=(24, 0, 0))
    assert "tunnelling" in sv.simulate(scene, blind, seconds=0.1, engine=engine).health.symptoms


@on_others
def test_a_sweep_varies_its_own_keys_and_steels(engine):
    key, top = OWN_KEY[engine], {"top": lambda run: run.position("top")[-1, 2]}
    for grid in ({key: [1, 3]}, {"baumgarte": [0.05, 0.2]}):
        sweep = sv.sweep(overlapping_stack(), grid, seconds=0.05, engine=engine, metrics=top, workers=1)
        alone = [sv.simulate(overlapping_stack(), cell.values, seconds=0.05, engine=engine) for cell in sweep.cells]
        assert [cell.metrics["top"] for cell in sweep.cells] == [top["top"](run) for run in alone]
        assert sweep.cells[0].metrics != sweep.cells[1].metrics
        assert all("start_overlap" in cell.symptoms for cell in sweep.cells)


@pytest.mark.slow
def test_a_sweep_over_the_engines_themselves_runs_in_other_processes():
    grid, top = {"engine": OTHER_ENGINES}, {"top": lambda run: run.position("top")[:, 2]}
    sweep = sv.sweep(overlapping_stack(), grid, seconds=1.5, metrics=top, workers=2)
    assert [cell.metrics["top"] for cell in sweep.cells] == approx([0.2454, 0.190, 0.3088], abs=0.0005)
    with pytest.raises(sv.SteelvizError, match="settings are for rapier, and the engine is jolt"):
        sv.sweep(one_box(), {"dt": [0.01]}, sv.translate({}, "steel", "rapier"), engine="jolt")


@pytest.mark.slow
@on_others
def test_an_imported_robot_falls_as_on_steel_and_its_speed_limits_are_not_hidden(engine):
    robot = sv.Scene()
    robot.add_robot("dog", bundled("quadruped.urdf"), pos=(0, 0, 2), joint_positions={"LF_HFE": 0.5, "RH_KFE": 0.4})
    steel, run = (sv.simulate(robot, seconds=0.1, engine=each, linear_damping=0) for each in ("steel", engine))
    assert poses_of(run)[..., :3] == approx(np.stack([steel.position(name) for name in run.names], axis=1), abs=3e-3)
    assert run.joint_position("LF_HFE")[0] == approx(0.5)
    assert any("speed limits of 12 joint(s)" in note for note in run.notes)
    with pytest.raises(sv.SteelvizError, match="enable_joint_velocity_limits=True has no counterpart"):
        sv.simulate(robot, engine=engine, enable_joint_velocity_limits=True)


def _pendulum(folder, *, tool_mass):
    """A URDF file as ROS has them, with links that only name a place."""

    def joint(parent, child, kind="fixed", at="0 0 0"):
        ends = f'<parent link="{parent}"/><child link="{child}"/>'
        return f'<joint name="to_{child}" type="{kind}">{ends}<origin xyz="{at}"/><axis xyz="0 1 0"/></joint>'

    def link(name, mass=0):
        inertia = '<inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>'
        lump = f'<inertial><origin xyz="0.2 0 0"/><mass value="{mass}"/>{inertia}</inertial>'
        return f'<link name="{name}">{lump if mass else ""}</link>'

    parts = [link("world"), link("stand"), link("arm", 2), link("tool0", tool_mass)]
    parts += [joint("world", "stand", at="0 0 1"), joint("stand", "arm", "continuous")]
    parts += [link("flange"), joint("arm", "flange", at="0.3 0 0"), joint("flange", "tool0", at="0.1 0 0")]
    (folder / "arm.urdf").write_text(f'<robot name="arm">{"".join(parts)}</robot>', "utf-8")
    return folder / "arm.urdf"


@pytest.mark.slow
@on_others
def test_links_without_mass_follow_and_weigh_nothing(engine, tmp_path):
    run = sv.simulate(_pendulum(tmp_path, tool_mass=0), seconds=0.2, engine=engine, linear_damping=0, angular_damping=0)
    swing = solve_ivp(
        lambda _, y: (y[1], 2 * G * 0.2 * np.cos(y[0]) / (0.01 + 2 * 0.2**2)), (0, 0.2), (0, 0), rtol=1e-8
    )
    angle = run.joint_position("to_arm")[-1]
    assert angle == approx(swing.y[0, -1], rel=0.03)  # A step of 1/240 s is 2% ahead by then.
    assert run.position("tool0")[-1] == approx((0.4 * np.cos(angle), 0, 1 - 0.4 * np.sin(angle)), abs=2e-3)
    assert [run.mass(name) for name in ("world", "stand", "arm", "flange", "tool0")] == [0, 0, 2, 0, 0]
    assert run.health.ok


@pytest.mark.slow
@on_others
def test_a_link_without_mass_carries_a_load(engine, tmp_path):
    run = sv.simulate(_pendulum(tmp_path, tool_mass=1), seconds=0.2, engine=engine, linear_damping=0, angular_damping=0)
    torque, inertia = G * (2 * 0.2 + 1 * 0.6), 2 * 0.01 + 2 * 0.2**2 + 1 * 0.6**2
    swing = solve_ivp(lambda _, y: (y[1], torque * np.cos(y[0]) / inertia), (0, 0.2), (0, 0), rtol=1e-8)
    angle, rate = swing.y[:, -1]
    assert run.joint_position("to_arm")[-1] == approx(angle, rel=0.03)
    assert np.linalg.norm(run.velocity("tool0")[-1]) == approx(0.6 * rate, rel=0.03)
