"""Each way to install, in a fresh environment outside the checkout. `make test` runs one, and `make installs` all."""

import contextlib
import json
import os
import re
import shutil
import stat
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support import ROOT, python

pytestmark = pytest.mark.slow

PYTHONS = os.environ.get("STEELVIZ_PYTHONS", "").split() or [sys.executable]
WAYS = ("wheel", "sdist", "git", "git_without_node")
NODE_PROGRAMS = ("node", "nodejs", "npm", "npx")
# Between them, these use each dependency in the ways that old releases have been seen to break.
USES_OF_DEPENDENCIES = (
    "tests/solver/engines/test_lesson_18_scene.py",
    "tests/solver/importers/test_mjcf.py",
    "tests/solver/importers/test_urdf.py",
    "tests/solver/importers/test_usd.py",
    "tests/solver/importers/test_xacro.py",
    "tests/solver/scene/test_meshes.py",
    "tests/solver/test_settings_files.py",
    "tests/steelviz/test_explore.py",
    "tests/steelviz/test_export.py",
    "tests/steelviz/test_notebooks.py",
)
ON_A_CLUSTER = "tests/solver/search/test_sweep.py::test_the_command_runs_on_a_dask_cluster"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with the sdist, and the wheel that was made from it."""
    folder = tmp_path_factory.mktemp("dist")
    done = python("-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def path_without_node(links):
    """A folder that has Node may also have git and the shell, so links to the rest stand in for it."""
    links.mkdir()
    folders = [Path(each) for each in os.get_exec_path()]
    with_node = [each for each in folders if any(shutil.which(name, path=each) for name in NODE_PROGRAMS)]
    programs = {program.name: program for folder in reversed(with_node) for program in folder.iterdir()}
    for name, program in programs.items():
        if program.stem not in NODE_PROGRAMS:
            (links / name).symlink_to(program)
    return os.pathsep.join(str(links if each in with_node else each) for each in folders)


class Environment:
    """A user's virtual environment and working folder, with spaces and accents in their paths."""

    def __init__(self, folder, base_python, *, has_node):
        self.prefix, self.work = folder / "my énv", folder / "my wörk"
        self.scripts = self.prefix / ("Scripts" if sys.platform == "win32" else "bin")
        found = shutil.which(base_python)
        assert found, f'There is no {base_python}. Name those that you have: make installs PYTHONS="python3.12"'
        subprocess.run([found, "-m", "venv", self.prefix], check=True)
        self.work.mkdir()
        self.variables = os.environ | {
            "PIP_CONSTRAINT": (ROOT / "constraints.txt").as_uri(),
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),  # Only what is imported gets compiled, and only once.
            "PYTHONIOENCODING": "cp1252",  # What a pipe has on Windows.
        }
        if not has_node:
            self.variables["PATH"] = path_without_node(folder / "links")
            assert not any(shutil.which(name, path=self.variables["PATH"]) for name in NODE_PROGRAMS)

    def run(self, program, *arguments, status=0):
        command = [self.scripts / program, *arguments]
        done = subprocess.run(
            command, cwd=self.work, env=self.variables, capture_output=True, encoding="cp1252", timeout=900
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def install(self, requirement):
        self.run("python", "-m", "pip", "install", "--no-compile", requirement)

    @contextlib.contextmanager
    def read_only(self):
        """Modes do not bind root, so what is there afterwards is compared too."""
        before = self._files()
        modes = {path: path.stat().st_mode for path in self.prefix.rglob("*") if not path.is_symlink()}
        for path, mode in modes.items():
            path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
        try:
            yield
        finally:
            for path, mode in modes.items():
                path.chmod(mode)
        assert self._files() == before

    def _files(self):
        return {path: path.lstat().st_mtime_ns for path in self.prefix.rglob("*")}


def use_as_a_newcomer(env):
    for name in ("solver.py", "replay.py"):
        (env.work / name).write_bytes(b"raise SystemExit('imported the module of a user')")
    with env.read_only():
        env.run("steelviz", "run", "18", "--record", "out.json")
        # With -m, the user's folder comes first on the path, as it does for their scripts and notebooks.
        env.run("python", "-m", "steelviz", "run", "18")
        env.run("python", "-m", "steelviz", "lab", "--write-only")
        assert "steelviz[engines]" in env.run("steelviz", "run", "47", status=2).stderr
        advice = env.run("steelviz", "site", "-o", "site", status=2).stderr
    variants = json.loads((env.work / "out.json").read_bytes())["variants"]
    assert [variant["frames"] for variant in variants] == [46, 46]
    assert b"steelvizNotebook" in (env.work / "steelviz-lab" / "18_depenetration_velocity.ipynb").read_bytes()

    executable, requirement = re.search(r'run: "(.+)" -m pip install "(.+)"', advice).groups()
    assert Path(executable).parent.samefile(env.scripts)
    env.install(requirement)
    with env.read_only():
        assert "WARNING" not in env.run("steelviz", "site", "--no-grids", "-o", "site").stderr
    assert (env.work / "site" / "data" / "18_depenetration_velocity.js").is_file()
    shutil.rmtree(env.prefix)  # It is a gigabyte, and pytest keeps the folders of its last runs.


def test_the_wheel_holds_only_our_packages_and_works_without_node(built, tmp_path):
    (wheel,) = built.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist() if ".dist-info" not in name}
    assert tops == {"steelviz", "steelviz_solver", "steelviz_replay", "replay.py"}
    env = Environment(tmp_path, sys.executable, has_node=False)
    env.install(wheel)
    use_as_a_newcomer(env)


