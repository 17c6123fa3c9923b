"""The story, the lessons and the failure scenarios, read from their files."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ucl.datasets.readers.label_text import natural_order
from ucl.datasets.readers.text import decode
from ucl.lessons.front_matter import Slip, lesson_fields, measured_fields
from ucl.lessons.lesson import Lesson, MeasuredText, Story, StoryStep
from ucl.paths import ASSETS

FOLDERS = [ASSETS / "lessons"]
"""`ucl --lessons` adds to them."""
_OFFLINE = ".offline"
_FENCE, _REVEAL = "+++", "<!-- reveal -->"


class LessonError(ValueError):
    pass


def read_lesson(path: Path) -> Lesson:
    slug = re.sub(r"^\d+-", "", path.stem).removesuffix(_OFFLINE)
    pictures = (path.with_name(f"{slug}.{suffix}") for suffix in ("webp", "png", "jpg"))
    try:
        keys, text, reveal = _parts_of(decode(path.read_bytes(), None).text)
        fields = lesson_fields(keys, text + reveal)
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
    return [MeasuredText(**measured_fields(table, "")) for table in tables]


@cache
def story() -> Story:
    table = tomllib.loads((ASSETS / "story.toml").read_text(encoding="utf-8"))
    steps = tuple(StoryStep(**step) for step in table["steps"])
    text = "\n".join(step.text for step in steps)
    return Story(**measured_fields(table | {"text": text, "steps": steps}, text))
