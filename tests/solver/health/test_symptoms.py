"""Each symptom is found, with the right body, time and value, in scenes other than the samples."""

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_replay.format import Shape
from steelviz_solver.health.geometry import Geometry, colliders_from
from tests.solver.health.scenes import arm, drop, grounded, roller, shot, slope, stack
from tests.support import DT, G, one_box


def found(scene, symptom, seconds=1.5, **settings):
    findings = sv.simulate(scene, seconds=seconds, **settings).health.findings
    return next(finding for finding in findings if finding.symptom == symptom)


@pytest.mark.parametrize(("size", "dt"), [(0.01, 1 / 1000), (0.3, 1 / 120), (5, 1 / 60)])
def test_start_overlap_and_ejection(size, dt):
    health = sv.simulate(stack(size, count=1, sunk=0.3), dt=dt, seconds=1).health
    overlap, ejection = health.findings
    assert (health.status, health.symptoms) == ("degraded", ["start_overlap", "ejection"])
    assert (overlap.body, overlap.time, overlap.value, overlap.unit) == ("box0", 0, approx(0.3 * size, rel=1e-4), "m")
    assert (ejection.time, ejection.value) == (approx(dt), approx(0.2 * 0.3 * size / dt, rel=0.02))


def test_a_body_that_is_put_into_another_later_is_ejected_too():
    def misplace(sim):
        if round(sim.time / DT) == 60:
            sim.set_pose("box", (0, 0, 0.02))

    assert found(one_box(), "ejection", controller=misplace).time == approx(61 * DT)


def test_sinking_gives_the_depth_that_soft_contact_rests_at():
    finding = found(drop(0.1, height=-0.7, kind="sphere"), "sinking", contact_regularization=10)
    assert finding.message.endswith("into the ground.")
    assert 1 < finding.value / (10 * G * DT**2 / 0.2) < 1.5  # It overshoots on the way there.


@pytest.mark.parametrize("wall", ["box", "plate", "convex", "mesh"])
@pytest.mark.parametrize(("size", "speed"), [(0.004, 6), (0.5, 400)])
def test_tunnelling(wall, size, speed):
    finding = found(shot(size, speed, wall, distance=3.5 * speed * DT), "tunnelling", seconds=0.1)
    assert (finding.body, finding.time, finding.value) == ("ball", approx(4 * DT), approx(speed, rel=1e-3))


def test_a_near_miss_is_not_tunnelling():
    scene = shot()
    scene.add_sphere("passer", 0.01, pos=(-0.53, 0.52, 0), velocity=(10, 0, 0))
    assert [finding.body for finding in sv.simulate(scene, seconds=0.1).health.findings] == ["ball"]


@pytest.mark.parametrize(("size", "dt"), [(0.02, 1 / 960), (0.3, 1 / 240)])
def test_creep_gives_the_rate_of_slip(size, dt):
    run = sv.simulate(slope(size, 15, 0.9, load=20), seconds=2, friction_anchor_beta=0, iterations=4, dt=dt)
    finding = next(each for each in run.health.findings if each.symptom == "creep" and each.body == "block")
    assert finding.value == approx(np.polyfit(run.time[60:], run.position("block")[60:, 0], 1)[0], rel=0.3)


def test_jitter():
    assert found(stack(0.05, count=3), "jitter", relaxation=1.99).value > 0.01


def test_energy_gain_and_then_non_finite():
    unstable = arm(0.1, swing=0, stiffness=30, rest=0.01)
    assert found(unstable, "energy_gain", seconds=0.1).body == "link0"
    run = sv.simulate(unstable, seconds=3)
    assert run.health.status == "invalid"
    finding = next(each for each in run.health.findings if each.symptom == "non_finite")
    assert np.isfinite(run.position("link0")[run.time < finding.time]).all()


def test_joint_limit_gives_how_far():
    finding = found(arm(0.4, swing=1, limits=(-0.5, 0.5)), "joint_limit")
    assert (finding.body, finding.value, finding.unit) == ("link0", approx(1.5, abs=0.02), "rad")


def test_joint_separation():
    scene = arm(0.3, links=3, swing=np.pi / 2)
    scene.add_sphere("weight", 0.1, pos=(0.45, 0.2, 0), mass=100)
    scene.add_fixed_joint("weld", "link1", "weight")
    scene.add_ball_joint("pin", None, "link2", anchor=(0.9, 0, 0))
    assert "'pin'" in found(scene, "joint_separation", iterations=1, dt=1 / 60).message


