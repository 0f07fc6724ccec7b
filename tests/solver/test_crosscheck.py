"""`crosscheck`, on files that each have one known difference between Steel and MuJoCo."""

import json

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz.showable import as_replay
from tests.support import ROBOTS, G, python

FLOOR = '<geom type="plane" size="1 1 1" friction="{}"/>'
SLAB = '<body name="slab" pos="0 0 .01"><freejoint/><geom type="box" size=".1 .1 .01" {}/></body>'
PUSHED = '<keyframe><key qvel="2 0 0 0 0 0"/></keyframe>'
STIFF = '<default><geom solref=".004 1"/></default>'


def mjcf(world, rest=""):
    return f"<mujoco><worldbody>{world}</worldbody>{rest}</mujoco>"


def pendulum(attributes=""):
    return f'<body name="bob" pos="0 0 1"><joint name="pivot" axis="0 1 0" {attributes}/><geom size=".05" pos=".5 0 0" mass="1"/></body>'


@pytest.mark.parametrize(
    "source",
    [
        mjcf(pendulum()),
        mjcf(FLOOR.format(1) + '<body pos="0 0 .5"><freejoint/><geom type="box" size=".05 .05 .05"/></body>'),
        *(ROBOTS / f"{name}.xml" for name in ("dampratio_servo", "tendon_gripper", "caster", "short_key")),
    ],
    ids=["pendulum", "drop", "servo", "gripper", "caster", "short key"],
)
def test_files_that_move_alike_agree(source):
    check = sv.crosscheck(source, seconds=1)
    assert (check.agrees, check.parts_at, check.joint, check.causes) == (True, None, None, ())
    assert check.run.settings.dt == 0.002
    assert str(check).startswith("Steel and MuJoCo agree for 1 s, within 5%")


def test_limits_part_them_when_the_joint_reaches_its_limit():
    check = sv.crosscheck(source := mjcf(pendulum('range="-30 30"')), seconds=1)
    falling = np.sqrt(2 * np.radians(30) * 0.5 / G)
    assert (check.agrees, check.joint, check.body) == (False, "scene/pivot", "scene/bob")
    assert falling < check.parts_at < falling + 0.05
    assert [cause.partition(":")[0] for cause in check.causes] == ["limits off"]
    assert (check.settings, check.unexplained_at) == ({"enable_joint_limits": True}, None)
    assert sv.crosscheck(source, check.settings, seconds=1).agrees


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "causes"),
    [
        (mjcf(pendulum('frictionloss="2"')), ["joint friction off"]),
        (mjcf(pendulum('frictionloss="1.5" range="-60 60"')), ["limits off", "joint friction off"]),
        (
            mjcf(pendulum('range="-400 400" frictionloss="1e-4"'), '<option viscosity="3"/>'),
            ["a lost feature: MuJoCo has the fluid"],
        ),
        (
            mjcf(FLOOR.format(0.1) + SLAB.format('friction=".6"'), '<option gravity="4 0 -9"/>' + STIFF),
            ["friction mixing"],
        ),
        (mjcf(FLOOR.format(1) + SLAB.format('solref=".5 1" solimp=".3 .3 .01"')), ["contact softness"]),
        (
            mjcf(
                SLAB.format("").replace("<geom", '<site name="s"/><geom'),
                '<actuator><motor site="s" gear="0 0 1"/></actuator><keyframe><key ctrl="5"/></keyframe>',
            ),
            ["a lost feature: MuJoCo has the actuators"],
        ),
    ],
    ids=["joint friction", "two", "fluid", "mixing", "softness", "thruster"],
)
def test_the_causes_are_named_and_no_others(source, causes):
    check = sv.crosscheck(source, seconds=1)
    assert (check.agrees, check.unexplained_at) == (False, None)
    assert [cause[: len(start)] for cause, start in zip(check.causes, causes, strict=True)] == causes


