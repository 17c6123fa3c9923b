"""The site's pages. Each has the panels of the dashboard's page of its name, in plain HTML."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from typing import Any

from ucl._parameters import FALSE_CANDIDATES, PREPROCESSING, SLIDERS, STAGE_PARAMETERS
from ucl.datasets.drawing import PRESETS
from ucl.lessons import course
from ucl.lessons.course import SWITCHES
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, playground, standalone, story
from ucl.panels.choices import Choices
from ucl.panels.experiments import ablation, sensitivity
from ucl.panels.markup import Rendered, render
from ucl.panels.panel import View
from ucl.panels.pipeline import confidences, prototypes, regions, scores
from ucl.panels.values import Caption, Heading, Prose
from ucl.paths import ASSETS
from ucl.playground_frames import STEPPED_METHODS
from ucl.site import states
from ucl.site.frame import INDEX, address_of, credits_for, link
from ucl.site.states import Control, Page, Placed
from ucl.stages.strategies import STRATEGIES, blind_strategies
from ucl.trials.methods import METHODS
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import LIVE_METHOD

_CONTROLS = '<div class="ucl-controls"></div>'
_MAPS: dict[str, tuple[Any, ...]] = {
    "confidences": (confidences.confidences,),
    "partitions": (regions.partitions, False),
    "prototypes": (prototypes.prototypes, False),
}
_STATS = {"headline": scores.headline, "found": confidences.disambiguation, "uncertain": regions.uncertain}
_PICTURE_HEIGHT = "clamp(280px, 100vh - 380px, 640px)"


def _sliders() -> list[Control]:
    return [states.slider(name, [parameter.default]) for name, parameter in STAGE_PARAMETERS.items()]


def front_page(every: Sequence[Lesson], view: View) -> Page:
    """Return the story, with the list of lessons and the homework beneath it."""
    article = course.story()
    texts = {f"story-text-{at}": (lessons.lesson_text, article, step.text) for at, step in enumerate(article.steps)}

    endings = {0: standalone.place("verdict")}
    endings[len(texts) - 1] = link("overview", "Try it on the Overview", css="ucl-button ucl-primary")

    def body(first: Mapping[str, Rendered]) -> str:
        steps = "".join(
            f'<section class="ucl-stack story-step-{at}">{standalone.fixed(Heading(step.title))}'
            f'{standalone.place(name, first[name])}<div data-control="{step.control}"></div>'
            f"{endings.get(at, '')}</section>"
            for at, (name, step) in enumerate(zip(texts, article.steps, strict=True))
        )
        stage = standalone.place("stage", height="var(--map-height)")
        homework = Prose((ASSETS / "homework.md").read_text(encoding="utf-8"))
        parts = [
            standalone.title(article.title),
            f'<div class="ucl-story"><div>{stage}</div><div>{steps}</div></div>',
            standalone.fixed(Heading("Lessons", "a few minutes each", "lessons")) + contents(every),
            standalone.fixed(Heading("Homework", anchor="homework"), homework),
        ]
        return "".join(parts) + credits_for([article.settings.dataset])

    return Page(
        name=INDEX,
        title=article.title,
        body=body,
        panels=lambda _: {"stage": (story.stage,), "verdict": (story.verdict,), **texts},
        starts=[Choices(story_step=at) for at in range(len(article.steps))],
        part="story_step",
        controls=[states.menu(story.GUESS, "Your guess", dict(enumerate(story.guesses(view))), "radios"), *_sliders()],
        offered=lambda state: [article.steps[state.story_step].control],
        script="front.js",
    )


def _page(title: str, opening: str, body: str, panels: Placed, controls: Sequence[Control] = ()) -> Page:
    whole = f"{standalone.title(title)}{standalone.fixed(Caption(opening))}{body}"
    return Page(
        name=title.lower(),
        title=title,
        body=lambda _: whole,
        panels=lambda _: panels,
        starts=[Choices()],
        controls=controls,
    )


def _overview() -> Page:
    height = "clamp(240px, 100vh - 480px, 560px)"
    maps = "".join(
        f'<div class="ucl-stack">{standalone.fixed(Heading(name.title()))}{standalone.place(name, height=height)}</div>'
        for name in _MAPS
    )
    stats = "".join(map(standalone.place, _STATS))
    body = standalone.place("example") + _CONTROLS.join(f'<div class="ucl-sides">{row}</div>' for row in (maps, stats))
    panels = {name: (panel,) for name, panel in {"example": confidences.example, **_STATS}.items()}
    opening = "UCL's three steps for one class. One slider moves at a time, and the others return to their start."
    return _page("Overview", opening, body + credits_for([Choices().settings.dataset]), panels | _MAPS, _sliders())


def explorers() -> list[Page]:
    methods = {name: METHODS[name].title for name in STEPPED_METHODS}
    of_boards = [
        states.menu("playground_preset", "Drawing", PRESETS),
        states.menu("playground_right", "Rival", methods),
    ]
    parameters = {name: parameter.label for name, parameter in STAGE_PARAMETERS.items()}
    finding = standalone.place("finding") + credits_for([Choices().settings.dataset])
    return [
        _overview(),
        _page(
            "Playground",
            "Each point is a pie of its candidates. Press Play to watch UCL and a rival learn.",
            _CONTROLS + standalone.place("boards"),
            {"boards": (playground.boards,)},
            of_boards,
        ),
        _page(
            "Sensitivity",
            "What would another value of one slider gain or lose?",
            _CONTROLS + finding,
            {"finding": (sensitivity.curve_alone,)},
            [states.menu("sensitivity_parameter", "Parameter", parameters)],
        ),
        _page("Ablation", "Does the partition earn its place?", finding, {"finding": (ablation.finding_alone,)}),
    ]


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
