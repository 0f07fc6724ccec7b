"""The doctor on robots: its edits, the user's task, its report, and how it spends its time."""

import json
import logging
import re
import shutil
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from benchmarks.doctor.faults import FAULTS
from benchmarks.doctor.healthy import HEALTHY
from benchmarks.doctor.rates import alarms, treated
from benchmarks.plain_newton import plain_loop
from steelviz.showable import as_replay
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search import trials
from steelviz_solver.search.cases import Cases
from steelviz_solver.search.cells import Job
from steelviz_solver.search.fixing import Search
from tests.solver.health.scenes import stack
from tests.support import ROBOTS, SAMPLES, SCENES

pytestmark = pytest.mark.slow
SAGGING = ROBOTS / "sagging_arm.xml"


def scene_of(path):
    if path.suffix == ".xml" or path.stem == "stiff_hinge":
        return sv.Scene.load(path)
    scene = sv.Scene()
    scene.add_robot(path.stem, path, kp=50, kd=2)
    return scene


# By file: the symptom, words of its cause, the fields that the fix edits, and what is right.
SAMPLE_FAULTS = {
    "sagging_arm.xml": (
        "tracking",
        "kp of 40",
        {"kp", "kd"},
        lambda run: abs(run.joint_position("shoulder")[-1]) < 0.05,
    ),
    "ringing_servo.xml": ("ringing", "needs 2.06", {"kd"}, lambda run: run.joint_position("turn").max() < 0.61),
    "weak_motor.urdf": (
        "saturation",
        "needs 1.96 N·m and has 1",
        {"effort_limit"},
        lambda run: run.joint_position("pitch").max() < 0.05,
    ),
    "slipping_grasp.xml": (
        "slip",
        "needs over 3.92 N",
        {"kp", "kd"},
        lambda run: run.position("bottle")[-1, 2] > 0.645,
    ),
    "buried_motor.xml": (
        "start_overlap",
        "No filter",
        {"exclude"},
        lambda run: run.joint_position("yaw")[-1] == approx(0.8, abs=0.01),
    ),
    "stiff_hinge.urdf": (
        "ignored",
        "enable_joint_friction is off",
        set(),
        lambda run: run.joint_position("pitch").max() < 0.02,
    ),
}


@pytest.mark.parametrize("name", SAMPLE_FAULTS)
def test_a_sample_is_named_and_fixed_and_its_scene_is_left_alone(name, tmp_path):
    (symptom, cause, fields, is_right), scene = SAMPLE_FAULTS[name], scene_of(ROBOTS / name)
    as_given = scene.to_json()
    report = sv.doctor(scene)
    assert (report.findings[0].symptom, cause in report.findings[0].cause) == (symptom, True)
    assert ({edit.field for edit in report.fix.edits}, report.fix.remaining, report.tried) == (fields, [], 1)
    assert ("changes the robot" in repr(report)) == bool(fields)
    again = sv.simulate(report.fix.scene.save(tmp_path / "fixed.json"))
    assert (is_right(report.before), is_right(again), again.health.ok) == (False, True, True)
    assert scene.to_json() == as_given


def follow(line):
    """Do as the report says."""
    path, number, instruction = re.fullmatch(r"(.+), line (\d+): (.*)", line).groups()
    lines, at = Path(path).read_text().splitlines(), int(number) - 1
    if exclusion := re.search("<exclude .*?/>", instruction):
        lines[-1] = f"<contact>{exclusion[0]}</contact></mujoco>"
    else:
        for tag in re.findall(r"<(?:position|limit) [^>]*/>", lines[at]):
            element = ElementTree.fromstring(tag)
            element.attrib.update(re.findall(r'(\w+)="(.*?)"', instruction))
            lines[at] = lines[at].replace(tag, ElementTree.tostring(element, encoding="unicode"))
    Path(path).write_text("\n".join(lines))


@pytest.mark.parametrize("name", list(SAMPLE_FAULTS)[:-1])
def test_the_lines_that_it_gives_mend_the_file(name, tmp_path):
    path = Path(shutil.copy(ROBOTS / name, tmp_path))
    for line in sv.doctor(scene_of(path)).fix.lines:
        follow(line)
    run = sv.simulate(scene_of(path))
    assert (run.health.ok, SAMPLE_FAULTS[name][3](run)) == (True, True)


