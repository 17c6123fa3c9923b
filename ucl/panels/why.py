"""Why two models differ, as every page shows it: by settings, by classes, and by the rows themselves."""

from dataclasses import replace

import pandas as pd

from ucl.experiments.attributing import explanation_in
from ucl.experiments.bridge import explanation
from ucl.experiments.comparing import largest_change
from ucl.experiments.finding import Finding
from ucl.experiments.results import failures, measure_of
from ucl.experiments.running import seconds_for
from ucl.experiments.study import Study, bases_of
from ucl.panels import findings, galleries, picks, studies
from ucl.panels.choices import Changes
from ucl.panels.outcomes import Flips, flips_between
from ucl.panels.panel import View
from ucl.panels.phrases import percent
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Button, Heading, Notice, Row, Value, table_to_keep

ANCHOR = "why"
_MOST_PICTURES = 8


def button(changes: Changes, key: str = "", anchor: str = ANCHOR) -> Button:
    return Button("Why?", changes, "tertiary", key=key, anchor=anchor)


def _explicable(view: View, finding: Finding) -> pd.Series:
    """Tell which rows can be explained: those on the visitor's own data, of the measure that counts right answers."""
    table, is_of_rows = finding.table, measure_of(finding.results) == view.chosen_trial.score_name
    return ~table["is_reference"] & table["change"].notna() & (table["group"] == table["group"].iloc[0]) & is_of_rows


def buttons(view: View, finding: Finding, choice: str) -> list[Button | None]:
    """Return a button for each row of the finding's table, which sets `choice` to that row's name."""
    rows = zip(finding.table["name"], _explicable(view, finding), strict=True)
    return [button({choice: name}, name) if is_explicable else None for name, is_explicable in rows]


def of_a_row(view: View, study: StudySoFar, wanted: str) -> StudySoFar | None:
    """Explain the row of this name in a finished study's table, or else that of its largest change."""
    if not (study.is_final and study.finding):
        return None
    table, whole = study.finding.table[_explicable(view, study.finding)], study.results.study
    if (row := largest_change(table[table["name"] == wanted] if wanted in set(table["name"]) else table)) is None:
        return None
    first, second = (whole.variants[at] for at in (row["position"], bases_of(whole)[row["position"]] or 0))
    pair = [replace(first, title=row["method"], name="first"), replace(second, title=row["base"], name="second")]
    return of_a_pair(view, replace(whole, variants=pair, reference="second"))


def of_a_pair(view: View, pair: Study, anchor: str = ANCHOR) -> StudySoFar:
    """Explain the change of a study's first variant from its second. The page has fitted both already."""
    first, second = pair.variants
    study = replace(explanation(first, second, pair.splits, pair.measure), caveats=pair.caveats)
    return studies.follow_unless_costly(view, anchor, study, "The explanation", seconds_for(study) - seconds_for(pair))


def section(view: View, explained: StudySoFar | None, anchor: str = ANCHOR) -> Value:
    if explained is None:
        return None
    first, second, *_ = explained.results.study.variants
    heading = Heading("Why?", f"{first.title} against {second.title}", anchor)
    if not explained.results.study.axes:
        return [heading, Notice("The two are the same model.")]
    if not explained.is_final or failures(explained.results) or (finding := explained.finding) is None:
        return [heading, explained.status]
    found = explanation_in(finding.results.conclusion)
    by_class = findings.chart(finding.exhibits[-1], prefix=f"{anchor}-")
    return findings.captioned(
        finding,
        heading,
        Notice(finding.sentence, "verdict"),
        table_to_keep(finding.tables["settings"], f"{anchor}-settings") if len(found.settings) > 1 else None,
        Row([by_class, *_rows(view, found.rows, flips_between(finding.results, 0, 1))], narrowest=240),
    )


def _rows(view: View, rows: pd.DataFrame, flips: Flips | None) -> list[Value]:
    """Return a column of pictures for the rows that are mostly fixed, and one for those that are mostly broken."""
    by_row, on_pick = rows.set_index("row").to_dict("index"), picks.of_tested_rows(view.has_draws)

    def column(verb: str, outcome: str, other: str, ordered: pd.DataFrame) -> Value:
        def lines_of(row: int) -> list[str]:
            said = by_row[row]
            return [said["first"], f"was {said['second']}", f"in {said[outcome]} of {said['tested']}"]

        flipped = ordered.loc[ordered[outcome] > ordered[other], "row"]
        title = f"{percent(getattr(flips, verb))} of rows {verb}" if flips else verb.capitalize()
        gallery = galleries.of_rows(view.chosen_trial.pool, flipped[:_MOST_PICTURES], lines_of, on_pick=on_pick)
        return [Heading(title, "most often these" if len(flipped) else ""), gallery]

    return [column("fixed", "won", "lost", rows), column("broken", "lost", "won", rows[::-1])]
