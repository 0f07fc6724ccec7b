import inspect
import math
import re

import newton
import numpy as np
import pytest
import warp as wp

import steelviz as sv
from steelviz_solver.settings.assignments import parse_assignments
from tests.support import python

DECLARED = sv.Settings.declarations()
NUMBERS = [key for key, declared in DECLARED.items() if declared.within]


def test_every_steel_option_is_declared_with_steels_default():
    parameters = list(inspect.signature(newton.solvers.SolverSteel.__init__).parameters.values())[2:]
    steel = {parameter.name: parameter.default for parameter in parameters}
    ours = {key: declared.default for key, declared in DECLARED.items() if declared.target == "solver"}
    assert ours == steel | {"free_body_constraint_max": None}


def test_every_choice_is_steels():
    for name, parameter in inspect.signature(newton.solvers.SolverSteel.__init__).parameters.items():
        if "Literal" in str(parameter.annotation):
            assert sv.Settings.model_fields[name].annotation == parameter.annotation


def test_every_per_body_attribute_is_declared_with_steels_default():
    builder = newton.ModelBuilder()
    newton.solvers.SolverSteel.register_custom_attributes(builder)
    steel = {
        attribute.name.removeprefix("rigid_body_"): attribute.default
        for attribute in builder.custom_attributes.values()
        if attribute.frequency == newton.Model.AttributeFrequency.BODY
    }
    assert {key: DECLARED[key].default for key in sv.Settings.per_body_keys()} == steel
    assert len(steel) == 5
    assert sv.Settings().contact_gap == builder.rigid_gap


def test_every_length_and_speed_has_a_relative_twin():
    twins = {declared.relative_to: key for key, declared in DECLARED.items() if declared.relative_to}
    assert twins == {key: f"{key}_relative" for key, declared in DECLARED.items() if declared.unit in ("m", "m/s")}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"baumgart": 0.1}, "Unknown setting 'baumgart'. Did you mean 'baumgarte'? `steelviz config-schema` lists"),
        ({"rigid_gap": 0.1}, "Did you mean 'contact_gap'?"),
        ({"baumgarte": "0.1"}, "'baumgarte' must be a number from 0 to 1; got '0.1'. Write it without quotes."),
        ({"baumgarte": True}, "'baumgarte' must be a number"),
        ({"baumgarte": None}, "'baumgarte' must be a number"),
        ({"iterations": 2.5}, "'iterations' must be a whole number from 0 to 100,000; got 2.5."),
        ({"enable_sleeping": 1}, "'enable_sleeping' must be true or false; got 1."),
        ({"dt": math.inf}, "'dt' must be a number from 1e-06 to 1 s; got inf. This key cannot be unbounded."),
        ({"max_depenetration_velocity": 0}, "m/s, or 'unbounded'; got 0."),
        ({"max_depenetration_velocity": "unbound"}, "Did you mean 'unbounded'?"),
        ({"drive_mode": "row"}, "must be one of 'augmented', 'rows'; got 'row'. Did you mean 'rows'?"),
        ({"solve_mode": "split"}, "must be one of 'serial', 'colored'"),
        ({"gravity": -9.81}, "such as [0.0, 0.0, -9.81]"),
        ({"gravity": (0, 0, math.nan)}, "'gravity' must be three numbers"),
        ({"enable_sleeping": True, "velocity_iterations": 2}, "with velocity_iterations=2. Set velocity_iterations=0"),
    ],
)
def test_a_refusal_names_the_key_and_the_way_out(values, message):
    with pytest.raises(sv.SteelvizError, match=re.escape(message)):
        sv.Settings(**values)


@pytest.mark.parametrize("key", NUMBERS)
def test_a_number_keeps_to_its_limits(key):
    declared = DECLARED[key]
    low, high = declared.within
    needs = {"articulated_contact_response": "propagation"} if key.startswith("propagation") else {}
    for good in (low, high):
        assert getattr(sv.Settings(**needs, **{key: good}), key) == good
    unbounded = [math.inf, "inf", "unbounded"]
    for bad in [low - 1, high + 1, math.nan, -math.inf, [low], 10**400] + unbounded * (declared.word != "unbounded"):
        with pytest.raises(sv.SteelvizError, match=f"Setting '{key}' must be"):
            sv.Settings(**needs, **{key: bad})
    for good in unbounded * (declared.word == "unbounded"):
        assert sv.Settings(**{key: good}).to_dict() == {key: "unbounded"}


def test_values_as_numpy_and_warp_give_them():
    settings = sv.Settings(
        iterations=np.float64(8),
        baumgarte=np.float32(0.5),
        enable_sleeping=np.True_,
        gravity=np.array([0, 0, -2]),
        deterministic=wp.DeterministicMode.RUN_TO_RUN,
    )
    assert settings == sv.Settings(
        iterations=8, baumgarte=0.5, enable_sleeping=True, gravity=[0, 0, -2], deterministic="Run_To_Run"
    )
    assert type(settings.iterations) is int


def test_settings_are_frozen():
    settings = sv.Settings(iterations=4)
    with pytest.raises(sv.SteelvizError, match="replace"):
        settings.iterations = 5
    assert settings.replace(dt=0.01).to_dict() == {"dt": 0.01, "iterations": 4}
    assert settings.to_dict() == {"iterations": 4}


def test_a_bad_setting_is_refused_before_newton_is_even_imported():
    program = """
import sys, steelviz as sv
from tests.support import one_box
try:
    sv.compare(one_box(), {"fine": {}, "bad": {"contact_warmstart": True}}, enable_sleeping=True)
except sv.SteelvizError as error:
    print(error, "newton" in sys.modules)
"""
    assert re.fullmatch(r"Variant 'bad': Steel cannot run .* False\n", python("-c", program).stdout)


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("dt=1/240", "dt", 1 / 240),
        ("dt = 1e-3", "dt", 0.001),
        ("Iterations=64", "iterations", 64),
        ("enable_sleeping=True", "enable_sleeping", True),
        ("enable_friction=off", "enable_friction", False),
        ("max_linear_velocity=inf", "max_linear_velocity", math.inf),
        ("contact_gap_gate=None", "contact_gap_gate", None),
        ("rigid_contact_max=auto", "rigid_contact_max", None),
        ("drive_mode='rows'", "drive_mode", "rows"),
        ("gravity=[0, 0, -1.62]", "gravity", (0, 0, -1.62)),
        ("gravity=0,0,-1", "gravity", (0, 0, -1)),
    ],
)
def test_assignments_as_people_type_them(typed, key, value):
    assert sv.Settings(**parse_assignments([typed])).explicit() == {key: value}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        *((f"baumgarte={text}", "has a comma") for text in ("0,2", "'0,2'", "0, 2", ",2", "2,5e-1", "1,000,000")),
        ("baumgarte", "KEY=VALUE"),
        ("dt=1/0", "got '1/0'"),
    ],
)
def test_a_bad_assignment_names_the_cause(typed, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Settings(**parse_assignments([typed]))
