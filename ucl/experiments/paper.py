"""The paper's experiments as studies, and its tables from their findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit
from ucl._formats.words import counted
from ucl._parameters import EPSILON
from ucl.experiments import designs, sweeping
from ucl.experiments.comparing import published_column
from ucl.experiments.significance import LEVEL, Verdict
from ucl.experiments.study import Study, Variant, source_of
from ucl.stages.strategies import STRATEGIES
from ucl.trials.specs import ModelSpec, Splits

# These are the paper's, so a method that is added to the project does not join them.
MAIN_METHODS = ("ucl", "sure", "pl-knn", "pl-svm", "ipal", "aggd", "pl-le", "sure-cenda", "sure-delin")
TABLE_6_METHODS = ("ucl-knn", "pl-knn", "ucl-svm", "pl-svm")
_FIGURE_2 = {
    "tau_high": (0.5, 0.6, 0.7, 0.8, 0.9),
    "tau_low": (0.1, 0.2, 0.3, 0.4),
    "alpha": (0.1, 0.3, 0.5, 0.7, 1.0),
    "rho": (0.1, 0.2, 0.3, 0.4),
}
_NOT_IN_FIGURE_2 = ("zoo", "yeast", "mirflickr", "birdsong", "soccer")
_FOR_UCL = {Verdict.HIGHER: "loss", Verdict.UNCLEAR: "tie", Verdict.LOWER: "win", Verdict.UNTESTED: ""}


def paper_studies(starts: Sequence[Variant], splits: Splits, parts: Sequence[str]) -> dict[str, Study]:
    """Return the studies of these parts of the paper, by the names of their files."""
    starts = designs.of_model(starts, ModelSpec(preprocessing="unit"))
    made = [start for start in starts if source_of(start, splits).candidates is None]
    real, studies = [start for start in starts if start not in made], {}

    def compared(on: Sequence[Variant], names: Sequence[str]) -> Study:
        return designs.comparison(on, {name: ModelSpec.of(name) for name in names}, splits, papers_setup=True)

    if "tables" in parts and made:
        by_r = [
            replace(start, data=replace(start.data, r=r), group=f"{start.group}, r = {r}")
            for r in (1, 2, 3)
            for start in made
            if r < len(source_of(start, splits).class_names)
        ]
        studies["table-2"] = compared(by_r, MAIN_METHODS)
    if "tables" in parts and real:
        studies["table-5"] = compared(real, MAIN_METHODS + TABLE_6_METHODS)
    epsilon = replace(EPSILON.axis, values=tuple(tenths / 10 for tenths in range(1, 8)))
    for start in made if "figure1" in parts else ():
        study = sweeping.across_conditions(compared([start], MAIN_METHODS), [epsilon])
        studies["figure-1-" + re.sub(r"\W+", "-", start.group.lower()).strip("-")] = replace(
            study, name="co-occurrence"
        )
    if "figure2" in parts and (swept := [start for start in starts if start.group not in _NOT_IN_FIGURE_2]):
        studies |= {
            f"figure-2-{name}": sweeping.sweep(swept, {name: tried}, splits) for name, tried in _FIGURE_2.items()
        }
    if "figure3" in parts:
        studies["figure-3"] = designs.ablation(starts, [STRATEGIES[name] for name in ("pn", "none", "oracle")], splits)
    return studies


def paper_tables(tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, str, Columns]]:
    """Yield the file's name, the title and the columns of each table, from the studies' tables of `differences`."""
    made, real = (
        [_pair_by_pair(table) for name, table in tables.items() if name.startswith(prefixes)]
        for prefixes in (("table-2", "figure-1"), "table-5")
    )
    if "table-2" in tables:
        yield "table-2", "Table 2", _columns(made[0])
    for table in real:
        yield "table-5", "Table 5", _columns(table[table["name"].isin(MAIN_METHODS)])
        yield "table-6", "Table 6", _columns(table[table["name"].isin(TABLE_6_METHODS)])[:-2]
    for kind, parts in (("made", made), ("real", real)):
        if parts:
            rows = pd.concat(parts).query("finding != '' and name in @MAIN_METHODS")
            counts = rows.groupby("method", sort=False)[["papers_test", "finding"]].agg(_tally).reset_index()
            columns = [
                Column(title, counts[name])
                for title, name in zip(("UCL against", "By t-test", "By corrected test"), counts, strict=True)
            ]
            yield f"wins-ties-and-losses-{kind}-candidates", f"Wins, ties and losses, {kind} candidates", columns


def _pair_by_pair(table: pd.DataFrame) -> pd.DataFrame:
    """The paper counts its wins, ties and losses pair by pair, so here each row is judged alone."""
    side = table["change"].gt(0).map({True: Verdict.HIGHER, False: Verdict.LOWER})
    return table.assign(finding=table["finding"].mask(table["p_value"] < LEVEL, side))


def _columns(table: pd.DataFrame) -> Columns:
    return [
        Column("Dataset", table["dataset"]),
        Column("Method", table["method"]),
        Column("Measured", table["mean"], Unit.SHARE, table["std"], "standard deviation", digits=4),
        published_column(table),
        Column("UCL by t-test", table["papers_test"].map(_FOR_UCL)),
        Column("UCL by corrected test", table["finding"].map(_FOR_UCL)),
    ]


def _tally(verdicts: pd.Series) -> str:
    counts = {_FOR_UCL[each]: (verdicts == each).sum() for each in (Verdict.LOWER, Verdict.UNCLEAR, Verdict.HIGHER)}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count)
