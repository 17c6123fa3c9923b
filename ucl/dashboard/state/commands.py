"""Commands that change several choices at once. Each returns the changes, and makes none."""

from ucl.experiments.setup.preparation import usual_settings, with_dataset
from ucl.lessons.lesson import MeasuredText
from ucl.panels.choices import Changes, Choices


def reset(choices: Choices) -> Changes:
    """Reset all that changes a result. Whether true labels show is the visitor's own choice, and stays."""
    old = choices.settings
    settings = usual_settings(old.dataset).with_changes(truth=old.truth, subsample=old.subsample)
    return {"settings": settings, "are_settings_taught": False, "notices": ()}


def choose_dataset(choices: Choices, name: str) -> Changes:
    settings = reset(choices)["settings"] if choices.are_settings_taught else choices.settings
    return {"settings": with_dataset(settings, name), "are_settings_taught": False}


def play_scenario(choices: Choices, scenario: MeasuredText) -> Changes:
    return {
        "settings": scenario.settings.with_changes(truth=choices.settings.truth),
        "are_settings_taught": True,
        "notices": (f"{scenario.title}. {scenario.text}",),
    }


def leave_lessons(choices: Choices) -> Changes:
    changes = {**reset(choices), "lesson": "", "revealed": False, "settings_before_lessons": None}
    if (before := choices.settings_before_lessons) is not None:
        changes["settings"] = before.with_changes(truth=choices.settings.truth)
    return changes