def test_a_gain_that_the_users_code_has_set_has_no_line():
    scene = sv.Scene()
    scene.add_robot("arm", SAGGING, kp=30, kd=3)
    fix = sv.doctor(scene).fix
    assert (fix.edits[0].old, fix.lines) == (30, ())


def test_the_fix_in_plain_newton_holds_the_arm_up():
    run, names = sv.doctor(SAGGING, seconds=1).fix.run, {}
    exec(run.to_newton(), names)
    poses = plain_loop(names["model"], names["pipeline"], names["solver"], dt=names["dt"], steps=500)
    assert poses[-1, 1, :3] == approx(run.position("fore")[-1], abs=1e-4)
    assert poses[-1, 1, 2] > 0.985


def test_an_edit_is_in_the_scenes_terms_and_a_moved_scale_is_put_back_first():
    heavy = sv.doctor(SAGGING, kd_scale=2).fix
    assert {(edit.field, edit.old) for edit in heavy.edits} <= {("kp", 40), ("kd", 4)}
    assert heavy.scene.settings.kd_scale == 2
    soft = sv.doctor(ROBOTS / "dampratio_servo.xml", kd_scale=0.01).fix
    assert (soft.changes, soft.edits) == ({"kd_scale": 1}, ())


def test_gravity_compensation_where_no_gain_would_do():
    def is_level(run):
        return abs(run.joint_position("shoulder")[-1]) < 1e-3

    fix = sv.doctor(SAGGING, require=is_level).fix
    assert {edit.target for edit in fix.edits if edit.field == "gravcomp"} == {"sagging_arm/upper", "sagging_arm/fore"}
    assert {edit.field for edit in fix.edits} == {"gravcomp"}


def test_armature_where_no_step_would_do():
    scene = sv.Scene()
    scene.add_box("finger", (0.02, 0.005, 0.005), pos=(0.01, 0, 1), mass=0.001)
    scene.add_hinge("knuckle", None, "finger", axis=(0, 1, 0), anchor=(0, 0, 1), stiffness=50)
    (edit,) = sv.doctor(scene, seconds=0.2).fix.edits
    assert (edit.field, edit.new) == ("armature", approx(50 / 240**2, rel=0.02))


def test_a_builder_gets_suggestions_that_say_they_are_untried():
    report = sv.doctor(sv.Scene.load(SAGGING).to_builder())
    assert (report.health.symptoms, report.fix) == (["tracking"], None)
    assert re.search(r"not tried.*\n.*\n.*shoulder': kp from 40 to 280", repr(report))


def test_an_isaac_lab_tasks_gains_are_fixed_in_the_task():
    scene = sv.Scene()
    scene.add_box("shin", (0.4, 0.04, 0.04), pos=(0.2, 0, 1), mass=4)
    scene.add_hinge("FR_calf_joint", None, "shin", axis=(0, 1, 0), anchor=(0, 0, 1))
    fix = sv.doctor(scene, SAMPLES / "isaaclab" / "env.yaml").fix
    kp = next(edit for edit in fix.edits if edit.field == "kp")
    assert (kp.old, f'["legs"].stiffness = {kp.new}' in fix.to_dict()["isaaclab"]) == (25, True)
    assert sv.simulate(scene, fix.settings).health.ok


@pytest.mark.parametrize("kind", HEALTHY)
def test_a_random_healthy_machine_gets_no_finding(kind):
    assert [alarm for seed in range(3) for alarm in alarms(kind, seed)] == []


@pytest.mark.parametrize("kind", FAULTS)
def test_a_random_fault_is_named_and_fixed(kind):
    outcome = treated(kind, 0)
    assert (outcome.is_named, outcome.is_fixed) == (True, True), outcome.report


@pytest.mark.parametrize("seed", [1003, 1009])
def test_a_link_that_its_motor_drops_is_found_though_it_swings_back_to_its_target(seed):
    outcome = treated("weak_motor", seed)
    assert (outcome.is_named, outcome.is_fixed) == (True, True), outcome.report


