"""What differs from a baseline: the rows that changed region.

The baseline of a move is the run that the visitor has pinned, or else the settings at which the sliders last rested.
The Sensitivity and Ablation pages draw their differences with the same functions.
"""

from collections.abc import Callable, Set

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import REGION_MARKS, Figure
from ucl.panels import galleries, picks
from ucl.panels.choices import Choices
from ucl.panels.panel import FOCUS, Step, View, panel
from ucl.panels.phrases import first_few
from ucl.panels.values import Heading, Value
from ucl.stages.regions import Region
from ucl.trials.settings import differences

BASELINE = frozenset({"settings_before", "baseline"})
NO_BASELINE = "Move a slider, and this shows what that changed."
_MOST_PICTURES = 8


def only_for_changes(reads: Set[str]) -> Callable[[Choices], Set[str]]:
    """Return what a panel reads that is empty unless the visitor asks for the changes."""
    return lambda choices: {"changes"} | (reads | BASELINE if choices.changes else set())


def or_its_changes(reads: Set[str]) -> Callable[..., Set[str]]:
    """Return what a panel reads that draws its changes from the baseline when the visitor asks for that."""
    return lambda choices, *_: reads | {"changes"} | (BASELINE if choices.changes else set())


def baseline_of(view: View) -> View | None:
    """Return the baseline's view, if it differs from this one and has the same rows."""
    for settings in (view.choices.baseline, view.choices.settings_before):
        if settings is not None and settings.dataset == view.settings.dataset:
            before = view.showing(settings.with_changes(truth=view.settings.truth), focus=view.choices.focus)
            if before.chosen_trial.splits_key == view.chosen_trial.splits_key:
                return before if before.trial.settings != view.trial.settings else None
    return None


def baseline_on_show(view: View) -> View | None:
    """Return the baseline's view, if there is one and the visitor asks for the changes from it."""
    return baseline_of(view) if view.choices.changes else None


def describe_baseline(view: View, before: View) -> str:
    return first_few(differences(before.trial.settings, view.trial.settings), 2)


def regions_since(view: View, before: View, canvas: Canvas) -> tuple[Figure, int]:
    """Return the map of the rows whose region in the class in focus has changed, and their number."""
    now, then = view.regions[:, view.focus], before.regions[:, view.focus]
    return maps.region_change_map(canvas, now, then), int((now != then).sum())


def _part_shown(rows: IntArray) -> str:
    return f"{_MOST_PICTURES} of them" if len(rows) > _MOST_PICTURES else ""


def moved_rows(view: View, before: View) -> Value:
    now, then = view.regions[:, view.focus], before.regions[:, view.focus]
    rows = np.flatnonzero(now != then)

    def lines_of(row: int) -> list[str]:
        return [REGION_MARKS[Region(now[row])].title, f"was {REGION_MARKS[Region(then[row])].title}"]

    heading = Heading(f"{counted(len(rows), 'row')} changed region", _part_shown(rows))
    return [heading, galleries.of_rows(view.data, rows[:_MOST_PICTURES], lines_of, on_pick=picks.select)]


@panel(reads=only_for_changes(Step.PARTITION | FOCUS))
def changed_rows(view: View) -> Value:
    before = baseline_on_show(view)
    return None if before is None else moved_rows(view, before)
