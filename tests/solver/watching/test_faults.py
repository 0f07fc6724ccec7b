"""Faults that are planted in one world of a program: where and when the watch finds them, and why."""

import newton
import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from tests.solver.watching.programs import BAD, Program, arm, boxes, run_again

pytestmark = pytest.mark.slow
DT = 1 / 200


def swing(program):
    program.pd(program.swing(), 4, 0.1, 200)


def follow(program):
    program.put(program.control.joint_target_q, program.swing())


def only_finding(program, symptom, time):
    findings = program.watch.health.findings
    assert {each.world for each in findings} == {min(BAD, program.worlds - 1)}
    assert (findings[0].symptom, findings[0].time) == (symptom, approx(time, abs=2.5 * DT))
    return findings[0]


@pytest.mark.parametrize("limit", [200, np.inf])
def test_an_explicit_pd_that_is_too_stiff_is_named_with_its_gains_and_can_be_cured(limit, tmp_path):
    program = Program(arm()).run(0.5, swing)
    program.run(0.3, lambda p: p.pd(p.swing(), p.only(4, 400), p.only(0.1, 8), limit))
    finding = only_finding(program, "runaway", 0.5)
    assert finding.joint == "elbow"
    assert "explicit PD controller is too stiff for the step" in finding.cause
    incident = program.incident(tmp_path)
    assert (incident.origin, incident.settings_can_cure) == ("controller", True)
    for actuator in incident.scene().to_dict()["actuators"]:
        assert actuator["bias"] == approx([0, -400, -8], rel=0.06)
    run = sv.simulate(incident.replay, seconds=incident.seconds)
    assert abs(run.joint_velocity("elbow")[2]) == approx(finding.value, rel=1e-3)
    again = incident.reproduced_by(run).finding
    assert (again.symptom, again.time, again.cause) == ("runaway", approx(2 * DT), finding.cause)
    assert run_again(incident, dt=DT / 4).reproduced  # Its swings are smaller, but it is still unstable.
    assert not run_again(incident, dt=DT / 50).reproduced
    assert not run_again(incident, kp_scale=0.01, kd_scale=0.0125).reproduced


def test_a_pd_that_is_held_over_substeps_needs_lower_gains_and_not_a_shorter_step(tmp_path):
    program = Program(arm(), substeps=4).run(0.4, lambda p: p.pd(p.swing(), 1, 0.05))
    program.run(0.4, lambda p: p.pd(p.swing(), p.only(1, 30), p.only(0.05, 0.5), 50))
    assert "an update every 4 steps (20 ms)" in only_finding(program, "runaway", 0.44).cause
    incident = program.incident(tmp_path)
    assert run_again(incident).reproduced
    assert run_again(incident, dt=DT / 4).reproduced
    assert not run_again(incident, kp_scale=0.03, kd_scale=0.1).reproduced


def test_a_pd_with_weak_motors_buzzes_and_does_not_run_away(tmp_path):
    program = Program(arm()).run(0.5, lambda p: p.pd(p.swing(), 4, p.only(0.1, 3), 3))
    assert "explicit PD" in only_finding(program, "jitter", 49 * DT).cause
    incident = program.incident(tmp_path)
    assert run_again(incident).reproduced
    assert not run_again(incident, kd_scale=0.03).reproduced


def test_a_model_of_one_world_needs_no_others_to_compare_with():
    program = Program(arm(), 0, captured=False).run(0.1, lambda p: p.pd(p.swing(), 4, 1.2))
    assert "a kd of about 1.2" in only_finding(program, "runaway", 0.035).cause


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("joint_f", np.nan, "the effort (control.joint_f) on 'elbow' was NaN at 0.3 s"),
        ("joint_target_q", np.inf, "(control.joint_target_q) of 'elbow' was infinite at 0.3 s"),
        ("joint_f", 800, "on 'elbow' spiked to 800 at 0.3 s"),
        ("joint_target_q", 100, "of 'elbow' spiked to 100 at 0.3 s, where 0.4 is otherwise the most"),
    ],
)
def test_an_input_that_was_bad_first_is_blamed_and_not_the_step(field, value, words, tmp_path):
    program = Program(arm(target_ke=50, target_kd=0.2), substeps=2).run(0.3, follow)
    program.run(0.05, lambda p: p.put(getattr(p.control, field), value, (BAD, 1)))
    finding = only_finding(program, "runaway" if np.isfinite(value) else "non_finite", 0.3)
    assert words in finding.cause
    incident = program.incident(tmp_path)
    assert (incident.origin, incident.settings_can_cure) == ("input", False)
    again = run_again(incident)
    assert again.reproduced == np.isfinite(value)
    assert again.reproduced or "the last finite one stands in" in again.sentence


def test_a_blow_to_a_free_body_is_run_again_with_its_impulse(tmp_path):
    program = Program(boxes()).run(0.1)
    program.run(DT, lambda p: p.put(p.state.body_f, 2e5, (BAD, 2))).state.body_f.zero_()
    finding = only_finding(program.run(0.1), "runaway", 0.1)
    assert (finding.value, finding.unit) == (approx(2e5 * DT / 8, rel=1e-3), "m/s")
    incident = program.incident(tmp_path)
    shorter = sv.simulate(incident.replay, seconds=incident.seconds, dt=DT / 3)
    assert shorter.velocity("box0")[:, 2].max() == approx(finding.value, rel=1e-3)


