"""The settings as JSON Schema, with what each declaration knows as annotations."""

from typing import Any

from pydantic import TypeAdapter

from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import WHEN_READ
from steelviz_solver.settings.isaaclab.defaults import DEFAULTS as ISAAC_LAB_DEFAULTS

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def settings_schema(settings_type: type[BaseSettings], key: str | None = None) -> dict[str, Any]:
    """The schema of a whole settings file, or of one key's value."""
    if key is not None:
        return {"$schema": DIALECT, **_key_schema(settings_type, key)}
    return {
        "$schema": DIALECT,
        "title": "steelviz settings",
        "type": "object",
        "properties": {key: _key_schema(settings_type, key) for key in settings_type.declarations()},
        "patternProperties": {r"^\$schema$": {"type": "string"}, "^engine$": {"const": settings_type.engine}},
        "additionalProperties": False,
    }


def _key_schema(settings_type: type[BaseSettings], key: str) -> dict[str, Any]:
    declared = settings_type.declaration(key)
    facts = {
        "title": key,
        "description": declared.means,
        "default": declared.to_json(declared.default),
        **TypeAdapter(settings_type.model_fields[key].rebuild_annotation()).json_schema(),
        "unit": declared.unit,
        "too_low": declared.too_low,
        "too_high": declared.too_high,
        "read": WHEN_READ[declared.read],
        "devices": ["cuda"] if declared.cuda_only else ["cpu", "cuda"],
    }
    if settings_type.engine != "steel":
        facts |= {"read": WHEN_READ["model"], "devices": ["cpu"]}
    where_they_apply = {
        "per_body": declared.target == "body",
        "idle_when": [idle.because for idle in declared.idle],
        "needs": declared.needs,
        "lesson": declared.lesson,
    }
    if settings_type.engine == "steel" and key in ISAAC_LAB_DEFAULTS:
        facts["isaaclab_default"] = declared.to_json(ISAAC_LAB_DEFAULTS[key])
    return facts | {name: fact for name, fact in where_they_apply.items() if fact}
