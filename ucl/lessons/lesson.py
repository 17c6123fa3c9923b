"""What a lesson holds, and the two sides of its picture. docs/teaching.md describes its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ucl.datasets.catalog import CATALOG
from ucl.paths import ASSETS
from ucl.trials.settings import LIVE_METHOD, Settings, differences, method_of, plain_counterpart, title_of, with_stages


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
    path: Path
    slug: str
    picture: str
    controls: tuple[str, ...]
    watch: str
    question: str
    options: tuple[str, ...]
    answer: int
    """The number of the right option, from 1."""
    reveal: str
    shows: str = ""
    """The case whose settings Reveal moves to."""
    teaches: str = ""
    group: str = ""
    """The heading under which the list has it."""
    focus: str = ""
    """The class that its pictures are of. Without one, it is the class with most candidates at the start."""
    captions: tuple[str, str] = ("At the start", "After Reveal")
    thumbnail: Path | None = None

    @property
    def is_built_in(self) -> bool:
        """Whether the project's tests check its claims."""
        return self.path.is_relative_to(ASSETS)

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(settings.dataset for settings in (self.settings, *self.cases.values())))

    @property
    def missing_data(self) -> list[str]:
        """The datasets that would have to be downloaded first."""
        return [name for name in self.datasets if CATALOG[name].missing]

    def settings_when(self, is_revealed: bool) -> Settings:
        """Return the settings that the text is about, before or after Reveal."""
        return self.cases[self.shows] if is_revealed and self.shows else self.settings


class StoryStep(NamedTuple):
    title: str
    text: str
    picture: str
    control: str = ""


@dataclass(frozen=True, kw_only=True)
class Story(MeasuredText):
    """One article that follows a picture through the method. assets/story.toml has it."""

    focus: str
    """The class of the two pictures that it follows."""
    sample: int
    """The training row that it follows."""
    item: int
    """The held-out row that gets a label in the end."""
    steps: tuple[StoryStep, ...]


class Side(NamedTuple):
    title: str
    settings: Settings


class Sides(NamedTuple):
    left: Side
    right: Side
    """Usually that of the visitor's settings."""

    @property
    def are_equal(self) -> bool:
        """Whether one picture says it all."""
        return self.left.settings == self.right.settings


def for_the_address(settings: Settings) -> Settings:
    """A link can name only some methods. The lesson supplies any other."""
    return settings if settings.method in LIVE_METHOD.options else settings.with_changes(method=LIVE_METHOD.default)


def as_measured(lesson: Lesson, is_revealed: bool, chosen: Settings) -> Settings:
    """Return the visitor's settings with the lesson's method, and with the true labels even if she has hidden them."""
    method = lesson.settings_when(is_revealed).method
    return chosen.with_changes(truth=True, method=chosen.method if method in LIVE_METHOD.options else method)


def sides_of(lesson: Lesson, is_revealed: bool, chosen: Settings) -> Sides:
    """Return the lesson's start beside the visitor's settings; or for decisions, UCL beside its classifier alone."""
    now = as_measured(lesson, is_revealed, chosen)
    if lesson.picture == "decisions" and method_of(with_stages(now)).has_stages:
        whole, plain = with_stages(now), plain_counterpart(with_stages(now))
        return Sides(Side(title_of(whole), whole), Side(f"{title_of(plain)} alone", plain))
    start = Side(lesson.captions[0], lesson.settings)
    if now == lesson.settings:
        return Sides(start, start)
    changes = differences(now, lesson.settings_when(is_revealed))
    return Sides(start, Side(f"With your {', '.join(changes)}" if changes else lesson.captions[1], now))


def watched_settings(lesson: Lesson, settings: Settings) -> Settings:
    """Return the settings whose number stands under a side. In a comparison, those are of UCL's rival."""
    is_comparison = lesson.picture == "comparison" and method_of(settings).has_stages
    return plain_counterpart(settings) if is_comparison else settings
