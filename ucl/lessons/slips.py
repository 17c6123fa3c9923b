"""Mistakes in a lesson that can still be opened: it would show something other than its author meant."""

import re
from collections.abc import Iterator

from ucl.lessons import facts
from ucl.lessons.lesson import Lesson
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import method_of

_SPACED_FIGURE = re.compile(r"\{\s*(\w+)\s*\.\s*(\w+)\s*\}")
_PICTURES_OF_STAGES = ("propagation", "partitions", "prototypes", "features", "classification", "comparison")
_PICTURES_OF_A_PLANE = ("borders", "decisions")
_FIGURES_OF_STAGES = ("uncertain", "purity", "prototypes")
_FIGURES_OF_A_RIDGE = ("effective_parameters", "fitted_ridge")


def slips_in(lesson: Lesson, measured: facts.Facts) -> list[str]:
    """The claims are checked once all the lesson's cases are `measured`."""
    claims = lesson.claims if len(measured) == len(lesson.cases) else ()
    false = [
        f"the claim `{claim}` is false, since {facts.values_in(claim, measured)}"
        for claim in claims
        if not facts.holds(claim, measured)
    ]
    return [
        f"The lesson {lesson.path.name} has a slip: {slip}. See docs/teaching.md." for slip in (*_slips(lesson), *false)
    ]


def _slips(lesson: Lesson) -> Iterator[str]:
    for found in _SPACED_FIGURE.finditer(lesson.text + lesson.reveal):
        if found[1] in lesson.cases and found[0] != (meant := f"{{{found[1]}.{found[2]}}}"):
            yield f"`{found[0]}` should be `{meant}`, without spaces"
    shown = [lesson.settings_when(is_revealed) for is_revealed in (False, True)]
    methods = list(map(method_of, shown))
    if lesson.picture in _PICTURES_OF_STAGES and not any(method.has_stages for method in methods):
        yield f"`picture` is {lesson.picture}, which needs UCL's steps, and {methods[0].title} has none"
    for method in dict.fromkeys(methods):
        lacked = (() if method.has_stages else _FIGURES_OF_STAGES) + (() if method.has_ridge else _FIGURES_OF_A_RIDGE)
        if lesson.watch in lacked:
            yield f"`watch` is {lesson.watch}, which {method.title} does not have"
    if not lesson.missing_data:
        data = load_built_in(lesson.settings, lesson.settings.seed)
        if lesson.focus and lesson.focus not in data.class_names:
            yield f"`focus` should be one of {', '.join(data.class_names)}, but is {lesson.focus!r}"
        if lesson.picture in _PICTURES_OF_A_PLANE and data.X.shape[1] != 2:
            yield f"`picture` is {lesson.picture}, which needs 2-D data, such as spirals"