def test_a_start_outside_the_limits_and_inside_a_link_is_named_though_no_setting_cures_it():
    tip = '<body name="tip" pos="-.5 0 0"><joint axis="0 1 0" pos=".2 0 0"/><geom size=".05" pos="0 0 .02"/></body>'
    elbow = f'<body pos=".5 0 0"><joint name="elbow" axis="0 1 0" range="20 90"/><geom size=".05"/>{tip}</body>'
    check = sv.crosscheck(mjcf(f'<body><joint axis="0 1 0"/><geom size=".05"/>{elbow}</body>'), seconds=0.3)
    assert [cause.partition(":")[0] for cause in check.causes] == ["limits off", "overlap at the start"]
    assert "'scene/elbow' start outside their limits" in str(check)
    assert "With that, Steel and the untouched file still part" in str(check)


def test_a_cause_that_explains_most_of_it_is_named_as_that():
    """MuJoCo also lifts a body that slides fast on a stiff contact, and no trial takes that away."""
    check = sv.crosscheck(mjcf(FLOOR.format(0.1) + SLAB.format('friction=".5"'), PUSHED + STIFF), seconds=1)
    assert [cause.partition(":")[0] for cause in check.causes] == ["friction mixing"]
    assert (check.unexplained_at is None, "times less. The rest is unexplained." in str(check)) == (False, True)


def test_a_difference_that_no_trial_removes_is_not_given_a_cause():
    check = sv.crosscheck(mjcf(pendulum('range="-400 400"')), seconds=0.5, gravity=(0, 0, -3))
    assert (check.agrees, check.causes, check.unexplained_at) == (False, (), check.parts_at)
    assert "None was found" in str(check)


def test_what_was_not_compared_is_said():
    body = '<body name="base"><freejoint/><geom size=".1"/><body pos="1 0 0"><joint/><geom size=".1"/></body></body>'
    check = sv.crosscheck(mjcf(body), seconds=0.2)
    assert check.run.position("base")[-1, 2] == approx(-G * 0.2**2 / 2, rel=0.02)
    assert [note[:22] for note in check.notes] == ["1 of 1 joints never mo", "The file has no ground"]


def test_the_two_play_overlaid_with_the_joint_on_the_chart(tmp_path):
    check = sv.crosscheck(mjcf(pendulum('range="-30 30"')), seconds=0.6)
    replay = sv.load(as_replay(check).save(tmp_path / "both.json"))
    steel, mujoco = replay.variants
    assert (replay.opening.overlay, steel.label, mujoco.label) == (True, "Steel", "MuJoCo")
    assert mujoco.poses[-1, 0, 3:] == approx([0, np.sin(np.radians(15)), 0, np.cos(np.radians(15))], abs=0.005)
    assert (mujoco.metric[-1]["scene/pivot"], steel.metric[-1]["scene/pivot"] > 2) == (
        approx(np.radians(30), abs=0.01),
        True,
    )
    assert steel.events[0].time == check.parts_at


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (ROBOTS / "stiff_hinge.urdf", {}, "is not MJCF"),
        (ROBOTS / "gone.xml", {}, "gone.xml"),
        (3, {}, "takes an MJCF file's path"),
        (mjcf(pendulum().replace("<geom", '<geom material="gone"')), {}, "MuJoCo refuses .* nothing to compare with"),
        (mjcf(pendulum()), {"keyframe": "home"}, "no keyframe 'home'"),
        (mjcf(pendulum()), {"tolerance": 0}, "tolerance must be a share"),
        (mjcf(pendulum()), {"engine": "rapier"}, "not of Steel"),
        (mjcf(pendulum() + '<flexcomp name="f" type="grid" count="999 999 999"/>'), {}, "over 100,000 points"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and "<" not in value else "",
)
def test_bad_input_is_refused(source, options, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.crosscheck(source, **options)


@pytest.mark.slow
def test_the_command_prints_the_same_keys_and_exits_by_the_answer(tmp_path):
    (tmp_path / "arm.xml").write_text(mjcf(pendulum('range="-30 30"')))
    command = ["-m", "steelviz", "crosscheck", "arm.xml", "--seconds", "0.6"]
    parted = python(*command, "--json", "--save-settings", "same.toml", cwd=tmp_path)
    report = json.loads(parted.stdout)
    assert (parted.returncode, report["agrees"], report["joint"], len(report["causes"])) == (1, False, "arm/pivot", 1)
    same = python(*command, "--settings", "same.toml", cwd=tmp_path)
    assert (same.returncode, same.stdout[:22]) == (0, "Steel and MuJoCo agree")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["arm.xml", "same.toml"]
