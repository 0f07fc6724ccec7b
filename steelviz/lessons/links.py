"""The Markdown that ties the lessons together. `suffix` is that of the files that it links: ".ipynb" or ".md"."""

import itertools
import re
from collections.abc import Sequence

from steelviz.course.catalog import LessonFile
from steelviz.course.topics import symptom_words


def relinked(markdown: str, suffix: str) -> str:
    return re.sub(r"(?<=\]\()(\d\d_\w+)\.py(?=\))", rf"\1{suffix}", markdown)


def link_to(lesson: LessonFile, suffix: str) -> str:
    return f"[{lesson.title}]({lesson.stem}{suffix})"


def treats(lesson: LessonFile) -> str:
    return "*Treats:* " + "; ".join(f"{symptom_words()[name].lower()} (`{name}`)" for name in lesson.symptoms) + "."


def neighbours(lesson: LessonFile, lessons: Sequence[LessonFile], suffix: str) -> str:
    place = lessons.index(lesson)
    before = [f"Before: {link_to(each, suffix)}" for each in lessons[max(place - 1, 0) : place]]
    after = [f"Next: {link_to(each, suffix)}" for each in lessons[place + 1 : place + 2]]
    return " | ".join([*before, *after])


def treating(symptom: str, lessons: Sequence[LessonFile]) -> list[LessonFile]:
    """Those that are mainly about it come first."""
    found = [lesson for lesson in lessons if symptom in lesson.symptoms]
    return sorted(found, key=lambda lesson: lesson.symptoms.index(symptom))


def symptom_table(lessons: Sequence[LessonFile], suffix: str) -> str:
    rows = [
        f"| {words} | `{name}` | {', '.join(link_to(each, suffix) for each in treating(name, lessons))} |"
        for name, words in symptom_words().items()
    ]
    return "\n".join(["| What you see | Symptom | Lessons |", "|:--|:--|:--|", *rows])


def chapters(lessons: Sequence[LessonFile]) -> dict[str, list[LessonFile]]:
    return {name: list(members) for name, members in itertools.groupby(lessons, lambda lesson: lesson.chapter)}
