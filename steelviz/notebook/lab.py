"""The widget behind `explore`: controls over a player."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import anywidget
import ipywidgets
import traitlets

from steelviz.notebook.controls import is_span, parameter_control, setting_control, value_text
from steelviz.player.embed import widget_module
from steelviz_replay.errors import SteelvizError
from steelviz_solver.metrics import Metric
from steelviz_solver.request import SceneLike, make_request, opened, parameters_of
from steelviz_solver.run import Run
from steelviz_solver.settings import Settings
from steelviz_solver.simulate import run_silently
from steelviz_solver.to_replay import replay_of


class PlayerWidget(anywidget.AnyWidget):
    _esm = widget_module()
    replay = traitlets.Unicode().tag(sync=True)


class Lab(ipywidgets.VBox):  # type: ignore[misc]
    """Attributes: `run` is the run on show, and `controls` has each key's ipywidgets control."""

    run: Run

    def __init__(
        self,
        scene: SceneLike,
        keys: Sequence[str],
        values: Mapping[str, Any],
        *,
        metrics: Sequence[Metric],
        seconds: float,
        engine: str,
        device: str | None,
    ) -> None:
        super().__init__()
        self._scene, self._metrics = opened(scene), metrics
        self._seconds, self._engine, self._device = seconds, engine, device
        spans = {key: value for key, value in values.items() if is_span(key, value)}
        self._fixed = {key: value for key, value in values.items() if key not in spans}
        self.controls = self._make_controls([*keys, *spans], spans)
        self._player = PlayerWidget(replay=self._simulate())
        self._refusal = ipywidgets.HTML()
        self.children = [*self.controls.values(), self._refusal, self._player]
        for control in self.controls.values():
            # While the kernel is busy, ipywidgets holds back all but a slider's newest value.
            control.observe(self._on_change, names="value")

    def _make_controls(self, keys: Sequence[str], spans: Mapping[str, Any]) -> dict[str, Any]:
        if not keys:
            raise SteelvizError('Name a setting to explore, such as explore(scene, "baumgarte").')
        parameters, controls = parameters_of(self._scene), {}
        for name in (key for key in keys if key in parameters):
            if name not in spans:
                raise SteelvizError(f"Give the scene's parameter {name!r} a range, as {name}=(low, high).")
            default = parameters[name].default
            controls[name] = parameter_control(
                name, None if default is parameters[name].empty else default, spans[name]
            )
        arguments = {name: control.value for name, control in controls.items()}
        start = make_request(self._scene, self._fixed | arguments).settings
        for key in (key for key in keys if key not in parameters):
            Settings.declaration(key)
            controls[key] = setting_control(key, getattr(start, key), spans.get(key))
        return {key: controls[key] for key in keys}

    def _simulate(self) -> str:
        chosen = {key: control.value for key, control in self.controls.items()}
        request = make_request(self._scene, Settings.flatten(self._fixed, chosen))
        self.run = run_silently(request, self._seconds, None, self._engine, self._device)
        label = ", ".join(f"{key} {value_text(key, value)}" for key, value in chosen.items())
        return replay_of({label: self.run}, metrics=self._metrics).to_json()

    def _on_change(self, _: object) -> None:
        try:
            self._player.replay = self._simulate()
        except Exception as error:  # Raised from a widget's callback, it would reach only a hidden log.
            reason = str(error) if isinstance(error, SteelvizError) else f"{type(error).__name__}: {error}"
            self._refusal.value = (
                f'<p role="alert" style="color: var(--jp-error-color1, red)">{html.escape(reason)}</p>'
            )
        else:
            self._refusal.value = ""
