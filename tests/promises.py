"""What users' programs may rely on. `python -m tests.promises` adds what is new to the snapshot."""

import dataclasses
import inspect
import json
import re

import typer.main

import steelviz as sv
from steelviz.cli import app
from steelviz.notebook.lab import Lab
from steelviz.site.reference import RETURNED
from steelviz_replay.take import Take
from steelviz_solver.engines.registry import runnable_engines
from steelviz_solver.translation.report import Entry
from tests.support import SAMPLES

SNAPSHOT = SAMPLES / "public_api.json"
# Only our own code uses these, and the manual does not name them.
INTERNAL = {"Lab.children", "Lab.choose", "Settings.title", "Take.add", "Take.finished", "Take.thinned"}


def parameters_of(function):
    """Positional ones in order, then "*" and the rest. Each has "=" and its default, if it has one."""
    positional, named = [], []
    for each in inspect.signature(function).parameters.values():
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        default = "" if each.default is each.empty else f"={getattr(each.default, '__name__', repr(each.default))}"
        (named if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else positional).append(
            stars + each.name + default
        )
    return [*positional, "*", *named]


def members_of(kind):
    """Methods with their parameters, and properties, fields and what `__init__` sets. A setting is promised apart."""
    members = {}
    for base in (base for base in reversed(kind.__mro__) if base.__module__.startswith("steelviz")):
        own = vars(base)
        is_written = inspect.isfunction(own.get("__init__")) and not dataclasses.is_dataclass(base)
        assigned = (
            re.findall(r"\bself\.(\w+)(?=:|(?:, [\w.]+)* = )", inspect.getsource(base.__init__)) if is_written else []
        )
        fields = [] if kind is sv.Settings else inspect.get_annotations(base)
        for name in (name for name in [*assigned, *fields, *own] if not name.startswith(("_", "model_"))):
            member = getattr(own.get(name), "__func__", own.get(name))
            if ":meta private:" not in (member.__doc__ or ""):
                members[name] = parameters_of(member) if inspect.isfunction(member) else ["*"]
    return members


def offered():
    api = {}
    for item in [*(getattr(sv, name) for name in sv.__all__), *RETURNED, Entry, Lab, Take]:
        is_called = inspect.isfunction(item) or item.__name__ in ("Scene", "Lesson", "Recorder", "ReplayViewer")
        api[item.__name__] = parameters_of(item) if is_called else ["*"]
        if inspect.isclass(item):
            api |= {f"{item.__name__}.{name}": each for name, each in members_of(item).items()}
    for engine, kind in ((name, each.settings) for name, each in runnable_engines().items()):
        api[f"settings of {engine}"] = ["*", *(f"{key}={each.default!r}" for key, each in kind.declarations().items())]
    for name, command in typer.main.get_group(app).commands.items():
        flags = [flag for each in command.params if each.param_type_name == "option" for flag in each.opts]
        arguments = [each.name for each in command.params if each.param_type_name == "argument"]
        api[f"steelviz {name}"] = [*(f"{each}=" for each in arguments), "*", *(f"{flag}=" for flag in flags)]
    return {name: parts for name, parts in api.items() if name not in INTERNAL}


def breaks(old, new):
    """The entries of `old` that a program could no longer use as it did."""

    def still_works(before, now):
        star, added = before.index("*"), [each for each in now if each not in before]
        is_optional = all("=" in each or "*" in each for each in added)
        return now[:star] == before[:star] and set(before) <= set(now) and is_optional

    return [name for name, before in old.items() if name not in new or not still_works(before, new[name])]


def snapshot():
    return {name: line.split(", ") for name, line in json.loads(SNAPSHOT.read_text()).items()}


def joined(api):
    return {name: ", ".join(part.replace(", ", ",") for part in parts) for name, parts in api.items()}


def current():
    return {name: line.split(", ") for name, line in joined(offered()).items()}


if __name__ == "__main__":
    if broken := breaks(snapshot() if SNAPSHOT.exists() else {}, current()):
        raise SystemExit(f"These would break users' programs: {', '.join(broken)}")
    SNAPSHOT.write_text(json.dumps(joined(offered()), indent=1, sort_keys=True) + "\n")
