"""What programs ordinarily do is no fault, and a watch does not change them."""

import re

import newton
import numpy as np
import pytest
import warp as wp

import steelviz as sv
from tests.solver.watching.programs import BAD, STANCE, Program, arm, boxes, go1, run_again

pytestmark = pytest.mark.slow
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("captured", [True, False])
def test_results_are_the_same_bit_for_bit_also_through_an_incident(captured, device):
    def drive(program):
        program.pd(program.swing(), program.only(4, 400 if program.time > 0.1 else 4), 0.1, 200)

    plain, watched = (
        Program(arm(), captured=captured, watch=watch, device=device).run(0.4, drive) for watch in (False, {})
    )
    assert {each.world for each in watched.watch.health.findings} == {BAD}
    for name in ("joint_q", "joint_qd", "body_q", "body_qd"):
        assert getattr(plain.state, name).numpy().tobytes() == getattr(watched.state, name).numpy().tobytes()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("captured", [True, False])
def test_a_healthy_step_reads_nothing_from_the_device(captured, device, monkeypatch):
    program = Program(boxes(), captured=captured, device=device).run(0.01)
    for holder, name in [(wp.array, "numpy"), (wp, "synchronize_device"), (wp, "synchronize")]:
        monkeypatch.setattr(holder, name, lambda *_: pytest.fail("The watch waited for the device."))
    program.run(0.05)


@pytest.mark.parametrize("device", DEVICES)
def test_a_fault_in_a_graph_is_logged_once_and_written_without_being_asked_for(device, tmp_path, caplog):
    program = Program(arm(), substeps=2, device=device, watch={"output": tmp_path / "incident.json"}).run(0.1)
    (tmp_path / "incident.json").write_text("the user's own")
    program.put(program.control.joint_f, np.nan, (BAD, 0))
    program.run(0.5, lambda _: wp.synchronize_device(device))
    (line,) = caplog.messages
    assert line.startswith("steelviz: non_finite at 0.1 s. In world 5, ")
    program.watch._finish()
    assert "(control.joint_f) on 'shoulder' was NaN" in caplog.messages[1]
    assert (tmp_path / "incident.json").read_text() == "the user's own"
    assert sv.load(tmp_path / "incident-2.json").incident["world"] == BAD


def test_the_kernels_compile_for_cuda(tmp_path):
    """That takes no GPU."""
    from steelviz_solver.watching.device import after_step, before_step, keeping

    if not wp.get_cuda_supported_archs():
        pytest.skip("this build of Warp has no CUDA compiler")
    for module in (before_step, after_step, keeping):
        wp.compile_aot_module(module, arch=90, module_dir=tmp_path, use_ptx=True)
    assert len(list(tmp_path.glob("*.ptx"))) == 3


@pytest.mark.parametrize("solver", ["Steel", "XPBD"])
def test_resets_teleports_throws_and_long_falls_are_no_faults(solver):
    random = np.random.default_rng(0)

    def teleport(program):
        if program.frames % 20 == 0:
            turn, place = random.normal(size=4), [*random.uniform(-50, 50, 2), random.uniform(0.2, 6)]
            throw = random.normal(size=6) * random.choice([0, 3, 20]) * [1, 1, 0, 1, 1, 1]
            program.reset(random.integers(8), [*place, *turn / np.linalg.norm(turn)], throw)

    assert Program(boxes(), substeps=2, solver=solver).run(4, teleport).watch.health.findings == ()


def test_random_targets_at_every_step_and_random_masses_are_no_faults():
    random, program = np.random.default_rng(0), Program(arm(target_ke=200, target_kd=2), 32)
    program.scale_masses(random.uniform(0.5, 2, (32, 2)))
    program.run(2, lambda p: p.put(p.control.joint_target_q, random.normal(0, 0.3, (32, 2))))
    assert np.abs(program.get(program.state.joint_qd)).max() > 10
    assert program.watch.health.findings == ()


def test_a_rotor_that_is_told_to_spin_fast_in_one_world_is_no_fault():
    rotor = newton.ModelBuilder()
    disc = rotor.add_link()
    rotor.add_shape_cylinder(disc, radius=0.1, half_height=0.005)
    rotor.add_articulation(
        [rotor.add_joint_revolute(-1, disc, axis=(0, 0, 1), parent_xform=wp.transform((0, 0, 1)), target_kd=1)]
    )
    program = Program(rotor).run(0.1)
    program.run(0.3, lambda p: p.put(p.control.joint_target_qd, 900, BAD))
    assert program.get(program.state.joint_qd)[BAD] > 800
    assert program.watch.health.findings == ()


