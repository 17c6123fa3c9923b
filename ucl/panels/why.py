"""Why two models differ, as every page shows it: by settings, by classes, and by the rows themselves."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ucl._formats.words import counted
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.summaries import failures
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.why.bridge import between_settings
from ucl.experiments.why.explanation import Explanation, class_columns, describe, explanation_of, setting_columns
from ucl.figures.reasons import parts_of_a_change
from ucl.panels import galleries, picks, progress, studies
from ucl.panels.choices import Changes
from ucl.panels.values import Button, Chart, Heading, Notice, Row, Table, TableFiles, Value
from ucl.panels.view import View

ANCHOR = "why"
_MOST_PICTURES, _MOST_CLASSES = 8, 12


class Side(NamedTuple):
    title: str
    settings: Settings


def button(changes: Changes, key: str = "", anchor: str = ANCHOR) -> Button:
    return Button("Why?", changes, "tertiary", key=key, anchor=anchor)


def section(
    view: View, first: Side, second: Side, repeats: float, anchor: str = ANCHOR, are_timed: bool = False
) -> Value:
    """Explain the first side's change from the second. The page has fitted both, `repeats` times over."""
    heading = Heading("Why?", f"{first.title} against {second.title}", anchor)
    bridge = between_settings(first.settings, second.settings)
    if not bridge.values:
        return [heading, Notice("The two are the same model.")]
    ours, theirs, *between = bridge.runs()
    plans = [Plan([replace(ours, timed=are_timed), replace(theirs, timed=are_timed), *between], view.source)]
    seconds = repeats * seconds_for(Plan(between, view.source))
    if request := progress.request_if_costly(view, anchor, studies.signature_of(plans), seconds, "The explanation"):
        return [heading, request]
    so_far = studies.follow_fits(view, anchor, plans, repeats)
    fits = studies.table_of(so_far.results)
    if not so_far.is_complete or failures(fits):
        return [heading, progress.status(view, so_far), progress.failure(view, anchor, *failures(fits))]
    found = explanation_of(bridge, fits, [fit.planned.task for fit in so_far.results])
    splits = split_noun(view.chosen_trial.splitting)
    shown: Value = [
        heading,
        Notice(describe(found, first.title, second.title), "verdict"),
        _settings(found, first, second, anchor),
        Row([_classes(found, first, second, anchor), *_rows(view, found.rows, splits)], narrowest=240),
    ]
    return studies.captioned(view, fits, True, shown)


def _settings(found: Explanation, first: Side, second: Side, anchor: str) -> Value:
    """One setting has the whole change, and needs no table."""
    table = setting_columns(found, first.title, second.title)
    return [Table(table), TableFiles(table, f"{anchor}-settings")] if len(found.settings) > 1 else None


def _classes(found: Explanation, first: Side, second: Side, anchor: str) -> Chart:
    table = found.classes.sort_values("change", key=abs, ascending=False, kind="stable")[:_MOST_CLASSES]
    which = (
        f"The {len(table)} largest of the classes' parts" if len(table) < len(found.classes) else "Each class's part"
    )
    return Chart(
        parts_of_a_change(table.assign(title=table["class"]), found.metric, "Part of the change"),
        f"{which} of the change. All parts add up to it, and a hollow dot is not clear.",
        name=f"{anchor}-classes",
        height=70 + 22 * max(len(table), 4),
        table=class_columns(found, first.title, second.title),
        on_pick=picks.ignore,
    )


def _rows(view: View, rows: pd.DataFrame, splits: str) -> list[Value]:
    """Return a column of pictures for the rows that are mostly fixed, and one for those that are mostly broken."""
    by_row, on_pick = rows.set_index("row").to_dict("index"), picks.of_tested_rows(view.has_draws)

    def column(verb: str, outcome: str, other: str, ordered: pd.DataFrame) -> Value:
        def lines_of(row: int) -> list[str]:
            said = by_row[row]
            return [said["first"], f"was {said['second']}", f"in {said[outcome]} of {said['tested']}"]

        flipped = ordered.loc[ordered[outcome] > ordered[other], "row"]
        detail = f"on balance, over all {splits}"
        gallery = galleries.of_rows(view.chosen_trial.pool, flipped[:_MOST_PICTURES], lines_of, on_pick=on_pick)
        return [Heading(f"{counted(len(flipped), 'row')} {verb}", detail), gallery]

    return [column("fixed", "won", "lost", rows), column("broken", "lost", "won", rows[::-1])]
