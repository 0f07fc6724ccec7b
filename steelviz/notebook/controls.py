"""ipywidgets controls, made from a setting's declaration or from a range."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets

from steelviz.notebook.presets import Preset
from steelviz.notebook.stops import step_lengths_between, stops_between
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_solver.engines.registry import runnable_engines
from steelviz_solver.runtime.requests import parameters_of
from steelviz_solver.runtime.running import Rerunner
from steelviz_solver.search.formatting import spelt_value
from steelviz_solver.settings import Settings
from steelviz_solver.settings.base import BaseSettings
from steelviz_solver.settings.declaration import Declaration
from steelviz_solver.settings.messages import choices_of, is_whole

Span = tuple[float, float] | list[Any]
_NONE = object()  # To ipywidgets, a value of None means that nothing is chosen.


def as_stop(value: Any) -> Any:
    return _NONE if value is None else value


def value_of(control: Any) -> Any:
    return None if control.value is _NONE else control.value


def stops_of(control: Any) -> list[Any]:
    stops = [stop for _, stop in control.options] if hasattr(control, "options") else [False, True]
    return [None if stop is _NONE else stop for stop in stops]


def is_moved_by_hand(control: Any) -> bool:
    """Whether the change that is being observed came from the browser. ipywidgets has no public way to tell."""
    return bool(control._property_lock)


def label_of(chosen: Mapping[str, Any], starts: Mapping[str, Any]) -> str:
    """A run is named for the controls that have been moved, or for all if none has."""
    moved = {key: value for key, value in chosen.items() if value != starts[key]}
    return ", ".join(f"{key} {value_text(key, value)}" for key, value in (moved or chosen).items())


def _is_span(key: str, value: object) -> bool:
    """Whether a keyword's value asks for a control: `(low, high)`, or a list of stops."""
    if isinstance(value, tuple):
        return len(value) == 2 and all(isinstance(end, int | float) for end in value)
    return isinstance(value, list) and (key != "gravity" or all(isinstance(stop, Sequence) for stop in value))


def _declaration(key: str) -> Declaration | None:
    kinds = (engine.settings for engine in runnable_engines().values())
    return next((kind.declaration(key) for kind in kinds if key in kind.declarations()), None)


def value_text(key: str, value: Any) -> str:
    """A value as a user would say it: "0.2 m/s", "1/240 s", "unbounded"."""
    declared = _declaration(key)
    value = declared.to_json(value) if declared else value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    unit = f" {declared.unit}" if declared and declared.unit not in (None, "1") else ""
    return spelt_value(key, float(value)) + unit


