"""The reference pages, made from the code, by their names."""

import inspect
import re
import types
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

import steelviz
from steelviz.course.catalog import LessonFile
from steelviz.site.assets import table
from steelviz_replay.format import Replay
from steelviz_replay.recorder import Recorder
from steelviz_solver.health.edits import Edit
from steelviz_solver.health.findings import Finding, Health
from steelviz_solver.results.readings import State
from steelviz_solver.scene.document import Document
from steelviz_solver.search.cells import Cell
from steelviz_solver.search.crosscheck import Crosscheck
from steelviz_solver.search.diagnosis import Diagnosis, Fix
from steelviz_solver.search.fit.report import Estimate, Fit
from steelviz_solver.search.formatting import spelt_value
from steelviz_solver.search.sweep import Sweep
from steelviz_solver.search.tune import Tuning
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.isaaclab.defaults import DEFAULTS as ISAAC_LAB_DEFAULTS
from steelviz_solver.settings.messages import choices_of

RETURNED = (State, Health, Finding, Diagnosis, Fix, Edit, Crosscheck, Fit, Estimate, Sweep, Tuning, Cell, Recorder)


def reference_pages(lessons: Sequence[LessonFile], commands: Mapping[str, Any]) -> dict[str, str]:
    pages = {
        "settings": _settings(lessons),
        "api": _api(),
        "commands": _commands(commands),
        "formats": _formats(),
    }
    return {name: "\n\n".join(blocks) + "\n" for name, blocks in pages.items()}


def _settings(lessons: Sequence[LessonFile]) -> Iterator[str]:
    yield "# Steel's settings\n\nEvery key, from its declaration. [Settings](../settings.md) says how to give them."
    groups = [group for group in reversed(Settings.__bases__) if issubclass(group, BaseSettings)]
    for group in groups:
        yield f"## {' '.join(re.findall('[A-Z][a-z]+', group.__name__.removesuffix('Keys')))}"
        for key in group.model_fields:
            yield from _setting(key, lessons)


def _setting(key: str, lessons: Sequence[LessonFile]) -> Iterator[str]:
    declared, annotation = Settings.declaration(key), Settings.model_fields[key].annotation
    limits = [f"{declared.within[0]:g} to {declared.within[1]:g}"] if declared.within else []
    limits += [f"`{choice}`" for choice in (*choices_of(annotation), *([declared.word] if declared.word else []))]
    facts = {
        "Default": f"`{spelt_value(key, declared.to_json(declared.default))}`",
        "Isaac Lab's default": _isaac_labs_default(key),
        "Unit": declared.unit if declared.unit != "1" else None,
        "Takes": ", ".join(limits),
        "Devices": "CUDA only" if declared.cuda_only else "CPU and CUDA",
    }
    low, high = ("Off", "On") if annotation is bool else ("Too low", "Too high")
    low, high = ("Without", "With") if key == "isaaclab" else (low, high)
    taught = [each for each in lessons if re.search(rf"\b{key}\b", each.code)]
    main = [each for each in lessons if int(each.number) == declared.lesson]
    links = [f"[{each.title}](../lessons/{each.stem}.md)" for each in list(dict.fromkeys([*main, *taught]))[:4]]
    more = {low: declared.too_low, high: declared.too_high, "Lessons": ", ".join(links)}
    yield f"### `{key}`\n\n{declared.means}"
    yield "{.facts}\n" + " · ".join(f"**{name}** {value}" for name, value in facts.items() if value)
    yield "\n".join(f"- **{name}:** {text}" for name, text in more.items() if text)


def _isaac_labs_default(key: str) -> str | None:
    if key not in ISAAC_LAB_DEFAULTS:
        return None
    return f"`{spelt_value(key, Settings.declaration(key).to_json(ISAAC_LAB_DEFAULTS[key]))}`"


