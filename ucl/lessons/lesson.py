"""What a lesson holds. docs/teaching.md describes its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ucl.datasets.catalog import CATALOG
from ucl.paths import ASSETS
from ucl.trials.settings import Settings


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