def test_a_kinematic_body_that_all_worlds_share_is_an_input_and_goes_into_the_scene(tmp_path):
    def add_platform(builder):
        platform = builder.add_body(xform=wp.transform((0, 0, -0.05)), is_kinematic=True, label="platform")
        builder.add_shape_box(platform, hx=1, hy=1, hz=0.05)

    def lift(program):
        q, qd = program.state.joint_q.numpy().copy(), program.state.joint_qd.numpy().copy()
        q[2], qd[2] = 0.5 * program.time - 0.05, 0.5
        program.state.joint_q.assign(q), program.state.joint_qd.assign(qd)
        newton.eval_fk(program.model, program.state.joint_q, program.state.joint_qd, program.state)

    program = Program(boxes(), 4, scenery=add_platform).run(0.3, lift)
    assert program.watch.health.findings == ()
    run = sv.simulate(program.watch.save(tmp_path / "world.json", world=2), seconds=0.3)
    assert run.names == ("platform", "box0")
    assert run.position("box0")[-1] == pytest.approx(program.state.body_q.numpy()[3, :3], abs=0.004)
    assert run.position("box0")[-1, 2] > 0.24


def test_a_healthy_worlds_last_steps_run_again_as_they_were(tmp_path):
    program = Program(arm(target_ke=20, target_kd=0.5), substeps=4, iterations=20, watch={"steps": 64})
    program.run(
        1, lambda p: (p.put(p.control.joint_target_q, p.swing()), p.put(p.control.joint_f, 0.3 * p.swing()[::-1]))
    )
    run = sv.simulate(program.watch.save(tmp_path / "world.json", world=3), seconds=63 / 200)
    assert (run.settings.dt, run.settings.iterations) == (1 / 200, 20)
    ends = [run.joint_position(name)[-1] for name in ("shoulder", "elbow")]
    assert ends == pytest.approx(program.get(program.state.joint_q)[3], abs=1e-5)


def test_how_often_the_program_collides_becomes_a_setting(tmp_path):
    program = Program(boxes(), substeps=4, collide_each=False, watch={"steps": 16}).run(0.2)
    incident = program.incident(tmp_path)
    assert (incident.scene().settings.collision_interval, incident.seconds) == (4, pytest.approx(12 / 200))


class Training:
    """A policy that knows nothing yet, at 50 Hz, with resets after a fall, random start poses and pushes."""

    def __init__(self, worlds, *, explicit):
        limits = {"enable_joint_limits": True, "joint_limit_activation_gap": 0.5}
        self.program = Program(go1() if explicit else go1(35, 0.5), worlds, substeps=1 if explicit else 4, **limits)
        self._random, self._explicit, self.kd = np.random.default_rng(0), explicit, 0.5
        self.program.scale_masses(self._random.uniform(0.7, 1.4, (worlds, 13)))

    def __call__(self, program, reset_share=0.02):
        random, worlds = self._random, program.worlds
        if program.frames * program.substeps % 4 == 0:
            self._targets = STANCE + 0.4 * random.normal(size=(worlds, 12))
            done = np.flatnonzero(
                (program.get(program.state.joint_q)[:, 2] < 0.12) | (random.random(worlds) < reset_share)
            )
            q = program.get(program.model.joint_q)[done]
            q[:, :3] += random.uniform((-20, -20, 0.03), (20, 20, 0.15), (len(done), 3))
            program.reset(done, q, random.uniform(-0.5, 0.5, (len(done), 18)))
        if self._explicit:
            program.pd(self._targets, 35, self.kd, 23.7)
        else:
            program.put(program.control.joint_target_q, self._targets, np.s_[:, 7:])


def test_go1s_in_training_give_no_false_alarm_and_a_reset_into_the_ground_is_found(tmp_path):
    training = Training(12, explicit=False)
    program = training.program.run(1.2, training)
    assert program.watch.health.findings == ()
    program.reset(BAD, program.get(program.model.joint_q)[BAD] - 0.2 * (np.arange(19) == 2))
    (finding, *_) = program.run(0.1).watch.health.findings
    assert (finding.symptom, finding.world, finding.body[3:]) == ("start_overlap", BAD, "calf")
    assert run_again(program.incident(tmp_path)).reproduced


def test_a_go1_whose_explicit_damping_is_raised_is_found_and_cured_by_a_shorter_step(tmp_path):
    training = Training(6, explicit=True)
    program = training.program.run(0.3, training)
    assert program.watch.health.findings == ()
    training.kd = program.only(0.5, 8)
    (finding,) = program.run(0.5, lambda p: training(p, reset_share=0)).watch.health.findings
    assert (finding.world, finding.symptom) == (BAD, "jitter")
    assert float(re.search("a kd of about ([0-9.]+),", finding.cause)[1]) == pytest.approx(8, rel=0.1)
    incident = program.incident(tmp_path)
    assert run_again(incident).reproduced
    assert not run_again(incident, dt=1 / 2000).reproduced
