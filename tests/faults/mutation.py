"""Seeded damage to valid samples. `STEELVIZ_FUZZ=50 pytest tests/faults -k fuzz` tries fifty times as many."""

import base64
import copy
import json
import math
import os
import random
import re
import struct

import steelviz as sv

# fmt: off
NUMBERS = [0, -0.0, 1, -1, 2, 3, 7, 0.5, -0.5, 1e-9, 1e-30, 5e-324, 999_999, 1e12, -1e12, 2**31 - 1, 2**31, 1e38, 1e308,
           10**400, math.nan, math.inf, -math.inf]
WORDS = ["", " ", "é", "0", "1,5", "a/b", "/", "\0", "\ud800", "a\nb", "$\\frac{$", "{x}", "%s", "__proto__", "inf",
         "auto", "unbounded", "x" * 3000]
# fmt: on
OTHERS = [None, True, False, [], [[]], [None], [1, 2, 3], ["a"], {}, {"a": {}}, {"toString": 1}]
DEEP = json.loads("[" * 300 + "]" * 300)
_PACKED = re.compile(r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")


def seeds(count):
    """A generator of random numbers for each of `count` trials."""
    first = int(os.environ.get("STEELVIZ_FUZZ_FROM", 0))
    return (random.Random(first + seed) for seed in range(int(count * float(os.environ.get("STEELVIZ_FUZZ", 1)))))


def outcome_of(action, what):
    """The result, or None for one of our own errors. Anything else fails the test, and says what was done."""
    try:
        return action()
    except sv.SteelvizError as error:
        message = str(error)
    except Exception as error:
        error.add_note(f"After: {what}")
        raise
    assert 20 < len(message) < 4000, what
    assert not re.search(r"Traceback|pydantic|\w+Error", message), (what, message)
    return None


def mutated(document, chance):
    """A copy of a JSON document with one to three changes, and those in words."""
    document = copy.deepcopy(document)
    return document, [_change(document, chance) for _ in range(chance.choice([1, 1, 1, 2, 3])) if document]


def garbled(data, chance):
    """Bytes with a stretch cut off, dropped, repeated or replaced."""
    start = chance.randrange(len(data))
    end = start + chance.choice([0, 1, 1, 2, 8, 50])
    noise = chance.choice([*(bytes([byte]) for byte in b"\"'[]{}<>,.:=-e09\\\n\0\xff"), b"", 2 * data[start:end], None])
    return data[:start] if noise is None else data[:start] + noise + data[end:]


def _places(node, path=()):
    for key in node if isinstance(node, dict) else range(min(len(node), 12)):
        yield (*path, key), node
        if isinstance(node[key], dict | list) and len(path) < 8:
            yield from _places(node[key], (*path, key))


def _change(document, chance):
    # Each key is as likely as any other, however long the lists around it are.
    by_key = {}
    for path, parent in _places(document):
        by_key.setdefault(tuple(part for part in path if isinstance(part, str)), []).append((path, parent))
    alike = chance.choice(list(by_key.values()))
    path, parent = chance.choice(alike)
    key, odd = path[-1], copy.deepcopy(chance.choice([*NUMBERS, *WORDS, *OTHERS]))
    how = chance.choice(["drop", "add", "swap", "odd", "near", "near", "near", "near"])
    if how == "drop":
        del parent[key]
        return f"drop {path}"
    if how == "add" and isinstance(parent, list):
        parent.append(copy.deepcopy(parent[key]))
        return f"repeat {path}"
    if how == "add":
        key, value = chance.choice([*WORDS, "like", "index", "self"]), chance.choice([odd, odd, DEEP])
    elif how == "swap":
        other_path, other = chance.choice(chance.choice([alike, chance.choice(list(by_key.values()))]))
        value = copy.deepcopy(other[other_path[-1]])
    else:
        value = odd if how == "odd" else _near(parent[key], chance)
    parent[key] = value if value is not DEEP else json.loads(json.dumps(DEEP))
    return f"{(*path[:-1], key)!r:.120} = {value!r:.60}"


def _near(value, chance):
    """Of the same type, and so more likely to get past the reader."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return chance.choice([*NUMBERS, *([value + 1, value - 1, -value, value * 1000] if abs(value) < 1e30 else [])])
    if isinstance(value, str) and len(value) >= 8 and _PACKED.fullmatch(value):
        data = bytearray(base64.b64decode(value))
        number = struct.pack("<f", chance.choice([math.nan, math.inf, -3e38, 3e38, 1e20, 1e-40, 0, -1]))
        for place in chance.choice([[0], [chance.randrange(len(data) // 4)], range(len(data) // 4)]):
            data[4 * place : 4 * place + 4] = number
        return base64.b64encode(data).decode()
    if isinstance(value, str):
        return chance.choice([*WORDS, value.upper(), value[1:]])
    if isinstance(value, list):
        number = chance.choice(NUMBERS)
        return chance.choice([[], value[1:], value[::-1], [number if type(each) is float else each for each in value]])
    return {}
