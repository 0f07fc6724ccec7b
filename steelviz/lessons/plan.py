"""What a lesson has declared, and running it."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelviz.lessons.claims import Claim, Verdict
from steelviz.lessons.questions import Exploration
from steelviz.notebook.reports import Reportable
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay, Variant
from steelviz_replay.opening import Opening
from steelviz_replay.provenance import new_replay
from steelviz_solver.engines.registry import DEFAULT_ENGINE, find_engine
from steelviz_solver.replay_export.metrics import DEFAULT_METRICS, Metric
from steelviz_solver.replay_export.variants import fps_for, variant_of
from steelviz_solver.runtime.engine_choice import values_of
from steelviz_solver.runtime.requests import SceneLike
from steelviz_solver.runtime.run import Run
from steelviz_solver.runtime.simulate import compare
from steelviz_solver.settings import Settings

OwnLoop = Callable[[str | None], Run | Replay]
Recipe = dict[str, Any] | OwnLoop  # Keywords for `simulate`, or a loop of the lesson's own.


@dataclass
class Plan:
    """Everything is kept by name, so that running a notebook's cell again replaces and does not add."""

    scene: SceneLike
    seconds: float
    fps: float
    opening: Opening = field(default_factory=Opening)
    repeatable_until: float | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)
    variants: dict[str, Recipe] = field(default_factory=dict)
    experiments: dict[str, Recipe] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    explorations: list[Exploration] = field(default_factory=list)
    reports: list[Callable[[], Reportable]] = field(default_factory=list)

    @property
    def charted(self) -> list[Metric]:
        return list(self.metrics.values() or DEFAULT_METRICS)

    @property
    def has_several_engines(self) -> bool:
        return len(set(map(_engine_of, (self.variants | self.experiments).values()))) > 1

    def record(
        self,
        *,
        script: Path | None = None,
        overrides: Mapping[str, Any] | None = None,
        seconds: float | None = None,
        engine: str | None = None,
        device: str | None = None,
        keep_every: int = 1,
    ) -> Replay:
        """Run the variants, with `overrides` over each one's own values."""
        if not self.variants:
            raise SteelvizError('This lesson has nothing to show. Add a variant: lesson.variant("default").')
        overrides = dict(overrides or {}) | ({} if seconds is None else {"seconds": seconds})
        overrides |= {} if keep_every == 1 else {"keep_every": keep_every}
        recipes = {label: recipe for label, recipe in self.variants.items() if not callable(recipe)}
        named = overrides.pop("engine", None)  # By a settings file.
        engine = find_engine(engine or named).name if engine or named else None
        if engine is not None and (engine != DEFAULT_ENGINE or self.has_several_engines):
            overrides["engine"] = engine
        if overrides and len(recipes) < len(self.variants):
            raise SteelvizError("This lesson steps a loop of its own, which takes no settings or length from outside.")
        # A label such as "max 0.2 m/s" would lie once its own key is overridden.
        varied = {key for values in recipes.values() for key in values} - {"seconds"}
        changes = [f"{key}={value}" for key, value in overrides.items() if key.removesuffix("_relative") in varied]
        suffix = f", but {', '.join(changes)}" if changes else ""
        changed = {label: Settings.flatten(values, overrides) for label, values in recipes.items()}
        variants = {label + suffix: recipe for label, recipe in (self.variants | changed).items()}
        return self.replay_of(self._run(variants, device), script)

    def replay_of(self, runs: Mapping[str, Run | Replay], script: Path | None = None) -> Replay:
        first = next(iter(runs.values()))
        device_name = first.device if isinstance(first, Run) else first.gpu
        fps = fps_for([run for run in runs.values() if isinstance(run, Run)], self.fps)
        variants = [self._variant(label, run, fps) for label, run in runs.items()]
        replay = new_replay(variants, fps=fps, device_name=device_name, script=script)
        return replay.model_copy(update={"opening": self.opening})

    def run_all(self, device: str | None = None) -> dict[str, Run | Replay]:
        """The variants and the experiments."""
        return self._run(self.variants | self.experiments, device)

    def first_steps(self, device: str | None) -> None:
        """Start every run on Steel, which compiles its kernels."""
        recipes = (self.variants | self.experiments).items()
        # More than one step, because a liquid's solver has its first turn only later.
        short = {label: each if callable(each) else each | {"seconds": 0.02} for label, each in recipes}
        self._run({label: each for label, each in short.items() if _engine_of(each) == DEFAULT_ENGINE}, device)

    def check(self, *, text: str | None, device: str | None = None) -> list[Verdict]:
        """Measure every claim, and look for its phrase in `text` if that is given."""
        return self.judge(self.run_all(device), text)

    def judge(self, runs: Mapping[str, Run | Replay], text: str | None) -> list[Verdict]:
        return [claim.judge(runs, text) for claim in self.claims.values()]

    def _run(self, recipes: Mapping[str, Recipe], device: str | None) -> dict[str, Run | Replay]:
        runs: dict[str, Run | Replay] = {}
        # Neighbours that differ only in settings are one comparison, whose warnings name the variant.
        for shared, members in itertools.groupby(recipes.items(), lambda item: self._shared(item[1], device)):
            variants = {}
            for label, recipe in members:
                if callable(recipe):
                    runs[label] = recipe(device)
                else:
                    variants[label] = {key: value for key, value in recipe.items() if key not in shared}
            runs |= compare(self.scene, variants, **shared) if variants else {}
        return runs

    def _shared(self, recipe: Recipe, device: str | None) -> dict[str, Any]:
        """The keywords of `compare` that a variant cannot hold."""
        if callable(recipe):
            return {}
        is_elsewhere = (
            _engine_of(recipe) != DEFAULT_ENGINE and self.has_several_engines
        )  # The device is for Steel's runs.
        usual = {
            "seconds": self.seconds,
            "device": None if is_elsewhere else device,
            "controller": None,
            "settings": None,
            "keep_every": 1,
        }
        return {key: recipe.get(key, value) for key, value in usual.items()}

    def _variant(self, label: str, run: Run | Replay, fps: float) -> Variant:
        if isinstance(run, Replay):
            return run.variants[0].model_copy(update={"label": label})
        return variant_of(label, run, fps, self.charted)


def _engine_of(recipe: Recipe) -> str:
    if callable(recipe):
        return DEFAULT_ENGINE
    return find_engine(recipe.get("engine") or values_of(recipe.get("settings")).get("engine", DEFAULT_ENGINE)).name