def test_a_harder_grip_is_no_fix_while_the_part_pivots_in_it():
    """In this draw, the friction of a cylinder's patch acts on points that do not press."""
    outcome = treated("slippery_fingers", 105)
    assert outcome.is_fixed or "slip" not in outcome.report.partition("this removed")[2].partition(", at")[0]


def is_tight(run):
    return run.penetration().max() < 0.0002


def test_a_healthy_run_that_fails_the_task_is_not_ok_and_its_fix_passes():
    report = sv.doctor(stack(ratio=8), seconds=0.5, require=is_tight)
    assert (report.findings, report.status, report.meets_requirement) == ((), "degraded", False)
    assert (is_tight(sv.simulate(report.fix.scene, seconds=0.5)), report.fix.edits) == (True, ())
    assert sv.doctor(stack(), seconds=0.5, require=is_tight).to_dict()["status"] == "ok"


def test_where_nothing_passes_the_task_there_is_no_fix_but_there_is_the_closest():
    report = sv.doctor(ROBOTS / "ringing_servo.xml", seconds=0.6, require=lambda run: False)
    assert (report.fix, report.closest.remaining, report.closest.edits[0].field) == (None, [], "kd")
    assert "No change passes the task" in repr(report)


def test_a_tolerated_symptom_does_not_count_but_is_told():
    report = sv.doctor(SAGGING, tolerate="Tracking")
    assert (report.status, report.fix, report.tried) == ("ok", None, 0)
    assert (report.notes[0].startswith("Tolerated: tracking"), "you tolerate" in repr(report)) == (True, True)


