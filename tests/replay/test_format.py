import base64
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import steelviz as sv
from steelviz_replay import reader
from steelviz_replay.provenance import script_hash
from tests.support import OLD_REPLAYS, RECORDING_18, SAMPLES, SAVED_AS


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text())


def assert_kept(old, new):
    """Every key of `old` is in `new` with the same value."""
    if isinstance(old, dict):
        for key in old:
            assert_kept(old[key], new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_kept(*pair)
    else:
        assert new == old


@pytest.mark.parametrize("path", [*OLD_REPLAYS, RECORDING_18], ids=lambda path: path.stem)
def test_a_file_opens_and_saves_whole(path, tmp_path):
    original = json.loads(path.read_text())
    replay = sv.load(path)
    for variant, raw in zip(replay.variants, original["variants"], strict=True):
        assert variant.poses.shape == (raw["frames"], raw["bodies"], 7)
        assert variant.poses.tobytes() == base64.b64decode(raw["poses"])
    saved = json.loads(replay.save(tmp_path / "copy.json").read_text())
    assert_kept(original, saved)
    assert saved["format"] == 1


def test_missing_keys_that_may_be_null_are_null():
    data = sample("overlap")
    del data["newton_commit"], data["variants"][0]["slot"], data["variants"][0]["awake"]
    variant = reader.parse_replay(json.dumps(data), "x").variants[0]
    assert (variant.scene, variant.particles, variant.slot, variant.awake) == (None, None, None, None)
    np.testing.assert_allclose(variant.poses[0, :, 2], [0.03, 0.10, 0.17], rtol=1e-6)


@pytest.mark.parametrize("path", OLD_REPLAYS, ids=lambda path: path.stem)
def test_whole_numbers_may_be_written_with_a_point(path):
    assert reader.parse_replay(json.dumps(json.loads(path.read_text(), parse_int=float)), "x") == sv.load(path)


def test_keys_that_we_do_not_know_are_kept():
    data = sample("overlap")
    data["lab"], data["variants"][0]["seed"], data["variants"][0]["shapes"][0]["tint"] = "B", 7, [1, 0]
    assert_kept(data, json.loads(reader.parse_replay(json.dumps(data), "x").to_json()))


@pytest.mark.parametrize("encode", SAVED_AS.values(), ids=SAVED_AS)
def test_any_usual_encoding_gives_the_same_replay(encode, tmp_path):
    data = sample("sleep")
    data["variants"][0]["label"] = "à l'arrêt"
    path = tmp_path / "essai é.json"
    path.write_bytes(encode(json.dumps(data, indent="\t", ensure_ascii=False)))
    assert sv.load(path) == reader.parse_replay(json.dumps(data), "x")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("overlap", lambda v: v.pop("poses"), r"'variants\[0\].poses' is missing"),
        ("overlap", lambda v: v.update(poses=v["poses"][:-16]), r"poses' holds 963 numbers, but 46 frames × 3 bodies"),
        ("overlap", lambda v: v.update(poses=v["poses"][:-3]), "poses' is not whole base64"),
        ("overlap", lambda v: v.update(frames=2**30), "poses' holds 966 numbers"),
        ("overlap", lambda v: v.update(fps=0), "fps' is 0, but should be greater than or equal to 0.0"),
        ("overlap", lambda v: v.update(label=3), "label' is 3, but should be a valid string"),
        ("overlap", lambda v: v["metric"].pop(), "metric' has 45 entries, but 'frames' is 46"),
        ("overlap", lambda v: v["metric"][2].update(top_z="high"), r"metric\[2\].top_z' is 'high'"),
        ("overlap", lambda v: v["shapes"][1].update(b=3), r"shapes\[1\].b' is 3, but 'bodies' is 3"),
        ("overlap", lambda v: v["shapes"][1].update(t=2), r"shapes\[1\].t' is 2, which is none of"),
        ("overlap", lambda v: v["shapes"][1].update(s=[1]), r"shapes\[1\].s' has too few numbers for a box"),
        ("overlap", lambda v: v.update(body_names=["a"]), "body_names' has 1 entries"),
        ("overlap", lambda v: v.update(steps={"dt": 1, "count": 2, "metric": {"z": ""}}), "steps.metric.z' holds 0"),
        ("shapes", lambda v: v["shapes"][7].pop("i"), r"shapes\[7\].i' is missing"),
        ("shapes", lambda v: v["shapes"][7].update(i=[0, 1, 4]), r"shapes\[7\].i' refers to point 4"),
        ("sleep", lambda v: v["awake"][5].pop(), r"awake\[5\]' has 3 entries"),
        ("cloth", lambda v: v["particles"].update(count=120), "particles.frames' holds 9075 numbers"),
        ("cloth", lambda v: v["particles"]["tris"].pop(), "particles.tris' has 599 entries"),
    ],
)
def test_an_inconsistent_file_names_the_key(name, damage, message):
    data = sample(name)
    damage(data["variants"][0])
    with pytest.raises(sv.SteelvizError, match=message):
        reader.parse_replay(json.dumps(data), "broken.json")


@pytest.mark.parametrize(
    ("last_words", "key"), [('"poses": "AAAA', r"variants\[1\].poses"), ('"wall_s": 1.', r"variants\[1\].wall_s")]
)
def test_a_truncated_file_names_the_key(last_words, key):
    text = json.dumps(sample("overlap"))
    with pytest.raises(sv.SteelvizError, match=f"cut.json is cut short at '{key}'"):
        reader.parse_replay(text[: text.rindex(last_words) + len(last_words)], "cut.json")


@given(st.data())
def test_a_file_cut_anywhere_is_called_cut_short(data):
    text = json.dumps(sample("shapes"))
    with pytest.raises(sv.SteelvizError, match="is cut short"):
        reader.parse_replay(text[: data.draw(st.integers(2, len(text) - 1))], "cut.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"baumgarte": 0.2}', "is not a replay"),
        ("<html>", "is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"format": 2, "variants": []}', "Upgrade steelviz"),
        ('{"variants": [], "extra": NaN}', "'script' is missing"),
    ],
    ids=lambda value: value[:20],
)
def test_other_files_are_refused(text, message):
    with pytest.raises(sv.SteelvizError, match=message):
        reader.parse_replay(text, "x")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as file:
        file.truncate(reader.MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(sv.SteelvizError, match="larger than the limit of 512 MB"):
        sv.load(path)


def test_a_licence_header_does_not_change_a_script_hash():
    script = b'"""Doc."""\n# A comment.\n'
    assert script_hash(b"# SPDX-FileCopyrightText: A\n# SPDX-License-Identifier: B\n\n" + script) == script_hash(script)
    assert script_hash(b"# Another comment.\n" + script) != script_hash(script)
