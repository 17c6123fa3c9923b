"""Why two models differ, as every page shows it: by settings, by classes, and by the rows themselves."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ucl._formats.words import counted
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.summaries import failures
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.why.bridge import between_settings
from ucl.experiments.why.explanation import describe, explanation_of
from ucl.panels import conclusions, galleries, picks, progress, studies
from ucl.panels.choices import Changes
from ucl.panels.values import Button, Heading, Notice, Row, Value
from ucl.panels.view import View

ANCHOR = "why"
_MOST_PICTURES = 8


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
    titles = [first.title, second.title]
    conclusion = Conclusion(found, describe(found, *titles), titles)
    view.needs.conclusions.append(conclusion.record(" and ".join(titles), second.settings))
    shown: Value = [
        heading,
        Notice(conclusion.sentence, "verdict"),
        conclusions.setting_table(found, titles, anchor),
        Row([conclusions.class_chart(found, titles, anchor), *_rows(view, found.rows, splits)], narrowest=240),
    ]
    return studies.captioned(view, fits, True, shown)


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
