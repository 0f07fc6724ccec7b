"""A log as people save it reads as the clean one does, or is refused with the cause."""

import re

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz_solver.scene.base import contents_of
from steelviz_solver.search.fit.log import read_log
from tests.solver.fit.logs import arm, scene_of
from tests.support import SAVED_AS

TIME = np.arange(12) / 100
SHOULDER, ELBOW, TARGET = 0.5 + TIME, -0.25 - 2 * TIME, 3 * TIME
HEADER = "time,shoulder,elbow,elbow.target"


def text_of(header=HEADER, columns=(TIME, SHOULDER, ELBOW, TARGET)):
    return "\n".join([header, *(",".join(f"{cell:.6f}" for cell in row) for row in zip(*columns, strict=True))]) + "\n"


CLEAN = text_of()
ROWS = CLEAN.splitlines()[1:]
OTHER_UNITS = (1000 * TIME, np.degrees(SHOULDER), ELBOW, TARGET)
SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.", "0,"),
    "quoted decimal commas": re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and NumPy's header": "# " + CLEAN.replace(",", "   "),
    "a title": "Arm test, time trial 3\nTime,14:30\n\n" + CLEAN,
    "a title over semicolons": "sep=;\nLog of the arm, first time\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "comments": CLEAN.replace(ROWS[3], f"# paused\n{ROWS[3]}"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "other spellings": text_of("Time [s], ARM/Shoulder , q_elbow,Elbow Target"),
    "other units": text_of("t_ms,shoulder (°),elbow [rad],target_elbow", OTHER_UNITS),
    "a row of units": text_of(f"{HEADER}\nms,deg,rad,rad", OTHER_UNITS),
    "a row of units with dashes": text_of(f"{HEADER}\n-,rad,-,-"),
    "another order": text_of("elbow.target,elbow,time,shoulder", (TARGET, ELBOW, TIME, SHOULDER)),
    "newest first": "\n".join([HEADER, *ROWS[::-1]]),
    "a repeated row and header": CLEAN.replace(ROWS[3], f"{ROWS[3]}\n{HEADER}\n{ROWS[3]}"),
    "a cut last line": CLEAN + "0.12,0.6",
    "seconds since 1970": text_of(columns=(TIME + 1.7e9, SHOULDER, ELBOW, TARGET)),
    "dates": CLEAN.replace("\n0.", "\n2025-03-01T14:30:00."),
    "a wrapped angle": text_of(columns=(TIME, SHOULDER - 2 * np.pi * (TIME > 0.05), ELBOW, TARGET)),
    "typeset minus signs": CLEAN.replace("-", "−"),
}
REFUSED = {
    "": "has no header",
    "\n".join(ROWS): "has no header",
    HEADER: "no rows under its header",
    "\n".join([HEADER, *ROWS[:4]]): "has 4 number.* needs 10",
    CLEAN.replace("0.", "0,"): "line 2 has 8 cell.*decimal commas",
    CLEAN.replace("0.530000", "oops"): "line 5: 'oops' under 'shoulder' is not a finite number",
    CLEAN.replace("0.530000", "inf"): "line 5: 'inf'",
    CLEAN.replace("0.530000", '"1,530"'): "line 5.*comma, in a column with decimal points",
    CLEAN.replace("\n0.030000", "\n#REF!"): "line 5: '#REF!'",
    CLEAN.replace("\n0.030000", "\n"): "line 5.*is no time",
    CLEAN.replace("\n0.030000", "\n0.020000"): "line 5.*more digits",
    CLEAN + "\n".join(ROWS): "line 14.*earlier than the row before",
    text_of("time,sholder,a,b"): "no column of a joint's positions.*Did you mean 'shoulder'",
    text_of("time,elbow,Elbow,b"): "'elbow' and 'Elbow' hold the same thing",
    text_of(HEADER, OTHER_UNITS): r"10 s apart.*time \(ms\)",
    text_of("time (ms),shoulder,elbow,b", OTHER_UNITS): r"far past the joint's limits.*shoulder \(deg\)",
    text_of("time,shoulder (mm),elbow,b"): "unit of 'shoulder .mm.' must be",
}


@pytest.fixture(scope="module")
def contents():
    scene = scene_of(arm(drive="position"))
    scene.edit("shoulder", limits=(-2, 2))
    return contents_of(scene)


@pytest.fixture
def read(tmp_path, contents):
    def run(text):
        (tmp_path / "log.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_log(tmp_path / "log.csv", contents)

    return run


@pytest.mark.parametrize("text", [*SAME.values(), *(save(CLEAN) for save in SAVED_AS.values())], ids=[*SAME, *SAVED_AS])
def test_a_log_as_people_save_it_reads_as_the_clean_one(read, text):
    log = read(text)
    assert (list(log.positions), list(log.commands)) == (["arm/shoulder", "arm/elbow"], [("arm/elbow", "position")])
    found = np.array([log.time, *log.positions.values(), *log.commands.values()])
    assert found == approx(np.array([TIME, SHOULDER, ELBOW, TARGET]), abs=1e-6)


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_log_that_is_wrong_or_ambiguous_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(sv.SteelvizError, match=cause):
        read(text)


def test_an_empty_cell_is_a_gap_and_an_unused_column_is_named(read):
    log = read(text_of("time,shoulder,elbow,elbow.traget").replace("0.530000", ""))
    assert np.flatnonzero(np.isnan(log.positions["arm/shoulder"])).tolist() == [3]
    assert (log.commands, "'elbow.traget'" in log.notes[0]) == ({}, True)


@pytest.mark.parametrize(
    ("parameters", "keywords", "cause"),
    [
        (["dampng"], {}, "Did you mean 'damping'"),
        ([], {}, "Name what to fit"),
        (["wrist.damping"], {}, "no body, shape or joint matches 'wrist'"),
        (["elbow.mass"], {}, "names no moving link"),
        ({"damping": (-1, 1)}, {}, "bounds must rise from 0"),
        (["armature"], {"armature": 0.1}, "The setting armature would change"),
        (["friction"], {"enable_joint_friction": False}, "while enable_joint_friction is off"),
        (["damping"], {}, "targets for 'arm/elbow', which has no kp"),
        (["damping"], {"dt": 1e-6}, "past a fit's limit"),
        (["damping"], {"values_for": "me"}, "values_for"),
    ],
)
def test_a_fit_that_cannot_be_made_is_refused_before_it_runs(tmp_path, parameters, keywords, cause):
    (tmp_path / "log.csv").write_text(CLEAN)
    with pytest.raises(sv.SteelvizError, match=cause):
        sv.fit(scene_of(arm()), tmp_path / "log.csv", parameters, **keywords)


def test_a_log_in_which_nothing_moves_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text(text_of("time,elbow", (TIME, 0 * TIME)))
    with pytest.raises(sv.SteelvizError, match="No joint moves"):
        sv.fit(scene_of(arm()), tmp_path / "log.csv", "damping")
