"""What is kept of a user's own Newton program: its joints, contacts and worlds, and the moment when it blew up."""

import json

import newton
import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from benchmarks.plain_newton import SIZE, boxes_builder
from steelviz_replay.reader import parse_replay
from steelviz_replay.recorder import Recorder
from tests.support import G

DT, BAD, FAULT_STEP = 1 / 200, 2, 20


def pendulums(worlds=4):
    arm = newton.ModelBuilder()
    link = arm.add_link(label="link")
    arm.add_shape_capsule(link, radius=0.02, half_height=0.12)
    frames = {"parent_xform": wp.transform((0, 0, 1)), "child_xform": wp.transform((0, 0, 0.15))}
    hinge = arm.add_joint_revolute(-1, link, axis=(0, 1, 0), label="hinge", limit_lower=-2, limit_upper=3, **frames)
    arm.add_articulation([hinge])
    arm.joint_q[0] = 0.5
    builder = newton.ModelBuilder()
    builder.add_ground_plane()
    builder.replicate(arm, worlds)
    return builder.finalize()


def swinging(model, fault=None, solver=newton.solvers.SolverSteel, steps=60):
    """Each step's state, under an explicit PD. From `FAULT_STEP` on, one world's is too stiff, or gives NaN."""
    solver, now, after, control = solver(model), model.state(), model.state(), model.control()
    newton.eval_fk(model, now.joint_q, now.joint_qd, now)
    for step in range(steps):
        yield now
        gains = np.ones(model.world_count)
        gains[BAD % len(gains)] = {"gain": 400, "nan": np.nan}[fault] if fault and step >= FAULT_STEP else 1
        torques = np.clip(gains * (-now.joint_q.numpy() - 0.05 * now.joint_qd.numpy()), -1000, 1000)
        control.joint_f.assign(torques.astype(np.float32))
        solver.step(now, after, control, None, DT)
        now, after = after, now


def by_recorder(model, states, _folder):
    recorder = Recorder(fps=1 / DT)
    take = recorder.variant("run", model)
    for state in states:
        take.frame(state)
    return recorder.replay()


def shown_to(viewer, model, states):
    viewer.set_model(model)
    for step, state in enumerate(states):
        viewer.begin_frame(step * DT)
        viewer.log_state(state)
        viewer.end_frame()
    return viewer


def by_viewer(model, states, _folder):
    return shown_to(sv.ReplayViewer(), model, states).replay()


def by_newtons_file(model, states, folder, name="newton.json"):
    shown_to(newton.viewer.ViewerFile(str(folder / name)), model, states).close()
    return sv.load(folder / name)


WAYS = pytest.mark.parametrize("record", [by_recorder, by_viewer, by_newtons_file])


@pytest.mark.slow
@WAYS
def test_joints_and_worlds_are_kept(record, tmp_path):
    model = pendulums()
    logged = np.array([(state.joint_q.numpy().copy(), state.joint_qd.numpy().copy()) for state in swinging(model)])
    (variant,) = sv.load(record(model, swinging(model), tmp_path).save(tmp_path / "ours.json")).variants
    joints = variant.joints
    assert (variant.fps, variant.body_worlds, variant.events) == (200, [0, 1, 2, 3], [])
    assert (joints.names, joints.bodies, joints.limits[0].tolist()) == (["hinge"] * 4, [0, 1, 2, 3], [-2, 3])
    assert np.array_equal(np.stack([joints.positions, joints.velocities], axis=1), logged)


@pytest.mark.slow
@WAYS
@pytest.mark.parametrize(("fault", "words"), [("nan", "'link' is no longer finite"), ("gain", "'hinge' runs away")])
def test_a_blow_up_is_marked_in_its_world(record, fault, words, tmp_path):
    model = pendulums()
    event, *others = record(model, swinging(model, fault), tmp_path).variants[0].events
    assert (event.world, event.body, event.fault, others) == (BAD, BAD, True, [])
    assert FAULT_STEP * DT < event.time <= (FAULT_STEP + 3) * DT
    assert event.label.startswith(f"World {BAD} blew up: {words}")


