"""What is done with a fit: its file, `sysid=`, its plot, a notebook and the command."""

import json

import matplotlib
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot
from pytest import approx

import steelviz as sv
from steelviz.notebook import display
from steelviz_solver.scene.base import contents_of
from steelviz_solver.spec.measures import mass_of
from tests.solver.fit.logs import TRUE, arm, mujoco_log, scene_of, written
from tests.support import SAMPLES

SAVED = SAMPLES / "fit_format_1.json"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    scene, log = scene_of(arm()), written(tmp_path_factory.mktemp("fit") / "log.csv", mujoco_log(TRUE, seconds=1))
    before, result = scene.to_dict(), sv.fit(scene, log, ["damping", "armature"])
    assert scene.to_dict() == before
    return result


def test_a_saved_fit_gives_a_robot_of_any_name_its_values():
    scene = sv.Scene({"dt": 0.01})
    scene.add_robot("left", arm(), kp=9, sysid=SAVED)
    elbow, fore = contents_of(scene).axis("left/elbow")[1], contents_of(scene).body("left/fore")
    assert (elbow.damping, elbow.friction, elbow.kp, mass_of(fore)) == approx((0.08, 0.04, 9, 1.5), rel=0.01)
    assert scene.settings.enable_joint_friction
    assert "fitted at dt=0.004, and the scene has dt=0.01" in scene.summary()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ('"arm/elbow"', '"arm/wrist"', "does not suit this file.*'wrist'"),
        ('"value": 0', '"value": -0', "elbow.damping: value"),
        ('"format"', "format", "is neither"),
    ],
)
def test_a_file_that_is_no_fit_of_this_robot_is_refused_and_adds_nothing(tmp_path, old, new, cause):
    (tmp_path / "fit.json").write_text(SAVED.read_text("utf-8").replace(old, new), "utf-8")
    scene = sv.Scene()
    with pytest.raises(sv.SteelvizError, match=cause):
        scene.add_robot("arm", arm(), sysid=tmp_path / "fit.json")
    assert scene.names == ()


@pytest.mark.slow
def test_the_result_and_its_file_give_the_fitted_scene(fitted, tmp_path):
    for sysid in (fitted, fitted.save(tmp_path / "fit.json")):
        assert scene_of(arm(), sysid=sysid).to_dict() == fitted.scene.to_dict() != scene_of(arm()).to_dict()


@pytest.mark.slow
def test_the_plot_has_the_log_the_fit_and_the_run_before(fitted):
    matplotlib.use("agg")
    figure, logged = sv.plot(fitted, "elbow"), mujoco_log(TRUE, seconds=1)["elbow"]
    pyplot.close(figure)
    lines = {line.get_label(): line.get_ydata() for line in figure.axes[0].get_lines()}
    assert (lines["log"], lines["fit"]) == (approx(logged), approx(logged, abs=1e-4))
    assert lines["before the fit"] == approx(mujoco_log({}, seconds=1)["elbow"], abs=1e-2)
    with pytest.raises(sv.SteelvizError, match="Did you mean 'elbow'"):
        sv.plot(fitted, "elbo")


@pytest.mark.slow
def test_a_notebook_shows_the_table_and_the_plot(fitted, monkeypatch):
    matplotlib.use("agg")
    shell = InteractiveShell.instance()
    try:
        monkeypatch.setattr(display, "notebook_shell", lambda: shell)
        display.register_formatters()
        with capture_output() as shown:
            shell.display_formatter.format(fitted)
    finally:
        InteractiveShell.clear_instance()
    table, picture, _ = (output.data for output in shown.outputs)
    assert "<td>elbow.damping</td><td>0.08</td>" in table["text/html"]
    assert "image/png" in picture


@pytest.mark.slow
def test_the_command_prints_saves_and_draws_a_fit(cli, tmp_path):
    matplotlib.use("agg")
    (tmp_path / "arm.xml").write_text(
        arm().replace("<joint", "<freejoint/><body><joint", 1).replace("</body>", "</body></body>", 1)
    )
    written(tmp_path / "log.csv", mujoco_log(TRUE, seconds=1))
    given = ("fit", "arm.xml", "log.csv", "--fixed-base")
    done = cli(*given, "damping,armature=0:1", "--json", "-o", "fit.json", "--plot", "fit.png")
    document = json.loads(done.out)
    assert (done.status, document) == (0, json.loads((tmp_path / "fit.json").read_text("utf-8")))
    assert {name: each["value"] for name, each in document["estimates"].items()} == approx(TRUE, rel=0.002)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
    poor = cli(*given, "elbow.damping")
    assert (poor.status, "does not follow the log" in poor.out) == (1, True)
    for bad, cause in [(("damping", "-o", "log.csv"), "would overwrite"), (("damping=1",), "Bounds are two numbers")]:
        assert ((refused := cli(*given, *bad)).status, cause in refused.err) == (2, True)
