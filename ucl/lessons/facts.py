"""Checking a lesson: the numbers in its text, its claims, and slips that would show what its author did not mean."""

import math
import operator
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ucl.experiments.running import mean_scores
from ucl.lessons.lesson import Lesson, MeasuredText
from ucl.trials.live import LiveTrial, beliefs
from ucl.trials.metrics import METRICS, Metrics, disambiguation_accuracy, stage_metrics
from ucl.trials.preparation import load_built_in
from ucl.trials.settings import method_of

_FORMULA_OR_CODE = re.compile(r"(\$\$?|`+).+?\1", re.DOTALL)
FIGURE = re.compile(r"(\w+)\.([^\W\d]\w*)")
"""A case and one of its metrics."""
CLAIM = re.compile(rf"{FIGURE.pattern} ([<>]) (?=.)(?:{FIGURE.pattern} ?)?([-+]? ?\d*\.?\d+)?")
_PAIR_IN_BRACES = re.compile(rf"\{{{FIGURE.pattern}\}}")
Facts = Mapping[str, Metrics]
_SPACED_FIGURE = re.compile(r"\{\s*(\w+)\s*\.\s*(\w+)\s*\}")
_PICTURES_OF_STAGES = ("propagation", "partitions", "prototypes", "features", "classification", "comparison")
_PICTURES_OF_A_PLANE = ("borders", "decisions")
_FIGURES_OF_STAGES = ("uncertain", "purity", "prototypes")
_FIGURES_OF_A_RIDGE = ("effective_parameters", "fitted_ridge")


def measure_trial(trial: LiveTrial) -> Metrics:
    """Held-out scores are means over the folds. All else is of the very model that the picture shows."""
    (held_out,) = mean_scores([trial])
    if not method_of(trial.settings).has_stages:
        return replace(held_out, disambiguation=disambiguation_accuracy(beliefs(trial), trial.data.y))
    stages = trial.stages
    counts = [len(centres) for centres in stages.features.centres]
    held_out = replace(held_out, disambiguation=disambiguation_accuracy(stages.confidence, trial.data.y))
    return stage_metrics(held_out, stages.regions, counts, trial.candidates, trial.data.y)


def measure(measured: MeasuredText) -> Iterator[tuple[str, Metrics]]:
    for name, settings in measured.cases.items():
        yield name, measure_trial(LiveTrial(load_built_in(settings, settings.seed), settings))


def written(measured: Metrics, metric: str) -> str:
    value = measured.value_of(metric)
    if metric in ("fitted_ridge", "seconds") and not math.isnan(value):
        return f"{value:.2g}"
    return "–" if math.isnan(value) else format(value, ",.0f" if METRICS[metric].is_count else ".0%")


def facts_named_in(text: str, cases: Collection[str]) -> list[tuple[str, str]]:
    r"""Return the case and the metric of each {case.metric}, even if misspelt.

    Formulas and code have braces of their own, as in \text{i.e}. There, one of the two names must be known.
    """
    in_prose = _PAIR_IN_BRACES.findall(_FORMULA_OR_CODE.sub("", text))
    return [
        pair for pair in _PAIR_IN_BRACES.findall(text) if pair in in_prose or pair[0] in cases or pair[1] in METRICS
    ]


def fill(text: str, facts: Facts) -> str:
    def figure(match: re.Match[str]) -> str:
        case, metric = match.groups()
        if metric not in METRICS:
            return match[0]
        return written(facts[case], metric) if case in facts else "…"

    return _PAIR_IN_BRACES.sub(figure, text)


def holds(claim: str, facts: Facts) -> bool:
    """A claim reads "a.metric > b.metric + 0.1"; either term on the right may be left out."""
    match = CLAIM.fullmatch(claim)
    assert match is not None
    case, metric, relation, other, other_metric, offset = match.groups()
    bound = (facts[other].value_of(other_metric) if other else 0) + float((offset or "0").replace(" ", ""))
    return {">": operator.gt, "<": operator.lt}[relation](facts[case].value_of(metric), bound)


def values_in(claim: str, facts: Facts) -> str:
    return " and ".join(
        f"{case}.{metric} is {facts[case].value_of(metric):.3g}" for case, metric in FIGURE.findall(claim)
    )


def slips_in(lesson: Lesson, measured: Facts) -> list[str]:
    """The claims are checked once all the lesson's cases are `measured`."""
    claims = lesson.claims if len(measured) == len(lesson.cases) else ()
    false = [
        f"the claim `{claim}` is false, since {values_in(claim, measured)}"
        for claim in claims
        if not holds(claim, measured)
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
