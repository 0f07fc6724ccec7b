"""A new engine or symptom is one record, and one entry in its registry."""

import json
from typing import ClassVar

import numpy as np
import pytest
from pytest import approx

import steelviz as sv
from steelviz.site.engine_tables import engine_tables
from steelviz_solver.engines.availability import Availability
from steelviz_solver.engines.common.backend import Steps, table_of
from steelviz_solver.engines.common.runner import BackendRunner
from steelviz_solver.engines.engine import Engine
from steelviz_solver.engines.registry import ENGINES
from steelviz_solver.health.registry import SYMPTOMS
from steelviz_solver.health.symptom import Symptom
from steelviz_solver.settings.declaration import setting
from steelviz_solver.translation.rules import Dialect, Direction
from steelviz_solver.translation.shared_rules import SHARED, same
from steelviz_solver.translation.translated_settings import TranslatedSettings
from tests.support import G, one_box


class DustSettings(TranslatedSettings):
    engine: ClassVar[str] = "dust"
    title: ClassVar[str] = "Dust"
    drag: float = setting(0.0, unit="1/s", within=(0.0, 100.0), means="Rate at which a body loses speed.")


class DustBackend:
    """Points that fall, and meet nothing."""

    knows_forces = True

    def __init__(self, model, settings, _own):
        self._state = np.hstack([model.poses, model.twists, np.ones((len(model.poses), 1))])[: model.moving]
        self._settings, self._mass = settings, model.layout.mass[:, None]

    def advance(self, inputs):
        states, velocity = [], self._state[:, 7:10]
        for wrench in inputs.wrenches:
            velocity += inputs.dt * (
                self._settings.gravity + wrench[:, :3] / self._mass - self._settings.drag * velocity
            )
            self._state[:, :3] += inputs.dt * velocity
            states.append(self._state.copy())
        return Steps(np.array(states), [table_of([])] * len(states))

    def contacts_now(self, _dt):
        return table_of([])


DUST = Engine(
    settings=DustSettings,
    translation=Dialect(
        DustSettings,
        to_steel=Direction((*SHARED, same("drag", "linear_damping"))),
        from_steel=Direction((*SHARED, same("linear_damping", "drag"))),
    ),
    availability=lambda: Availability("dust", "1.0", None),
    runner=lambda abilities: BackendRunner(DustBackend, abilities),
)


@pytest.fixture
def _dust(monkeypatch):
    monkeypatch.setitem(ENGINES, DUST.name, DUST)


@pytest.mark.usefixtures("_dust")
@pytest.mark.parametrize("key", ["drag", "linear_damping"])
def test_a_new_engine_runs_a_scene_with_its_forces_under_its_own_keys_or_steels(key):
    scene = one_box(ground=False)
    scene.set_force("box", (0, 0, G / 2))
    run = sv.simulate(scene, engine="dust", seconds=2, **{key: 5})
    assert run.velocity("box")[-1, 2] == approx(-G / 2 / 5, rel=1e-3)
    assert (run.settings.engine, run.settings.drag) == ("dust", 5)
    assert "linear_damping" in run.settings.to_newton()


@pytest.mark.usefixtures("_dust")
def test_a_new_engine_is_in_every_list(cli):
    assert json.loads(cli("engines", "--json").out)[-1]["name"] == "dust"
    assert "drag" in cli("config-schema", "--engine", "dust").out
    assert sv.translate({"drag": 2}, "dust", "rapier").settings.linear_damping == 2
    assert "### Dust's settings" in engine_tables()
    with pytest.raises(sv.SteelvizError, match="'drag' is a setting of Dust"):
        sv.simulate(one_box(), drag=1)


def _too_fast(evidence):
    for body in np.flatnonzero(evidence.speeds.max(axis=0) > 3):
        speeds = evidence.speeds[:, body]
        yield evidence.finding(body, int(np.argmax(speeds > 3)), speeds.max(), "m/s", "It is too fast.")


def test_a_new_symptom_is_found_fixed_and_listed(monkeypatch, cli):
    speeding = Symptom("speeding", "A body is too fast", 37, _too_fast, lambda *_: [{"max_linear_velocity": 1}])
    monkeypatch.setitem(SYMPTOMS, speeding.name, speeding)
    report = sv.doctor(one_box(ground=False), seconds=0.5)
    (finding,) = report.findings
    assert (finding.symptom, finding.lesson, finding.time) == ("speeding", 37, approx(3 / G, abs=1 / 240))
    assert (report.fix.changes, report.fix.remaining) == ({"max_linear_velocity": 1}, [])
    assert cli("list", "--symptom", "speeding").status == 0


def test_another_engines_settings_say_where_steels_key_went():
    settings = sv.simulate(one_box(), engine="mujoco", baumgarte=0.1, seconds=0.01).settings
    with pytest.raises(AttributeError, match=r"'baumgarte' is a setting of Steel, and these are MuJoCo's.*translate"):
        _ = settings.baumgarte
    with pytest.raises(AttributeError, match="Did you mean 'impratio'"):
        _ = settings.impration
    assert sv.translate(settings, "mujoco", "steel").settings.baumgarte == approx(0.1)
