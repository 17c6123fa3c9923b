"""Reading the story, the lessons and the failure scenarios from their files. Every slip is named by its key."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ucl._parameters import AUTO, LOOK_ALIKE, N_FOLDS, RIDGE, SEED, SLIDERS, TRAIN_SIZE, Parameter
from ucl.datasets.catalog import CATALOG
from ucl.datasets.readers.label_text import natural_order
from ucl.datasets.readers.text import decode
from ucl.lessons.facts import CLAIM, FIGURE, facts_named_in
from ucl.lessons.lesson import Lesson, MeasuredText, Story, StoryStep
from ucl.paths import ASSETS
from ucl.stages.strategies import STRATEGIES
from ucl.trials import methods
from ucl.trials.metrics import METRICS
from ucl.trials.settings import CHOICES, Settings

FOLDERS = [ASSETS / "lessons"]
"""`ucl --lessons` adds to them."""
_OFFLINE = ".offline"
_FENCE, _REVEAL = "+++", "<!-- reveal -->"
PICTURES = (
    "examples", "candidate-pies", "candidates", "beliefs", "top-candidates", "propagation", "partitions", "prototypes",
    "features", "classification", "borders", "decisions", "comparison", "supervision",
)  # fmt: skip
SWITCHES = {LOOK_ALIKE.name: LOOK_ALIKE, **methods.SWITCHES}
_CONTROLS = (*SLIDERS, *SWITCHES, "preprocessing", "method", "partition")
_REQUIRED = ("title", "picture", "controls", "watch", "question", "options", "answer")
_START = Settings(dataset="glass", subsample=True, n_folds=5)


class LessonError(ValueError):
    pass


def read_lesson(path: Path) -> Lesson:
    slug = re.sub(r"^\d+-", "", path.stem).removesuffix(_OFFLINE)
    pictures = (path.with_name(f"{slug}.{suffix}") for suffix in ("webp", "png", "jpg"))
    try:
        keys, text, reveal = _parts_of(decode(path.read_bytes(), None).text)
        fields = _lesson_fields(keys, text + reveal)
    except (ValueError, OSError) as error:
        cause = str(error).removesuffix(".")
        raise LessonError(f"The lesson {path.name} can't be used: {cause}. See docs/teaching.md.") from error
    return Lesson(
        path=path, slug=slug, text=text, reveal=reveal, thumbnail=next(filter(Path.is_file, pictures), None), **fields
    )


def _parts_of(content: str) -> tuple[dict[str, object], str, str]:
    """Return the front matter's keys, the text before Reveal, and the text after it."""
    _, *parts = "\n".join(content.splitlines()).split(_FENCE, 2)
    if len(parts) < 2:
        missing = "closing" if parts else "opening"
        raise Slip(f"the {missing} `{_FENCE}` is missing; its keys should stand between two such lines")
    texts = parts[1].split(_REVEAL)
    if len(texts) != 2:
        raise Slip(f"it should have one line `{_REVEAL}` before the answer's text, but has {len(texts) - 1}")
    try:
        return tomllib.loads(parts[0]), texts[0].strip(), texts[1].strip()
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = f"`{parts[0].splitlines()[int(number[1]) - 1]}`" if number else "each key"
        raise Slip(f'{line} should be TOML, such as title = "Text in quotes" ({error})') from error


def read_lessons() -> tuple[list[Lesson], list[str]]:
    """Return the lessons in order, and what is wrong with the others. Each call reads the files afresh."""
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
                lessons[lesson.slug] = replace(lesson, group=lesson.group or lessons.get(lesson.slug, lesson).group)
    return list(lessons.values()), problems


def by_group(every: Sequence[Lesson]) -> dict[str, dict[int, Lesson]]:
    """Return the lessons under their headings, by their numbers."""
    groups: dict[str, dict[int, Lesson]] = {}
    for number, lesson in enumerate(every, start=1):
        groups.setdefault(lesson.group or "More lessons", {})[number] = lesson
    return groups


def find_lesson(slug: str) -> Lesson | None:
    return next((lesson for lesson in read_lessons()[0] if lesson.slug == slug), None) if slug else None


@cache
def scenarios() -> list[MeasuredText]:
    tables = tomllib.loads((ASSETS / "scenarios.toml").read_text(encoding="utf-8"))["scenario"]
    return [MeasuredText(**_measured_fields(table, "")) for table in tables]


@cache
def story() -> Story:
    table = tomllib.loads((ASSETS / "story.toml").read_text(encoding="utf-8"))
    steps = tuple(StoryStep(**step) for step in table["steps"])
    text = "\n".join(step.text for step in steps)
    return Story(**_measured_fields(table | {"text": text, "steps": steps}, text))


class Slip(ValueError):
    """Its message says what is wrong with a lesson file, and what it should be."""


class _Rule(NamedTuple):
    holds: Callable[[Any], bool]
    wanted: str
    """Words that finish "… should be"."""


def _one_of(names: Collection[str]) -> _Rule:
    return _Rule(lambda value: isinstance(value, str) and value in names, f"one of {', '.join(names)}")


