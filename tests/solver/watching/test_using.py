"""The public ways in: `watch`, its command, and what takes an incident."""

import json
import signal
import textwrap

import newton
import numpy as np
import pytest
import warp as wp

import steelviz as sv
from steelviz_solver.watching.incident import incident_in
from tests.solver.watching.programs import BAD, Program, arm, boxes
from tests.support import SAMPLES, one_box, python

pytestmark = pytest.mark.slow
SAVED = SAMPLES / "incident_format_1.json"

SCRIPT = """
import os, signal, sys
import newton, numpy as np, warp as wp
from warp import capture_launch
wp.config.log_level = wp.LOG_WARNING
wp.set_device("cpu")
box = newton.ModelBuilder()
box.add_shape_box(box.add_body(label="crate"))
builder = newton.ModelBuilder()
builder.replicate(box, 4)
model = builder.finalize()
solver, states = newton.solvers.SolverSteel(model), (model.state(), model.state())
with wp.ScopedCapture() as capture:
    solver.step(*states, None, None, 0.01)
    solver.step(*states[::-1], None, None, dt=0.01)
capture_launch(capture.graph)
print(__name__, sys.argv[1:], states[0].joint_q.numpy().tobytes().hex(), flush=True)
if "nan" in sys.argv:
    states[0].body_f[2:3].fill_(np.nan)
capture_launch(capture.graph)
"""


def watched(tmp_path, ending, *arguments):
    (tmp_path / "train.py").write_text(SCRIPT + textwrap.dedent(ending))
    return python("-m", "steelviz", "watch", *arguments, cwd=tmp_path)


def test_a_scripts_output_errors_and_status_are_its_own(tmp_path):
    ending = "def fail():\n    raise ValueError('its own')\nfail()"
    ours = watched(tmp_path, ending, "train.py", "-o", "--help")
    own = python("train.py", "-o", "--help", cwd=tmp_path)
    assert (ours.returncode, ours.stdout, ours.stderr) == (own.returncode, own.stdout, own.stderr)
    assert "its own" in own.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["train.py"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("", 1),
        ("os._exit(7)", 7),
        ("raise KeyboardInterrupt", 130),
        ("signal.raise_signal(signal.SIGTERM)", -signal.SIGTERM),
    ],
)
def test_the_incident_is_written_however_the_script_ends(ending, status, tmp_path):
    (tmp_path / "out.json").write_text("from the run before")
    done = watched(tmp_path, ending, "-o", "out.json", "train.py", "nan")
    assert done.returncode == status
    assert done.stderr.count("steelviz: non_finite at 0.02 s. In world 2, 'crate'") == 1
    assert ("(state.body_f) on 'crate' was NaN" in done.stderr) == ("_exit" not in ending)
    assert incident_in(tmp_path / "out.json").world == 2
    assert sv.load(tmp_path / "out.json").script == "train.py"


def test_a_healthy_script_ends_with_0_and_is_told_what_was_not_checked(tmp_path):
    done = watched(tmp_path, "sys.exit()", "train.py")
    assert done.returncode == 0
    assert "Overlaps and ejection are not checked, because no step was given contacts." in done.stderr


def test_the_command_refuses_bad_input_before_it_runs_anything(cli, tmp_path):
    assert "There is no script absent.py" in cli("watch", "absent.py").err
    (tmp_path / "train.py").write_text("raise SystemExit(9)")
    done = cli("watch", "-o", "incident.txt", "train.py")
    assert (done.status, "ends in .json" in done.err) == (2, True)


def test_bad_calls_are_refused_with_the_way_out(tmp_path):
    program = Program(arm(), watch=False, captured=False)
    with pytest.raises(sv.SteelvizError, match="takes a Newton solver"):
        sv.watch(program.model)
    with pytest.raises(sv.SteelvizError, match="steps must be a whole number"):
        sv.watch(program.solver, steps=2)
    with pytest.raises(sv.SteelvizError, match="Give megabytes=1 or more"):
        sv.watch(program.solver, megabytes=0.01)
    with wp.ScopedCapture(), pytest.raises(sv.SteelvizError, match="before the capture"):
        sv.watch(program.solver)
    watch = sv.watch(program.solver, None)
    assert sv.watch(program.solver) is watch
    assert "No step has been watched" in watch.health.notes[0]
    with pytest.raises(sv.SteelvizError, match="nothing to save"):
        watch.save(tmp_path / "early.json")
    with pytest.raises(sv.SteelvizError, match="from 0 to 7; got 8"):
        watch.save(tmp_path / "far.json", world=8)
    with pytest.raises(TypeError, match=r"SolverSteel\.step\(\) missing"):
        program.solver.step(program.state)