@pytest.mark.parametrize(("radius", "speed"), [(0.1, 0.01), (2, 0.04)])
def test_frozen(radius, speed):
    finding = found(roller(radius, speed), "frozen", enable_sleeping=True, sleep_quiet_time=0.2)
    assert (finding.time, finding.value) == (approx(0.2, abs=0.01), approx(speed, rel=0.02))


def test_never_sleeps_but_not_if_it_does():
    assert sv.simulate(stack(count=3), enable_sleeping=True).health.ok
    assert found(stack(count=3), "never_sleeps", enable_sleeping=True, sleep_linear_threshold=1e-9).value < 0.01


def test_dropped_rows_in_another_world():
    scene = sv.Scene(worlds=3)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    finding = found(scene, "dropped_rows", 0.1, free_body_constraint_max=2, warn_constraint_overflow=False)
    assert (finding.body, finding.time) == (None, approx(DT))
    assert finding.value >= 4


def test_a_finding_names_its_world_and_becomes_a_mark(tmp_path):
    scene = sv.Scene(worlds=4, seed=1)
    scene.add_ground()
    scene.add_box("box", (0.1, 0.1, 0.1), pos=(0, 0, 0.05))
    scene.randomize("box", "position", (0, 0, -0.03), (0, 0, 0))
    run = sv.simulate(scene, seconds=0.3)
    deepest = int(np.argmin(run.position("box", "all")[0, :, 2]))
    assert f"in world {deepest} starts" in run.health.findings[0].message
    assert run.health.findings[0].world == deepest
    assert sv.load(run.save(tmp_path / "run.json")).variants[0].events[0].body == deepest


def tiny():
    scene = grounded()
    scene.add_box("grain", (0.0002,) * 3, pos=(0, 0, 0.0001))
    return scene


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (lambda: stack(sunk=0.2), "'box0' starts 2 cm inside the ground"),
        (lambda: stack(ratio=200), "200 times as heavy"),
        (tiny, "Its inertia is wrong"),
        (tiny, "0.2 mm thick"),
        (shot, "4.2 cm a step"),
        (lambda: arm(limits=(-2, 2)), "enable_joint_limits is off"),
    ],
)
def test_sanity_check_refuses_before_the_run(scene, message):
    for start in (lambda: sv.simulate(scene, sanity_check=True), lambda: scene().build(sanity_check=True)):
        with pytest.raises(sv.SteelvizError, match=message):
            start()


def test_an_impossible_inertia_is_named(tmp_path):
    (tmp_path / "part.urdf").write_text(
        '<robot name="part"><link name="disc"><collision><geometry><box size=".1 .1 .1"/></geometry></collision>'
        '<inertial><mass value="1"/><inertia ixx=".001" iyy=".001" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>'
        "</link></robot>"
    )
    (note,) = [note for note in sv.doctor(tmp_path / "part.urdf", seconds=0.1).notes if "inertia" in note.lower()]
    assert "inertia of 'part/disc' was impossible" in note
    with pytest.raises(sv.SteelvizError, match="impossible"):
        sv.simulate(tmp_path / "part.urdf", sanity_check=True)


def test_sanity_check_leaves_a_sound_run_as_it_was():
    checked, plain = (sv.simulate(drop(tilt=0.4), seconds=0.6, sanity_check=on) for on in (True, False))
    assert np.array_equal(checked.position("thing"), plain.position("thing"))


def test_strict_raises_with_the_run():
    assert sv.simulate(stack(), seconds=0.3, strict=True).health.ok
    with pytest.raises(sv.UnhealthyError, match="ejection") as raised:
        sv.simulate(stack(sunk=0.3), seconds=0.3, strict=True)
    assert len(raised.value.run.time) == 73


@pytest.mark.parametrize(
    ("kind", "size", "point", "distance"),
    [
        (1, [0, 0], (9, 9, -2), -2),
        (3, [1], (0, 3, 4), 4),
        (4, [1, 2], (0, 3, 6), 4),
        (5, [1, 2, 3], (0.5, 0, 0), -0.5),
        (6, [1, 2], (4, 0, 6), 5),
        (7, [1, 2, 3], (0, 1.5, 0), -0.5),
        (9, [3, 2], (3, 0, 2), 2.4),
    ],
)
def test_distances_to_shapes(kind, size, point, distance):
    shape = Shape(b=0, t=kind, s=list(map(float, size)), x=[0.0] * 6 + [1.0])
    solids = Geometry(colliders_from([shape], ["body"]))
    assert solids.distance(0, np.array(point, float)) == approx(distance)
    if kind != 1:
        points, radius = solids.probes(0)
        assert solids.distance(0, points) + radius == approx(0, abs=1e-9)
