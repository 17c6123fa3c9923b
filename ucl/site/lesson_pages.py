"""The site's lessons, and their list. They have the parts of pages/lessons.py, in plain HTML."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape

from ucl._parameters import FALSE_CANDIDATES, PREPROCESSING, SLIDERS
from ucl.lessons import course
from ucl.lessons.front_matter import SWITCHES
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, standalone
from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered, render
from ucl.panels.values import Heading
from ucl.site import states
from ucl.site.frame import INDEX, address_of, credits_for, link
from ucl.site.states import Control, Page, Placed
from ucl.stages.strategies import STRATEGIES, blind_strategies
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import LIVE_METHOD

_PICTURE_HEIGHT = "clamp(280px, 100vh - 380px, 640px)"


def contents(every: Sequence[Lesson]) -> str:
    """Return the list of lessons, in which assets/web/front.js marks those that are done."""
    marks = "".join(f' data-{json.dumps(is_right)}="{escape(mark)}"' for is_right, mark in lessons.MARKS.items())

    def card(number: int, lesson: Lesson) -> str:
        about = standalone.fixed(lessons.card(lesson, number))
        return f'<a href="{address_of(lesson.slug)}" data-lesson="{escape(lesson.slug)}">{about}</a>'

    return "".join(
        standalone.fixed(Heading(group))
        + f'<div class="ucl-contents"{marks}>{"".join(map(card, members, members.values()))}</div>'
        for group, members in course.by_group(every).items()
    )


def lesson_page(lesson: Lesson, every: Sequence[Lesson]) -> Page:
    starts = [
        Choices().with_changes(**lessons.starting(Choices(), lesson, is_revealed)) for is_revealed in (False, True)
    ]
    verdicts = {json.dumps(mark): render(lessons.verdict(lesson, mark)).html for mark in lessons.MARKS}
    return Page(
        name=lesson.slug,
        title=lesson.title,
        body=partial(_body, lesson, every),
        panels=partial(_panels, lesson),
        starts=starts,
        part="revealed",
        controls=[_control(lesson, name, starts) for name in dict.fromkeys(lesson.controls)],
        offered=lambda state: lessons.controls_on_offer(state, lesson),
        script="lesson.js",
        about={"slug": lesson.slug, "answer": lesson.answer, "verdicts": verdicts},
    )


def _control(lesson: Lesson, name: str, starts: Sequence[Choices]) -> Control:
    at_starts = [start.value_of(name) for start in starts]
    if name in SLIDERS:
        n_classes = len(load_built_in(lesson.settings, lesson.settings.seed).class_names)
        told = [*at_starts, *(getattr(case, name) for case in lesson.cases.values())]
        return states.slider(name, told, n_classes if name == FALSE_CANDIDATES.name else math.inf)
    if name in SWITCHES:
        return states.menu(name, SWITCHES[name].title, {False: "", True: ""}, "switch")
    if name == "partition":
        return states.menu(
            name, "Partition", {each: STRATEGIES[each].title for each in (*blind_strategies(), *at_starts)}
        )
    choice = {each.name: each for each in (PREPROCESSING, LIVE_METHOD)}[name]
    return states.menu(name, choice.title, choice.options)


def _panels(lesson: Lesson, state: Choices) -> Placed:
    texts = {"lesson-text": lesson.text} | ({"lesson-answer": lesson.reveal} if state.revealed else {})
    return {name: (lessons.lesson_text, lesson, text) for name, text in texts.items()} | {
        f"{part}-{side}": (panel, lesson, side == "start")
        for side in lessons.sides_on_show(state, lesson)
        for part, panel in lessons.OF_A_SIDE.items()
    }


def _body(lesson: Lesson, every: Sequence[Lesson], first: Mapping[str, Rendered]) -> str:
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
        link(every[position - 1].slug, "Previous") if position else "",
        link(every[position + 1].slug, "Next lesson") if position + 1 < len(every) else "",
        link(INDEX, "All lessons", "#lessons"),
    ]
    count = f" <span>lesson {position + 1} of {len(every)}</span>"
    return (
        f'<div class="ucl-lesson"><div class="ucl-stack"><h1 class="ucl-title">{escape(lesson.title)}{count}</h1>'
        f"{place('lesson-text')}</div>"
        f'<div class="ucl-stack"><div class="ucl-sides">{sides}</div><div class="ucl-controls"></div></div>'
        f'<div class="ucl-stack">{standalone.fixed(lessons.question(lesson))}'
        f'<form class="ucl-quiz"><div role="radiogroup" aria-label="Your prediction">{options}</div>'
        '<button class="ucl-button ucl-primary" disabled>Reveal</button></form><div class="ucl-answer"></div>'
        f'{place("lesson-answer")}<nav class="ucl-line">{"".join(links)}</nav></div></div>'
    ) + credits_for(lesson.datasets)
