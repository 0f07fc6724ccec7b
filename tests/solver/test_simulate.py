import json
import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warp as wp

import steelviz as sv
from tests.support import one_box, python


def drop(height=0.5):
    return one_box(pos=(0, 0, height))


def test_arguments_beat_settings_which_beat_the_scene(tmp_path):
    scene = one_box(settings={"dt": 0.01, "iterations": 5, "baumgarte": 0.3})
    file = sv.Settings(iterations=6, baumgarte=0.4).save(tmp_path / "s.toml")
    for given in (file, sv.Settings.load(file), {"iterations": 6, "baumgarte": 0.4}):
        used = sv.simulate(scene, given, seconds=0.02, baumgarte=0.5).settings
        assert (used.dt, used.iterations, used.baumgarte, used.relaxation) == (0.01, 6, 0.5, 1.0)


def test_a_relative_value_scales_with_the_scenes_diagonal():
    scene = one_box(pos=(0, 0, 0.03), settings={"max_depenetration_velocity_relative": 0.5})
    turned = (0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8))
    scene.add_box("turned", (0.1, 0.1, 0.1), pos=(1, 0, 0.05), quat_xyzw=turned)
    diagonal = math.hypot(1.05 + 0.05 * math.sqrt(2), 0.1 * math.sqrt(2), 0.12)
    run = sv.simulate(scene, seconds=0.01, iterations=100, contact_gap=7, contact_gap_relative=0.01)
    assert run.settings.contact_gap == pytest.approx(0.01 * diagonal)
    assert run.velocity("box")[1, 2] == pytest.approx(0.5 * diagonal, rel=1e-3)
    assert run.notes == ("Setting 'contact_gap' has no effect, because contact_gap_relative replaces it.",)
    assert sv.simulate(scene, seconds=0.01, max_depenetration_velocity=0.1).settings.max_depenetration_velocity == 0.1


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"sleep_linear_threshold": 0.01}, "enable_sleeping is off"),
        ({"contact_warmstart_decay": 0.5}, "contact_warmstart is off"),
        ({"contact_friction_scale": 2, "enable_friction": False}, "enable_friction is off"),
        ({"enable_joint_limits": True}, "the scene has no joints"),
        ({"restitution_velocity_threshold": 0.1}, "the scene has no restitution"),
    ],
)
def test_an_idle_setting_is_kept_with_a_note(values, reason, caplog):
    key = next(iter(values))
    run = sv.simulate(one_box(), seconds=0.01, **values)
    assert getattr(run.settings, key) == values[key]
    assert list(run.notes) == caplog.messages == [f"Setting {key!r} has no effect, because {reason}."]


def test_settings_that_act_get_no_note():
    run = sv.simulate(one_box(), seconds=0.01, enable_sleeping=True, sleep_linear_threshold=0.01)
    assert run.notes == sv.simulate(one_box(), run.settings.to_dict(defaults=True), seconds=0.01).notes == ()
    assert run.row_watermarks is None


def test_what_newton_warns_of_becomes_a_note():
    (note,) = sv.simulate(one_box(size=(0.001,) * 3), seconds=0.01).notes
    assert re.match("Newton: .*nertia", note)


def test_compare_varies_settings_and_scene_parameters(tmp_path):
    runs = sv.compare(drop, {"low": {}, "high": {"height": np.float64(2), "iterations": 3}}, seconds=0.1, iterations=7)
    assert [(run.position("box")[0, 2], run.settings.iterations) for run in runs.values()] == [(0.5, 7), (2, 3)]
    variants = sv.load(runs.save(tmp_path / "both.json")).variants
    assert [(variant.label, variant.parameters) for variant in variants] == [
        ("low", {"height": 0.5}),
        ("high", {"height": 2}),
    ]


def test_a_saved_run_has_frames_and_every_step_with_names_units_and_settings(tmp_path):
    run = sv.simulate(drop(0.55), seconds=0.5, baumgarte=0.1)  # It lands between two frames.
    path = run.save(tmp_path / "new folder" / "run.json")
    (variant,) = sv.load(path).variants
    np.testing.assert_array_equal(variant.poses[:, 0, :3], run.position("box")[::8])
    np.testing.assert_array_equal(variant.steps.metric["penetration"], run.penetration())
    assert variant.steps.metric["max_speed"].max() > max(frame["max_speed"] for frame in variant.metric)
    assert (variant.body_names, variant.units["max_speed"]) == (["box"], "m/s")
    assert sv.Settings(**variant.settings).model_dump() == run.settings.model_dump()
    assert json.loads(path.read_text())["variants"][0]["shapes"][1] == {
        "b": 0, "t": 7, "s": [0.05, 0.05, 0.05], "x": [0, 0, 0, 0, 0, 0, 1],
    }  # fmt: skip


