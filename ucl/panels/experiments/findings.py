"""What a table of fits shows. The live pages, an opened result file, a report and `ucl.plot` all draw from here."""

import math
from collections.abc import Hashable, Iterator, Sequence

import pandas as pd

from ucl._formats.files import data_uri
from ucl._parameters import EPSILON
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.results import summaries, sweeps
from ucl.experiments.results.conditions import Condition
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.published import CITATION
from ucl.experiments.results.summary import changes_over, describe_ranks, summarize_conditions, summary_columns
from ucl.experiments.results.wording import papers_test_note, ranking_verdict, sweep_verdict
from ucl.experiments.setup.designs import CONCLUSIONS, PLAIN_FEATURES
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import ablation_table, comparison_table, means_table
from ucl.figures.experiments import curves, method_scores
from ucl.panels import conclusions, studies
from ucl.panels.downloads import table_of, table_to_keep
from ucl.panels.experiments import differences
from ucl.panels.values import Caption, Captioned, Chart, Download, Line, Notice, Picture, Row, TableFiles, Value


def comparison(
    fits: pd.DataFrame, reference: str, is_final: bool, notice: Value = None, choice_to_explain: str = ""
) -> Value:
    """A result file keeps no predictions, so only a live study has a choice of the change to explain."""
    table, metric = summaries.against(fits, reference), score_column(fits)
    title = summaries.titles_of(fits, "variant")[reference]
    report = comparison_table(table, metric, title)
    figure, height = method_scores(table, METRICS[metric].title), 70 + 25 * max(len(table) - 1, 4)
    buttons = differences.why_buttons(table, table["variant"].tolist(), choice_to_explain) if choice_to_explain else ()
    scores = Chart(
        figure, "The scores themselves: mean ± standard deviation.", name="methods", height=height, table=report
    )
    source = f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates."
    return [
        studies.verdict(ranking_verdict(table, title), is_final) if len(table) > 1 else None,
        notice,
        Row([differences.dots(table, metric, title, report), scores]),
        table_to_keep(report, "comparison", buttons=buttons),
        Caption(papers_test_note(table)),
        Caption(source) if table["published"].notna().any() else None,
        [Notice(caveat, "warning") for caveat in summaries.caveats(fits)],
    ]


def ablation_scores(table: pd.DataFrame, metric: str, reference_title: str, choice_to_explain: str = "") -> Value:
    report = ablation_table(table, metric, reference_title)
    buttons = differences.why_buttons(table, table["variant"].tolist(), choice_to_explain) if choice_to_explain else ()
    control = "“Plain features” is the same classifier without UCL. A feature is the distance to one prototype."
    return [
        differences.dots(table, metric, reference_title, report),
        table_to_keep(report, "ablation", buttons=buttons),
        Caption(control) if PLAIN_FEATURES in set(table["variant"]) else None,
    ]


def ablation(fits: pd.DataFrame, reference: str, is_final: bool) -> Value:
    table, title = summaries.against(fits, reference), summaries.titles_of(fits, "variant")[reference]
    return [studies.verdict(ranking_verdict(table, title), is_final), ablation_scores(table, score_column(fits), title)]


def joint_changes(conditions: Sequence[Condition], reference: Hashable) -> Chart | None:
    """Return one chart of the changes in all the conditions, from the one test that allows for them all."""
    rows, metric, titles = changes_over(conditions, reference)
    rows = rows.assign(title=rows["title"] if len(conditions) == 1 else rows["dataset"] + ": " + rows["title"])
    return differences.dots(rows, metric, titles[reference], None)


def over_conditions(conditions: Sequence[Condition], reference: str, is_final: bool) -> Value:
    summary, (rows, *_) = summarize_conditions(conditions, reference), changes_over(conditions, reference)
    verdicts = [
        studies.verdict(f"{title}. {ranking_verdict(part, summary.reference)}", is_final)
        for title, part in rows.groupby("dataset", sort=False)
        if len(part) > 1
    ]
    diagram: Value = None
    if not math.isnan(summary.critical_difference):
        svg = summary.to_svg().encode()
        diagram = [
            Notice(describe_ranks(summary), "verdict"),
            Picture(data_uri("ranks.svg", svg), "The mean ranks, with bars that join those that can't be told apart"),
            Caption("Rank 1 is best. A thick bar joins those that the test can't tell apart."),
            Line([Download("SVG", "ranks.svg", lambda: svg)]),
        ]
    return [
        verdicts,
        joint_changes(conditions, reference),
        table_to_keep(summary_columns(summary), "summary"),
        Caption("Each p-value is that of the paired test, corrected for all the comparisons in this table."),
        diagram,
    ]


def sweep_chart(changes: sweeps.SweepChanges, metric: str) -> Chart:
    table, axes = changes
    return differences.curves(table, axes[0], metric) if len(axes) == 1 else differences.cells(table, axes, metric)


def sweep(fits: pd.DataFrame, metric: str) -> Value:
    """Show one of `sweeps.charts_within`."""
    if sweeps.compares_methods(fits):
        report, figure = means_table(fits, EPSILON.axis, metric), curves(fits, EPSILON.name, metric, "variant")
        reading = "Each method's mean over the folds, in a band of ± one standard error. Compare has their differences."
        return [Chart(figure, reading, name="curves", height=400, table=report), TableFiles(report, "sweep")]
    changes, is_final = sweeps.changes_in(fits, metric), not unfinished_warning(fits)
    datasets, chart = changes.table.groupby("dataset", sort=False), sweep_chart(changes, metric)
    verdicts = [
        studies.verdict(
            (f"On {title}: " if len(datasets) > 1 else "") + sweep_verdict(part, changes.axes, metric), is_final
        )
        for title, part in datasets
    ]
    return [verdicts, chart, table_of(chart, "sweep" if len(changes.axes) == 1 else "grid")]


def concluded(fits: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, Value]]:
    """Yield the question, the line and the findings of each explanation and ranking in a result file."""
    lines = fits[fits["study"].isin(CONCLUSIONS)]
    for at in range(len(lines)):
        line, name = lines[at : at + 1], f"{lines['study'].iloc[at]}-{at + 1}"
        conclusion, (dataset,) = (
            Conclusion.read(line["conclusion"].iloc[0]),
            summaries.titles_of(line, "dataset").values(),
        )
        question = conclusions.question(conclusion, line["title"].iloc[0], dataset)
        yield question, line, Captioned(question, [conclusions.saved(conclusion, name)])
