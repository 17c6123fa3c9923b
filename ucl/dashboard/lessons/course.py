"""Lessons and failure scenarios, read from assets/. docs/teaching.md describes their format."""

import operator
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ucl._parameters import (
    CLUSTERING,
    PREPROCESSING,
    SLIDERS,
    SOLVER,
)
from ucl.datasets.catalog import CATALOG
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import CLASSIFIER, LIVE_METHOD
from ucl.experiments.setup.preparation import load_built_in
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import METRICS, Metrics, mean_metrics
from ucl.experiments.trials.trial import Trial
from ucl.paths import ASSETS
from ucl.stages.strategies import as_strategy

LESSONS = ASSETS / "lessons"
PICTURES = (
    "candidates",
    "top-candidates",
    "propagation",
    "partitions",
    "prototypes",
    "features",
    "decisions",
    "comparison",
)
_FACT = re.compile(r"\{(\w+)\.(\w+)\}")
_CLAIM = re.compile(r"(\w+)\.(\w+) ([<>]) (?:([a-z_]\w*)\.(\w+) ?)?([-+]? ?[\d.]+)?")


class LessonError(ValueError):
    pass


@dataclass(frozen=True, kw_only=True)
class MeasuredText:
    """A text whose numbers, such as {case.accuracy}, are measured on named cases. The tests check its claims."""

    title: str
    text: str
    settings: Settings
    cases: Mapping[str, Settings] = field(default_factory=dict)
    claims: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Lesson(MeasuredText):
    slug: str
    picture: str
    controls: tuple[str, ...]
    watch: str
    question: str
    options: tuple[str, ...]
    answer: int
    reveal: str
    shows: str = ""
    """The case whose settings Reveal moves to."""


Facts = Mapping[str, Metrics]


def measure(measured: MeasuredText) -> Iterator[tuple[str, Metrics]]:
    """Each case's metrics, averaged over its folds."""
    for name, settings in measured.cases.items():
        trial = Trial(load_built_in(settings), settings)
        folds = [trial.fold(fold).metrics for fold in range(len(trial.folds))]
        yield name, mean_metrics(folds)


def fill(text: str, facts: Facts) -> str:
    def number(match: re.Match[str]) -> str:
        if match[1] not in facts:
            return "…"
        return format(facts[match[1]].value_of(match[2]), ",.0f" if METRICS[match[2]].is_count else ".0%")

    return _FACT.sub(number, text)


def holds(claim: str, facts: Facts) -> bool:
    """A claim reads "a.metric > b.metric + 0.1"; either term on the right may be left out."""
    match = _CLAIM.fullmatch(claim)
    assert match is not None
    case, metric, relation, other, other_metric, offset = match.groups()
    bound = (facts[other].value_of(other_metric) if other else 0) + float((offset or "0").replace(" ", ""))
    return {">": operator.gt, "<": operator.lt}[relation](facts[case].value_of(metric), bound)


def _check_choices(settings: Settings) -> None:
    as_strategy(settings.partition)
    for choice in (PREPROCESSING, CLUSTERING, CLASSIFIER, SOLVER):
        choice.checked(getattr(settings, choice.name))
    if settings.method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}")


def _measured_fields(table: dict[str, Any], texts: str) -> dict[str, Any]:
    settings = Settings(n_folds=5).with_changes(**table.pop("settings", {}))
    cases = {name: settings.with_changes(**changes) for name, changes in table.pop("cases", {}).items()}
    for chosen in (settings, *cases.values()):
        _check_choices(chosen)
    claims = tuple(table.pop("claims", ()))
    for case, metric in _FACT.findall(texts) + re.findall(r"([a-z_]\w*)\.(\w+)", " ".join(claims)):
        if case not in cases or metric not in METRICS:
            raise ValueError(f"{case}.{metric} needs a table [cases.{case}] and a metric among {', '.join(METRICS)}")
    if settings.dataset not in CATALOG or not all(map(_CLAIM.fullmatch, claims)):
        raise ValueError("its dataset must be built in, and each claim must read like 'a.accuracy > b.accuracy + 0.1'")
    return table | {"settings": settings, "cases": cases, "claims": claims}


def read_lesson(path: Path) -> Lesson:
    try:
        _, front, body = path.read_text(encoding="utf-8-sig").split("+++", 2)
        text, reveal = body.split("<!-- reveal -->")
        table = _measured_fields(tomllib.loads(front), body)
        lesson = Lesson(slug=re.sub(r"^\d+-", "", path.stem), text=text.strip(), reveal=reveal.strip(), **table)
        if (
            lesson.picture not in PICTURES
            or lesson.watch not in METRICS
            or not 1 <= lesson.answer <= len(lesson.options)
        ):
            raise ValueError(f"picture must be one of {', '.join(PICTURES)}; watch a metric; answer an option's number")
        if lesson.shows and not (
            lesson.shows in lesson.cases and lesson.cases[lesson.shows].method in LIVE_METHOD.options
        ):
            raise ValueError(f"shows must name a case whose method is one of {', '.join(LIVE_METHOD.options)}")
        if not set(lesson.controls) <= {*SLIDERS, "preprocessing", "method"}:
            raise ValueError(f"controls must be among {', '.join(SLIDERS)}, preprocessing and method")
    except (ValueError, TypeError, AttributeError) as error:
        raise LessonError(
            f"The lesson {path.name} can't be used: {error}. Compare it with docs/teaching.md."
        ) from error
    return lesson


def read_lessons() -> tuple[list[Lesson], list[str]]:
    """The lessons in order, and what is wrong with the others. Read afresh, so that an edit shows at once."""
    lessons, problems = [], []
    for path in sorted(LESSONS.glob("*.md")):
        try:
            lessons.append(read_lesson(path))
        except LessonError as error:
            problems.append(str(error))
    return lessons, problems


def find_lesson(slug: str) -> Lesson | None:
    return next((lesson for lesson in read_lessons()[0] if lesson.slug == slug), None) if slug else None


@cache
def scenarios() -> list[MeasuredText]:
    tables = tomllib.loads((ASSETS / "scenarios.toml").read_text(encoding="utf-8"))["scenario"]
    return [MeasuredText(**_measured_fields(table, "")) for table in tables]
