"""What a lesson has declared, and running it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelviz.lessons.claims import Claim, Verdict
from steelviz_replay.errors import SteelvizError
from steelviz_replay.format import Replay
from steelviz_solver.metrics import DEFAULT_METRICS, Metric
from steelviz_solver.request import SceneLike
from steelviz_solver.settings import Settings
from steelviz_solver.simulate import compare
from steelviz_solver.to_replay import replay_of


@dataclass
class Plan:
    """Everything is kept by name, so that running a notebook's cell again replaces and does not add."""

    scene: SceneLike
    seconds: float
    fps: float
    metrics: dict[str, Metric] = field(default_factory=dict)
    variants: dict[str, dict[str, Any]] = field(default_factory=dict)
    experiments: dict[str, dict[str, Any]] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)

    @property
    def charted(self) -> list[Metric]:
        return list(self.metrics.values() or DEFAULT_METRICS)

    def record(
        self,
        *,
        script: Path | None = None,
        overrides: Mapping[str, Any] | None = None,
        seconds: float | None = None,
        engine: str = "steel",
        device: str | None = None,
    ) -> Replay:
        """Run the variants, with `overrides` over each one's own values."""
        if not self.variants:
            raise SteelvizError('This lesson has nothing to show. Add a variant: lesson.variant("default").')
        overrides = overrides or {}
        # A label such as "max 0.2 m/s" would lie once its own key is overridden.
        varied = {key for values in self.variants.values() for key in values}
        changes = [f"{key}={value}" for key, value in overrides.items() if key.removesuffix("_relative") in varied]
        suffix = f", but {', '.join(changes)}" if changes else ""
        variants = {label + suffix: Settings.flatten(values, overrides) for label, values in self.variants.items()}
        seconds = self.seconds if seconds is None else seconds
        runs = compare(self.scene, variants, seconds=seconds, engine=engine, device=device)
        return replay_of(runs, fps=self.fps, metrics=self.charted, script=script)

    def check(self, *, text: str | None, device: str | None = None) -> list[Verdict]:
        """Measure every claim, and look for its phrase in `text` if that is given."""
        runs = compare(self.scene, self.variants | self.experiments, seconds=self.seconds, device=device)
        return [claim.judge(runs, text) for claim in self.claims.values()]