@pytest.mark.installs
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("base_python", PYTHONS, ids=lambda each: Path(each).name)
def test_it_installs(base_python, way, built, tmp_path):
    """git takes the last commit, and the others the working tree."""
    files = {"wheel": next(built.glob("*.whl")), "sdist": next(built.glob("*.tar.gz"))}
    env = Environment(tmp_path, base_python, has_node=way in ("sdist", "git"))
    env.install(files.get(way, f"git+{ROOT.as_uri()}"))
    use_as_a_newcomer(env)


def lowest_versions():
    """Each requirement that a user can install, pinned to its lower bound."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for name, group in project["optional-dependencies"].items() if name != "dev" for each in group]
    requirements = project["dependencies"] + extras
    assert [each for each in requirements if not re.match(r"[\w-]+>=", each)] == [], "Give each a lower bound."
    return [each.replace(">=", "==", 1) for each in requirements]


@pytest.mark.installs
def test_it_works_with_the_lowest_versions_that_it_allows(built, tmp_path):
    """What those need in turn is left to pip, as it is for a user. Old releases have wheels for the oldest Python."""
    env = Environment(tmp_path, PYTHONS[0], has_node=True)
    del env.variables["PIP_CONSTRAINT"]
    (env.work / "lowest.txt").write_text("\n".join([*lowest_versions(), "hypothesis", "pytest"]), "utf-8")
    env.run("python", "-m", "pip", "install", "--no-compile", "--requirement", "lowest.txt", *built.glob("*.whl"))

    assert "--record" in env.run("steelviz", "run", "--help").stdout
    assert "Missing argument" in env.run("steelviz", "run", status=2).stderr
    env.run("steelviz", "run", "18")
    assert "WARNING" not in env.run("steelviz", "site", "--no-grids", "-o", "site").stderr
    # Old releases warn of what their own dependencies have deprecated since, which is no fault of ours.
    pytest_command = ("python", "-m", "pytest", "-p", "no:cacheprovider", "-W", "default")
    env.run(*pytest_command, "-m", "not slow", *(ROOT / each for each in USES_OF_DEPENDENCIES))
    env.run(*pytest_command, ROOT / ON_A_CLUSTER)
    shutil.rmtree(env.prefix)