def test_tune_tolerates_too_and_else_gives_its_best_and_what_is_left():
    arguments = {"grid": {"iterations": [2, 12]}, "seconds": 1}
    best, content = sv.tune(SAGGING, **arguments), sv.tune(SAGGING, tolerate=["tracking"], **arguments)
    assert (best.settings, best.remaining, content.remaining) == ({"iterations": 2}, ["tracking"], [])
    assert "leaves tracking" in repr(best)
    never = sv.tune(SAGGING, require=lambda run: False, **arguments)
    assert (never.settings, never.closest.values) == (None, {"iterations": 2})
    assert [cell.status for cell in sv.tune(SAGGING, budget=0, seconds=1).cells].count("degraded") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tolerate": ["sinkng"]}, "Did you mean 'sinking'"),
        ({"tolerate": 3}, "names of symptoms"),
        ({"budget": "soon"}, "number of seconds"),
        ({"budget": float("nan")}, "number of seconds"),
        ({"require": True}, "must be a function"),
        ({"require": lambda run: None}, "returned None"),
    ],
)
def test_bad_conditions(arguments, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.doctor(stack(), seconds=0.05, **arguments)


def test_a_scene_function_keeps_a_parameter_that_is_called_budget():
    assert sv.doctor(lambda budget=1: stack(count=budget), seconds=0.05, budget=2).before.names == ("box0", "box1")


def two_faults():
    scene = sv.Scene.load(ROBOTS / "ringing_servo.xml")
    scene.add_robot("arm", SAGGING, pos=(2, 0, 0))
    return scene


@pytest.fixture
def told(monkeypatch):
    lines, handler = [], logging.Handler()
    handler.emit = lambda record: lines.append(record.getMessage()) if hasattr(record, "commentary") else None
    monkeypatch.setattr(logging.getLogger("steelviz.progress"), "handlers", [handler])
    return lines


@pytest.mark.parametrize("how", ["Ctrl-C", "the budget"])
def test_it_tells_as_it_goes_and_an_early_end_keeps_the_best_so_far(how, told, monkeypatch):
    known_by_run, clock = [], time.monotonic

    def controller(sim):
        known_by_run.extend([len(told)] * (sim.time == 0))
        if len(known_by_run) == 3 and how == "Ctrl-C":
            raise KeyboardInterrupt
        if len(known_by_run) == 3:
            monkeypatch.setattr(trials.time, "monotonic", lambda: clock() + 1e4)

    report = sv.doctor(two_faults(), seconds=1, controller=controller, budget=1e3)
    assert known_by_run == [0, 2, 3]
    assert [line.split()[0] for line in told] == ["Found", "Found", "Trial", "The"]
    assert (report.fix.remaining, report.interrupted) == (["tracking"], how == "Ctrl-C")
    assert f"ended by {how}" in repr(report)


def test_a_trial_that_has_failed_is_given_up():
    ends = []

    def controller(sim):
        ends[len(ends) - (sim.time > 0) :] = [sim.time]

    sv.doctor(SCENES / "mass_ratio.xml", seconds=1, controller=controller)
    assert (ends[0] > 0.99, ends[1] < 0.4) == (True, True)


def test_other_cores_rule_candidates_out_and_the_answer_is_the_same(monkeypatch):
    def searched(workers):
        rerunner = Rerunner(stack(ratio=300), 1, None, "steel", "cpu")
        job = Job(rerunner.scene, {}, 1, None, "steel", "cpu", {})
        search = Search(Cases(job, rerunner, rerunner.run({}), workers=workers), may_edit=True)
        search.cure()
        return search.best.candidate, search.tried

    alone, lent, submit = searched(1), [], trials.Trials._submit

    def once_it_is_ready(self, work, *arguments):
        lent.append(future := submit(self, work, *arguments))
        future.result(timeout=600) if work is trials.warm_up else None
        return future

    monkeypatch.setattr(trials.Trials, "_submit", once_it_is_ready)
    assert searched(2) == alone
    assert any(each.done() and not each.cancelled() and not each.exception() and each.result() for each in lent)


def test_the_report_leads_with_one_fault_groups_the_legs_and_folds_the_notes():
    scene = sv.Scene()
    for at, leg in enumerate(("FL", "FR", "RL", "RR")):
        scene.add_box(leg, (0.2, 0.02, 0.02), pos=(0.1, at, 1), mass=1 + at / 10)
        scene.add_hinge(f"{leg}_knee", None, leg, axis=(0, 1, 0), anchor=(0, at, 1), kp=4, kd=0.5, limits=(-2, 2))
    report = sv.doctor(scene)
    headline, lead, *rest = repr(report).splitlines()
    assert (headline, len(report.findings)) == ("degraded: tracking", 4)
    assert re.fullmatch(r"tracking at .*'RR_knee' .* Likewise 'RL_knee', 'FR_knee' and 'FL_knee'\. \(lesson 30\)", lead)
    assert (sum("_knee" in line for line in rest), rest[-1][:20]) == (1, "1 note is not shown.")
    opening = as_replay(report).opening
    assert (opening.caption, opening.time) == (report.findings[0].message, approx(report.findings[0].time - 0.05))


def test_the_command_gives_edits_as_json_and_saves_the_scene(cli):
    done = cli("doctor", SAGGING, "--json", "--save-scene", "fixed.json", "--budget", 60)
    report = json.loads(done.out)
    assert report["fix"]["edits"][0] == {"target": "sagging_arm/shoulder", "field": "kp", "old": 40, "new": 280}
    assert (report["findings"][0]["joint"], report["findings"][0]["world"]) == ("sagging_arm/shoulder", 0)
    assert (done.status, done.err.startswith("Found tracking"), cli("doctor", "fixed.json").status) == (1, True, 0)
    text = cli("doctor", SAGGING, "--notes").out
    assert ("option integrator" in text, "30_pd_drives.py" in text) == (True, True)
    assert cli("doctor", SAGGING, "--tolerate", "tracking", "--tolerate", "slip").status == 0
    assert cli("doctor", SAGGING, "--save-scene", "fixed.xml").status == 2


def test_a_sweeps_plot_shows_the_symptoms_that_tell_its_cells_apart():
    from matplotlib import pyplot

    scene = two_faults()
    scene.edit("arm/*", kp=4)
    figure = sv.plot(sv.sweep(scene, {"kp_scale": [0.001, 1]}, seconds=1))
    texts = figure.axes[0].texts
    assert [text.get_text().split("\n")[1:] for text in texts] == [[], ["ringing"]]
    assert "Every cell that ran also has tracking" in figure.get_supxlabel()
    assert "second half" in figure.axes[0].get_title("left")
    assert np.min([text.get_fontsize() for text in texts]) >= 9
    pyplot.close(figure)
