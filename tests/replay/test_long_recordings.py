"""Keeping some worlds, and recordings that are too large. The limits are made small, so that nothing here is."""

import re
import sys
import tempfile

import newton
import numpy as np
import pytest
import warp as wp
from pytest import approx

import steelviz as sv
from steelviz.player import embed
from steelviz_replay import format as replay_format
from steelviz_replay import reader
from steelviz_replay.recorder import Recorder
from steelviz_solver.search.replays import replay_in
from steelviz_solver.watching.incident import incident_in


def model_of(worlds):
    """In each, a red ball that is sunk as far as its number says, a pendulum, and a particle."""
    builder = newton.ModelBuilder()
    builder.add_ground_plane()
    for world in worlds:
        one = newton.ModelBuilder()
        ball = one.add_body(xform=wp.transform((0, 0, 0.099 - 0.001 * world)), label=f"ball {world}")
        one.add_shape_sphere(ball, radius=0.1, color=(1, 0, 0))
        link = one.add_link(label="link")
        one.add_shape_box(link, hx=0.02, hy=0.02, hz=0.1)
        hinge = one.add_joint_revolute(
            -1, link, axis=(0, 1, 0), parent_xform=wp.transform((1, 0, 1)), limit_upper=2 + world, target_ke=5
        )
        one.add_articulation([hinge])
        one.joint_q[-1] = one.joint_target_q[-1] = 0.1 * world
        one.add_particle((world, 1, 1), (0, 0, 0), 1)
        builder.add_world(one)
    return builder.finalize()


def recorded(model, by, *, moves_joints=True, **options):
    recorder, viewer = Recorder(**options), sv.ReplayViewer(**options)
    take, state, pipeline = recorder.variant("run", model), model.state(), newton.CollisionPipeline(model)
    contacts = pipeline.contacts()
    viewer.set_model(model)
    for frame in range(3):
        angles = model.joint_q.numpy().copy()
        angles[7::8] += 0.2 * frame
        newton.eval_fk(model, wp.array(angles), model.joint_qd, state)
        if moves_joints:
            state.joint_q.assign(angles)
        pipeline.collide(state, contacts)
        awake = np.array([name != "ball 3" for name in model.body_label])
        take.frame(state, awake, state.particle_q, contacts=contacts, control=model.control())
        viewer.begin_frame(frame / 30)
        viewer.log_state(state)
        viewer.log_contacts(contacts, state)
        viewer.end_frame()
    return {"recorder": recorder, "viewer": viewer}[by].replay().variants[0]


@pytest.mark.slow
@pytest.mark.parametrize(("by", "moves_joints"), [("recorder", True), ("viewer", False)])
def test_some_worlds_record_as_a_model_that_has_only_those(by, moves_joints):
    some = recorded(model_of(range(5)), by, moves_joints=moves_joints, worlds=[3, 1])
    alone = recorded(model_of([1, 3]), by, moves_joints=moves_joints)
    unlike = {"notes", "wall_s"}
    assert some.model_dump(exclude=unlike) == alone.model_dump(exclude=unlike)
    assert some.joints.positions[-1] == approx([0.5, 0.7], abs=1e-5)
    assert (some.frame_states.contact_counts, bool(some.visuals)) == ([2, 2, 2], True)
    assert "Only 2 of the program's 5 worlds were recorded: those numbered 1, 3" in some.notes[0]


def test_a_count_keeps_the_first_worlds_and_bad_choices_are_refused():
    model = model_of(range(3))
    for count, worlds in ((2, [0, 0, 1, 1]), (9, [0, 0, 1, 1, 2, 2])):
        assert Recorder(worlds=count).variant("run", model).finished().body_worlds == worlds
    for bad in (0, True, 1.5, [], [-1], "all"):
        with pytest.raises(sv.SteelvizError, match="how many to keep, or a list"):
            Recorder(worlds=bad)
    with pytest.raises(sv.SteelvizError, match="last world is 2"):
        Recorder(worlds=[3]).variant("run", model)


@pytest.fixture
def small_limits(monkeypatch):
    for module in (replay_format, reader, embed):
        monkeypatch.setattr(module, "MAX_MEGABYTES", 1)
    for module in (replay_format, reader):
        monkeypatch.setattr(module, "MAX_OWN_MEGABYTES", 2)


@pytest.fixture(scope="module")
def crowd():
    """Its frame takes 100 × 7 numbers, and so about 280 frames fill a megabyte."""
    one, builder = newton.ModelBuilder(), newton.ModelBuilder()
    one.add_shape_sphere(one.add_body(), radius=0.1)
    builder.replicate(one, 100)
    return builder.finalize()


def test_a_recording_that_is_too_large_for_a_browser_warns_at_its_first_frame_and_opens_whole(
    crowd, small_limits, tmp_path
):
    recorder, state = Recorder(), crowd.state()
    take, frames = recorder.variant("run", crowd), recorder.frames(13)
    with pytest.warns(UserWarning, match=r"its 100 worlds with Recorder\(worlds=") as said:
        take.frame(state)
    for _ in range(frames - 1):
        take.frame(state)
    recorder.save(path := tmp_path / "long.json")
    foreseen = int(re.search(r"After (\d+) frames", str(said[0].message))[1])
    assert path.stat().st_size / 2**20 == approx(frames / foreseen, rel=0.1)
    assert path.stat().st_size > 2**20
    assert sv.load(path).variants[0].frames == replay_in(path).variants[0].frames == frames
    assert incident_in(path) is None
    with pytest.raises(sv.SteelvizError, match="a browser opens only 1"):
        sv.export(path, tmp_path / "page.html")


def test_one_that_would_not_open_is_saved_at_a_lower_frame_rate(crowd, small_limits, tmp_path):
    viewer, state = sv.ReplayViewer(tmp_path / "long.json", seconds=20), crowd.state()
    viewer.set_model(crowd)

    def show(frames):
        for frame in frames:
            viewer.begin_frame(frame / 30)
            viewer.log_state(state)
            viewer.log_scalar("clock", frame / 30)
            viewer.end_frame()

    with pytest.warns(UserWarning, match=r"ReplayViewer\(worlds="):
        show(range(2))
    show(range(2, 601))
    with pytest.raises(sv.SteelvizError, match="past the limit of 2 MB"):
        viewer.replay().save(tmp_path / "whole.json")
    with pytest.warns(UserWarning, match="only one frame in 2"):
        viewer.close()
    (variant,) = sv.load(tmp_path / "long.json").variants
    assert (variant.fps, variant.frames, "one frame in 2" in variant.notes[-1]) == (15, 301, True)
    assert [row["clock"] for row in variant.metric] == approx(np.arange(301) / 15, abs=1e-4)


def test_an_output_that_cannot_be_written_is_refused_first_or_else_the_recording_is_kept(
    crowd, tmp_path, monkeypatch, capsys
):
    (tmp_path / "file").touch()
    bad = tmp_path / "file" / "out.json"
    with pytest.raises(sv.SteelvizError, match="Cannot write"):
        sv.ReplayViewer(bad)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (recorder := Recorder()).variant("run", crowd).frame(crowd.state())
    with pytest.raises(sv.SteelvizError, match="Cannot write") as refusal:
        recorder.save(bad)
    assert sv.load(re.search(r"The recording is in (.*)\.$", str(refusal.value))[1]).variants[0].frames == 1
    monkeypatch.setattr(sys, "argv", ["drop.py", "--record", str(bad)])
    with pytest.raises(SystemExit, match="2"):
        Recorder()
    assert "Cannot write" in capsys.readouterr().err