def controls_for(
    rerunner: Rerunner,
    keys: Sequence[str],
    values: Mapping[str, Any],
    settings: Mapping[str, Any],
    presets: Sequence[Preset] = (),
    starts: Mapping[str, Any] | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The controls for `explore`'s arguments, and those of `values` that are fixed, over `settings`.

    A setting's control starts at the value that the scene, or else a fixed value, gives it, unless `starts`
    has another. Every value of a preset is a stop.
    """
    starts = starts or {}
    spans = {key: value for key, value in values.items() if _is_span(key, value)}
    fixed = Settings.flatten(settings, {key: value for key, value in values.items() if key not in spans})
    keys = [*keys, *spans]
    if not keys:
        raise SteelvizError('Name a setting to explore, such as explore(scene, "baumgarte").')
    for preset in (Preset("Where does it start?", starts), *presets):
        for key in preset.values.keys() - set(keys):
            raise SteelvizError(
                f"The question {shown(preset.text)} sets {key!r}, which has no control.{did_you_mean(key, keys)}"
            )
    parameters, controls = parameters_of(rerunner.scene), {}
    for name in (key for key in keys if key in parameters):
        if name not in spans:
            raise SteelvizError(f"Give the scene's parameter {name!r} a range, as {name}=(low, high).")
        default = parameters[name].default
        controls[name] = parameter_control(name, None if default is parameters[name].empty else default, spans[name])
        _add_stops(controls[name], name, presets, starts)
    start = rerunner.request({**fixed, **{name: value_of(control) for name, control in controls.items()}})
    for key in (key for key in keys if key not in parameters):
        is_steels = key in Settings.declarations() and key not in start.engine_settings.declarations()
        own = start.settings if is_steels else start.engine_settings
        own.declaration(key)
        controls[key] = setting_control(key, getattr(own, key), spans.get(key), type(own))
        _add_stops(controls[key], key, presets, starts)
    return {key: controls[key] for key in keys}, fixed


def stop_for(key: str, value: Any, stops: Sequence[Any]) -> Any:
    """The stop that `value` means: 0.3 for 3 * 0.1, and the absent bound for "unbounded". Else `value` itself."""
    declared = _declaration(key)
    if declared and declared.word and value in (None, math.inf, declared.word) and value not in stops:
        return declared.absent
    near = (
        stop for stop in stops if isinstance(stop, float) and isinstance(value, float) and math.isclose(stop, value)
    )
    return next(near, value)


def _add_stops(control: Any, key: str, presets: Sequence[Preset], starts: Mapping[str, Any]) -> None:
    stops, start = stops_of(control), starts.get(key, value_of(control))
    for values in (starts, *(preset.values for preset in presets)):
        if key in values and (stop := stop_for(key, values[key], stops)) not in stops:
            if not hasattr(control, "options"):
                raise SteelvizError(f"{key!r} is either True or False; got {shown(stop)}.")
            stops.append(stop)
    if stops != stops_of(control):
        if all(isinstance(stop, int | float | None) for stop in stops):
            stops.sort(key=lambda stop: math.inf if stop is None else stop)
        control.options = [(value_text(key, stop), as_stop(stop)) for stop in stops]
    control.value = as_stop(stop_for(key, start, stops))


def setting_control(key: str, start: Any, span: Span | None, kind: type[BaseSettings] = Settings) -> Any:
    declared, annotation = kind.declaration(key), kind.model_fields[key].annotation
    low_word, high_word = ("Off", "On") if annotation is bool else ("Too low", "Too high")
    symptoms = {low_word: declared.too_low, high_word: declared.too_high}
    tooltip = "\n".join([declared.means, *(f"{word}: {text}" for word, text in symptoms.items() if text)])
    if isinstance(span, list):
        stops = span
    elif annotation is bool:
        return ipywidgets.Checkbox(start, tooltip=tooltip, **_labelled(key))
    elif choices := choices_of(annotation):
        options = [(value_text(key, choice), as_stop(choice)) for choice in dict.fromkeys([declared.default, *choices])]
        return ipywidgets.Dropdown(options=options, value=as_stop(start), tooltip=tooltip, **_labelled(key))
    elif key == "isaaclab":
        raise SteelvizError('A task has no slider. To change its gains, explore "kp_scale" or "kd_scale".')
    elif declared.within is None:
        raise SteelvizError(f"{key!r} is a vector. List the values to try, such as {key}=[(0, 0, -1.62), ...].")
    elif span is not None:
        stops = _stops(key, span, start, whole=is_whole(annotation))
    else:
        usual = _round_stops(key, *(declared.slider or declared.within), whole=is_whole(annotation))
        stops = sorted({*usual, start, declared.default} - {None, math.inf})
        stops += [declared.absent] if declared.word else []
    return _slider(key, stops, start, tooltip=tooltip)


def parameter_control(name: str, start: Any, span: Span) -> Any:
    if isinstance(span, tuple):
        span = _stops(name, span, start, whole=all(isinstance(value, int) for value in (*span, start or 0)))
    return _slider(name, span, start)


def _stops(key: str, span: tuple[float, float], start: Any, *, whole: bool) -> list[float]:
    low, high = span
    if not -math.inf < low < high < math.inf:
        raise SteelvizError(f"The range of {key!r} must be (low, high), finite and in that order; got {span}.")
    stops = _round_stops(key, low, high, whole=whole)
    return sorted({*stops, start}) if isinstance(start, int | float) and low <= start <= high else stops


def _round_stops(key: str, low: float, high: float, *, whole: bool) -> list[float]:
    return step_lengths_between(low, high) if key == "dt" else stops_between(low, high, whole=whole)


def _slider(key: str, stops: Sequence[Any], start: Any, tooltip: str = "") -> Any:
    if not stops:
        raise SteelvizError(f"The list of values for {key!r} is empty. Give at least one.")
    return ipywidgets.SelectionSlider(
        options=[(value_text(key, stop), as_stop(stop)) for stop in stops],
        index=stops.index(start) if start in stops else 0,
        tooltip=tooltip,
        **_labelled(key),
    )


def _labelled(key: str) -> dict[str, Any]:
    return {
        "description": key,
        "style": {"description_width": "min(16em, 40vw)"},
        "layout": {"width": "auto", "max_width": "700px"},
    }
