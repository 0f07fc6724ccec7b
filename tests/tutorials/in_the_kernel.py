"""Runs in the one kernel that all lessons' notebooks share. It watches a notebook, and spares it needless runs."""

import importlib
import os
import sys
from unittest import mock

import numpy as np
import warp as wp

from steelviz.lessons.plan import Plan
from steelviz.lessons.recordings import disagreement
from steelviz.notebook import lab
from steelviz.notebook.controls import stop_for, stops_of, value_of
from steelviz_replay.reader import load
from steelviz_solver.engines.steel import session

wp.set_device("cpu")
_build_model, _run = session.build_model, Plan._run
_runs, _labs = {}, []


def _nudged(*arguments, **keywords):
    """Gravity and masses that are off in their last bits stand in for another CPU's rounding."""
    built = _build_model(*arguments, **keywords)
    for array in (built.model.gravity, built.model.body_mass):
        array.assign(array.numpy() * np.float32(1 + 3e-7))
    return built


def _run_once(plan, recipes, device):
    _runs.update(_run(plan, {label: each for label, each in recipes.items() if label not in _runs}, device))
    return {label: _runs[label] for label in recipes}


class _WatchedLab(lab.Lab):
    def __init__(self, *arguments, presets, **keywords):
        super().__init__(*arguments, presets=presets, **keywords)
        _labs.append((self, presets))


def begin(folder, *, is_nudged):
    mock.patch.stopall()
    _runs.clear()
    os.chdir(folder)
    sys.modules.pop("replay", None)
    importlib.invalidate_caches()
    mock.patch.object(Plan, "_run", _run_once).start()
    mock.patch.object(lab, "Lab", _WatchedLab).start()
    if is_nudged:
        mock.patch.object(session, "build_model", _nudged).start()


def click_questions():
    """Prints a line for each click. The lab is closed before it runs any of them."""
    while _labs:
        shown, presets = _labs.pop()
        starts = {key: value_of(control) for key, control in shown.controls.items()}
        for preset in presets:
            shown.choose(preset)
            for key, value in (starts | dict(preset.values)).items():
                assert value_of(shown.controls[key]) == stop_for(key, value, stops_of(shown.controls[key])), preset
            print("clicked", preset.text)
        shown.close()


def compare_with_recording(lesson, path):
    plan = lesson._plan
    fresh = plan.replay_of({label: _runs[label] for label in plan.variants})
    assert (problem := disagreement(load(path), fresh, plan.repeatable_until)) is None, problem