def _api() -> Iterator[str]:
    yield "# Python API\n\nAll that `import steelviz as sv` gives, and what that returns. Everything else is private."
    # ReplayViewer derives from a class of Newton's, which is not imported here.
    exported = {name: getattr(steelviz, name) for name in steelviz.__all__ if name != "ReplayViewer"}
    yield "## Functions"
    for name, item in exported.items():
        if inspect.isfunction(item):
            yield from _described(f"### `sv.{name}`", item)
    yield "## Classes\n\n`sv.ReplayViewer` is described under [Replays](../replays.md)."
    for item in [*filter(inspect.isclass, exported.values()), *RETURNED]:
        is_made_by_users = item in (steelviz.Scene, steelviz.Lesson, Recorder)
        yield from _described(f"### `{'sv.' * (item.__name__ in exported)}{item.__name__}`", item, is_made_by_users)
        for name, member in inspect.getmembers_static(item):
            owner = next((base for base in item.__mro__ if name in vars(base)), object)
            function = (
                getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)
            )
            is_ours = owner.__module__.startswith("steelviz") and not name.startswith(("_", "model_"))
            is_public = is_ours and inspect.isfunction(function) and ":meta private:" not in (function.__doc__ or "")
            if is_public and not (item is Tuning and owner is Sweep):
                yield from _described(
                    f"#### `{item.__name__}.{name}`", function, function is member or isinstance(member, classmethod)
                )


def _described(heading: str, item: Any, with_signature: bool = True) -> Iterator[str]:
    yield heading
    if with_signature:
        signature = inspect.signature(item)
        bare = [
            each.replace(annotation=each.empty)
            for name, each in signature.parameters.items()
            if name not in ("self", "cls")
        ]
        text = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))
        yield f"{{.signature}}\n`{item.__name__}{text}`"
    text = inspect.cleandoc(item.__doc__ or "")
    if not text.startswith(f"{item.__name__}("):  # That is what a dataclass has in place of none.
        text = re.sub(r"(?m)^(?:Args|Attributes):\n((?:.+\n?)+)", _as_list, text)
        yield text


def _as_list(section: re.Match[str]) -> str:
    entries = re.split(r"\n(?= {0,4}[*\w][\w, *]*: )", section[1].rstrip())
    pairs = [" ".join(entry.split()).partition(": ") for entry in entries]
    return "\n" + "\n".join(f"- `{name}`: {text}" for name, _, text in pairs) + "\n"


def _commands(commands: Mapping[str, Any]) -> Iterator[str]:
    yield "# Commands\n\nEvery command and option. [Command line](../command-line.md) has what they share."
    for name, command in commands.items():
        yield f"## `steelviz {name}`\n\n{command.help}"
        rows = []
        for each in (each for each in command.params if not getattr(each, "hidden", False)):
            is_option = each.param_type_name == "option"
            spelling = (
                " ".join([", ".join(each.opts), each.metavar or ""])
                if is_option
                else each.metavar or each.opts[0].upper()
            )
            rows.append([f"`{spelling.strip()}`", getattr(each, "help", None) or ""])
        yield table(["Argument", "Meaning"], rows) if rows else ""


def _formats() -> Iterator[str]:
    yield (
        "# File formats\n\nEvery key of the two JSON formats, from their declarations. [Replays](../replays.md) and "
        "[Scenes](../scenes.md) say what the values mean."
    )
    for title, root in (("A replay", Replay), ("A scene", Document)):
        yield f"## {title}"
        models: list[type[BaseModel]] = [root]
        for model in models:  # It grows as we go.
            model.model_rebuild()
            rows = []
            for key, field in model.model_fields.items():
                default = "required" if field.is_required() else f"`{field.get_default(call_default_factory=True)!r}`"
                rows.append([f"`{key}`", _kind(field.annotation, models), default if len(default) < 50 else ""])
            yield f"### {model.__name__}\n\n{inspect.cleandoc(model.__doc__ or '')}"
            yield table(["Key", "Type", "Default"], rows)


def _kind(annotation: Any, models: list[type[BaseModel]]) -> str:
    """In JSON's words. It adds the models that it meets to `models`."""
    origin, parts = typing.get_origin(annotation), [part for part in typing.get_args(annotation) if part is not ...]
    if origin is typing.Annotated:
        return _kind(parts[0], models)
    if origin is typing.Literal:
        return " or ".join(f"`{part}`" for part in parts)
    if origin in (typing.Union, types.UnionType):
        return " or ".join(_kind(part, models) for part in parts)
    if origin is dict:
        return f"object of {_kind(parts[1], models)}"
    if origin in (list, tuple):
        kinds = [_kind(part, models) for part in parts]
        return (
            f"list of {kinds[0]}"
            if len(kinds) == 1
            else f"{len(kinds)} × {kinds[0]}"
            if len(set(kinds)) == 1
            else f"[{', '.join(kinds)}]"
        )
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        models += [annotation] * (annotation not in models)
        return annotation.__name__
    plain = {
        str: "text",
        int: "whole number",
        float: "number",
        bool: "true or false",
        type(None): "null",
        Any: "anything",
    }
    return plain.get(annotation, "packed array")
