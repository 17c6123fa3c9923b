"""Lessons and failure scenarios, read from their files. docs/teaching.md describes the format."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ucl._parameters import CLUSTERING, JURY_SWITCHES, LOOK_ALIKE, PREPROCESSING, SLIDERS, SOLVER
from ucl.dashboard.lessons.facts import CLAIM, FACT, measure_trial
from ucl.datasets.catalog import CATALOG
from ucl.datasets.readers.label_text import natural_order
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.setup.preparation import load_built_in
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import METRICS, Metrics
from ucl.experiments.trials.trial import Trial
from ucl.paths import ASSETS
from ucl.stages.strategies import as_strategy

FOLDERS = [ASSETS / "lessons"]
"""`ucl --lessons` adds to them."""
PICTURES = (
    "examples", "candidate-pies", "candidates", "beliefs", "top-candidates", "propagation", "partitions", "prototypes",
    "features", "borders", "decisions", "comparison",
)  # fmt: skip
SWITCHES = {switch.name: switch for switch in (LOOK_ALIKE, *JURY_SWITCHES)}
_CONTROLS = (*SLIDERS, *SWITCHES, "preprocessing", "method", "partition")
_OFFLINE = ".offline"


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
    teaches: str = ""
    focus: str = ""
    """The class that its pictures are of. Without one, it is the class with most candidates at the start."""
    captions: tuple[str, str] = ("At the start", "After Reveal")
    thumbnail: Path | None = None

    @property
    def missing_data(self) -> list[str]:
        """The datasets that would have to be downloaded first."""
        names = dict.fromkeys(settings.dataset for settings in (self.settings, *self.cases.values()))
        return [name for name in names if CATALOG[name].missing]


def measure(measured: MeasuredText) -> Iterator[tuple[str, Metrics]]:
    for name, settings in measured.cases.items():
        yield name, measure_trial(Trial(load_built_in(settings), settings))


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
    for case, metric in FACT.findall(texts) + re.findall(r"([a-z_]\w*)\.(\w+)", " ".join(claims)):
        if case not in cases or metric not in METRICS:
            raise ValueError(f"{case}.{metric} needs a table [cases.{case}] and a metric among {', '.join(METRICS)}")
    are_built_in = all(chosen.dataset in CATALOG for chosen in (settings, *cases.values()))
    if not are_built_in or not all(map(CLAIM.fullmatch, claims)):
        raise ValueError("its dataset must be built in, and each claim must read like 'a.accuracy > b.accuracy + 0.1'")
    return table | {"settings": settings, "cases": cases, "claims": claims}


def _check_lesson(lesson: Lesson) -> None:
    if lesson.picture not in PICTURES or lesson.watch not in METRICS or not 1 <= lesson.answer <= len(lesson.options):
        raise ValueError(f"picture must be one of {', '.join(PICTURES)}; watch a metric; answer an option's number")
    if lesson.shows and lesson.shows not in lesson.cases:
        raise ValueError("shows must name one of the cases")
    if not set(lesson.controls) <= set(_CONTROLS):
        raise ValueError(f"controls must be among {', '.join(_CONTROLS)}")
    if isinstance(lesson.captions, str) or len(lesson.captions) != 2:
        raise ValueError("captions must be two texts, for before and after")


def read_lesson(path: Path) -> Lesson:
    slug = re.sub(r"^\d+-", "", path.stem).removesuffix(_OFFLINE)
    pictures = (path.with_name(f"{slug}.{suffix}") for suffix in ("webp", "png", "jpg"))
    try:
        _, front, body = path.read_text(encoding="utf-8-sig").split("+++", 2)
        text, reveal = body.split("<!-- reveal -->")
        table = _measured_fields(tomllib.loads(front), body)
        thumbnail = next(filter(Path.is_file, pictures), None)
        lesson = Lesson(slug=slug, text=text.strip(), reveal=reveal.strip(), thumbnail=thumbnail, **table)
        _check_lesson(lesson)
    except (ValueError, TypeError, AttributeError, OSError) as error:
        raise LessonError(
            f"The lesson {path.name} can't be used: {error}. Compare it with docs/teaching.md."
        ) from error
    return lesson


def read_lessons() -> tuple[list[Lesson], list[str]]:
    """The lessons in order, and what is wrong with the others. Read afresh, so that an edit shows at once."""
    lessons: dict[str, Lesson] = {}
    problems = []
    for folder in FOLDERS:
        for stem in natural_order(path.stem for path in folder.glob("*.md") if path.stem.lower() != "readme"):
            try:
                lesson = read_lesson(folder / f"{stem}.md")
            except LessonError as error:
                problems.append(str(error))
                continue
            if not stem.endswith(_OFFLINE) or lesson.slug not in lessons or lessons[lesson.slug].missing_data:
                lessons[lesson.slug] = lesson
    return list(lessons.values()), problems


def find_lesson(slug: str) -> Lesson | None:
    return next((lesson for lesson in read_lessons()[0] if lesson.slug == slug), None) if slug else None


@cache
def scenarios() -> list[MeasuredText]:
    tables = tomllib.loads((ASSETS / "scenarios.toml").read_text(encoding="utf-8"))["scenario"]
    return [MeasuredText(**_measured_fields(table, "")) for table in tables]
