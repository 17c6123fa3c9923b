"""The files of `ucl reproduce`: tables as CSV and LaTeX, and figures."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ucl._formats.files import write_atomically
from ucl._formats.tables import Columns, to_csv, to_latex
from ucl.experiments.results import summaries
from ucl.experiments.results.pairing import score_column
from ucl.experiments.setup.designs import COMPARISONS, Study
from ucl.experiments.studies.reproduction import MAIN_METHODS, TABLE_6_METHODS
from ucl.export import reports
from ucl.figures import experiments
from ucl.figures.serialize import to_html
from ucl.figures.style import Figure


class PaperTable(NamedTuple):
    file_stem: str
    title: str
    content: Columns


class _PaperFigure(NamedTuple):
    file_stem: str
    title: str
    content: Figure


def write_paper(fits: pd.DataFrame, synthetic: list[str], folder: Path) -> list[PaperTable]:
    """`synthetic` names the datasets whose candidates were made. Returns the tables that were written."""
    tables = [table for table in _tables(fits, synthetic) if len(table.content[0].values)]
    for table in tables:
        write_atomically(folder / f"{table.file_stem}.csv", to_csv(table.content))
        write_atomically(folder / f"{table.file_stem}.tex", to_latex(table.content))
    for figure in _figures(fits):
        write_atomically(folder / f"{figure.file_stem}.html", to_html(figure.content, figure.title).encode())
    return tables


def _tables(fits: pd.DataFrame, synthetic: list[str]) -> Iterator[PaperTable]:
    compared = fits[fits["study"].isin(COMPARISONS)]
    if compared.empty:
        return
    table = summaries.against_by_condition(compared)
    made, real = table[table["dataset"].isin(synthetic)], table[~table["dataset"].isin(synthetic)]
    main = real[real["variant"].isin(MAIN_METHODS)]
    by_r = made[made["epsilon"].isna()].sort_values("r", kind="stable")
    yield PaperTable("table-2", "Table 2", reports.paper_table(by_r, with_r=True))
    yield PaperTable("table-5", "Table 5", reports.paper_table(main))
    yield PaperTable(
        "table-6", "Table 6", reports.paper_table(real[real["variant"].isin(TABLE_6_METHODS)], with_tests=False)
    )
    for kind, part in (("made", made), ("real", main)):
        tally = reports.tally_table(summaries.win_tie_loss(part))
        yield PaperTable(f"wins-ties-and-losses-{kind}-candidates", f"Wins, ties and losses, {kind} candidates", tally)


def _figures(fits: pd.DataFrame) -> Iterator[_PaperFigure]:
    metric = score_column(fits)
    for dataset, part in fits[fits["study"] == Study.CO_OCCURRENCE].groupby("dataset"):
        curves = experiments.curves(part, "epsilon", metric, series="variant")
        yield _PaperFigure(f"figure-1-{_slug(str(dataset))}", f"Figure 1: {dataset}", curves)
    for parameter, part in fits[fits["study"] == Study.SWEEP].groupby("variant"):
        yield _PaperFigure(
            f"figure-2-{parameter}", f"Figure 2: {parameter}", experiments.curves(part, str(parameter), metric)
        )
    ablation = fits[fits["study"] == Study.ABLATION]
    if not ablation.empty:
        yield _PaperFigure("figure-3", "Figure 3", experiments.strategy_bars(ablation, metric))


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.lower()).strip("-")
