"""The generated parts of the home page, by the name under which `index.md` includes them."""

import html
from collections.abc import Iterator, Sequence

from steelviz.course.catalog import LessonFile, find_lesson
from steelviz.course.topics import symptom_words
from steelviz.course.ways_in import first_lesson
from steelviz.lessons.links import chapters, path_list, treating
from steelviz.site.assets import card, player, raw
from steelviz.site.pages import first_sentence
from steelviz_solver.health.registry import SYMPTOMS

_ON_SHOW = "56"


def home_parts(lessons: Sequence[LessonFile]) -> dict[str, str]:
    shown = find_lesson(_ON_SHOW)
    symptoms = "".join(_symptom_cards(lessons))
    gallery, contents = ["### Three short paths", path_list(lessons, ".md", "lessons/")], []
    for chapter, members in chapters(lessons).items():
        cards = [card(_page(each), _picture(each), each.title, first_sentence(each.text)) for each in members]
        gallery += [f"### {chapter}", raw(f'<div class="cards">{"".join(cards)}</div>')]
        pages = "\n".join(f"lessons/{lesson.stem}" for lesson in members)
        contents.append(f"```{{toctree}}\n:hidden:\n:caption: {chapter}\n\n{pages}\n```")
    return {
        "player": raw(player(f"data/{shown.stem}", shown.recording(), plain=True)),
        "symptoms": raw(f'<div class="cards">{symptoms}</div>'),
        "gallery": "\n\n".join(gallery),
        "contents": "\n\n".join(contents),
    }


def _page(lesson: LessonFile) -> str:
    return f"lessons/{lesson.stem}.html"


def _picture(lesson: LessonFile) -> str:
    return f"data/{lesson.stem}.png"


def _symptom_cards(lessons: Sequence[LessonFile]) -> Iterator[str]:
    firsts = [first_lesson(name) for name in symptom_words()]
    for name, words in symptom_words().items():
        if not (found := treating(name, lessons)):
            continue
        first, *rest = found
        # Two symptoms may have one first lesson, and should not have one picture.
        is_its_own = firsts.count(int(first.number)) == 1 or first.symptoms[0] == name
        pictured = first if is_its_own else next((each for each in rest if int(each.number) not in firsts), first)
        title = f'<a href="{_page(first)}"><img src="{_picture(pictured)}" alt="" loading="lazy"><b>{words}</b></a>'
        doctor = ', or <a href="doctor.html">ask the doctor</a>' if name in SYMPTOMS else ""
        items = "".join(f"<li>{_link(each)}</li>" for each in rest)
        more = f"<details><summary>{len(rest)} more</summary><ul>{items}</ul></details>" if rest else ""
        yield f'<div class="card">{title}<span>Read {_link(first)} first{doctor}.</span>{more}</div>'


def _link(lesson: LessonFile) -> str:
    return f'<a href="{_page(lesson)}">{html.escape(lesson.title)}</a>'
