"""The symptoms of drives, grasps and models, against closed forms; and what must not be taken for them."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from tests.solver.health.scenes import grounded
from tests.support import ROBOTS, G

pytestmark = pytest.mark.slow


def only(run, symptom):
    (finding,) = [each for each in run.health.findings if each.symptom == symptom]
    return finding


def mjcf(bodies, rest="", head=""):
    scene = sv.Scene()
    text = f'<mujoco><compiler angle="radian"/>{head}<worldbody>{bodies}</worldbody>{rest}</mujoco>'
    scene.add_robot("m", text, pos=(0, 0, 0))
    return scene


def lift(mass=2.0, worlds=1, **drive):
    scene = sv.Scene(worlds=worlds, seed=3)
    scene.add_box("plate", (0.3, 0.3, 0.02), pos=(0, 0, 0.5), mass=mass)
    scene.add_slider("lift", None, "plate", axis=(0, 0, 1), **drive)
    return scene


def turntable(**drive):
    """Its inertia is 0.02 kg·m²."""
    scene = sv.Scene()
    scene.add_cylinder("disc", 0.2, 0.01, pos=(0, 0, 1), mass=1)
    scene.add_hinge("turn", None, "disc", axis=(0, 0, 1), **drive)
    return scene


def test_a_sag_is_the_load_over_kp_and_a_payload_is_a_load():
    scene = lift(kp=1000, kd=150)
    assert sv.simulate(scene).health.ok
    scene.add_box("load", (0.1, 0.1, 0.1), pos=(0, 0, 0.56), mass=3)
    finding = only(sv.simulate(scene), "tracking")
    assert (finding.joint, finding.body, finding.world, finding.unit) == ("lift", "plate", 0, "m")
    assert finding.value == approx(5 * G / 1000, rel=0.01)
    assert "49.1 N" in finding.cause or "49 N" in finding.cause


def test_a_finding_is_of_the_world_that_has_it():
    scene = lift(worlds=6, kp=2000, kd=150)
    scene.randomize("plate", "mass", 1, 9)
    run = sv.simulate(scene)
    masses = run.mass("plate", "all")
    assert (only(run, "tracking").world, only(run, "tracking").value) == (
        masses.argmax(),
        approx(masses.max() * G / 2000, rel=0.01),
    )


@pytest.mark.parametrize("limit", [None, 30])
def test_a_drive_that_presses_on_something_is_doing_its_job(limit):
    scene = lift(kp=2000, kd=150, target=-0.3, effort_limit=limit)
    scene.add_box("table", (1, 1, 0.44), pos=(0, 0, 0.22), static=True)
    run = sv.simulate(scene)
    assert run.joint_position("lift")[-1] == approx(-0.05, abs=0.002)
    assert run.health.findings == ()


def test_but_one_that_lies_on_it_for_lack_of_force_is_not():
    scene = lift(kp=2000, kd=150, effort_limit=10)
    scene.add_box("table", (1, 1, 0.44), pos=(0, 0, 0.22), static=True)
    assert only(sv.simulate(scene), "saturation").cause == "It needs 19.6 N and has 10."


def test_nor_is_it_a_fault_to_press_on_a_limit_or_to_be_on_the_way():
    assert sv.simulate(turntable(kp=10, kd=1, target=2, limits=(-1, 1)), enable_joint_limits=True).health.ok
    assert sv.simulate(turntable(kd=1, target_velocity=30, effort_limit=0.15), drive_mode="rows").health.ok
    assert sv.simulate(turntable(kp=0.05, kd=0.07, target=2)).health.ok


def test_a_speed_that_is_not_reached():
    finding = only(sv.simulate(turntable(kd=0.1, target_velocity=10, damping=0.1)), "tracking")
    assert (finding.value, finding.unit) == (approx(5, rel=0.01), "rad/s")


@pytest.mark.parametrize(("ratio", "rings"), [(0.02, True), (0.15, True), (0.4, False), (1, False)])
def test_ringing_is_a_damping_ratio_below_about_a_quarter(ratio, rings):
    run = sv.simulate(turntable(kp=8, kd=ratio * 0.8, target=1), dt=1 / 4000)
    assert run.health.symptoms == ["ringing"] * rings
    if rings:
        assert only(run, "ringing").value == approx(np.exp(-np.pi * ratio / np.sqrt(1 - ratio**2)), rel=0.07)
        assert "needs 0.8 here" in only(run, "ringing").cause


def test_a_servo_that_a_pendulum_rocks_does_not_ring():
    scene = sv.Scene()
    scene.add_box("trolley", (0.1, 0.1, 0.1), pos=(0, 0, 1), mass=1)
    scene.add_slider("rail", None, "trolley", axis=(1, 0, 0), kp=400, kd=5)
    scene.add_sphere("bob", 0.04, pos=(0.2, 0, 0.8), mass=1)
    scene.add_hinge("rope", "trolley", "bob", axis=(0, 1, 0), anchor=(0, 0, 1))
    run = sv.simulate(scene, seconds=3)
    assert (np.ptp(run.joint_position("rail")) > 0.02, run.health.symptoms) == (True, [])


def test_a_part_that_turns_in_the_grip():
    scene = sv.Scene({"dt": 1 / 1000})
    scene.add_box("bar", (0.2, 0.02, 0.02), pos=(0.07, 0, 0.5), mass=0.1)
    for name, side in (("left", 1), ("right", -1)):
        scene.add_sphere(name, 0.01, pos=(0, 0.02 * side, 0.5), mass=0.1)
        scene.add_slider(f"{name}_jaw", None, name, axis=(0, -side, 0), kp=1000, kd=30, target=0.01)
    finding = only(sv.simulate(scene, seconds=0.5), "slip")
    assert (finding.body, finding.unit, finding.value > 1.5) == ("bar", "rad", True)


def test_a_part_that_is_pressed_home_slides_on_purpose():
    scene = grounded()
    scene.add_box("peg", (0.03, 0.03, 0.2), pos=(0, 0, 0.12), mass=0.1)
    scene.add_box("hand", (0.1, 0.1, 0.02), pos=(0, 0, 0.4), mass=0.5)
    scene.add_slider("press", None, "hand", axis=(0, 0, 1), kp=2e4, kd=300)
    scene.set_target("press", {0.3: 0, 1: -0.06})
    for name, side in (("left", 1), ("right", -1)):
        scene.add_box(name, (0.03, 0.01, 0.03), pos=(0, 0.02 * side, 0.18), mass=0.1)
        scene.add_slider(f"{name}_jaw", "hand", name, axis=(0, -side, 0), kp=500, kd=20, target=0.01)
    run = sv.simulate(scene, seconds=1.2, dt=1 / 1000)
    assert run.position("left")[-1, 2] - run.position("peg")[-1, 2] == approx(0.02, abs=0.003)
    assert run.health.findings == ()


def test_a_fall_through_a_table_escapes_and_one_beside_it_does_not():
    table = '<geom name="table" type="box" size="0.3 0.3 0.1" contype="2" conaffinity="2"/>'
    through, beside = (
        sv.simulate(mjcf(f'{table}<body name="box" pos="{x} 0 0.3"><freejoint/><geom size="0.05"/></body>'))
        for x in (0, 1)
    )
    assert only(through, "escaped").value == approx(G * 2**2 / 2, rel=0.01)
    assert "through 'm/table'" in only(through, "escaped").message
    assert beside.health.ok


@pytest.mark.parametrize(("share", "is_stable"), [(0.9, True), (1.2, False)])
def test_an_explicit_damper_runs_away_from_two_inertias_a_step(share, is_stable):
    def damper(sim):
        effort = -share * 2 * 0.02 * 240 * sim.state.joint_velocity("turn")
        sim.set_targets({"turn": np.clip(effort, -1e4, 1e4)}, kind="effort")

    run = sv.simulate(turntable(velocity=1), seconds=0.5, controller=damper)
    assert run.health.symptoms == ["runaway"] * (not is_stable)
    assert is_stable or "PD" in only(run, "runaway").cause


def test_random_efforts_and_a_motor_that_spins_up_do_not_run_away():
    rng = np.random.default_rng(0)

    def explore(sim):
        sim.set_targets({"turn": rng.normal(0, 30)}, kind="effort")

    assert sv.simulate(turntable(), controller=explore).health.ok
    assert sv.simulate(turntable(kd=0.1, target_velocity=600)).health.ok


def test_one_world_that_is_far_faster_than_the_rest_runs_away():
    scene = sv.Scene(worlds=8)
    scene.add_cylinder("disc", 0.2, 0.01, pos=(0, 0, 1), mass=1)
    scene.add_hinge("turn", None, "disc", axis=(0, 0, 1))
    efforts = np.where(np.arange(8) == 5, 5, 0.05)
    run = sv.simulate(scene, seconds=1, controller=lambda sim: sim.set_targets({"turn": efforts}, kind="effort"))
    assert (only(run, "runaway").world, "other worlds" in only(run, "runaway").cause) == (5, True)


def link(inertia, joint='axis="0 1 0"'):
    inertial = f'<inertial pos="0 0 0" mass="1" diaginertia="{inertia} {inertia} {inertia}"/>'
    return mjcf(f'<body name="link" pos="0 0 1"><joint {joint}/>{inertial}<geom size="0.05"/></body>')


def test_an_impossible_inertia_is_a_finding_only_where_something_turns_it():
    assert only(sv.simulate(link(1), seconds=0.1), "bad_inertia").value == 1
    assert only(sv.simulate(link(1e-8), seconds=0.1), "bad_inertia").value == approx(1e-8)
    for scene in (link(0.001), link(1, 'type="slide"'), link(1e-8, 'axis="0 1 0" armature="0.05"')):
        assert sv.simulate(scene, seconds=0.1).health.ok


@pytest.mark.parametrize("stated", ['diaginertia="0.001 0.02 0.001"', 'fullinertia="0.001 0.02 0.001 0 0 0"'])
def test_a_moment_above_the_other_two_is_found_though_mujoco_refuses_it(stated):
    inertial = f'<inertial pos="0 0 0" mass="1" {stated}/>'
    scene = mjcf(f'<body name="link" pos="0 0 1"><joint axis="0 1 0"/>{inertial}<geom size="0.05"/></body>')
    assert only(sv.simulate(scene, seconds=0.1), "bad_inertia").value == approx(0.02)
    assert sv.doctor(scene, seconds=0.1).fix.edits[0].old == approx((0.001, 0.02, 0.001))
    assert sv.simulate(scene, seconds=0.1, engine="mujoco").time[-1] == approx(0.1)


TOP = '<site name="top" pos="0 0 1.1"/>'
BALL = f'{TOP}<body name="ball" pos="0 0 1"><freejoint/><geom size="0.05"/><site name="end"/></body>'
MOTOR = '<actuator><motor site="end" gear="0 0 1 0 0 0"/></actuator>'
STRING = '<tendon><spatial name="string" {}><site site="top"/><site site="end"/></spatial></tendon>'


@pytest.mark.parametrize(
    ("make", "value", "matters", "harmless"),
    [
        (lambda k: mjcf(BALL, STRING.format(f'stiffness="{k}" damping="1"')), None, 20, 0.01),
        (
            lambda force: mjcf(
                BALL,
                f'{MOTOR}<keyframe><key ctrl="{force}"/></keyframe>',
            ),
            None,
            5,
            0,
        ),
        (lambda density: mjcf(BALL, head=f'<option density="{density}"/>'), None, 1000, 1.2),
        (
            lambda most: mjcf(
                f'<body pos="0 0 1"><joint type="ball" range="0 {most}"/><geom size="0.05" pos="0.1 0 -0.2"/></body>'
            ),
            2 * np.arctan(0.5) - 0.3,
            0.3,
            1.5,
        ),
        (lambda limit: turntable(kd=1, target_velocity=10, velocity_limit=limit), 10, 4, 12),
    ],
    ids=["spring", "actuator", "fluid", "ball limit", "speed limit"],
)
def test_what_a_run_leaves_out_is_a_finding_only_if_it_changes_the_motion(make, value, matters, harmless):
    scene = sv.Scene.from_dict(make(matters).to_dict())
    finding = only(sv.simulate(scene, seconds=0.6), "ignored")
    assert value is None or finding.value == approx(value, rel=0.03)
    assert sv.simulate(make(harmless), seconds=0.6).health.findings == ()


def test_joint_friction_that_a_stiff_servo_would_overcome_is_only_a_note():
    scene = sv.Scene()
    scene.add_robot("arm", ROBOTS / "stiff_hinge.urdf", kp=1000, kd=20)
    scene.set_target("pitch", {0: 0, 1: 1})
    run = sv.simulate(scene)
    assert (run.health.ok, any("friction" in note for note in run.health.notes)) == (True, True)


def test_a_pin_that_opens_by_a_millimetre_or_two_in_a_small_linkage():
    scene = sv.Scene({"enable_contact": False})
    pins = 0.12 * np.array([(0, 0, 0), (0, 0, 0.33), (1, 0, 0.67), (1, 0, 0)])
    for name, mass, start, end in zip(("crank", "coupler", "rocker"), (0.1, 0.1, 2), pins, pins[1:], strict=False):
        x, _, z = end - start
        scene.add_box(
            name, (np.hypot(x, z), 0.006, 0.006), pos=(start + end) / 2, rpy=(0, -np.arctan2(z, x), 0), mass=mass
        )
    scene.add_hinge("motor", None, "crank", axis=(0, 1, 0), anchor=pins[0], kd=20, target_velocity=18)
    for name, parent, child, at in (
        ("a", "crank", "coupler", 1),
        ("b", None, "rocker", 3),
        ("pin", "coupler", "rocker", 2),
    ):
        scene.add_hinge(name, parent, child, axis=(0, 1, 0), anchor=pins[at])
    finding = only(sv.simulate(scene, seconds=1), "joint_separation")
    assert (finding.joint, 0.001 < finding.value < 0.002) == ("pin", True)


def test_bodies_that_are_welded_together_or_only_within_their_margins_do_not_overlap():
    scene = grounded()
    for at in range(3):
        scene.add_box(f"part{at}", (0.1, 0.1, 0.1), pos=(0.02 * at, 0, 0.05))
    for at in (1, 2):
        scene.add_fixed_joint(f"weld{at}", f"part{at - 1}", f"part{at}")
    assert sv.simulate(scene).health.findings == sv.simulate(scene.to_builder()).health.findings == ()
    pressed = lift(kp=1e4, kd=300)
    pressed.add_box("guide", (0.1, 0.1, 1), pos=(0.2, 0, 0.5), static=True, friction=0)
    pressed.edit("*", margin=0.004, friction=0)
    assert sv.simulate(pressed).health.findings == ()


def test_what_is_not_checked_is_said():
    sliders = "".join(f'<body pos="{x} 0 0"><joint name="j{x}" type="slide"/><geom size="0.1"/></body>' for x in (0, 1))
    both = '<tendon><fixed name="both"><joint joint="j0" coef="1"/><joint joint="j1" coef="1"/></fixed></tendon>'
    tendon = sv.simulate(mjcf(sliders, f'{both}<actuator><position tendon="both" kp="9"/></actuator>'), seconds=0.3)
    short = sv.simulate(lift(kp=10, kd=1), seconds=0.1)
    for run, words in ((short, "under 0.25 s"), (tendon, "applied as forces")):
        assert [words in note for note in run.health.notes if note.kind == "unchecked"] == [True]


def test_a_ball_that_was_put_on_a_table_escapes_even_if_a_floor_catches_it():
    def dropped_from(height):
        scene = grounded()
        scene.add_box("table", (0.6, 0.6, 0.04), pos=(0, 0, 0.7), static=True)
        scene.edit("table", collides=False)
        scene.add_sphere("ball", 0.03, pos=(0, 0, height))
        return sv.simulate(scene, seconds=1)

    assert only(dropped_from(0.76), "escaped").value == approx(0.73, abs=0.005)
    assert dropped_from(1.5).health.ok


def test_a_centre_of_mass_in_millimetres_and_an_inertia_on_a_link_that_is_only_drawn():
    astray, drawn = link(0.001), link(1)
    astray.edit("link", center_of_mass=(20, 0, 0))
    drawn.edit("link", collides=False)
    assert "lies 20 m from its shapes" in only(sv.simulate(astray, seconds=0.05), "bad_inertia").cause
    assert only(sv.simulate(drawn, seconds=0.05), "bad_inertia").value == 1


def test_a_moving_target_is_checked_too_unless_it_darts_about():
    rng = np.random.default_rng(0)

    def aiming(target):
        return sv.simulate(lift(kp=200, kd=40), controller=lambda sim: sim.set_targets({"lift": target(sim.time)}))

    assert only(aiming(lambda time: 0.02 * np.sin(3 * time)), "tracking").value == approx(2 * G / 200, rel=0.1)
    policy = aiming(lambda _: rng.normal(0, 0.1)).health
    assert (policy.ok, "dart about" in policy.notes[-1]) == (True, True)
    outrun = turntable(kp=50, kd=2, effort_limit=0.5)
    outrun.set_target("turn", lambda time: np.sin(10 * time))  # That takes 2 N·m.
    assert sv.simulate(outrun).health.symptoms == ["saturation"]


def test_a_controller_that_is_left_with_no_numbers_does_not_hide_the_blow_up():
    def damper(sim):
        sim.set_targets({"turn": -100 * sim.state.joint_velocity("turn")}, kind="effort")

    assert sv.simulate(turntable(velocity=1), seconds=0.3, controller=damper).health.symptoms[0] == "runaway"
    with pytest.raises(sv.SteelvizError, match="finite"):
        sv.simulate(turntable(), controller=lambda sim: sim.set_targets({"turn": np.nan}, kind="effort"))


def test_an_inertia_that_one_world_has_drawn():
    scene = sv.Scene.from_dict(link(0.001).to_dict() | {"worlds": 4})
    scene.randomize("link", "inertia_scale", 500, 1000)
    assert only(sv.simulate(scene, seconds=0.05), "bad_inertia").value > 0.5
