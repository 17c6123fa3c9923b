"""A finding over several datasets as a paper has it: the methods' ranks, and the field's usual table."""

import html
import math
from dataclasses import dataclass, field

import pandas as pd
from scipy import stats

from ucl._formats.latex import Block, Bold, wide_tabular
from ucl._formats.rank_diagram import rank_diagram
from ucl._formats.tables import Column, Unit, cells_of, to_latex
from ucl.datasets.catalog import title_of_dataset
from ucl.experiments.comparing import SUMMARY_COLUMNS
from ucl.experiments.finding import Finding, describe_setup, lasting_caveats
from ucl.experiments.results import SWEEPS, measure_of
from ucl.experiments.significance import Verdict, critical_difference
from ucl.experiments.study import Analysis, is_check
from ucl.trials.metrics import BY_THIRD, METRICS
from ucl.trials.settings import split_noun

_MOST_DATASETS_A_BLOCK = 6
"""More don't fit across a page."""
_MARKS = {Verdict.LOWER: "•", Verdict.HIGHER: "○"}
_OUTCOMES = (Verdict.LOWER, Verdict.UNCLEAR, Verdict.HIGHER)
"""What is found of a method when the reference wins, ties and loses."""


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Methods against a reference on every dataset, and their ranks over the datasets. `summarize` makes it.

    Attributes
    ----------
    table : DataFrame of shape (n_datasets * n_methods, 10)
        For each `dataset` and `method`: the `mean` and `std` over its `splits`; its paired `change` from the
        reference, and that test's `p_value` alone. `p_holm`, the half-width of the `interval` and the `finding`
        ("higher", "lower" or "not clear") allow for all the comparisons in the table, and always agree.
    reference : str
        The method that the changes are from.
    metric : str
        The study's measure. By default it is "accuracy", or "covering" where some dataset has no true labels.
    ranks : Series of shape (n_methods,)
        The mean rank of each method, best first, over the datasets that have all the methods. A dataset that was run
        under several conditions counts once.
    critical_difference : float
        Nemenyi's, at 0.05. It is NaN with fewer than two such datasets.
    friedman_p_value : float
        Of the hypothesis that all methods rank alike. It is NaN with fewer than three methods.
    finding : Finding
        Its sentence, its figure and its caveats.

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
    finding: Finding = field(default=None, kw_only=True)  # type: ignore[assignment]

    def to_latex(self, wide: bool = False) -> str:
        """Write the table for a paper.

        Parameters
        ----------
        wide : bool, default=False
            True gives the field's usual table: methods by datasets, the best in bold, a mark where the reference is
            clearly higher or lower, and its wins, ties and losses beneath. Up to three datasets fit one column of a
            two-column paper, and more go in a ``table*``. False gives a row for each row of `table`, in one column.

        Returns
        -------
        str
            A tabular, which needs the booktabs package.
        """
        if wide:
            return _wide_latex(self.finding)
        (columns,) = self.finding.tables.values()
        return to_latex(columns, about=self.finding.caption).decode()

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
        return "\n".join(filter(None, [repr(self.finding), describe_ranks(self)]))

    def _repr_html_(self) -> str:
        words = "".join(f"<p>{html.escape(each)}</p>" for each in (self.finding.sentence, *self.finding.caveats))
        diagram = "" if math.isnan(self.critical_difference) else self.to_svg()
        return words + self.table.to_html(index=False, na_rep="", float_format="{:.3f}".format) + diagram


def summary_of(finding: Finding) -> Summary:
    """Add the ranks to a finding of `differences`."""
    rows, study = finding.table, finding.results.study
    rows = (
        rows.assign(method=rows["name"]) if study.name in SWEEPS and study.axes else rows.assign(dataset=rows["group"])
    )
    datasets = {
        group: study.variants[position].data.dataset
        for group, position in zip(rows["group"], rows["position"], strict=True)
    }
    # Conditions on one dataset are not independent, so each dataset is ranked once, by its mean over them.
    means = rows.pivot_table("mean", "group", "method", sort=False).dropna().groupby(datasets).mean().round(12)
    n_datasets, n_methods = means.shape
    can_rank = n_datasets > 1 and n_methods > 1
    can_test = can_rank and n_methods > 2 and (means.nunique(axis=1) > 1).any()
    return Summary(
        table=rows.assign(change=rows["change"].mask(rows["is_reference"]))[SUMMARY_COLUMNS],
        reference=next(iter(rows.loc[rows["is_reference"], "method"]), ""),
        metric=measure_of(finding.results),
        ranks=means.rank(axis=1, ascending=False).mean().sort_values().rename_axis("method"),
        critical_difference=critical_difference(n_methods, n_datasets) if can_rank else math.nan,
        friedman_p_value=float(stats.friedmanchisquare(*means.to_numpy().T).pvalue) if can_test else math.nan,
        finding=finding,
    )


