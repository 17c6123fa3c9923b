"""The paper's experiments as studies, and their findings as its tables and figures, in its own arrangement."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from ucl._formats.latex import Block, wide_tabular
from ucl._formats.tables import Column, Columns, Unit, as_columns
from ucl._parameters import EPSILON
from ucl.datasets.catalog import title_of_dataset
from ucl.experiments import designs, sweeping
from ucl.experiments.analyses import asking, finding_of
from ucl.experiments.comparing import published_column
from ucl.experiments.finding import Finding
from ucl.experiments.results import measure_of
from ucl.experiments.significance import LEVEL, Verdict
from ucl.experiments.study import Study, Variant, source_of
from ucl.experiments.summary import blocks_of, legend, tally
from ucl.figures.converting import as_plotly, in_a_grid
from ucl.figures.findings import mean_bars, mean_curves
from ucl.figures.style import Figure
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
_IN_FIGURE_3 = ("pun", "pn", "none")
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
        studies["figure-3"] = designs.ablation(starts, [STRATEGIES[name] for name in _IN_FIGURE_3], splits)
    return studies


class PaperTable(NamedTuple):
    title: str
    columns: Columns
    """A row for each method and dataset, with the published figure and both tests."""
    latex: str


def paper_tables(findings: Mapping[str, Finding]) -> Iterator[PaperTable]:
    """`findings` are those of `paper_studies`, by their names. The marks and counts follow the paper's own t-test."""
    tables = {name: _pair_by_pair(finding.table) for name, finding in findings.items()}

    def whole(title: str, name: str, parts: Mapping[str, pd.DataFrame]) -> PaperTable:
        measure, rows, blocks = measure_of(findings[name].results), pd.concat(parts.values()), []
        for heading, part in parts.items():
            as_in_paper = part.assign(finding=part["papers_test"], group=part["group"].str.removesuffix(f", {heading}"))
            blocks += [
                each._replace(headings=[heading, *each.headings[1:]]) for each in blocks_of(as_in_paper, measure)
            ]
        note = " ".join([legend(rows, "two-sample t-test"), *findings[name].caveats])
        return PaperTable(title, _columns(rows), wide_tabular(blocks, note))

    if "table-2" in tables:
        by_r = tables["table-2"].groupby(tables["table-2"]["group"].str.rpartition(", ")[2])
        yield whole("Table 2", "table-2", dict(iter(by_r)))
    if made := {name: table for name, table in tables.items() if name.startswith(("table-2", "figure-1"))}:
        yield _wins_ties_and_losses(made)
    if "table-5" in tables:
        yield whole("Table 5", "table-5", {"": tables["table-5"].query("name in @MAIN_METHODS")})
        pairs = [_pair_of(findings["table-5"], *TABLE_6_METHODS[at : at + 2]) for at in (0, 2)]
        yield whole("Table 6", "table-5", {pair["method"].iloc[-1]: pair for pair in pairs})


def _pair_of(finding: Finding, on_ucl: str, alone: str) -> pd.DataFrame:
    """Table 6 tests each classifier against itself on UCL's features."""
    table = _pair_by_pair(finding_of(asking(finding.results, on_ucl)).table)
    return pd.concat([table[table["name"] == name] for name in (on_ucl, alone)])


def _wins_ties_and_losses(tables: Mapping[str, pd.DataFrame]) -> PaperTable:
    """Configuration I is that of Table 2, and II that of Figure 1."""
    rows = pd.concat([table.assign(part="(I)" if name == "table-2" else "(II)") for name, table in tables.items()])
    rows = rows[~rows["is_reference"]]
    parts = {f"{name}": part for name, part in rows.groupby("part", sort=False)} | {"Total": rows}
    counts = {title: part.groupby("method", sort=False)["papers_test"].agg(tally) for title, part in parts.items()}
    table = pd.DataFrame(counts).rename_axis("UCL against").reset_index()
    latex = wide_tabular(
        [Block(list(table), table.to_numpy().tolist())], "UCL's win/tie/loss (two-sample t-test, 0.05)."
    )
    corrected = Column("Total by corrected test", rows.groupby("method", sort=False)["finding"].agg(tally))
    return PaperTable("Table 3", [*as_columns(table), corrected], latex)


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


def paper_figures(findings: Mapping[str, Finding]) -> Iterator[tuple[str, go.Figure]]:
    """Yield each figure under its title. Figure 1 has a panel for each dataset, and Figure 2 for each parameter."""
    for number in (1, 2, 3):
        if not (parts := [finding for name, finding in findings.items() if name.startswith(f"figure-{number}")]):
            continue
        panels = [_panel(finding, number, letter) for letter, finding in zip(ascii_lowercase, parts, strict=False)]
        grid, height = in_a_grid(
            panels, [330 if number == 1 else 260] * len(panels), min(len(panels), 3 if number == 1 else 2)
        )
        caveats = list(dict.fromkeys(caveat for finding in parts for caveat in finding.caveats))
        yield f"Figure {number}", as_plotly(f"Figure {number}", grid, 70 + height, caveats=caveats)


def _panel(finding: Finding, number: int, letter: str) -> Figure:
    table, axes, measure = finding.table, finding.results.study.axes, measure_of(finding.results)
    if number == 3:
        return mean_bars(table[table["name"].isin(_IN_FIGURE_3)], measure)
    subject = title_of_dataset(table["dataset"].iloc[0]) if number == 1 else f"Varying {axes[0].symbol}"
    return mean_curves(table, replace(axes[0], label=axes[0].symbol), measure, f"({letter}) {subject}")
