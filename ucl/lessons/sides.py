"""The two sides of a lesson's picture. A side's title, picture and number all follow from its settings."""

from typing import NamedTuple

from ucl.lessons.lesson import Lesson
from ucl.trials.settings import LIVE_METHOD, Settings, differences, method_of, plain_counterpart, title_of, with_stages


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
