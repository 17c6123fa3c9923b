"""The panels around the review queue: which items it holds, and what the checks say of the rest."""

from collections.abc import Set
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray
from ucl._runtime.environment import cached, digest
from ucl.datasets.record import UNKNOWN, Dataset, content_key, has_features, row_name, rows_in_file, take_rows
from ucl.figures import maps
from ucl.figures.canvas import describe_rows
from ucl.figures.style import shortened
from ucl.panels import picks
from ucl.panels.canvases import pool_canvas
from ucl.panels.choices import NO_REVIEW_FILTERS, Changes, Choices
from ucl.panels.menus import Menu, menu
from ucl.panels.own_data.resolving import checks_in, problem_reads, refits
from ucl.panels.panel import View, panel
from ucl.panels.values import Button, Caption, Chart, Heading, Line, Row, Stat, Table, Value
from ucl.review.assessment import FEWEST_CHECKS, Assessment, Contest
from ucl.review.tables import majority, names_of
from ucl.trials.preparation import subsample_rows

_MOST_CHANGES_SHOWN = 8


def filtered_reads(choices: Choices) -> Set[str]:
    return problem_reads(choices) | {*NO_REVIEW_FILTERS, "review_skipped"}


def item_title(data: Dataset, row: int) -> str:
    """A tool's export names an item by a bare number, so its picture's file name comes first where there is one."""
    name = row_name(data, row) if data.row_names else f"row {rows_in_file(data)[row]}"
    path = data.reading.picture_paths[row] if data.reading and data.reading.picture_paths else name
    file_name = unquote(path.partition("?d=")[2] or path.partition("?")[0]).rpartition("/")[2]
    return shortened(name if path == name or not file_name else f"{file_name} ({name})", 80)


def class_menu(view: View) -> Menu:
    titles = {UNKNOWN: "All classes"} | dict(enumerate(view.source.class_names))
    return menu(view, "Only the class", "review_label", titles)


def narrowed_rows(view: View, assessment: Assessment) -> BoolArray | None:
    """Return the rows that the visitor has picked out, if she has."""
    choices, label = view.choices, class_menu(view).chosen
    filters = [rows_matching(view.source, choices.review_search.strip())] if choices.review_search.strip() else []
    if label != UNKNOWN:
        filters.append(assessment.labels == label)
    if choices.review_only_flagged:
        filters.append(assessment.is_flagged)
    if choices.review_rows is not None:
        filters.append(np.isin(np.arange(len(view.source.X)), list(choices.review_rows)))
    return np.all(filters, axis=0) if filters else None


def rows_matching(data: Dataset, words: str) -> BoolArray:
    def search() -> BoolArray:
        names = data.row_names or [f"row {number}" for number in rows_in_file(data)]
        columns = (pd.Series(cells, dtype=str) for cells in (names, data.texts) if len(cells))
        return np.any([cells.str.contains(words, case=False, regex=False) for cells in columns], axis=0)

    return cached(("search", content_key(data), words), search)


@panel(reads=filtered_reads)
def narrowing(view: View) -> Value:
    assessment, skipped = refits(view).latest, view.choices.review_skipped
    among = None if assessment is None else narrowed_rows(view, assessment)
    items: list[Value] = []
    if among is not None:
        items.append(Caption(f"Showing only {counted(among.sum(), 'item')}. No random checks are mixed in meanwhile."))
        items.append(Button("Show all", NO_REVIEW_FILTERS, "tertiary"))
    if skipped:
        items.append(Button(f"Bring back {len(skipped):,} skipped", {"review_skipped": frozenset()}, "tertiary"))
    return Line(items) if items else None