def test_changing_a_series_does_not_change_the_run():
    run = sv.simulate(drop(), seconds=0.01)
    run.position("box")[:] = 0
    assert run.position("box")[0, 2] == 0.5


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: sv.simulate(drop, seconds=0), "seconds must be a positive number"),
        (lambda: sv.simulate(drop, seconds=math.nan), "seconds must be a positive number"),
        (lambda: sv.simulate(drop, seconds=1e9), "limit of 10,000,000 steps"),
        (lambda: sv.simulate(drop, 1.5), "the keyword seconds="),
        (lambda: sv.simulate(drop, hight=1), "Did you mean 'height'"),
        (lambda: sv.simulate(drop, engine="bullet"), "The engines are: steel"),
        (lambda: sv.simulate(drop, device="cuda:99"), "no device 'cuda:99'.*'cpu'"),
        (lambda: sv.simulate(lambda: None), "return scene"),
        (lambda: sv.simulate(lambda size: None), "'size' has no default"),
        (lambda: sv.simulate(lambda dt=1: drop(), dt=0.1), "both a setting and a parameter"),
        (lambda: sv.simulate(3), "Expected a Scene"),
        (lambda: sv.simulate(sv.Scene()), "Nothing in this scene can move"),
        (lambda: sv.simulate(drop, seconds=0.01).position("Bx"), "Did you mean 'box'"),
        (lambda: sv.simulate(drop, seconds=0.01).save("x.json", fps=0), "fps must be"),
        (lambda: sv.compare(drop, [{}]), "labelled variants"),
    ],
)
def test_bad_input_names_the_cause(attempt, message):
    with pytest.raises(sv.SteelvizError, match=message):
        attempt()


def test_threads_do_not_disturb_each_other_or_warps_settings():
    before = (wp.get_logger(), wp.config.log_level)
    alone = sv.simulate(drop(), seconds=0.4).position("box")
    with ThreadPoolExecutor(4) as pool:
        for run in pool.map(lambda _: sv.simulate(drop(), seconds=0.4), range(8)):
            np.testing.assert_array_equal(run.position("box"), alone)
    assert (wp.get_logger(), wp.config.log_level) == before


FIRST_USE = """
import threading, warp as wp, steelviz as sv, tests.support as t

def generate(module, *given, usual=wp.Module._run_codegen):
    print(f"{module.name} {threading.current_thread().name.startswith('steelviz compiler')};", end="")
    return usual(module, *given)

wp.Module._run_codegen = generate
sv.simulate(t.one_box(), seconds=0.1, device="cpu")
"""


@pytest.mark.slow
def test_two_first_uses_share_the_compiling_and_tell_of_it_and_the_next_use_is_silent(tmp_path):
    def use(_=None):
        return python("-c", FIRST_USE, env={"WARP_CACHE_PATH": str(tmp_path), "STEELVIZ_THREADS": "2"})

    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(use, range(2)))
    assert [each.returncode for each in both] == [0, 0], [each.stderr for each in both]
    compiled = re.findall(r"(.+?) (True|False);", "".join(each.stdout for each in both))
    assert len(compiled) == len(dict(compiled)) > 5
    assert dict(compiled)["newton._src.solvers.steel.kernels"] == "True"
    # Only a module that was loaded has a checksum, so none was compiled in vain.
    assert len(list(tmp_path.glob("*/*/*.o"))) == len(list(tmp_path.glob("*/*/*.o.crc32"))) == len(compiled)
    notice, *lines = max((each.stderr for each in both), key=len).splitlines()
    assert "takes about a minute" in notice
    assert all(re.fullmatch(r"  \d+ compiled, \d+ s so far|Compiled \d+ kernel module.*", line) for line in lines)
    assert ((later := use()).stdout, later.stderr, later.returncode) == ("", "", 0)
