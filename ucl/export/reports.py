"""Result tables with readable headings, shared by the pages and the command line."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit
from ucl._parameters import Axis
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.significance import Finding
from ucl.experiments.results.summaries import mean_over_folds
from ucl.experiments.results.wording import FINDING_WORDS
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.multilabel import METRIC_TITLES, LiftFold, MultiLabelMetrics

DEVIATION, INTERVAL = "standard deviation", "95% interval"
_FOR_THE_REFERENCE = {Finding.HIGHER: "loss", Finding.LOWER: "win", Finding.UNCLEAR: "tie", Finding.UNTESTED: ""}


def mean_column(table: pd.DataFrame, metric: str, with_deviation: bool = False) -> Column:
    unit = Unit.AMOUNT if METRICS[metric].is_count else Unit.SHARE
    return Column(METRICS[metric].title, table["mean"], unit, table["std"] if with_deviation else None, DEVIATION)


def change_column(table: pd.DataFrame, metric: str, title: str) -> Column:
    unit = Unit.AMOUNT_CHANGE if METRICS[metric].is_count else Unit.POINTS
    return Column(title, table["change"], unit, table["interval"], INTERVAL)


def finding_column(table: pd.DataFrame) -> Column:
    words = table["finding"].map(FINDING_WORDS)
    return Column("Finding", words.mask(table["is_reference"], "reference"))


def _ridge_column(table: pd.DataFrame) -> Columns:
    """Show the ridges only where they differ."""
    ridges = [None if pd.isna(ridge) else float(f"{ridge:.2g}") for ridge in table["fitted_ridge"]]
    return [Column("Median ridge", ridges, Unit.SETTING)] if len(set(ridges) - {None}) > 1 else []


def _splits_column(table: pd.DataFrame) -> Column:
    nouns = dict.fromkeys(map(split_noun, table["splitting"]))
    return Column(" or ".join(nouns).capitalize(), table["splits"])


def _published_column(table: pd.DataFrame) -> Column:
    return Column("Published", table["published"], Unit.SHARE, table["published_std"], DEVIATION, digits=4)


def comparison_table(table: pd.DataFrame, metric: str, reference_title: str) -> Columns:
    """From `summaries.against`."""
    return [
        Column("Method", table["title"]),
        mean_column(table, metric, with_deviation=True),
        *([_published_column(table)] if table["published"].notna().any() else []),
        change_column(table, metric, f"Change from {reference_title}"),
        finding_column(table),
        *_ridge_column(table),
        Column("Seconds a fit", table["seconds"], digits=2),
    ]


def ablation_table(table: pd.DataFrame, metric: str, reference_title: str, noun: str = "Strategy") -> Columns:
    return [
        Column(noun, table["title"]),
        mean_column(table, metric),
        change_column(table, metric, f"Change from {reference_title}"),
        finding_column(table),
        *_ridge_column(table),
        Column(METRICS["effective_parameters"].title, table["effective_parameters"], Unit.AMOUNT),
        Column(METRICS["features"].title, table["features"], Unit.AMOUNT),
    ]


def sweep_table(
    table: pd.DataFrame, axes: Sequence[Axis], metric: str, title: str = "Change from the reference"
) -> Columns:
    """From `summaries.sweep_changes`, for any number of datasets."""
    values = [
        Column(axis.short_label, [variant[at] for variant in table["variant"]], Unit.SETTING)
        for at, axis in enumerate(axes)
    ]
    return [
        Column("Dataset", table["dataset"]),
        *values,
        mean_column(table, metric),
        change_column(table, metric, title),
        finding_column(table),
        _splits_column(table),
    ]


def means_table(fits: pd.DataFrame, axis: Axis, metric: str) -> Columns:
    """Each method's curve."""
    table = mean_over_folds(fits, ["title", axis.name], metric)
    return [
        Column("Method", table["title"]),
        Column(axis.short_label, table[axis.name], Unit.SETTING),
        replace(mean_column(table, metric), spread=table["error"], spread_title="standard error"),
    ]


def ranking_table(ranking: pd.DataFrame, axes: Sequence[Axis], metric: str, unused: Sequence[Axis]) -> Columns:
    """From `summaries.parameter_ranking`, with the axis of each of its rows. The `unused` parameters come last."""
    table, blanks = ranking.reindex(range(len(ranking) + len(unused))), [None] * len(unused)
    return [
        Column("Parameter", [axis.label for axis in (*axes, *unused)]),
        Column("Moved to", [*(variant[0] for variant in ranking["variant"]), *blanks], Unit.SETTING),
        change_column(table, metric, f"Change in {METRICS[metric].title.lower()}"),
        Column("Finding", [*finding_column(ranking).values, *["unused"] * len(unused)]),
        replace(_splits_column(ranking), values=[*ranking["splits"], *blanks]),
    ]


def paper_table(table: pd.DataFrame, with_r: bool = False, with_tests: bool = True) -> Columns:
    """From `summaries.against_by_condition`."""
    columns = [Column("Dataset", table["dataset"])]
    if with_r:
        columns.append(Column("r", table["r"]))
    measured = Column("Measured", table["mean"], Unit.SHARE, table["std"], DEVIATION, digits=4)
    columns += [Column("Method", table["title"]), measured, _published_column(table)]
    if with_tests:
        columns.append(Column("UCL by t-test", table["t_test"].map(_FOR_THE_REFERENCE)))
        columns.append(Column("UCL by corrected test", table["finding"].map(_FOR_THE_REFERENCE)))
    return columns


def tally_table(tally: pd.DataFrame) -> Columns:
    return [
        Column("UCL against", tally["title"]),
        Column("By t-test", tally["t_test"]),
        Column("By corrected test", tally["finding"]),
    ]


def multilabel_table(folds: Sequence[LiftFold]) -> Columns:
    def column(title: str, results: list[MultiLabelMetrics]) -> Column:
        table = pd.DataFrame(results)[list(METRIC_TITLES)]
        return Column(title, table.mean(), spread=table.std(), spread_title=DEVIATION)

    return [
        Column("Metric", list(METRIC_TITLES.values())),
        column("LIFT", [fold.lift for fold in folds]),
        column("Binary relevance", [fold.binary_relevance for fold in folds]),
    ]
