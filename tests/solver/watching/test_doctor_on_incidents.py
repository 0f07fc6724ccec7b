"""The doctor on what a watch, or a recorder, took out of a program."""

import json

import numpy as np
import pytest

import steelviz as sv
from steelviz.showable import as_replay
from tests.solver.watching.programs import BAD, Program, arm
from tests.support import SAMPLES

pytestmark = pytest.mark.slow
SAVED = SAMPLES / "incident_format_1.json"


def swing(program):
    program.pd(program.swing(), 4, 0.1, 200)


def test_it_says_first_that_the_fault_comes_again_and_then_cures_it(cli):
    report = sv.doctor(SAVED)
    assert repr(report).splitlines()[1].startswith("Running it again reproduces the fault")
    assert (report.reproduced, report.findings[0].symptom, report.findings[0].world) == (True, "runaway", 37)
    assert np.abs(sv.simulate(report.fix.scene, seconds=0.2).joint_velocity("lower_joint")).max() < 20
    cured = sv.doctor(SAVED, kp_scale=0.01, kd_scale=0.0125)
    assert (cured.reproduced, cured.status) == (False, "ok")
    done = cli("doctor", SAVED, "--json")
    assert (done.status, json.loads(done.out)["reproduced"], json.loads(done.out)["fix"]["remaining"]) == (1, True, [])


def test_a_pd_that_is_held_over_substeps_is_cured_in_the_model(tmp_path):
    program = Program(arm(), substeps=4).run(0.4, lambda p: p.pd(p.swing(), 1, 0.05))
    program.run(0.4, lambda p: p.pd(p.swing(), p.only(1, 30), p.only(0.05, 0.5), 50))
    fix = sv.doctor(program.incident(tmp_path).replay).fix
    assert ({edit.field for edit in fix.edits}, fix.remaining) == ({"armature"}, [])


def test_a_bad_input_is_not_ok_and_is_not_blamed_on_the_step(tmp_path):
    program = Program(arm()).run(0.2, swing)
    program.run(0.05, lambda p: p.pd(p.swing(), p.only(4, np.nan), 0.1, 200))
    report = sv.doctor(program.incident(tmp_path).replay)
    assert (report.status, report.reproduced, report.fix, report.tried) == ("invalid", False, None, 0)
    assert (report.findings[0].world, "input was bad first" in repr(report)) == (min(BAD, program.worlds - 1), True)
    assert as_replay(report).opening.caption
