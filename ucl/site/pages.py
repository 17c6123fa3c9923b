"""The site's pages beside the lessons. Each has the panels of the dashboard's page of its name."""

from collections.abc import Mapping, Sequence
from typing import Any

from ucl._parameters import STAGE_PARAMETERS
from ucl.datasets.drawing import PRESETS
from ucl.lessons import course
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, playground, standalone, story
from ucl.panels.choices import Choices
from ucl.panels.experiments import ablation, sensitivity
from ucl.panels.markup import Rendered
from ucl.panels.pipeline import confidences, prototypes, regions, scores
from ucl.panels.values import Caption, Heading, Prose
from ucl.panels.view import View
from ucl.paths import ASSETS
from ucl.playground_frames import STEPPED_METHODS
from ucl.site import states
from ucl.site.frame import INDEX, credits_for, link
from ucl.site.lesson_pages import contents
from ucl.site.states import Control, Page, Placed
from ucl.trials.methods import METHODS

_CONTROLS = '<div class="ucl-controls"></div>'
_MAPS: dict[str, tuple[Any, ...]] = {
    "confidences": (confidences.confidences,),
    "partitions": (regions.partitions, False),
    "prototypes": (prototypes.prototypes, False),
}
_STATS = {"headline": scores.headline, "found": confidences.disambiguation, "uncertain": regions.uncertain}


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
