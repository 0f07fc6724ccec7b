import hashlib
import json
import shutil
import sys

import newton
import numpy as np
import pytest
import warp as wp

import steelviz as sv
from benchmarks.plain_newton import OVERLAPPING_STACK, boxes_builder
from replay import Recorder
from tests.support import SAMPLES, G, python


@pytest.fixture(scope="module")
def model():
    return boxes_builder(OVERLAPPING_STACK).finalize()


@pytest.mark.slow
def test_a_steel_script_runs_unchanged(tmp_path):
    script = shutil.copy(SAMPLES / "plain_loop.py", tmp_path)
    done = python(script, "--record", "out.json", "--device", "cpu", cwd=tmp_path, env={"NEWTON_COMMIT": "abc"})
    assert done.returncode == 0, done.stderr
    assert 'restitution 0.0  {"height": 0.05}' in done.stdout

    raw, old = (json.loads(path.read_text()) for path in (tmp_path / "out.json", SAMPLES / "shapes.json"))
    assert set(old) <= set(raw)
    assert set(old["variants"][0]) <= set(raw["variants"][0])
    assert (raw["script"], raw["fps"], raw["newton_commit"]) == ("plain_loop.py", 60, "abc")
    assert raw["script_sha256"] == hashlib.sha256((SAMPLES / "plain_loop.py").read_bytes()).hexdigest()

    dead, bouncy = sv.load(tmp_path / "out.json").variants
    assert (bouncy.frames, bouncy.ghost, bouncy.slot, bouncy.scene, dead.ghost) == (61, True, 0, "drop", False)
    assert dead.poses[12, 0, 2] == pytest.approx(0.55 - G * 0.2 * (0.2 + 1 / 240) / 2, abs=1e-5)
    assert bouncy.poses[24:, 0, 2].max() - 0.05 == pytest.approx(0.6**2 * 0.5, rel=0.05)
    assert (dead.settings["baumgarte"], dead.body_names) == (0.2, ["body_0"])


@pytest.mark.parametrize("program", ["/env/bin/pytest", "/env/pytest/__main__.py", "/env/ipykernel_launcher.py"])
def test_another_programs_command_line_is_left_alone(program, monkeypatch):
    monkeypatch.setattr(sys, "argv", [program, "-f", "kernel.json", "--record", "--device", "phone", "-h"])
    assert vars(Recorder().args) == {"record": None, "device": None}


def test_a_script_may_have_flags_of_its_own(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["drop.py", "--de", "3", "--record=a.json"])
    assert vars(Recorder().args) == {"record": "a.json", "device": None}


def test_an_unknown_device_ends_a_script_with_the_choices(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["drop.py", "--device", "tpu"])
    with pytest.raises(SystemExit, match="2"):
        Recorder()
    assert "no device 'tpu' on this machine. It has: 'cpu'" in capsys.readouterr().err


def test_frames_count_the_first():
    assert (Recorder().frames(1.5), Recorder(fps=60).frames(1.0), Recorder(fps=100).frames(0.29)) == (46, 61, 30)


def test_frames_are_copies_and_metrics_are_rounded(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recorder, state = Recorder(), model.state()
    take = recorder.variant("a", model, units={"z": "m"})
    take.frame(state, awake=wp.array([1, 0, 1], dtype=wp.bool), z=np.float32(0.1234567), n=np.int64(3))
    state.body_q.zero_()
    take.frame(state, awake=wp.array([0, 0, 1], dtype=wp.int32), z=float("inf"), n=np.nan)
    (variant,) = recorder.save().variants
    assert variant.metric == [{"z": 0.12346, "n": 3.0}, {"z": None, "n": None}]
    assert (variant.awake, variant.units) == ([[1, 0, 1], [0, 0, 1]], {"z": "m"})
    assert variant.poses[:, 2, 2].tolist() == [np.float32(0.17), 0]
    assert list(tmp_path.iterdir()) == []


def test_dropped_rows_are_marked(model, capsys):
    pipeline = newton.CollisionPipeline(model)
    solver = newton.solvers.SolverSteel(model, free_body_constraint_max=4, warn_constraint_overflow=False)
    state, contacts, recorder = model.state(), pipeline.contacts(), Recorder()
    recorder.variant("before", model).check(solver)
    pipeline.collide(state, contacts)
    solver.step(state, model.state(), None, contacts, 1 / 240)
    recorder.variant("after", model).check(solver)
    capsys.readouterr()
    assert [variant.overflow for variant in recorder.save().variants] == [False, True]
    assert ["OVERFLOW" in line for line in capsys.readouterr().out.splitlines()] == [False, True]


def test_meshes_and_cloth_are_recorded(tmp_path):
    points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
    faces = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
    builder = newton.ModelBuilder()
    builder.add_shape_mesh(-1, mesh=newton.Mesh(points, faces), scale=(0.1, 0.2, 0.3))
    builder.add_shape_sphere(-1, radius=1, cfg=newton.ModelBuilder.ShapeConfig(is_visible=False))
    for point in points[:3]:
        builder.add_particle(wp.vec3(*point), wp.vec3(), mass=1, radius=0.02)
    builder.add_triangle(0, 1, 2)
    model, recorder = builder.finalize(), Recorder()
    state = model.state()
    recorder.variant("cloth", model).frame(state, particles=state.particle_q)
    recorder.save(tmp_path / "cloth.json")
    (variant,) = sv.load(tmp_path / "cloth.json").variants
    (mesh,) = variant.shapes
    assert (mesh.t, mesh.s, mesh.v, mesh.i) == (8, [0.1, 0.2, 0.3], np.ravel(points).tolist(), faces)
    assert (variant.bodies, variant.particles.radius, variant.particles.tris) == (0, 0.02, [0, 1, 2])
    np.testing.assert_array_equal(variant.particles.frames, [points[:3]])


@pytest.mark.parametrize(
    ("second_frame", "message"),
    [({"z": [1, 2]}, "the metric 'z' is"), ({"awake": np.ones(3)}, "awake= differs in frame 1")],
)
def test_a_bad_frame_is_refused_and_the_rest_kept(model, second_frame, message):
    recorder = Recorder()
    take = recorder.variant("a", model)
    take.frame(model.state())
    with pytest.raises(sv.SteelvizError, match=message):
        take.frame(model.state(), **second_frame)
    assert recorder.save().variants[0].frames == 1
