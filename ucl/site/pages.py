"""The site's pages. They have the parts of pages/lessons.py, in plain HTML."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from urllib.parse import quote

from ucl.datasets.catalog import CATALOG
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, standalone
from ucl.panels.markup import Rendered
from ucl.panels.values import Caption, Details, Prose
from ucl.paths import ASSETS

INDEX = "index"
_TITLE = "Learning from candidate labels"
_PICTURE_HEIGHT = "clamp(280px, 100vh - 340px, 640px)"


def file_name(slug: str) -> str:
    return f"{slug}.html"


def _link(slug: str, words: str) -> str:
    return f'<a class="ucl-button" href="./{quote(file_name(slug))}">{escape(words)}</a>'


def _viewer(entry: str) -> str:
    return f'<script src="{standalone.VIEWER}" data-entry="{entry}"></script>'


def _glossary() -> str:
    glossary = standalone.fixed(Prose((ASSETS / "glossary.md").read_text(encoding="utf-8")))
    return f'<details class="ucl-glossary"><summary>Glossary</summary>{glossary}</details>'


def index_page(every: Sequence[Lesson]) -> str:
    cards = "".join(
        f'<a href="./{quote(file_name(lesson.slug))}" data-lesson="{escape(lesson.slug)}">'
        f"{standalone.fixed(lessons.card(lesson, number))}</a>"
        for number, lesson in enumerate(every, start=1)
    )
    marks = "".join(f' data-{json.dumps(is_right)}="{escape(mark)}"' for is_right, mark in lessons.MARKS.items())
    opening = Caption(
        "How can anything be learned when nobody gave the true label? A few minutes each, and no background is needed. "
        "Your progress stays in this browser."
    )
    body = f'{standalone.title(_TITLE)}{standalone.fixed(opening)}<nav class="ucl-contents"{marks}>{cards}</nav>'
    return standalone.page(_TITLE, body + _glossary(), _viewer("contents.js"))


def lesson_page(lesson: Lesson, every: Sequence[Lesson], first: Mapping[str, Rendered], prepared: str) -> str:
    """`first` has the panels at the lesson's start, and `prepared` is the element with all its states."""
    position = every.index(lesson)

    def place(name: str, height: str = "0px") -> str:
        return standalone.place(name, first.get(name), height)

    sides = "".join(
        f'<div class="ucl-stack" data-side="{side}"{"" if f"title-{side}" in first else " hidden"}>'
        f"{place(f'title-{side}')}{place(f'lesson-{side}', _PICTURE_HEIGHT)}{place(f'watched-{side}')}</div>"
        for side in lessons.SIDES
    )
    options = "".join(
        f'<label><input type="radio" name="guess" value="{number}"> <span>{escape(option)}</span></label>'
        for number, option in enumerate(lesson.options, start=1)
    )
    links = [
        _link(every[position - 1].slug, "Previous") if position else "",
        _link(every[position + 1].slug, "Next lesson") if position + 1 < len(every) else "",
        _link(INDEX, "All lessons"),
    ]
    count = f" <span>lesson {position + 1} of {len(every)}</span>"
    body = (
        f'<div class="ucl-lesson"><div class="ucl-stack"><h1 class="ucl-title">{escape(lesson.title)}{count}</h1>'
        f"{place('lesson-text')}</div>"
        f'<div class="ucl-stack"><div class="ucl-sides">{sides}</div><div class="ucl-controls"></div></div>'
        f'<div class="ucl-stack">{standalone.fixed(lessons.question(lesson))}'
        f'<form class="ucl-quiz"><div role="radiogroup" aria-label="Your prediction">{options}</div>'
        '<button class="ucl-button ucl-primary" disabled>Reveal</button></form><div class="ucl-answer"></div>'
        f'{place("lesson-answer")}<nav class="ucl-line">{"".join(links)}</nav></div></div>'
        f"{_glossary()}{_credits(lesson)}"
    )
    scripts = f'{prepared}<script src="{standalone.PLOTLY}"></script>{_viewer("lesson.js")}'
    return standalone.page(f"{lesson.title} · {_TITLE}", body, scripts)


def _credits(lesson: Lesson) -> str:
    entries = [CATALOG[name] for name in lesson.datasets]
    return standalone.fixed(Details("The data", [Caption(f"{entry.title}: {entry.about}") for entry in entries]))
