"""The states of a lesson that are computed beforehand: before and after Reveal, at its controls' stops."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from ucl._parameters import FALSE_CANDIDATES, PREPROCESSING, SLIDERS, Parameter
from ucl.lessons.front_matter import SWITCHES
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons
from ucl.panels.choices import Choices
from ucl.panels.slider_data import describe_slider
from ucl.stages.strategies import STRATEGIES, blind_strategies
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import LIVE_METHOD

MOST_COMBINATIONS = 100
"""Past this many, a lesson's controls move one at a time."""


def start_of(lesson: Lesson, is_revealed: bool) -> Choices:
    return Choices().with_changes(**lessons.starting(Choices(), lesson, is_revealed))


def _at_the_starts(lesson: Lesson, name: str) -> list[Any]:
    return [start_of(lesson, is_revealed).value_of(name) for is_revealed in (False, True)]


def usual_stops(parameter: Parameter[Any]) -> Iterable[float]:
    return parameter.sweep


def _stops(lesson: Lesson, name: str) -> list[float]:
    """Return a slider's usual values, and all that the lesson's text tells of."""
    told = [*_at_the_starts(lesson, name), *(getattr(case, name) for case in lesson.cases.values())]
    n_classes = (
        len(load_built_in(lesson.settings, lesson.settings.seed).class_names)
        if name == FALSE_CANDIDATES.name
        else math.inf
    )
    usual = [value for value in usual_stops(SLIDERS[name]) if value < n_classes]
    return sorted({*usual, *(value for value in told if isinstance(value, int | float))})


def control_of(lesson: Lesson, name: str) -> dict[str, Any]:
    """Return what assets/web/lesson.js builds the control from. Its `options` are the values on offer."""
    if name in SLIDERS:
        stops = _stops(lesson, name)
        slider = describe_slider(replace(SLIDERS[name], stops=tuple(stops)), _at_the_starts(lesson, name)[0])
        return {"name": name, "kind": "slider", "options": stops, "slider": slider | {"unset": stops[0]}}
    if name in SWITCHES:
        return {"name": name, "kind": "switch", "options": [False, True], "label": SWITCHES[name].title}
    if name == "partition":
        label = "Partition"
        titles = {each: STRATEGIES[each].title for each in (*blind_strategies(), *_at_the_starts(lesson, name))}
    else:
        choice = {each.name: each for each in (PREPROCESSING, LIVE_METHOD)}[name]
        label, titles = choice.title, dict(choice.options)
    return {"name": name, "kind": "menu", "options": list(titles), "label": label, "titles": list(titles.values())}


def states_of(lesson: Lesson) -> list[Choices]:
    """The first is the lesson's start."""
    options = {name: control_of(lesson, name)["options"] for name in lesson.controls}
    return [state for is_revealed in (False, True) for state in _around(lesson, start_of(lesson, is_revealed), options)]


def _around(lesson: Lesson, start: Choices, options: dict[str, list[Any]]) -> Iterable[Choices]:
    # A start may have a value that its slider has no stop for, such as an unset ε.
    options = {name: list(dict.fromkeys([start.value_of(name), *values])) for name, values in options.items()}
    states = {start.settings: start}
    for changes in _combinations(options):
        offered = lessons.controls_on_offer(start.with_changes(**changes), lesson)
        moved = {name: value for name, value in changes.items() if name in offered and value != start.value_of(name)}
        state = start.with_changes(**moved)
        if all(state.value_of(name) in values for name, values in options.items()):  # one cut may push the other off
            states.setdefault(state.settings, state)
    return states.values()


def _combinations(options: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    if math.prod(map(len, options.values())) <= MOST_COMBINATIONS:
        return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
    return ({name: value} for name, values in options.items() for value in values)
