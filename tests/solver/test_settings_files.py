import json

import jsonschema
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import steelviz as sv
from steelviz_solver.settings.messages import choices_of, is_whole
from steelviz_solver.settings.schema import settings_schema
from tests.support import SAVED_AS

SCHEMA = settings_schema(sv.Settings)
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def values_for(key):
    declared, annotation = sv.Settings.declaration(key), sv.Settings.model_fields[key].annotation
    if declared.within:
        values = (st.integers if is_whole(annotation) else st.floats)(*declared.within)
    elif key == "gravity":
        values = st.tuples(*[st.floats(-100, 100)] * 3)
    else:
        values = st.sampled_from(choices_of(annotation) or (False, True))
    return values | st.just(declared.word) if declared.word else values


@st.composite
def any_settings(draw):
    keys = draw(st.lists(st.sampled_from(list(sv.Settings.declarations())), max_size=8))
    try:
        return sv.Settings(**{key: draw(values_for(key)) for key in keys})
    except sv.SteelvizError:
        reject()


@given(any_settings(), st.sampled_from(["s.toml", "s.JSON"]))
def test_settings_survive_a_file_and_fit_the_schema(tmp_path_factory, settings, name):
    loaded = sv.Settings.load(settings.save(tmp_path_factory.getbasetemp() / name))
    assert loaded.explicit() == settings.explicit()
    VALIDATOR.validate(settings.to_dict(defaults=True))


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("réglages.toml", '# Für Kisten\nBaumgarte =\xa00.1\ndrive_mode = "ROWS"\nmax_linear_velocity = inf\n'),
        ("a b.json", '{"$schema": "s",\n"BAUMGARTE": 0.1, "drive_mode": "Rows", "max_linear_velocity": "inf"}'),
    ],
)
def test_files_as_people_save_them(encode, name, text, tmp_path):
    (tmp_path / name).write_bytes(encode(text))
    assert sv.Settings.load(tmp_path / name) == sv.Settings(
        baumgarte=0.1, drive_mode="rows", max_linear_velocity="unbounded"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.toml", b"dt = 0.01\nbaumgarte = 0,2\n", "at 'baumgarte = 0,2'.*decimals with a point"),
        ("s.toml", b"baumgart = 0.2", "s.toml: Unknown setting 'baumgart'"),
        ("s.toml", b"baumgarte = nan", "'baumgarte' must be"),
        ("s.toml", b"[solver]\ndt = 0.01", "section 'solver'"),
        ("s.toml", b"# \xe9\n", "not UTF-8"),
        ("s.toml", b"a = " + b"[" * 100_000, "nested too deeply"),
        ("s.toml", b" " * 2**21, "limit of 1 MB"),
        ("s.json", b'{"dt": 0.01, "DT": 0.02}', "sets 'dt' twice"),
        ("s.json", b'{"dt": 0.01,}', "not valid JSON at 'dt'"),
        ("s.json", b"[1]", "one object"),
        ("s.yaml", b"dt: 0.01", "must end in .toml or .json"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_names_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(sv.SteelvizError, match=message):
        sv.Settings.load(tmp_path / name)


def test_the_schema_is_valid_and_tells_all_about_each_key():
    jsonschema.Draft202012Validator.check_schema(json.loads(json.dumps(SCHEMA, allow_nan=False)))
    for key, facts in SCHEMA["properties"].items():
        assert all(facts[name] for name in ("description", "read", "devices")), key
        jsonschema.validate(facts["default"], settings_schema(sv.Settings, key))
        if not choices_of(sv.Settings.model_fields[key].annotation):
            assert facts["too_low"], key
            assert facts["too_high"], key
        if sv.Settings.declaration(key).within:
            assert facts["unit"], key
            assert {"minimum", "maximum"} <= set(facts.get("anyOf", [facts])[0]), key


@pytest.mark.parametrize(
    "values", [{"baumgart": 0.1}, {"baumgarte": 2}, {"dt": "unbounded"}, {"iterations": 1.5}, {"gravity": [0, 0]}]
)
def test_the_schema_refuses_what_settings_refuse(values):
    assert not VALIDATOR.is_valid(values)
