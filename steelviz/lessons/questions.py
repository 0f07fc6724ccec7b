"""The questions under "Try changing", and the sliders that answer them."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from steelviz.notebook.presets import Preset
from steelviz_solver.runtime.running import Rerunner

# One question in a lesson's text, with its answer.
QUESTION = re.compile(r"<details><summary>(?P<summary>.*?)</summary>.*?</details>", re.DOTALL)


@dataclass(frozen=True)
class Question:
    """The arguments of `lesson.question`. Each of `tries` has the sliders' values for one run."""

    text: str
    tries: Sequence[Mapping[str, Any]]
    chart: str | None = None
    same: bool = False

    def find_in(self, markdown: str) -> re.Match[str] | None:
        """The <details> whose <summary> this quotes."""
        for found in QUESTION.finditer(markdown):
            written = html.unescape(re.sub(r"</?code>", "`", found["summary"]))
            if " ".join(self.text.split()) in " ".join(written.split()):
                return found
        return None

    def labels(self) -> list[str]:
        """What tells each try from the others."""
        from steelviz.notebook.controls import value_text

        def is_common(key: str, value: Any) -> bool:
            return len(self.tries) > 1 and all(key in each and each[key] == value for each in self.tries)

        return [
            ", ".join(f"{key} {value_text(key, value)}" for key, value in each.items() if not is_common(key, value))
            for each in self.tries
        ]


@dataclass(frozen=True)
class Exploration:
    """The arguments of `lesson.explore`, and the questions that came before it."""

    named_keys: Sequence[str]
    values: Mapping[str, Any]
    rerunner: Callable[[], Rerunner]
    starts: Mapping[str, Any] = field(default_factory=dict)
    questions: Sequence[Question] = ()

    @property
    def keys(self) -> list[str]:
        """A key that only a question names gets a slider too."""
        asked = (key for question in self.questions for each in question.tries for key in each)
        return list(dict.fromkeys([*self.named_keys, *(key for key in asked if key not in self.values)]))

    def presets(self, first_chart: str) -> list[Preset]:
        """One for each try of each question."""
        presets = []
        for question in self.questions:
            for values, label in zip(question.tries, question.labels(), strict=True):
                text = question.text if len(question.tries) == 1 else f"{question.text} ({label or 'before'})"
                presets.append(Preset(text, values, question.chart or first_chart))
        return presets
