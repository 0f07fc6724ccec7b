"""The Markdown that ties the lessons together. `suffix` is that of the files that it links: ".ipynb" or ".md"."""

import itertools
import re
from collections.abc import Sequence

from steelviz.course.catalog import LessonFile
from steelviz.course.topics import symptom_words
from steelviz.course.ways_in import PATHS, first_lesson


def relinked(markdown: str, suffix: str) -> str:
    return re.sub(r"(?<=\]\()(\d\d_\w+)\.py(?=\))", rf"\1{suffix}", markdown)


def link_to(lesson: LessonFile, suffix: str, folder: str = "") -> str:
    return f"[{lesson.title}]({folder}{lesson.stem}{suffix})"


def treats(lesson: LessonFile) -> str:
    return "*Treats:* " + "; ".join(f"{symptom_words()[name].lower()} (`{name}`)" for name in lesson.symptoms) + "."


def neighbours(lesson: LessonFile, lessons: Sequence[LessonFile], suffix: str) -> str:
    place = lessons.index(lesson)
    before = [f"Before: {link_to(each, suffix)}" for each in lessons[max(place - 1, 0) : place]]
    after = [f"Next: {link_to(each, suffix)}" for each in lessons[place + 1 : place + 2]]
    return " | ".join([*before, *after])


def treating(symptom: str, lessons: Sequence[LessonFile]) -> list[LessonFile]:
    """The one to read first, and then those that are mainly about it."""
    found = [lesson for lesson in lessons if symptom in lesson.symptoms]
    return sorted(found, key=lambda each: (int(each.number) != first_lesson(symptom), each.symptoms.index(symptom)))


def symptom_table(lessons: Sequence[LessonFile], suffix: str) -> str:
    rows = ["| What you see | Read first | Then |", "|:--|:--|:--|"]
    for name, words in symptom_words().items():
        first, *rest = [link_to(each, suffix) for each in treating(name, lessons)] or [""]
        rows.append(f"| {words} (`{name}`) | {first and f'**{first}**'} | {', '.join(rest)} |")
    return "\n".join(rows)


def path_list(lessons: Sequence[LessonFile], suffix: str, folder: str = "") -> str:
    by_number = {int(lesson.number): lesson for lesson in lessons}
    items = []
    for path in PATHS:
        steps = [link_to(by_number[number], suffix, folder) for number in path.lessons if number in by_number]
        items.append(f"- **{path.name}**, {path.purpose}: {' → '.join(steps)}")
    return "\n".join(items)


def chapters(lessons: Sequence[LessonFile]) -> dict[str, list[LessonFile]]:
    return {name: list(members) for name, members in itertools.groupby(lessons, lambda lesson: lesson.chapter)}
