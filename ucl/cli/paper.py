"""The files of `ucl reproduce`: the paper's tables as CSV and LaTeX, and its figures as pages."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ucl.experiments.paper.reproduction import TABLE_6
from ucl.experiments.results import summaries
from ucl.export import reports
from ucl.export.files import write_atomically
from ucl.export.tables import to_csv, to_latex
from ucl.figures import experiments
from ucl.figures.serialize import to_html
from ucl.figures.style import Figure, literal


def write_paper(cells: pd.DataFrame, synthetic: list[str], folder: Path) -> dict[str, pd.DataFrame]:
    """`synthetic` names the datasets whose candidates were made. Returns the tables by title."""
    tables = {title: table for title, table in _tables(cells, synthetic) if not table.empty}
    for title, table in tables.items():
        write_atomically(folder / f"{_slug(title)}.csv", to_csv(table))
        write_atomically(folder / f"{_slug(title)}.tex", to_latex(table))
    for title, figure in _figures(cells):
        write_atomically(folder / f"{_slug(title)}.html", to_html(figure, literal(title)).encode())
    return tables


def _slug(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def _tables(cells: pd.DataFrame, synthetic: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    compared = cells[cells["study"].isin(["compare", "co-occurrence"])]
    if not compared.empty:
        table = summaries.against_by_condition(compared)
        is_made, is_extension = table["dataset"].isin(synthetic), table["variant"].isin(TABLE_6[::2])
        yield "Table 2", reports.paper_table(table[is_made & table["epsilon"].isna()].sort_values("r", kind="stable"))
        yield "Table 5", reports.paper_table(table[~is_made & ~is_extension]).drop(columns="r")
        yield (
            "Table 6",
            reports.paper_table(table[~is_made & table["variant"].isin(TABLE_6)])[
                ["Dataset", "Method", "Measured", "Published"]
            ],
        )
        yield "Wins, ties and losses, made candidates", reports.tally_table(summaries.win_tie_loss(table[is_made]))
        yield (
            "Wins, ties and losses, real candidates",
            reports.tally_table(summaries.win_tie_loss(table[~is_made & ~is_extension])),
        )


def _figures(cells: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    metric = summaries.score_column(cells)
    for name, own in cells[cells["study"] == "co-occurrence"].groupby("dataset"):
        yield f"Figure 1: {name}", experiments.curves(own, "epsilon", metric, series="variant")
    for name, own in cells[cells["study"] == "sweep"].groupby("variant"):
        yield f"Figure 2: {name}", experiments.curves(own, str(name), metric)
    if (cells["study"] == "ablation").any():
        yield "Figure 3", experiments.strategy_bars(cells[cells["study"] == "ablation"], metric)
