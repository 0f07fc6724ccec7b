"""Translating settings."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import steelviz as sv
from steelviz.site.engine_tables import engine_tables
from steelviz_solver.engines.registry import ENGINES
from steelviz_solver.settings.messages import choices_of, is_whole
from steelviz_solver.translation.steel_only import STEEL_ONLY
from tests.support import OTHER_ENGINES, SAMPLES, SAVED_AS, one_box

FILES = SAMPLES / "settings"
DIALECTS = {name: engine.translation for name, engine in ENGINES.items() if engine.translation}
TARGETS = [*OTHER_ENGINES, "physx"]


def leaves(tree, prefix=""):
    for key, value in tree.items():
        yield from leaves(value, f"{prefix}{key}/") if isinstance(value, dict) else [prefix + key]


def values_of(kind, key):
    declared, annotation = kind.declaration(key), kind.model_fields[key].annotation
    if choices := choices_of(annotation):
        return st.sampled_from(choices)
    if annotation is bool:
        return st.booleans()
    if key == "gravity":
        return st.tuples(*[st.floats(-20, 20)] * 3)
    low, high = declared.slider or (declared.within[0], min(declared.within[1], 100))
    numbers = st.integers(int(low), int(high)) if is_whole(annotation) else st.floats(max(low, 1e-6), high)
    return numbers | st.just(max(declared.default, 1) if is_whole(annotation) and low else declared.default)


def settings_of(kind, direction):
    def valid(values):
        try:
            return kind(**values)
        except sv.SteelvizError:
            return None

    keys = {key for rule in direction.rules for key in rule.reads}
    drawn = st.fixed_dictionaries({}, optional={key: values_of(kind, key) for key in sorted(keys)})
    return drawn.map(valid).filter(lambda settings: settings is not None)


def alike(value):
    return value if isinstance(value, bool | str | None) else approx(value, rel=1e-6, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@given(data=st.data())
def test_exact_translations_survive_a_round_trip(target, data):
    steel = data.draw(settings_of(sv.Settings, DIALECTS[target].from_steel))
    there = sv.translate(steel, "steel", target)
    back = sv.translate(there, target, "steel").settings
    assert [entry.key for entry in there.entries] == list(steel.explicit())
    for key in (entry.key for entry in (*there.entries, *there.defaults) if entry.status == "exact" and entry.key):
        assert getattr(back, key) == alike(getattr(steel, key)), key


@pytest.mark.slow
@pytest.mark.parametrize("source", TARGETS)
@given(data=st.data())
def test_any_settings_translate_to_steel_and_the_exact_ones_come_back(source, data):
    own = data.draw(settings_of(DIALECTS[source].settings, DIALECTS[source].to_steel))
    there = sv.translate(own, source, "steel")
    back = sv.translate(there, "steel", source)
    lost = {entry.key for entry in (*back.entries, *back.defaults) if entry.status != "exact"}
    for entry in there.entries:
        # With length_unit, the same tolerances come back spelt in metres.
        if (
            entry.status == "exact"
            and entry.becomes
            and not lost & set(entry.becomes)
            and "length_unit" not in own.explicit()
        ):
            assert getattr(back.settings, entry.key) == alike(getattr(own, entry.key)), entry.key


@pytest.mark.parametrize("name", DIALECTS)
def test_every_key_has_a_rule_or_a_reason_of_its_own(name):
    dialect = DIALECTS[name]
    for kind, direction, general in [
        (dialect.settings, dialect.to_steel, {}),
        (sv.Settings, dialect.from_steel, STEEL_ONLY),
    ]:
        if direction is not None:
            read = {key for rule in direction.rules for key in rule.reads}
            keys = {
                key
                for key, declared in kind.declarations().items()
                if not declared.relative_to or kind is not sv.Settings
            }
            assert keys - read - set(direction.reasons) - set(general) == set()
            assert (read | set(direction.reasons)) - set(kind.declarations()) == set()
            assert all(f"`{key}`" in engine_tables() for key in read)


@pytest.mark.parametrize("name", ["rapier", "jolt", "libuipc", "libuipc_defaults"])
@pytest.mark.parametrize("target", ["steel", "mujoco", "physx"])
def test_every_key_of_a_sample_is_reported_once(name, target):
    path = FILES / f"{name}.json"
    translation = sv.translate(path, name.partition("_")[0], target, scene=one_box())
    assert [entry.key for entry in translation.entries] == list(leaves(json.loads(path.read_text())))
    for entry in translation.entries:
        said = tuple(map(bool, (entry.formula, entry.limits, entry.reason)))
        assert said == {"exact": (1, 0, 0), "approximate": (1, 1, 0), "no counterpart": (0, 0, 1)}[entry.status]


def test_rapiers_sample_is_in_centimetres_and_has_substeps():
    steel = sv.translate(FILES / "rapier.json", "rapier", "steel").settings
    turn = 2 * math.pi * 30 / 480
    assert (steel.dt, steel.baumgarte) == approx((1 / 480, turn / (turn + 2 * 5)))
    assert (steel.max_depenetration_velocity, steel.max_linear_velocity, steel.contact_gap) == (3, 400, 0.01)


def test_length_unit_scales_a_users_gravity_and_steelvizs_own_tolerances():
    theirs = sv.translate({"length_unit": 100, "gravity": [0, -981, 0]}, "rapier", "steel").settings
    assert (theirs.gravity, theirs.max_depenetration_velocity) == ((0, 0, -9.81), 3)
    ours = sv.translate({"engine": "rapier", "length_unit": 100, "gravity": [0, -5, 0]}, "rapier", "steel").settings
    assert (ours.gravity, ours.max_depenetration_velocity) == ((0, -5, 0), 300)


def test_libuipcs_sample_has_y_up_flags_and_a_relative_distance():
    translation = sv.translate(FILES / "libuipc.json", "libuipc", "steel")
    assert translation.settings == sv.Settings(
        dt=0.01, gravity=(0, 0, -9.8), enable_contact=True, enable_friction=False, contact_gap=0.005,
        contact_gap_relative=0.0005, sanity_check=True, strict=True,
    )  # fmt: skip
    assert "y up" in translation["gravity"].formula
    run = sv.simulate(one_box(), translation, seconds=0.05)
    assert 2 * run.settings.contact_gap == approx(0.001 * 0.1 * math.sqrt(3))
    assert sv.translate({"gravity": [[1], [2], [3]]}, "libuipc", "steel").settings.gravity == (1, -3, 2)
    assert sv.translate({}, "libuipc", "steel").settings.gravity == (0, 0, -9.8)


def test_jolts_sample_keeps_sleeping_and_says_that_the_warm_start_had_to_go():
    translation = sv.translate(FILES / "jolt.json", "jolt", "steel")
    assert (translation.settings.enable_sleeping, translation.settings.sleep_quiet_time) == (True, 0.5)
    assert translation.settings.baumgarte == approx(0.36)
    assert "cannot both warm-start and sleep" in translation["mConstraintWarmStart"].reason
    assert translation["mPenetrationSlop"].status == "no counterpart"


def test_physx_has_degrees_and_an_energy_and_is_marked_as_not_run():
    config = {"sim": {"dt": 0.005}, "rigid_props": {"max_angular_velocity": 180, "sleep_threshold": 0.005}}
    translation = sv.translate(config, "physx", "steel")
    assert translation.settings.to_dict() == approx(
        {"dt": 0.005, "max_angular_velocity": math.pi, "enable_sleeping": True, "sleep_linear_threshold": 0.1}
        | {"enable_joint_limits": True}
    )
    back = sv.translate(translation, "steel", "physx")
    assert (back.settings.max_angular_velocity, back.settings.sleep_threshold) == approx((180, 0.005))
    assert all("was not run" in each.notes[0] for each in (translation, back))


def test_an_engines_own_step_is_carried_over_but_a_scenes_gravity_is_left_alone():
    steps = [sv.translate({}, source, "steel").settings.dt for source in ("rapier", "mujoco", "jolt")]
    assert steps == approx([1 / 60 / 4, 0.002, 1 / 60])
    moon = one_box(settings=sv.Settings(gravity=(0, 0, -1.62)))
    assert sv.simulate(moon, sv.translate({}, "steel", "rapier"), seconds=0.01).settings.gravity == (0, 0, -1.62)
    assert "to each asset" in sv.translate({"rest_offset": None}, "physx", "steel")["rest_offset"].reason


def test_a_relative_value_needs_a_scene():
    values = {"contact_gap": 0.5, "contact_gap_relative": 0.1}
    without = sv.translate(values, "steel", "jolt")
    assert [entry.status for entry in without.entries] == ["no counterpart"] * 2
    assert "mSpeculativeContactDistance" not in without.settings.explicit()
    sized = sv.translate(values, "steel", "jolt", scene=one_box())
    assert sized["contact_gap_relative"].becomes == {"mSpeculativeContactDistance": approx(0.02 * math.sqrt(3))}


def test_a_value_outside_the_targets_range_is_reported():
    assert "would make mNumVelocitySteps 0" in sv.translate({"iterations": 0}, "steel", "jolt")["iterations"].reason


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form, tmp_path):
    (tmp_path / "é.JSON").write_bytes(SAVED_AS[form]((FILES / "jolt.json").read_text().lower()))
    assert (
        sv.translate(tmp_path / "é.JSON", "Jolt", "STEEL").settings
        == sv.translate(FILES / "jolt.json", "jolt", "steel").settings
    )


@pytest.mark.parametrize(
    ("values", "source", "target", "message"),
    [
        ({"mBaumgart": 1}, "jolt", "steel", "no setting 'mBaumgart'.*Did you mean 'mBaumgarte'"),
        ({"newton": {"max_itr": 3}}, "libuipc", "steel", "Did you mean 'newton/max_iter'"),
        ({"baumgart": 1}, "steel", "rapier", "Unknown setting"),
        ({"contact": {"enable": 2}}, "libuipc", "steel", "true or false"),
        ({"gravity": [1, 1, 0]}, "rapier", "steel", "--up y"),
        ({"gravity": "down"}, "jolt", "steel", "three numbers"),
        ({"engine": "jolt"}, "rapier", "steel", "settings of 'jolt'"),
        (sv.Settings(), "rapier", "steel", "settings of 'steel'"),
        ({}, "steel", "libuipc", "but not to it"),
        ({}, "steel", "steel", "both steel"),
        ({}, "rapir", "steel", "Did you mean 'rapier'"),
        (3, "steel", "jolt", "takes settings"),
    ],
)
def test_bad_input_is_an_error(values, source, target, message):
    with pytest.raises(sv.SteelvizError, match=message):
        sv.translate(values, source, target)
