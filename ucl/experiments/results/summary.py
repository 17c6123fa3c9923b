"""Several datasets and seeds as one table, with the methods' ranks over the datasets."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
from scipy import stats

from ucl._formats.rank_diagram import rank_diagram
from ucl._formats.tables import Column, Columns, Unit, to_latex, to_terminal
from ucl.experiments.results.conditions import Condition, ablation_conditions, comparison_conditions
from ucl.experiments.results.pairing import changes_from, judged, score_column
from ucl.experiments.results.records import reference_variant
from ucl.experiments.results.significance import critical_difference
from ucl.experiments.results.wording import FINDING_WORDS
from ucl.experiments.setup.designs import COMPARISONS, Study
from ucl.experiments.trials.metrics import METRICS

_COLUMNS = ["dataset", "method", "mean", "std", "splits", "change", "interval", "p_value", "p_holm", "finding"]


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Methods against a reference on every dataset, and their ranks over the datasets. `summarize` makes it.

    Attributes
    ----------
    table : DataFrame of shape (n_datasets * n_methods, 10)
        For each `dataset` and `method`: the `mean` and `std` over its `splits`; its paired `change` from the
        reference, and that test's `p_value` alone. `p_holm`, the half-width of the 95% `interval` and the `finding`
        ("higher", "lower" or "not clear") allow for all the comparisons in the table, and always agree.
    reference : str
        The method that the changes are from.
    metric : str
        "accuracy", or "covering" where some dataset has no true labels.
    ranks : Series of shape (n_methods,)
        The mean rank of each method, best first, over the datasets that have all the methods. A dataset that was run
        under several conditions counts once.
    critical_difference : float
        Nemenyi's, at 0.05. It is NaN with fewer than two such datasets.
    friedman_p_value : float
        Of the hypothesis that all methods rank alike. It is NaN with fewer than three methods.

    References
    ----------
    Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7, 2006.

    Examples
    --------
    >>> from ucl.experiments import compare, summarize
    >>> summary = summarize(compare({"SURE": "sure", "PL-KNN": "pl-knn"}, ["iris", "wine"], folds=3))
    >>> len(summary.table), summary.to_svg()[:4]
    (4, '<svg')
    """

    table: pd.DataFrame
    reference: str
    metric: str
    ranks: pd.Series
    critical_difference: float
    friedman_p_value: float

    def to_latex(self) -> str:
        """Write the table for a paper.

        Returns
        -------
        str
            A tabular that fits one column of a two-column paper. It needs the booktabs package.
        """
        return to_latex(summary_columns(self)).decode()

    def to_svg(self) -> str:
        """Draw the critical-difference diagram, at the width of one column.

        Returns
        -------
        str
            An SVG document. A thick bar joins methods whose ranks the test can't tell apart.
        """
        if math.isnan(self.critical_difference):
            raise ValueError("The diagram needs two or more methods, on each of two or more datasets. Add some.")
        return rank_diagram(self.ranks.index.tolist(), self.ranks.tolist(), self.critical_difference)

    def __repr__(self) -> str:
        return f"{to_terminal(summary_columns(self))}\n{describe_ranks(self)}"

    def _repr_html_(self) -> str:
        diagram = "" if math.isnan(self.critical_difference) else self.to_svg()
        return self.table.to_html(index=False, na_rep="", float_format="{:.3f}".format) + diagram


class JointChanges(NamedTuple):
    rows: pd.DataFrame
    """Each condition's `changes_from`, judged together, with its `number` and with its title as `dataset`."""
    metric: str
    titles: dict[Hashable, str]
    """Each variant's."""


def changes_over(conditions: Sequence[Condition], reference: Hashable) -> JointChanges:
    everything = pd.concat([condition.fits for condition in conditions])
    titles = dict(zip(everything["variant"], everything["title"], strict=True))
    if reference not in titles:
        raise ValueError(f"The reference {reference!r} was not run. Choose from {', '.join(map(str, titles))}.")
    metric = "accuracy" if all(score_column(condition.fits) == "accuracy" for condition in conditions) else "covering"
    parts = [
        changes_from(fits, reference, metric).assign(number=number, dataset=title)
        for number, (_, title, fits) in enumerate(conditions)
    ]
    return JointChanges(judged(pd.concat(parts, ignore_index=True)), metric, titles)


def summarize_conditions(conditions: Sequence[Condition], reference: Hashable) -> Summary:
    """The reference is a variant."""
    rows, metric, titles = changes_over(conditions, reference)
    findings = rows["finding"].map(FINDING_WORDS).mask(rows["is_reference"], "")
    rows = rows.assign(method=rows["title"], change=rows["change"].mask(rows["is_reference"]), finding=findings)

    means = rows.assign(code=[list(titles).index(variant) for variant in rows["variant"]]).pivot_table(
        "mean", "number", "code"
    )
    # Conditions on one dataset are not independent, so each dataset is ranked once, by its mean over them.
    means = means.dropna().groupby(lambda number: conditions[number].fits["dataset"].iloc[0]).mean().round(12)
    ranks = means.rank(axis=1, ascending=False).mean().sort_values().rename(list(titles.values()).__getitem__)
    n_datasets, n_methods = means.shape
    can_rank = n_datasets > 1 and n_methods > 1
    can_test = can_rank and n_methods > 2 and (means.nunique(axis=1) > 1).any()
    return Summary(
        table=rows[_COLUMNS],
        reference=titles[reference],
        metric=metric,
        ranks=ranks.rename_axis("method"),
        critical_difference=critical_difference(n_methods, n_datasets) if can_rank else math.nan,
        friedman_p_value=float(stats.friedmanchisquare(*means.to_numpy().T).pvalue) if can_test else math.nan,
    )


def summary_columns(summary: Summary) -> Columns:
    table = summary.table
    return [
        Column("Dataset", table["dataset"]),
        Column("Method", table["method"]),
        Column(METRICS[summary.metric].title, table["mean"], Unit.SHARE, table["std"], "standard deviation"),
        Column(f"Change from {summary.reference}", table["change"], Unit.POINTS, table["interval"], "95% interval"),
        Column("p, Holm-corrected", table["p_holm"], Unit.P_VALUE),
        Column("Finding", table["finding"]),
        Column("Splits", table["splits"]),
    ]


def describe_ranks(summary: Summary) -> str:
    if math.isnan(summary.critical_difference):
        return "Ranks need two or more methods, on each of two or more datasets."
    ranks = ", ".join(f"{title} {rank:.2f}" for title, rank in summary.ranks.items())
    friedman = (
        ""
        if math.isnan(summary.friedman_p_value)
        else f" Friedman's test of equal ranks gives p = {summary.friedman_p_value:.2g}."
    )
    nemenyi = f"Two differ clearly if they are more than {summary.critical_difference:.2f} apart (Nemenyi)."
    return f"Mean ranks: {ranks}. {nemenyi}{friedman}"


def has_variants(fits: pd.DataFrame) -> bool:
    """Return whether a result file has a comparison or an ablation, and not only sweeps."""
    return bool(fits["study"].isin([*COMPARISONS, Study.ABLATION]).any())


def conditions_in(fits: pd.DataFrame, reference: str | None = None) -> tuple[list[Condition], str]:
    """Return the conditions of a result file's comparisons, or else of its ablations; and their reference."""
    compared, ablated = (fits[fits["study"].isin(studies)] for studies in (COMPARISONS, [Study.ABLATION]))
    if compared.empty or reference in set(ablated["variant"]) - set(compared["variant"]):
        return ablation_conditions(ablated), reference or reference_variant(ablated)
    return comparison_conditions(compared), reference or reference_variant(compared)
