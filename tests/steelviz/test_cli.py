import json
import webbrowser
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import jsonschema
import newton
import pytest

import steelviz as sv
from steelviz.course.catalog import find_lesson
from steelviz.lessons import warmup
from tests.support import LESSON_18, RECORDING_18, ROOT, SCENES, python


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["config-schema"], ["view", RECORDING_18, "-o", "page.html"], ["list"], ["lab", "--write-only"]],
    ids=lambda arguments: arguments[0],
)
def test_light_commands_import_neither_warp_nor_newton(arguments, tmp_path):
    done = python("-X", "importtime", "-m", "steelviz", *arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "steelviz_solver" in imported
    assert imported.isdisjoint({"warp", "newton"})


def test_config_schema_prints_a_schema(cli):
    whole, one = json.loads(cli("config-schema").out), json.loads(cli("config-schema", "nesterov_momentum").out)
    jsonschema.Draft202012Validator.check_schema(whole)
    assert list(whole["properties"]) == list(sv.Settings.declarations())
    assert (one["type"], one["default"], one["devices"]) == ("boolean", False, ["cuda"])


def test_list(cli):
    assert "Impacts and penetration\n  12_restitution" in cli("list").out
    assert {"number": 18, "name": "depenetration_velocity"}.items() <= json.loads(cli("list", "--json").out)[17].items()


@pytest.mark.parametrize("target", ["18", "Depenetration-Velocity", "18_depenetration_velocity", LESSON_18])
def test_run_finds_a_lesson(cli, target):
    done = cli("run", target, "--seconds", "0.5", "--record", "out.json")
    assert done.status == 0
    assert done.out.splitlines()[1].startswith('max 0.2 m/s          {"top_z": 0.2499')
    assert (sv.load("out.json").script, sv.load("out.json").variants[0].frames) == (LESSON_18.name, 16)


def test_run_takes_a_scene_file(cli):
    sv.Scene.load(SCENES / "grasp.xml").save("grasp.json")
    done = [
        cli("run", file, "--seconds", "0.2", "--set", "iterations=64", "--json")
        for file in (SCENES / "grasp.xml", "grasp.json")
    ]
    (imported,), (saved,) = (json.loads(each.out)["variants"] for each in done)
    assert imported["final"] == saved["final"]
    assert (imported["label"], imported["settings"]["dt"], imported["settings"]["iterations"]) == ("grasp", 1 / 60, 64)
    assert "enable_joint_limits is off" in imported["notes"][-1]


def test_set_beats_the_settings_file_which_beats_the_lesson(cli):
    sv.Settings(iterations=5, baumgarte=0.3, max_depenetration_velocity=1).save("s.toml")
    done = cli("run", "18", "--settings", "s.toml", "--set", "iterations=7", "--set", "dt=1/120", "--json")
    variants = json.loads(done.out)["variants"]
    expected = {"iterations": 7, "baumgarte": 0.3, "dt": 1 / 120, "max_depenetration_velocity": 1}
    assert [expected.items() <= variant["settings"].items() for variant in variants] == [True, True]
    assert variants[1]["label"] == "max 0.2 m/s, but max_depenetration_velocity=1.0"


@pytest.mark.filterwarnings("default::steelviz.OverflowWarning")
def test_run_reports_an_overflow(cli):
    done = cli("run", "18", "--seconds", "0.1", "--set", "rigid_contact_max=4")
    assert done.out.count("OVERFLOW") == 2
    assert "Warning: max 0.2 m/s: The contact buffer filled up: rigid_contact_max is 4" in done.err


def test_check_passes_the_lesson(cli):
    done = cli("check", "18", "--json")
    report = json.loads(done.out)
    assert (done.status, report["ok"]) == (0, True)
    measured = {claim["phrase"]: claim["measured"] for claim in report["claims"]}
    assert measured["peaks at 0.809 m"] == pytest.approx(0.809, abs=0.001)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("reaches 10.3 m", "reaches 10.4 m", "FAILED  reaches 10.4 m: measured 10.32, but the text allows 10.4 ± 0.05"),
        ("box reaches 10.3 m", "box reaches 10.35 m", "text does not have this phrase"),
        ('m/s", max_depenetration_velocity=0.2)', 'm/s")', "FAILED  stays at 0.250 m"),
    ],
    ids=["wrong number", "text drifted", "setting without effect"],
)
def test_check_fails_a_lesson_that_is_wrong(cli, old, new, problem):
    Path("mine.py").write_text(LESSON_18.read_text().replace(old, new))
    done = cli("check", "mine.py")
    assert done.status == 1
    assert problem in done.out


def test_view_opens_a_page_in_the_browser(cli, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
    assert cli("view", RECORDING_18).status == 0
    assert "max 0.2 m/s" in Path(url2pathname(urlparse(opened[0]).path)).read_text()


def test_view_never_overwrites_the_replay(cli):
    before = sv.load(RECORDING_18).save("r.json").read_bytes()
    assert cli("view", "r.json", "-o", "./r.json").status == 2
    assert Path("r.json").read_bytes() == before


@pytest.mark.slow
def test_warmup(cli, monkeypatch):
    liquid_steps, step = [], newton.solvers.SolverImplicitMPM.step
    monkeypatch.setattr(newton.solvers.SolverImplicitMPM, "step", lambda *given: liquid_steps.append(step(*given)))
    monkeypatch.setattr(warmup, "all_lessons", lambda: [find_lesson(each) for each in ("01", "02", "18", "52")])
    monkeypatch.setenv("STEELVIZ_THREADS", "2")
    done = cli("warmup", "--device", "cpu")
    assert (done.status, done.out, bool(liquid_steps)) == (0, "", True)
    assert done.err.endswith("kernels are compiled.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "99"], "There is no lesson '99'"),
        (["run", "depenetration"], "Did you mean 'depenetration_velocity'?"),
        (["run", "18", "--set", "baumgart=1"], "Did you mean 'baumgarte'?"),
        (["run", "18", "--set", "nesterov_momentum=on", "--device", "cpu"], "needs a CUDA GPU"),
        (["run", "18", "--settings", "none.toml"], "Cannot read none.toml"),
        (["run", "18", "--engine", "bullet"], "Unknown engine"),
        (["run", "18", "--seconds", "inf"], "limit of"),
        (["run", "18", "--seconds", "0.1", "--record", "."], "it is a folder"),
        (["run", ROOT / "replay" / "replay.py"], "makes 0 lessons"),
        (["run", "none.urdf"], "Cannot read none.urdf"),
        (["run", RECORDING_18], "It is a replay"),
        (["view", "none.json"], "Cannot read none.json"),
        (["view", LESSON_18], "not valid JSON"),
        (["config-schema", "iteration"], "Did you mean 'iterations'?"),
        (["lab", LESSON_18], "is a file"),
        (["lab", "a", "b"], "Give one folder"),
        (["site", "-o", LESSON_18], "is a file"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(cli, arguments, message):
    done = cli(*arguments)
    assert done.status == 2
    assert message in done.err
    assert done.err.startswith("Error: ")
    assert done.err.count("\n") == 1