def ranks_of(finding: Finding) -> Summary | None:
    """Return the summary of a finding whose methods can be ranked over several datasets."""
    study = finding.results.study
    if study.axes or finding.results.conclusion or len({variant.data.dataset for variant in study.variants}) < 2:
        return None
    return summary if describe_ranks(summary := summary_of(finding)) else None


def describe_ranks(summary: Summary) -> str:
    if math.isnan(summary.critical_difference):
        return ""
    ranks = ", ".join(f"{title} {rank:.2f}" for title, rank in summary.ranks.items())
    p_value = summary.friedman_p_value
    friedman = "" if math.isnan(p_value) else f" Friedman's test of equal ranks gives p = {p_value:.2g}."
    nemenyi = f"Two differ clearly if they are more than {summary.critical_difference:.2f} apart (Nemenyi)."
    return f"Mean ranks: {ranks}. {nemenyi}{friedman}"


def latex_of(finding: Finding, name: str, percent: bool = False) -> bytes:
    """Return one of a finding's tables for a paper: the field's usual one, where the finding is of differences."""
    if finding.results.study.analysis != Analysis.DIFFERENCES or is_check(finding.results.study):
        return to_latex(finding.tables[name], percent, finding.caption)
    return _wide_latex(finding, percent).encode()


def _wide_latex(finding: Finding, percent: bool = False) -> str:
    """With only one dataset there is room for each change too, or on a long tail for each third of the classes."""
    table, study, measure = finding.table, finding.results.study, measure_of(finding.results)
    blocks, more = blocks_of(table, measure, percent, has_tally=not (study.name in SWEEPS and study.axes)), ""
    if table["group"].nunique() == 1:
        unit = Unit.AMOUNT_CHANGE if METRICS[measure].is_count else Unit.POINTS
        thirds = [Column(METRICS[name].title.split()[0], table[name], Unit.SHARE) for name in BY_THIRD if name in table]
        columns = thirds or [Column("Change", table["change"].mask(table["is_reference"]), unit, table["interval"])]
        headings, rows, tally = blocks[0]
        cells = zip(rows, *(cells_of(column, percent) for column in columns), strict=True)
        blocks = [Block([*headings, *(each.title for each in columns)], [[*row, *own] for row, *own in cells], tally)]
        more = "" if thirds else "A change is paired, ± its 95% interval at the level of that test."
    sentences = [describe_setup(finding.results), legend(table, "corrected paired t-test, Holm's method"), more]
    return wide_tabular(blocks, " ".join([*sentences, *lasting_caveats(finding)]))


def blocks_of(table: pd.DataFrame, measure: str, percent: bool = False, has_tally: bool = True) -> list[Block]:
    """Arrange a table of `differences` with a row for each `method` and a column for each `group`."""
    metric = METRICS[measure]
    texts = cells_of(Column("", table["mean"], Unit.AMOUNT if metric.is_count else Unit.SHARE, table["std"]), percent)
    rivals = table["mean"].round(3).mask(table["is_oracle"])
    is_bold = rivals.eq(rivals.groupby(table["group"]).transform("max")) & (metric.needs_truth or measure == "covering")
    cells = {
        (method, group): (Bold if bold else str)(text + _MARKS.get(verdict, ""))
        for method, group, text, bold, verdict in zip(
            table["method"], table["group"], texts, is_bold, table["finding"], strict=True
        )
    }
    groups = table["group"].unique().tolist()
    width = math.ceil(len(groups) / math.ceil(len(groups) / _MOST_DATASETS_A_BLOCK))
    return [
        Block(
            ["", *map(title_of_dataset, part)],
            [[method, *(cells.get((method, group), "") for group in part)] for method in table["method"].unique()],
            ["win/tie/loss", *(tally(table.loc[table["group"] == group, "finding"]) for group in part)] * has_tally,
        )
        for part in (groups[start : start + width] for start in range(0, len(groups), width))
    ]


def tally(verdicts: pd.Series) -> str:
    """Count the reference's wins, ties and losses."""
    return "/".join(str((verdicts == outcome).sum()) for outcome in _OUTCOMES)


def legend(table: pd.DataFrame, test: str) -> str:
    references = table.loc[table["base"] != "", "base"].unique()
    reference = references[0] if len(references) == 1 else "the reference"
    nouns = " or ".join(dict.fromkeys(map(split_noun, table["splitting"])))
    return f"Mean ± standard deviation over the {nouns}. •/○: {reference} is higher/lower ({test}, 0.05)."
