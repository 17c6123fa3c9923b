"""A result file from the command line, which the experiment pages show in place of a live study."""

import base64
import math
from collections.abc import Sequence

import pandas as pd

from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition, ablation_conditions, comparison_conditions
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.provenance import provenance
from ucl.experiments.results.summary import describe_ranks, summarize_conditions, summary_columns
from ucl.experiments.results.wording import describe_design, ranking_verdict
from ucl.experiments.setup.designs import COMPARISONS, Study
from ucl.panels import studies
from ucl.panels.choices import FILE_PREFIX, Choices
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import ablation, compare
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import panel
from ucl.panels.values import Button, Caption, Captioned, Download, Line, Notice, Picture, Value
from ucl.panels.view import View
from ucl.stages.strategies import PAPERS_STRATEGY

SWEEPS = (Study.SWEEP, Study.GRID, Study.CO_OCCURRENCE)
ABLATIONS = (Study.ABLATION,)
_ALL_TOGETHER = -1
_NO_FILE = {"result_id": "", "result_file": None}


def result_id(name: str, digest: str) -> str:
    return f"{digest[:FILE_PREFIX]}-{name}"


def name_in(result_id: str) -> str:
    return result_id.partition("-")[2]


def fits_of(choices: Choices, kinds: Sequence[Study]) -> pd.DataFrame:
    """Return the open file's fits that belong to these kinds of study."""
    if choices.result_file is None:
        return pd.DataFrame()
    fits = choices.result_file.fits
    return fits[fits["study"].isin(kinds)]


def from_file(view: View, fits: pd.DataFrame, value: Value) -> Value:
    """Follow the value with how its intervals come about, and caption its files."""
    assert view.choices.result_file is not None
    names = f"{view.choices.result_file.name}: {', '.join(summaries.titles_of(fits, 'dataset').values())}"
    return [Captioned(provenance(fits, names, not unfinished_warning(fits)), [value]), Caption(describe_design(fits))]


@panel(reads={"result_file", "result_id"})
def banner(view: View, kinds: Sequence[Study]) -> Value:
    file, fits = view.choices.result_file, fits_of(view.choices, kinds)
    if file is None:
        sentence = (
            f"This address is of the result file {name_in(view.choices.result_id)}, which the server does not have. "
            "Open it again below."
        )
        missing = Line([Notice(sentence, "warning"), Button("Run a live study instead", _NO_FILE)])
        return missing if view.choices.result_id else None
    close = Button("Close the file", _NO_FILE)
    if fits.empty:
        return Line([Notice(f"{file.name} has no results for this page, so it runs live."), close])
    warnings = filter(None, [unfinished_warning(fits), summaries.release_warning(fits)])
    return [
        Line([Notice(f"Showing {file.name}; the sidebar does not affect it."), close]),
        [Notice(warning, "warning") for warning in warnings],
        [Notice(failure, "error") for failure in summaries.failures(fits)],
    ]


def condition_titles(conditions: Sequence[Condition]) -> dict[int, str]:
    return {position: condition.title for position, condition in enumerate(conditions)}


def _condition_menu(view: View, name: str, conditions: Sequence[Condition], reference: str) -> Menu:
    titles = condition_titles(conditions)
    if len(conditions) > 1 and any(reference in set(condition.fits["variant"]) for condition in conditions):
        titles[_ALL_TOGETHER] = "All of them, in one table"
    return menu(view, "Results for", name, titles)


def _summary(view: View, conditions: Sequence[Condition], reference: str) -> Value:
    summary = summarize_conditions(conditions, reference)
    diagram: Value = None
    if not math.isnan(summary.critical_difference):
        svg = summary.to_svg().encode()
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        diagram = [
            Picture(source, "The mean ranks, with bars that join those that can't be told apart"),
            Caption("Rank 1 is best. A thick bar joins those that the test can't tell apart."),
            Line([Download("SVG", "ranks.svg", lambda: svg)]),
        ]
    return [
        Notice(describe_ranks(summary), "verdict"),
        diagram,
        from_file(
            view, pd.concat(each.fits for each in conditions), table_to_keep(summary_columns(summary), "summary")
        ),
        Caption("Each p-value is that of the paired test, corrected for all the comparisons in this table."),
    ]


def ablation_menu(view: View) -> Menu:
    conditions = ablation_conditions(fits_of(view.choices, ABLATIONS))
    return _condition_menu(view, "file_ablation", conditions, PAPERS_STRATEGY.name)


@panel(reads={"result_file", "file_ablation"})
def saved_ablation(view: View) -> Value:
    conditions, chosen = ablation_conditions(fits_of(view.choices, ABLATIONS)), ablation_menu(view).chosen
    if chosen == _ALL_TOGETHER:
        return _summary(view, conditions, PAPERS_STRATEGY.name)
    fits = conditions[chosen].fits
    table = summaries.against(fits, PAPERS_STRATEGY.name)
    return [
        studies.verdict(ranking_verdict(table, PAPERS_STRATEGY.title), not unfinished_warning(fits)),
        from_file(view, fits, ablation.scores(table, score_column(fits))),
    ]


def comparison_menus(view: View) -> list[Menu]:
    fits = fits_of(view.choices, COMPARISONS)
    reference = compare.menu_of_references(view, summaries.titles_of(fits, "variant"))
    return [reference, _condition_menu(view, "file_comparison", comparison_conditions(fits), reference.chosen)]


@panel(reads={"result_file", "file_comparison", "compare_reference"})
def saved_comparison(view: View) -> Value:
    conditions = comparison_conditions(fits_of(view.choices, COMPARISONS))
    reference, chosen = (each.chosen for each in comparison_menus(view))
    if chosen == _ALL_TOGETHER:
        return _summary(view, conditions, reference)
    fits = conditions[chosen].fits
    variants = fits["variant"].tolist()
    scores = compare.scores(fits, reference if reference in variants else variants[0], not unfinished_warning(fits))
    return from_file(view, fits, scores)