def test_a_world_unlike_the_others_is_found_far_below_any_fixed_speed():
    program = Program(boxes()).run(0.1)
    program.run(0.5, lambda p: p.put(p.state.body_f, 8 * (9.81 + 20), (BAD, 2)))
    finding = only_finding(program, "runaway", 0.1 + 2 * np.sqrt(9.81 * 0.2) / 20)
    assert "unlike the other worlds" in finding.message
    assert "(state.body_f) on 'box0' has been about 238" in finding.cause
    assert Program(boxes(), 1).run(0.5, lambda p: p.put(p.state.body_f, 8 * (9.81 + 20), (0, 2))).watch.health.ok


@pytest.mark.parametrize("with_fk", [True, False])
def test_a_reset_into_an_overlap_is_blamed_for_the_ejection(with_fk, tmp_path):
    program = Program(boxes(), substeps=4, collide_each=False).run(0.2)
    if with_fk:
        program.reset(BAD, [0, 0, 0.03, 0, 0, 0, 1])
    else:
        program.put(program.state.joint_q, 0.03, (BAD, 2))
    overlap = only_finding(program.run(0.3), "start_overlap", 0.2)
    assert overlap.value == approx(0.07, rel=0.01)
    assert "the reset at 0.2 s put 'box0' into an overlap of 7 cm" in overlap.cause
    ejection = program.watch.health.findings[1]
    assert (ejection.symptom, ejection.value) == ("ejection", approx(0.2 * 0.07 / DT, rel=0.02))
    incident = program.incident(tmp_path)
    assert (incident.origin, run_again(incident).reproduced) == ("state", True)
    assert "ejection" in sv.simulate(incident.replay, seconds=0.3).health.symptoms
    assert "ejection" not in sv.simulate(incident.replay, seconds=0.3, max_depenetration_velocity=0.1).health.symptoms


@pytest.mark.parametrize("after", [0, 0.1])
def test_a_pose_written_only_to_body_q_is_found_though_nothing_blows_up(after):
    program = Program(boxes(2)).run(after)
    program.put(program.state.body_q, 1.0, (BAD, 7))
    finding = only_finding(program.run(0.1), "ignored", after)
    assert (finding.body, "written only to body_q" in finding.cause) == ("box1", True)


@pytest.mark.parametrize(
    ("q", "qd", "symptom", "words"),
    [
        ([np.nan, 0], 0, "non_finite", "was not finite"),
        ([0, 0], 3e4, "runaway", "was given"),
        ([0, 2], 0, "joint_limit", "was put at 2"),
    ],
)
def test_a_state_that_was_bad_as_written_is_blamed(q, qd, symptom, words, tmp_path):
    program = Program(arm(limit=1)).run(0.1)
    program.reset(BAD, q, qd)
    cause = only_finding(program.run(0.05), symptom, 0.1).cause
    assert "The state was bad as it was written, at 0.1 s" in cause
    assert words in cause
    assert program.incident(tmp_path).has_scene


def test_a_mass_drawn_by_randomization_is_blamed_and_kept_as_it_was_then(tmp_path):
    program = Program(arm()).run(0.2, swing)
    usual = program.get(program.model.body_mass)[BAD, 1]
    program.scale_masses(0.02, (BAD, 1))
    program.reset(BAD)
    program.run(0.1, swing).scale_masses(50, (BAD, 1))  # The next episode's draw.
    cause = only_finding(program.run(0.3, swing), "runaway", 0.205).cause
    assert "the mass of 'lower' is 0.0067 kg, where most worlds have 0.34 kg" in cause
    incident = program.incident(tmp_path)
    assert sv.simulate(incident.replay, seconds=DT).mass("lower") == approx(0.02 * usual)
    assert (incident.origin, run_again(incident).reproduced) == ("model", True)


def test_an_impossible_inertia_is_found_before_it_does_harm(tmp_path):
    program = Program(boxes()).run(0.1)
    program.put(program.model.body_inertia, 1.0, (BAD, 0))
    program.solver.notify_model_changed(newton.ModelFlags.BODY_INERTIAL_PROPERTIES)
    assert "an impossible inertia" in only_finding(program.run(0.05), "bad_inertia", 0.1).cause
    assert not program.incident(tmp_path).settings_can_cure


def test_a_body_that_is_crushed_sinks(tmp_path):
    program = Program(boxes(2)).run(0.1)
    program.scale_masses(3000, (BAD, 1))
    (finding, *_) = program.run(0.5).watch.health.findings
    assert (finding.symptom, finding.world, finding.body) == ("sinking", BAD, "box0")
    assert "the mass of 'box1' is 24000 kg" in finding.cause
    assert run_again(program.incident(tmp_path)).reproduced