@pytest.mark.slow
def test_a_lone_joint_that_chatters_is_marked_and_a_fast_wheel_is_not(capsys):
    model = pendulums(worlds=1)
    recorder = Recorder(fps=1 / DT)
    unstable, wheel, state = recorder.variant("unstable", model), recorder.variant("wheel", model), model.state()
    for each in swinging(model, "gain"):
        unstable.frame(each)
    for speed in (0, 0, 900, 900, -900, -900):
        state.joint_qd.fill_(speed)
        wheel.frame(state)
    assert [[event.joint for event in each.events] for each in recorder.save().variants] == [["hinge"], []]
    assert "The run blew up: 'hinge' runs away" in capsys.readouterr().out


@pytest.mark.slow
def test_joints_follow_the_bodies_under_a_solver_that_moves_only_those():
    model = pendulums(worlds=1)
    (variant,) = by_recorder(model, swinging(model, solver=newton.solvers.SolverXPBD, steps=20), None).variants
    angles = 2 * np.arctan2(variant.poses[:, 0, 4], variant.poses[:, 0, 6])
    assert angles[-1] < 0.4
    assert variant.joints.positions[:, 0] == approx(angles, abs=1e-3)


@pytest.mark.parametrize("has_forces", [True, False])
def test_the_contacts_under_a_box_carry_its_weight(has_forces):
    model = boxes_builder([(0, 0, SIZE[2] / 2), (1, 0, SIZE[2] / 2 + 0.08)]).finalize()
    pipeline, solver = newton.CollisionPipeline(model), newton.solvers.SolverSteel(model, iterations=100)
    contacts, now, after = pipeline.contacts(), model.state(), model.state()
    observables = solver.observables({"contact_f"}, contacts=contacts)
    offered = {"observables": observables} if has_forces else {}
    recorder, viewer = Recorder(fps=1 / DT), sv.ReplayViewer()
    take = recorder.variant("run", model)
    viewer.set_model(model)
    for step in range(5):
        pipeline.collide(now, contacts)
        solver.step(now, after, None, contacts, DT, observables=observables)
        now, after = after, now
        take.frame(now, contacts=contacts, **offered)
        viewer.begin_frame(step * DT)
        viewer.log_state(now)
        viewer.log_contacts(contacts, now, **offered)
        viewer.end_frame()
    weight = model.body_mass.numpy()[0] * G if has_forces else np.nan
    for replay in (recorder.replay(), viewer.replay()):
        states = parse_replay(replay.to_json(), "saved").variants[0].frame_states
        last = states.contact_table()[-states.contact_counts[-1] :]
        assert last[:, 9].tolist() == [0] * 4  # The second box is near the ground, and does not touch it.
        assert last[:, 2] == approx(0, abs=1e-4)
        assert (last[:, 8].sum(), states.body_table(2)[-1, 0, 15]) == approx((weight, weight), rel=1e-3, nan_ok=True)


def test_a_number_called_contacts_is_still_a_metric():
    model, recorder = pendulums(), Recorder()
    recorder.variant("run", model).frame(model.state(), contacts=3, observables=1)
    (variant,) = recorder.replay().variants
    assert (variant.metric, variant.frame_states) == ([{"contacts": 3, "observables": 1}], None)


@pytest.mark.slow
def test_newtons_binary_file_with_a_mesh_and_a_given_rate(tmp_path):
    pytest.importorskip("cbor2")
    builder = boxes_builder([(0, 0, 1)])
    builder.add_shape_mesh(
        0, mesh=newton.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3])
    )
    model = builder.finalize()
    (variant,) = by_newtons_file(model, [model.state()] * 3, tmp_path, "still.bin").variants
    assert (variant.frames, variant.fps, len(variant.shapes[-1].v)) == (3, 60, 12)
    assert "60 frames a second were assumed" in variant.notes[0]
    (variant,) = sv.load(tmp_path / "still.bin", fps=25).variants
    assert (variant.fps, variant.notes) == (25, [])


def test_a_damaged_file_of_newtons_names_the_cause(tmp_path, cli):
    (tmp_path / "odd.json").write_text(json.dumps({"model": 1, "states": []}))
    (tmp_path / "odd.bin").write_bytes(b"\xa2\x01")
    for name in ("odd.json", "odd.bin"):
        result = cli("view", name, "-o", "page.html")
        assert (result.status, "cannot be read as a recording of Newton's ViewerFile" in result.err) == (2, True)
