"""The field's usual table: methods by datasets, with the best in bold and marks for the test against the reference."""

import math

import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of, to_latex
from ucl._formats.tabular import Block, Bold, wide_tabular
from ucl.experiments.finding import Finding, describe_setup, lasting_caveats
from ucl.experiments.fits import SWEEPS
from ucl.experiments.results import measure_of
from ucl.experiments.significance import Verdict
from ucl.experiments.study import Analysis, is_check
from ucl.trials.describing import split_noun, title_of_dataset
from ucl.trials.metrics import BY_THIRD, METRICS

_MOST_DATASETS_A_BLOCK = 6
"""More don't fit across a page."""
_MARKS = {Verdict.LOWER: "•", Verdict.HIGHER: "○"}
_OUTCOMES = (Verdict.LOWER, Verdict.UNCLEAR, Verdict.HIGHER)
"""What is found of a method when the reference wins, ties and loses."""


def latex_of(finding: Finding, name: str, percent: bool = False) -> bytes:
    """Return one of a finding's tables for a paper: the field's usual one, where the finding is of differences."""
    if finding.results.study.analysis != Analysis.DIFFERENCES or is_check(finding.results.study):
        return to_latex(finding.tables[name], percent, finding.caption)
    return wide_latex(finding, percent).encode()


def wide_latex(finding: Finding, percent: bool = False) -> str:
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