def test_its_memory_is_within_what_was_asked_for():
    watch = Program(boxes(), 64, captured=False, watch={"megabytes": 1}).watch
    assert 0.95 * 2**20 < watch.bytes <= 2**20
    assert 8 <= watch.steps < 255


def test_a_file_that_cannot_be_written_does_not_stop_the_program(tmp_path, caplog):
    (tmp_path / "file").touch()
    program = Program(arm(), watch={"output": tmp_path / "file" / "incident.json"})
    program.run(0.02, lambda p: p.put(p.control.joint_f, np.nan, (BAD, 0))).watch._finish()
    assert "Cannot write" in caplog.text
    assert program.watch.health.symptoms == ["non_finite"]


def test_a_world_that_no_scene_can_hold_still_plays(tmp_path):
    tethered = newton.ModelBuilder()
    ball = tethered.add_link()
    tethered.add_shape_sphere(ball, radius=0.1)
    tethered.add_articulation([tethered.add_joint_distance(-1, ball, label="tether")])
    program = Program(tethered, scenery=lambda _: None).run(0.02, lambda p: p.put(p.state.body_f, np.nan, (BAD, 0)))
    incident = program.incident(tmp_path)
    assert (incident.has_scene, incident.replay.variants[0].frames) == (False, 5)
    assert "DISTANCE joint 'tether'" in incident.replay.variants[0].notes[1]
    with pytest.raises(sv.SteelvizError, match="plays, but holds no scene"):
        sv.simulate(tmp_path / "incident.json")


def test_an_incident_of_the_first_format_opens_and_runs_again():
    incident = incident_in(SAVED)
    assert [(each.symptom, each.world, each.joint, each.time) for each in incident.findings] == [
        ("runaway", 37, "lower_joint", 1.01)
    ]
    assert sv.Scene.load(SAVED).settings.dt == 1 / 200
    assert incident.reproduced_by(sv.simulate(sv.load(SAVED), seconds=incident.seconds)).sentence == (
        "Running it again reproduces the fault: 'lower_joint' reaches 366 rad/s at 0.01 s of the run, and the program "
        "had it at 0.01 s."
    )


def test_sweep_takes_an_incident():
    fastest = {"fastest": lambda run: np.abs(run.joint_velocity("lower_joint")).max()}
    table = sv.sweep(SAVED, {"dt": [1 / 200, 1 / 10_000]}, seconds=0.05, metrics=fastest, workers=1).table()
    assert table[0]["fastest"] > 300 > 100 > table[1]["fastest"]


def test_explore_takes_an_incident():
    lab = sv.explore(SAVED, "dt", kd_scale=[1, 0.02], kp_scale=0.1, seconds=0.05)
    assert np.abs(lab.run.joint_velocity("lower_joint")).max() > 300
    lab.controls["kd_scale"].value = 0.02
    assert np.abs(lab.run.joint_velocity("lower_joint")).max() < 100
    lab.close()


def test_crosscheck_takes_an_incident_or_a_scene(tmp_path):
    program = Program(boxes(), friction_anchor_beta=0).run(0.05)
    program.reset(BAD, [0, 0, 0.03, 0, 0, 0, 1])
    check = sv.crosscheck(program.run(0.3).watch.save(tmp_path / "incident.json"))
    assert (check.agrees, check.body, check.unexplained_at, check.settings) == (False, "box0", None, {})
    assert [cause.partition(":")[0] for cause in check.causes] == ["contacts"]
    assert check.run.time[-1] == pytest.approx(49 / 200)
    assert any("no counterpart of 'friction_anchor_beta'" in note for note in check.notes)
    assert sv.crosscheck(one_box(ground=False), seconds=0.3).agrees


def test_what_is_no_incident_or_is_damaged_is_told_apart(tmp_path):
    replay = SAMPLES / "overlap.json"
    assert [
        incident_in(each) for each in (replay, sv.load(replay), one_box().save(tmp_path / "s.json"), one_box())
    ] == [None] * 4
    with pytest.raises(sv.SteelvizError, match="only an incident holds a scene"):
        sv.simulate(sv.load(replay))
    damaged = json.loads(SAVED.read_text())
    del damaged["incident"]["seconds"]
    (tmp_path / "damaged.json").write_text(json.dumps(damaged))
    with pytest.raises(sv.SteelvizError, match="in 'incident', 'seconds' is missing"):
        incident_in(tmp_path / "damaged.json")
