"""What a lesson shows in each of its states. A panel's title, picture and number all follow from its settings."""

from typing import NamedTuple

from ucl.dashboard.lessons.course import Lesson
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.methods import LIVE_METHOD, method_of, plain_counterpart, title_of, with_stages
from ucl.experiments.setup.settings import Settings


class Panel(NamedTuple):
    title: str
    settings: Settings
    is_the_visitors: bool
    """Whether the controls act on it."""


def staged(lesson: Lesson, is_revealed: bool) -> Settings:
    """What the text is about."""
    return lesson.cases[lesson.shows] if is_revealed and lesson.shows else lesson.settings


def for_the_address(settings: Settings) -> Settings:
    """A link can name only some methods. The lesson supplies any other."""
    return settings if settings.method in LIVE_METHOD.options else settings.with_changes(method=LIVE_METHOD.default)


def as_shown(lesson: Lesson, is_revealed: bool, visitors: Settings) -> Settings:
    """Hiding the true labels changes the pictures, but never what is measured."""
    method = staged(lesson, is_revealed).method
    return visitors.with_changes(truth=True, method=visitors.method if method in LIVE_METHOD.options else method)


def title_for(lesson: Lesson, is_revealed: bool, settings: Settings) -> str:
    if settings == lesson.settings:
        return lesson.captions[0]
    changes = differences(settings, staged(lesson, is_revealed))
    return f"With your {', '.join(changes)}" if changes else lesson.captions[1]


def panels(lesson: Lesson, is_revealed: bool, visitors: Settings) -> list[Panel]:
    """The start; and beside it, once they differ from that, the visitor's settings."""
    now = as_shown(lesson, is_revealed, visitors)
    if lesson.picture == "decisions" and method_of(with_stages(now)).has_stages:
        sides = (with_stages(now), plain_counterpart(with_stages(now)))
        return [Panel(title_of(sides[0]), sides[0], False), Panel(f"{title_of(sides[1])} alone", sides[1], False)]
    current = Panel(title_for(lesson, is_revealed, now), now, True)
    return [current] if now == lesson.settings else [Panel(lesson.captions[0], lesson.settings, False), current]


def measured_settings(lesson: Lesson, settings: Settings) -> Settings:
    """A comparison's number is that of UCL's rival."""
    is_comparison = lesson.picture == "comparison" and method_of(settings).has_stages
    return plain_counterpart(settings) if is_comparison else settings
