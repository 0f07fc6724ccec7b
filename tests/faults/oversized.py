"""Small files that ask for a great deal. Each comes with what its refusal must say."""

import base64
import functools
import json
import zlib

from steelviz_replay.states import BODY_COLUMNS
from tests.faults.replays import packed, recorded

_DEEP = "[" * 100_000 + "]" * 100_000


@functools.cache
def _deflated_zeros(megabytes):
    """After a full flush, a block can be repeated without compressing it again."""
    packer = zlib.compressobj()
    first, again = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return base64.b64encode(first + again * (megabytes - 1)).decode()


def _replay(copies=1, states=None, **changes):
    replay = recorded()
    (run,) = replay["variants"]
    run |= changes | {"states": run["states"] | (states or {})}
    return json.dumps(replay | {"variants": [run] * copies})


def _long_states(samples, bodies, copies):
    states = {"time": packed(range(samples)), "contact_counts": [0] * samples}
    states["bodies"] = _deflated_zeros(4 * samples * bodies * BODY_COLUMNS // 2**20)
    unnamed = {"body_names": None, "body_masses": None}
    return _replay(copies, states, bodies=bodies, frames=1, poses=packed([0] * 7 * bodies), metric=[{}], **unnamed)


def _sparse_metrics(frames):
    return _replay(frames=frames, poses=packed([0] * 7 * frames), metric=[{f"m{row}": 0} for row in range(frames)])


REPLAYS = {
    "frames": (lambda: _replay(frames=2**31 - 1), "poses' holds 28 numbers"),
    "bodies": (lambda: _replay(frames=0, bodies=2**31 - 1, poses="", metric=[]), "bodies' is 2147483647"),
    "steps": (lambda: _replay(steps={"dt": 1, "count": 2**31 - 1, "metric": {}}), "count' is 2147483647"),
    "steps in all": (lambda: _replay(20, steps={"dt": 1, "count": 10**7, "metric": {}}), "would unpack to"),
    "variants": (lambda: _replay(1001), "1,001 variants"),
    "metrics": (lambda: _sparse_metrics(25_000), "would unpack to 625,"),
    "nesting": (lambda: _replay(parameters={"a": "HERE"}).replace('"HERE"', _DEEP), "nested too deeply"),
    "a table that inflates": (lambda: _replay(states={"bodies": _deflated_zeros(2000)}), "does not hold the 25 × 1"),
    "a huge table": (lambda: _long_states(4096, 2048, copies=1), "past the limit of 100,000,000"),
    "many large tables": (lambda: _long_states(4096, 1024, copies=6), "past the limit of 400,000,000"),
}


def _mjcf(inside, before=""):
    return f"{before}<mujoco><worldbody>{inside}</worldbody></mujoco>"


_LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
_SCENE = '{"kind": "steelviz scene", "format": 1, %s}'
_LIQUID = '"deformables": [{"kind": "liquid", "name": "sea", "shape": "box", "size": [1e6, 1e6, 1e6]}]'
_CLOTH = '"deformables": [{"kind": "cloth", "name": "c", "size": [1, 1], "cells": [1e9, 1e9]}]'

# By file name.
SCENES = {
    "entities.xml": (lambda: _mjcf('<body name="&e12;"/>', f"<!DOCTYPE mujoco [{_LAUGHS}]>"), "entities are not read"),
    "defaults.xml": (
        lambda: _mjcf("<a/>" * 50_000, f'<!DOCTYPE mujoco [<!ATTLIST a b CDATA "{"x" * 100_000}">]>'),
        "attribute lists are not read",
    ),
    "itself.xml": (lambda: '<mujoco><include file="itself.xml"/></mujoco>', "includes itself"),
    "deep.xml": (lambda: _mjcf("<body>" * 100_000), "nested past the limit"),
    "wide.xml": (lambda: _mjcf("<body/>" * 4_000_000), "bodies"),
    "elements.xml": (lambda: _mjcf("<a/>" * 7_000_000), "elements"),
    "scenery.xml": (lambda: _mjcf('<geom size="1"/>' * 20_000), "past the limits of 10,000"),
    "terrain.xml": (lambda: '<mujoco><asset><hfield nrow="99999" ncol="99999"/></asset></mujoco>', "from 0 to 5000"),
    "deep.usda": (lambda: "#usda 1.0\n" + 'def Xform "a" {\n' * 50_000 + "}\n" * 50_000, "nested past the limit"),
    "deep.json": (lambda: _SCENE % f'"settings": {_DEEP}', "nested too deeply"),
    "worlds.json": (lambda: _SCENE % '"worlds": 1e9', "'worlds' is"),
    "faults.json": (lambda: _SCENE % f'"joints": {json.dumps([{}] * 1_000_000)}', "'joints[0].name' is missing"),
    "liquid.json": (lambda: _SCENE % _LIQUID, "past the limit"),
    "cloth.json": (lambda: _SCENE % _CLOTH, "cells[0]' is"),
    "rod.json": (lambda: _SCENE % '"rods": [{"name": "r", "segments": 1e15}]', "moving bodies"),
}
SETTINGS = {
    "deep.toml": (lambda: f"gravity = {_DEEP}", "nested too deeply"),
    "dotted.toml": (lambda: "a" + ".a" * 400_000 + " = 1", "nested too deeply"),
    "section.toml": (lambda: "[a" + ".a" * 400_000 + "]", "nested too deeply"),
    "digits.json": (lambda: '{"iterations": %s}' % ("9" * 500_000), "too many digits"),
}
