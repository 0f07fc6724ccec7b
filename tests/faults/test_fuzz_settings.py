"""Damaged settings, `--set` and translations give settings that can be saved, or one of our own errors."""

import json

import pytest
import tomli_w

import steelviz as sv
from steelviz_solver.engines.registry import ENGINES, runnable_engines
from steelviz_solver.settings.assignments import parse_assignments
from tests.faults.mutation import NUMBERS, WORDS, garbled, mutated, outcome_of, seeds
from tests.support import SAMPLES, one_box

KINDS = {name: engine.settings for name, engine in ENGINES.items()}
SETTINGS_OF = {name: engine.settings for name, engine in runnable_engines().items()}
TYPED = ["1/240", "1e-3", "True", "off", "inf", "0,2", "0,0,-1", "[1, 2]", "None", "1/0", "nan", "1e999", "'rows'", "²"]
TOML_ONLY = ["1979-05-27", "07:32:00", "0x10", "1_000", "-inf", "nan", "{a = 1}", "[[1], 'a']", "9" * 5000]


def damaged_file(engine, chance, folder):
    """From one of the samples, or from a few of the engine's keys at their defaults."""
    values = KINDS[engine]().to_dict(defaults=True)
    values = {key: values[key] for key in chance.sample(list(values), 3)}
    if (sample := SAMPLES / "settings" / f"{engine}.json").exists() and chance.random() < 0.3:
        values = json.loads(sample.read_text())
    how = chance.choice(["json"] * 6 + ["garbled json", "garbled toml", "toml"])
    if "toml" in how:
        text = tomli_w.dumps({key: value for key, value in values.items() if value is not None}) + "\n"
        text = f"{text.split()[0]} = {chance.choice(TOML_ONLY)}" if how == "toml" else text
    else:
        text = json.dumps(mutated(values, chance)[0] if how == "json" else values)
    path = folder / f"damaged.{how.split()[-1]}"
    path.write_bytes(garbled(text.encode(), chance) if "garbled" in how else text.encode())
    return path


def assert_usable(settings, folder):
    assert type(settings).load(settings.save(folder / "again.toml")) == settings
    json.dumps(settings.to_dict(defaults=True), allow_nan=False)
    if code := outcome_of(settings.to_newton, settings):
        compile(code, "generated", "exec")


def from_a_file(chance, folder):
    engine = chance.choice(list(SETTINGS_OF))
    path = damaged_file(engine, chance, folder)
    return outcome_of(lambda: KINDS[engine].load(path), path.read_bytes()[:500])


def from_set(chance, _):
    kind = chance.choice(list(SETTINGS_OF.values()))
    value = chance.choice([*TYPED, *WORDS, *map(str, NUMBERS)])
    typed = f"{chance.choice([*kind.declarations(), 'engine', 'self'])}={value}".encode(errors="replace")
    typed = (garbled(typed, chance) if chance.random() < 0.3 else typed).decode(errors="surrogateescape")
    return outcome_of(lambda: kind(**parse_assignments([typed])), typed[:200])


def from_a_translation(chance, folder):
    source = chance.choice(list(KINDS))
    target = chance.choice([name for name in KINDS if name not in (source, "libuipc")])
    path, scene = damaged_file(source, chance, folder), chance.choice([None, one_box])

    def translated():
        translation = sv.translate(path, source, target, scene=scene)
        json.dumps(translation.to_dict(), allow_nan=False)
        repr(translation).encode()
        return translation.settings

    return outcome_of(translated, (source, target, path.read_bytes()[:500]))


@pytest.mark.parametrize("value", ["nan", "1979-05-27", "{ a = [inf] }"])
def test_a_key_without_a_counterpart_is_reported_as_json_whatever_it_holds(value, tmp_path):
    key = next(iter(KINDS["jolt"].unavailable))
    (tmp_path / "odd.toml").write_text(f"{key} = {value}")
    report = json.dumps(sv.translate(tmp_path / "odd.toml", "jolt", "steel").to_dict(), allow_nan=False)
    assert [entry["status"] for entry in json.loads(report)["entries"]] == ["no counterpart"]


@pytest.mark.slow
@pytest.mark.parametrize("read", [from_a_file, from_set, from_a_translation])
def test_fuzzed_settings_are_refused_or_can_be_used(read, tmp_path):
    results = [read(chance, tmp_path) for chance in seeds(300)]
    accepted = [settings for settings in results if settings is not None]
    assert len(results) / 20 < len(accepted) < len(results)
    for settings in accepted:
        assert_usable(settings, tmp_path)
