"""`steelviz engines`, `steelviz translate`, `--engine`, and life without the engines."""

import importlib.util
import json

import pytest

import steelviz as sv
from steelviz.course.catalog import find_lesson
from steelviz.lessons import lesson as lesson_module
from steelviz.lessons.lesson import plan_of
from steelviz_solver.core.extras import pip_command
from steelviz_solver.engines.jolt import package as jolt_package
from tests.support import OTHER_ENGINES, ROOT, SAMPLES, SCENES, one_box, python

FILES = SAMPLES / "settings"


@pytest.fixture
def no_engines(monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util,
        "find_spec",
        lambda name, *more: None if name in ("rapier3d", "mujoco") else find_spec(name, *more),
    )
    monkeypatch.delenv("STEELVIZ_JOLT")


def engine_of(cli, *arguments):
    done = cli("run", *arguments, "--seconds", 0.05, "--record", "out.json")
    assert done.status == 0, done.err
    return sv.load("out.json").variants[0].settings


def test_all_engines_are_ready(cli):
    assert [line.split()[:2] for line in cli("engines").out.splitlines()] == [
        [name, "ready"] for name in ("steel", *OTHER_ENGINES)
    ]


@pytest.mark.usefixtures("no_engines")
@pytest.mark.parametrize("engine", OTHER_ENGINES)
def test_a_missing_engine_gets_the_command_that_installs_it(cli, engine):
    command = "steelviz engines --install jolt" if engine == "jolt" else pip_command("steelviz[engines]")
    listed = {each["name"]: each for each in json.loads(cli("engines", "--json").out)}
    assert (listed[engine]["ready"], listed[engine]["install"]) == (False, command)
    done = cli("run", SCENES / "ok_rest.xml", "--engine", engine)
    assert (done.status, command in done.err) == (2, True)
    assert sv.translate({}, "steel", engine).settings.dt == 1 / 240


@pytest.mark.usefixtures("no_engines")
@pytest.mark.parametrize("number", ["47", "48", "49"])
def test_a_lessons_notebook_plays_its_recording_without_the_engines(number, monkeypatch, capsys):
    lesson, shown = find_lesson(number), []
    monkeypatch.setattr(lesson_module, "in_notebook", lambda: True)
    monkeypatch.setattr(lesson_module, "show", shown.append)
    exec(lesson.source, {})
    assert [replay.code_sha256 for replay in shown] == [lesson.code_hash]
    assert "This is the lesson's recording" in capsys.readouterr().out
    plan_of(lesson).first_steps(None)  # As `steelviz warmup` does.


@pytest.mark.slow
@pytest.mark.usefixtures("no_engines")
def test_jolt_installs_into_the_cache_and_runs_from_there(cli, monkeypatch):
    monkeypatch.setattr("steelviz_solver.engines.jolt.process._idle", [])
    done = cli("engines", "--install", "jolt")
    assert f"ready    jolt-physics {jolt_package.VERSION}" in done.out, done.err
    assert [path.name for path in jolt_package.folder().parent.iterdir()] == [jolt_package.folder().name]
    assert sv.simulate(one_box(), seconds=0.1, engine="jolt").position("box")[-1, 2] == pytest.approx(0.05, abs=1e-4)


def test_the_jolt_that_users_get_is_the_one_that_is_tested():
    locked = json.loads((ROOT / "package-lock.json").read_text())["packages"]["node_modules/jolt-physics"]
    assert (locked["version"], locked["integrity"]) == (jolt_package.VERSION, jolt_package.INTEGRITY)


@pytest.mark.parametrize("source", ["rapier", "jolt", "libuipc"])
def test_a_translated_sample_is_a_file_that_run_accepts(cli, source, tmp_path):
    one_box().save("box.json")
    done = cli("translate", FILES / f"{source}.json", "--from", source, "--to", "steel")
    (tmp_path / "piped.json").write_text(done.out)
    assert "no counterpart" in done.err
    assert engine_of(cli, "box.json", "--settings", "piped.json")["dt"] == json.loads(done.out)["dt"]


@pytest.mark.parametrize("target", OTHER_ENGINES)
def test_a_file_for_another_engine_names_it(cli, target):
    sv.Settings(baumgarte=0.1).save("steel.toml")
    one_box().save("box.json")
    report = json.loads(cli("translate", "steel.toml", "--from", "steel", "--to", target, "-o", "x.toml", "--json").out)
    assert [entry["key"] for entry in report["entries"]] == ["baumgarte"]
    for more in ([], ["--engine", target]):
        assert engine_of(cli, "box.json", "--settings", "x.toml", *more).items() >= report["settings"].items()
    assert "and this run is on Steel" in cli("run", "box.json", "--settings", "x.toml", "--engine", "steel").err


@pytest.mark.slow
def test_a_report_prints_where_the_console_lacks_its_characters(tmp_path):
    sv.Settings(baumgarte=0.1).save(tmp_path / "steel.toml")
    arguments = ["translate", "steel.toml", "--from", "steel", "--to", "rapier", "-o", "rapier.toml"]
    done = python("-m", "steelviz", *arguments, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, r"damping ratio \u03b6" in done.stdout) == (0, True), done.stderr


def test_run_takes_an_engines_own_file_and_keys(cli):
    one_box().save("box.json")
    settings = engine_of(
        cli, "box.json", "--engine", "rapier", "--settings", FILES / "rapier.json", "--set", "can_sleep=off"
    )
    assert (settings["contact_softness_damping_ratio"], settings["can_sleep"]) == (5, False)
    assert engine_of(cli, 18, "--engine", "jolt", "--set", "mPenetrationSlop=0.001")["mPenetrationSlop"] == 0.001
    assert engine_of(cli, "box.json", "--engine", "mujoco", "--set", "solref=0.05,0.5")["solref_dampratio"] == 0.5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["translate", FILES / "jolt.json", "--from", "rapier", "--to", "steel"], "jolt.json: Rapier has no setting"),
        (["translate", "nowhere.json", "--from", "jolt", "--to", "steel"], "Cannot read"),
        (["translate", "mine.json", "--from", "steel", "--to", "jolt", "-o", "mine.json"], "would overwrite"),
        (["translate", "mine.json", "--from", "steel", "--to", "jolt", "--up", "x"], "up must be"),
        (["run", 18, "--settings", FILES / "rapier.json"], "Choose the engine 'rapier'"),
        (["run", 43, "--engine", "rapier"], "loop of its own"),
        (["engines", "--install", "bullet"], "Unknown engine"),
        (["config-schema", "baumgarte", "--engine", "jolt"], "Did you mean 'mBaumgarte'"),
    ],
)
def test_bad_input(cli, arguments, message):
    sv.Settings().save("mine.json")
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
