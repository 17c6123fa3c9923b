"""Commands that change several choices at once. Each returns the changes, and makes none."""

from ucl.lessons.lesson import MeasuredText
from ucl.panels.choices import REPEATS, Changes, Choices
from ucl.trials.preparation import usual_settings, with_dataset
from ucl.trials.settings import UPLOAD, Settings

_SETTINGS_ON_PAGES = (
    "compare_papers_setup",
    "compare_tuned",
    "compare_select_by",
    "lift_ratio",
    "results_method",
    *REPEATS,
)
"""The choices of single pages that change how models are fitted, and not only what is shown."""


def _usual(old: Settings) -> Settings:
    """Whether true labels show is the visitor's own choice, and stays."""
    return usual_settings(old.dataset).with_changes(truth=old.truth, subsample=old.subsample)


def reset(choices: Choices) -> Changes:
    """Reset all that changes a result, except the dataset."""
    on_pages = {name: getattr(Choices, name) for name in _SETTINGS_ON_PAGES}
    return {
        "settings": _usual(choices.settings),
        "are_settings_taught": False,
        "notices": (),
        "baseline": None,
        **on_pages,
    }


def choose_dataset(choices: Choices, name: str) -> Changes:
    settings = _usual(choices.settings) if choices.are_settings_taught else choices.settings
    return {"settings": with_dataset(settings, name), "are_settings_taught": False}


def open_upload(choices: Choices, upload_id: str) -> Changes:
    return {**choose_dataset(choices, UPLOAD), "upload_id": upload_id}


def play_scenario(choices: Choices, scenario: MeasuredText) -> Changes:
    return {
        "settings": scenario.settings.with_changes(truth=choices.settings.truth),
        "are_settings_taught": True,
        "notices": (f"{scenario.title}. {scenario.text}",),
    }


def leave_lessons(choices: Choices) -> Changes:
    before = choices.settings_before_lessons or _usual(choices.settings)
    no_lesson = {
        "lesson": "",
        "revealed": False,
        "guess": None,
        "settings_before_lessons": None,
        "are_settings_taught": False,
    }
    return {"settings": before.with_changes(truth=choices.settings.truth), "notices": (), **no_lesson}
