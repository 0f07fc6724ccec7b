"""Finding lessons' files, and reading them."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from steelviz.course.topics import chapter_of, checked_symptoms
from steelviz.resources import TUTORIALS
from steelviz_replay.errors import SteelvizError, did_you_mean, shown
from steelviz_replay.files import read_text
from steelviz_replay.format import Replay
from steelviz_replay.reader import load

LAB_FOLDER = Path("steelviz-lab")  # Where `steelviz lab` writes the notebooks, unless it is given another.


@dataclass(frozen=True)
class LessonFile:
    """`NN_name.py`, in jupytext's percent format."""

    path: Path

    @property
    def stem(self) -> str:
        return self.path.stem

    @property
    def number(self) -> str:
        return self.stem.partition("_")[0]

    @property
    def name(self) -> str:
        return self.stem.partition("_")[2]

    @cached_property
    def source(self) -> str:
        return read_text(self.path, max_megabytes=1)

    def notebook(self) -> Any:
        """The file's cells, as a fresh nbformat notebook."""
        import jupytext

        return jupytext.reads(self.source, fmt="py:percent")

    @cached_property
    def text(self) -> str:
        """The prose, as Markdown."""
        return "\n\n".join(cell.source for cell in self.notebook().cells if cell.cell_type == "markdown")

    @property
    def title(self) -> str:
        heading = re.search(r"^# # (.+)", self.source, re.MULTILINE)
        return heading[1] if heading else self.stem

    @property
    def chapter(self) -> str:
        return chapter_of(int(self.number))

    @property
    def symptoms(self) -> list[str]:
        listed = re.search(r"\bsymptoms=\[(.*?)\]", self.code, re.DOTALL)
        return checked_symptoms(re.findall(r"\w+", listed[1])) if listed else []

    @property
    def code(self) -> str:
        """The source without its prose, comment lines and blank lines."""
        return "\n".join(line for line in self.source.splitlines() if line.strip()[:1] not in ("", "#"))

    @property
    def code_hash(self) -> str:
        return hashlib.sha256(self.code.encode()).hexdigest()

    @property
    def recording_path(self) -> Path:
        return self.path.parent / "recordings" / f"{self.stem}.json"

    def recording(self) -> Replay:
        return load(self.recording_path)


def all_lessons() -> list[LessonFile]:
    return [LessonFile(path) for path in sorted(TUTORIALS.glob("[0-9][0-9]_*.py"))]


def recording_of(labels: list[str]) -> Replay | None:
    """That of the lesson with just these variants. A notebook does not know which lesson it came from."""
    candidates = (lesson for lesson in all_lessons() if all(f'"{label}"' in lesson.code for label in labels))
    recordings = (lesson.recording() for lesson in candidates)
    return next((each for each in recordings if [variant.label for variant in each.variants] == labels), None)


def find_lesson(target: str) -> LessonFile:
    """The lesson with this number or name, or in this file."""
    if target.lower().endswith(".py") and Path(target).is_file():
        return LessonFile(Path(target))
    wanted = re.sub(r"[-\s]", "_", target.strip().lower()).removesuffix(".py")
    lessons = all_lessons()
    for lesson in lessons:
        if wanted.zfill(2) == lesson.number or wanted in (lesson.name, lesson.stem):
            return lesson
    names = [lesson.name for lesson in lessons]
    hint = did_you_mean(wanted, [name for name in names if wanted in name]) or did_you_mean(wanted, names)
    raise SteelvizError(f"There is no lesson {shown(target)}.{hint} `steelviz list` shows them all.")