def _list_of(item: _Rule, wanted: str, lengths: range = range(1000)) -> _Rule:
    return _Rule(
        lambda value: isinstance(value, list) and len(value) in lengths and all(map(item.holds, value)), wanted
    )


def _number(parameter: Parameter[Any]) -> _Rule:
    kinds, noun = ((int,), "whole number") if parameter.number_type is int else ((int, float), "number")
    return _Rule(
        lambda value: type(value) in kinds and (parameter.low <= value <= parameter.high or value == parameter.default),
        f"a {noun} from {parameter.low:,} to {parameter.high:,}, without quotes",
    )


_TEXT = _Rule(lambda value: isinstance(value, str), "a text in quotes")
_TABLE = _Rule(lambda value: isinstance(value, dict), "a table, such as { r = 2 }")
_CLAIM = _Rule(lambda value: isinstance(value, str) and bool(CLAIM.fullmatch(value)), "")
_OF_SETTINGS = {
    **{number.name: _number(number) for number in (*SLIDERS.values(), SEED, N_FOLDS, TRAIN_SIZE)},
    **{name: _one_of(choice.options) for name, choice in CHOICES.items()},
    **{
        name: _Rule(lambda value: isinstance(value, bool), "true or false, without quotes")
        for name, default in vars(_START).items()
        if isinstance(default, bool)
    },
    RIDGE.name: _Rule(
        lambda value: value == AUTO or _number(RIDGE).holds(value), f'{_number(RIDGE).wanted}, or "{AUTO}"'
    ),
    "dataset": _one_of([name for name, entry in CATALOG.items() if not entry.is_multi_label]),
    "method": _one_of(methods.METHODS),
    "partition": _one_of(STRATEGIES),
}
_OF_LESSON = {
    **dict.fromkeys(("title", "question", "teaches", "group", "focus", "shows"), _TEXT),
    "picture": _one_of(PICTURES),
    "watch": _one_of(METRICS),
    "controls": _list_of(_one_of(_CONTROLS), f"a list of some of {', '.join(_CONTROLS)}"),
    "options": _list_of(_TEXT, 'a list of texts in quotes, such as ["10", "20"]', range(1, 1000)),
    "answer": _Rule(lambda value: type(value) is int, "the number of the right option, such as 2"),
    "captions": _list_of(_TEXT, "a list of two texts, for before and after", range(2, 3)),
    "claims": _list_of(_CLAIM, 'a list of texts such as "a.accuracy > b.accuracy + 0.1"'),
    "settings": _TABLE,
    "cases": _TABLE,
}


def _check(key: str, value: Any, rule: _Rule) -> None:
    if not rule.holds(value):
        raise Slip(f"`{key}` should be {rule.wanted}, but is {value!r}")


def _check_table(table: Mapping[str, Any], rules: Mapping[str, _Rule], prefix: str = "") -> None:
    for name, value in table.items():
        if name not in rules:
            raise Slip(f"`{prefix}{name}` is not a key; it should be one of {', '.join(rules)}")
        _check(prefix + name, value, rules[name])


def _changed(settings: Settings, changes: Any, key: str) -> Settings:
    _check(key, changes, _TABLE)
    _check_table(changes, _OF_SETTINGS, f"{key}.")
    return settings.with_changes(**changes)


def _measured_fields(table: Mapping[str, Any], text: str) -> dict[str, Any]:
    """Return the fields of a `MeasuredText`. `text` is that in which its numbers stand."""
    settings = _changed(_START, table.get("settings", {}), "settings")
    cases = {name: _changed(settings, changes, f"cases.{name}") for name, changes in table.get("cases", {}).items()}
    claims = tuple(table.get("claims", ()))
    for case, metric in facts_named_in(text, cases) + FIGURE.findall(" ".join(claims)):
        if case not in cases:
            raise Slip(f"`{case}.{metric}` needs a table [cases.{case}]")
        if metric not in METRICS:
            raise Slip(f"`{case}.{metric}` should end in one of {', '.join(METRICS)}")
    return {**table, "settings": settings, "cases": cases, "claims": claims}


def _lesson_fields(table: dict[str, Any], text: str) -> dict[str, Any]:
    """Return the fields of a `Lesson` that its front matter gives."""
    table = table | {key: [table[key]] for key in ("controls", "claims") if isinstance(table.get(key), str)}
    _check_table(table, _OF_LESSON)
    if missing := next((key for key in _REQUIRED if key not in table), None):
        raise Slip(f"`{missing}` is missing; it should be {_OF_LESSON[missing].wanted}")
    numbers = range(1, len(table["options"]) + 1)
    _check("answer", table["answer"], _Rule(numbers.__contains__, f"an option's number, from 1 to {numbers[-1]}"))
    if table.get("shows"):
        cases = table.get("cases", {})
        _check(
            "shows", table["shows"], _Rule(cases.__contains__, f"the name of a case: {', '.join(cases) or 'add one'}")
        )
    lists = {key: tuple(table[key]) for key in ("controls", "options", "captions") if key in table}
    return _measured_fields(table, text) | lists