def test_a_spring_that_is_too_stiff_is_named():
    sprung = arm()
    sprung.joint_stiffness[1], sprung.joint_q[1] = 3000, 0.001
    assert "the spring of 'elbow'" in Program(sprung, 1).run(0.1).watch.health.findings[0].cause


def test_a_joint_far_past_its_limit_is_put_down_to_the_setting(tmp_path):
    program = Program(arm(limit=0.8)).run(1, lambda p: p.pd(np.ones((8, 2)) * p.only(0.2, 1.5), 2, 0.2))
    (finding,) = program.watch.health.findings
    assert (finding.symptom, finding.world, "enable_joint_limits is off" in finding.cause) == ("joint_limit", BAD, True)
    incident = program.incident(tmp_path)
    assert run_again(incident).reproduced
    assert not run_again(incident, enable_joint_limits=True).reproduced


def test_the_first_incidents_are_kept_and_the_rest_counted_and_lesser_ones_leave_room_for_a_blow_up(tmp_path):
    program = Program(boxes(2), free_body_constraint_max=16, warn_constraint_overflow=False).run(0.02)
    health = program.watch.health
    assert [(each.symptom, each.world) for each in health.findings] == [("dropped_rows", world) for world in range(3)]
    assert (health.status, health.notes) == (
        "invalid",
        ("5 more incident(s) were counted and not kept: 5 of dropped_rows.",),
    )
    with pytest.warns(sv.OverflowWarning):
        assert run_again(program.incident(tmp_path)).reproduced
    program.run(DT, lambda p: p.put(p.state.body_f, np.nan, (BAD, 0)))
    assert ("non_finite", BAD) in [(each.symptom, each.world) for each in program.watch.health.findings]


def test_what_was_kept_is_not_overwritten_by_a_reset_or_by_later_steps(tmp_path):
    program = Program(arm(), watch={"steps": 16}).run(0.2, swing)
    program.run(DT, lambda p: p.put(p.control.joint_f, 800, (BAD, 1)))
    thrown = program.get(program.state.body_q)[BAD]
    program.reset(BAD)
    variant = program.run(0.5, swing).incident(tmp_path).replay.variants[0]
    assert (variant.frames, variant.bodies, variant.events[0].world) == (16, 2, BAD)
    assert variant.events[0].time == approx(15 * DT)
    assert np.array_equal(variant.poses[-1].ravel(), thrown)


def test_the_replay_leaves_out_an_episode_that_took_place_far_away(tmp_path):
    program = Program(boxes()).run(0.1)
    program.reset(BAD, [30, 0, 0.1, 0, 0, 0, 1])
    program.run(0.05).run(DT, lambda p: p.put(p.state.body_f, 2e5, (BAD, 2)))
    incident = program.incident(tmp_path)
    (variant,) = incident.replay.variants
    assert (variant.poses[:, 0, 0], variant.events[0].time) == (approx([30] * 12, abs=0.01), approx(11 * DT))
    assert (incident.replay.incident["began"], incident.replay.opening.time) == approx((0.1, 6 * DT))
    assert run_again(incident).finding.time == approx(11 * DT)


@wp.kernel(enable_backward=False)
def _reset_if_fast(joint_q: wp.array[float], joint_qd: wp.array[float], masses: wp.array[float]):
    world = wp.tid()
    if wp.abs(joint_qd[2 * world + 1]) > 100.0:
        for index in range(2 * world, 2 * world + 2):
            joint_q[index] = 0.0
            joint_qd[index] = 0.0
            masses[index] = 0.5


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_reset_and_a_new_draw_inside_the_same_graph_lose_nothing(device, tmp_path):
    program = Program(arm(), captured=False, device=device).run(0.05)
    state, mass = program.state, program.get(program.model.body_mass)[BAD, 1]
    with wp.ScopedCapture(device=device) as capture:
        for _ in range(3):
            program.run(DT)
            wp.launch(_reset_if_fast, 8, [state.joint_q, state.joint_qd, program.model.body_mass], device=device)
            program.control.joint_f.zero_()
    program.put(program.control.joint_f, 800, (BAD, 1))
    wp.capture_launch(capture.graph)
    assert np.abs(program.get(state.joint_qd)).max() < 1
    assert "spiked to 800" in only_finding(program, "runaway", 0.05).cause
    incident = program.incident(tmp_path)
    assert sv.simulate(incident.replay, seconds=DT).mass("lower") == approx(mass)
    assert run_again(incident).reproduced


@pytest.mark.parametrize(("solver", "unchecked"), [("XPBD", "joint limits"), ("Featherstone", "Dropped rows")])
def test_another_solver_is_watched_and_what_is_not_checked_is_said(solver, unchecked, tmp_path):
    program = Program(arm(), solver=solver).run(0.2, swing)
    assert program.watch.health.ok
    assert unchecked in program.watch.health.notes[0]
    program.run(0.1, lambda p: p.pd(p.swing(), p.only(4, 400), p.only(0.1, 8), 200))
    assert "explicit PD" in only_finding(program, "runaway", 0.2).cause
    assert f"on Steel, in place of Solver{solver}, reproduces" in run_again(program.incident(tmp_path)).sentence