@panel(reads=problem_reads)
def standing(view: View) -> Value:
    assessment, checks = refits(view).latest, checks_in(view)
    if assessment is None:
        return None
    n_random, remaining = sum(check.is_random for check in checks.values()), assessment.remaining
    if not (assessment.problem.known == UNKNOWN).any():
        value, detail = "–", "every item has a known or checked label"
    elif remaining is None:
        value, detail = "?", f"needs {counted(max(FEWEST_CHECKS - n_random, 1), 'more random check')}"
    else:
        value, detail = f"about {remaining.likely:,}", f"95% interval: {remaining.low:,} to {remaining.high:,}"
    stats = [
        Stat("Checked", f"{len(checks):,}", f"{n_random:,} at random", name="checked"),
        Stat("Wrong labels left", value, detail, name="remaining", is_provisional=assessment.checks != checks),
    ]
    sentences = []
    if n_flagged := assessment.is_flagged.sum():
        sentences.append(f"The model has flagged {counted(n_flagged, 'item')}.")
    if (votes := view.source.votes) is not None:
        theirs = majority(votes)
        if n_different := ((theirs != assessment.labels) & (theirs != UNKNOWN)).sum():
            sentences.append(f"The model differs from the majority on {counted(n_different, 'item')}.")
    if assessment.contest is not None:
        sentences.append(_verdict(assessment.contest))
    return [Row(stats, narrowest=135), Caption(" ".join(sentences)) if sentences else None]


def _verdict(contest: Contest) -> str:
    counts = (
        f"Of {contest.n_checks:,} random checks, the model had {contest.model_right:,} right "
        f"and the majority {round(contest.majority_right, 1):g}"
    )
    if abs(contest.model_right - contest.majority_right) < 0.05:
        return f"{counts}, which favours neither."
    leader = "the model" if contest.model_right > contest.majority_right else "the majority"
    if contest.is_clear:
        return f"{counts}, which clearly favours {leader}."
    return f"{counts}. That favours {leader}, but could be chance."


@panel(reads=filtered_reads)
def review_map(view: View) -> Value:
    if (assessment := refits(view).latest) is None or not has_features(view.source):
        return None
    source, offered, among = view.source, assessment.problem.offered, narrowed_rows(view, assessment)
    shown = subsample_rows(source, view.settings, view.settings.seed)

    def describe() -> np.ndarray | None:
        return describe_rows(take_rows(replace(source, candidates=offered, y=None), shown))

    def narrow_down(pick: picks.Pick) -> Changes:
        assert isinstance(pick, picks.RowClicked | picks.RowsLassoed)
        rows = shown[[pick.row] if isinstance(pick, picks.RowClicked) else pick.rows]
        return {"review_rows": frozenset(rows.tolist()) or None}

    hover = cached(("review hover", content_key(source), digest(offered, shown)), describe)
    canvas = replace(pool_canvas(view), hover=hover, group=None if among is None else among[shown])
    figure = maps.class_map(canvas, assessment.labels[shown], source.class_names)
    figure["layout"]["dragmode"] = "lasso"
    part = f" It shows {len(shown):,} of the items." if len(shown) < len(source.X) else ""
    reading = f"Click or lasso items to check them.{part}"
    return Chart(figure, reading, height="max(260px, 100vh - 510px)", on_pick=narrow_down)


@panel(reads=problem_reads)
def last_refit(view: View) -> Value:
    latest, before, _ = refits(view)
    if before is None or latest is None:
        return None
    is_changed = before.labels != latest.labels
    is_changed[[*before.checks, *latest.checks]] = False
    rows, names = np.flatnonzero(is_changed), view.source.class_names
    detail = "refitting…" if latest.checks != checks_in(view) else ""
    heading = Heading(f"The last refit changed {counted(len(rows), 'other label')}", detail)
    if not len(rows):
        return heading
    first = rows[:_MOST_CHANGES_SHOWN]
    table = pd.DataFrame({"Item": [shortened(row_name(view.source, row), 40) for row in first]})
    table["Was"], table["Is now"] = names_of(before.labels[first], names), names_of(latest.labels[first], names)
    return [heading, Table(table), Line([Button("Check those", {"review_rows": frozenset(rows.tolist())}, "tertiary")])]
