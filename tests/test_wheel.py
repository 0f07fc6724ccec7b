"""The built wheel, in a fresh environment outside the checkout."""

import json
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support import ROOT, python

pytestmark = pytest.mark.slow


def test_the_wheel_works_in_a_folder_with_a_users_solver_and_replay(tmp_path):
    built = python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)  # The sdist, then a wheel from it.
    assert built.returncode == 0, built.stdout + built.stderr
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist() if ".dist-info" not in name}
    assert tops == {"steelviz", "steelviz_solver", "steelviz_replay", "replay.py"}

    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip = ["-m", "pip", "--python", scripts / "python", "install", "--no-compile", "-c", ROOT / "constraints.txt"]
    installed = python(*pip, wheel)
    assert installed.returncode == 0, installed.stderr

    work = tmp_path / "work"
    work.mkdir()
    for name in ("solver.py", "replay.py"):
        (work / name).write_text("raise SystemExit('imported the module of a user')")

    def steelviz(*arguments, command=(scripts / "steelviz",)):
        return subprocess.run([*command, *arguments], cwd=work, capture_output=True, text=True, timeout=900)

    # With -m, the user's folder comes first on the path, as it does for their scripts and notebooks.
    for command in [(scripts / "steelviz",), (scripts / "python", "-m", "steelviz")]:
        for arguments in (["run", "18", "--record", "out.json"], ["lab", "--write-only"]):
            done = steelviz(*arguments, command=command)
            assert done.returncode == 0, done.stderr
    played = steelviz("run", "47")
    assert (played.returncode, "pip install" in played.stderr) == (2, True)  # The extra "engines" is not there.
    assert [variant["frames"] for variant in json.loads((work / "out.json").read_text())["variants"]] == [46, 46]
    assert "steelvizNotebook" in (work / "steelviz-lab" / "18_depenetration_velocity.ipynb").read_text()
    assert 'needs the extra "site"' in steelviz("site", "-o", "site").stderr

    installed = python(*pip, f"{wheel}[site]")
    assert installed.returncode == 0, installed.stderr
    done = steelviz("site", "--no-grids", "-o", "site")
    assert "WARNING" not in done.stderr
    assert (work / "site" / "data" / "18_depenetration_velocity.js").is_file()
