"""Opening a replay file of any format so far."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from steelviz_replay.errors import ReplayError, shown
from steelviz_replay.files import PathLike, read_bytes, read_text, starts_with
from steelviz_replay.format import FORMAT, MAX_MEGABYTES, MAX_OWN_MEGABYTES, OWN_START, Replay, check_size
from steelviz_replay.json_text import key_path, parse_json
from steelviz_replay.newton_file import is_binary, is_newtons, load_newtons
from steelviz_replay.record import InconsistentError

_WAY_OUT = "Copy or record it again."


def load(path: PathLike, *, fps: float | None = None) -> Replay:
    """Open a replay, written by steelviz or by one of Steel's own scripts, or a recording of Newton's `ViewerFile`.

    Newton's recordings have no times, so for those `fps` says how many frames make a second.
    """
    if Path(path).suffix.lower() == ".bin" and is_binary(read_bytes(path, max_megabytes=MAX_MEGABYTES)):
        return load_newtons(path, fps)
    data = parse_json(replay_text(path), str(path), ReplayError, way_out=_WAY_OUT)
    if is_newtons(data):
        return load_newtons(path, fps)
    if fps is not None:
        raise ReplayError(f"{path} has its own frame rate. fps= is only for a recording of Newton's ViewerFile.")
    return _replay_of(data, str(path))


def replay_text(path: PathLike) -> str:
    """Of a file that may be a replay."""
    return read_text(path, max_megabytes=MAX_OWN_MEGABYTES if starts_with(path, OWN_START) else MAX_MEGABYTES)


def parse_replay(text: str, source: str) -> Replay:
    """Read a replay from JSON text; `source` names it in errors."""
    return _replay_of(parse_json(text, source, ReplayError, way_out=_WAY_OUT), source)


def _replay_of(data: Any, source: str) -> Replay:
    if not isinstance(data, dict) or "variants" not in data:
        raise ReplayError(f"{source} is not a replay: it has no 'variants'. `--record OUT.json` writes one.")
    if isinstance(version := data.get("format"), int) and version > FORMAT:
        raise ReplayError(f"{source} has 'format' {version}, and this steelviz reads up to {FORMAT}. Upgrade steelviz.")
    try:
        replay = Replay.model_validate(data)
    except ValidationError as error:
        raise ReplayError(f"{source}: {first_fault(error)}. {_WAY_OUT}") from None
    check_size(replay, source)
    for index, variant in enumerate(replay.variants):
        for key, tables in (variant.tables() | ({"structure": variant.structure} if variant.structure else {})).items():
            try:
                tables.check_tables(variant.bodies)
            except InconsistentError as error:
                raise ReplayError(f"{source}: 'variants[{index}].{key}.{error.key}' {error}. {_WAY_OUT}") from None
    return replay


def first_fault(error: ValidationError) -> str:
    """The first thing wrong with a replay, starting with its key."""
    fault = error.errors(include_url=False)[0]
    cause = fault.get("ctx", {}).get("error")
    key = key_path([*fault["loc"], *([cause.key] if isinstance(cause, InconsistentError) else [])])
    if cause is not None:
        return f"'{key}' {cause}"
    if fault["type"] == "missing":
        return f"'{key}' is missing"
    if fault["type"] == "extra_forbidden":
        return f"'{key}' is not a known key"
    if fault["type"] == "union_tag_not_found":
        return f"'{key}.kind' is missing"
    if fault["type"] == "union_tag_invalid":
        return f"'{key}.kind' is {shown(fault['ctx']['tag'])}, but should be one of {fault['ctx']['expected_tags']}"
    expected = "should be an object" if fault["type"] == "model_type" else fault["msg"].split(" ", 1)[1]
    return f"'{key}' is {shown(fault['input'])}, but {expected}"
