"""What `ucl report` prints and writes."""

import math
from pathlib import Path

import click
import pandas as pd

from ucl._formats.files import write_atomically
from ucl._formats.tables import Columns, to_csv, to_latex
from ucl.cli.running import show_summary, show_table
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.results import summaries, sweeps
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.summary import conditions_in, has_variants, summarize_conditions, summary_columns
from ucl.experiments.setup.designs import CONCLUSIONS, PARAMETER_SWEEPS
from ucl.panels.experiments import findings
from ucl.panels.experiments.report import report_html


def report_on(fits: pd.DataFrame, reference: str | None, folder: Path | None) -> None:
    tables: list[Columns] = []
    files: dict[str, bytes] = {}
    if has_variants(fits):
        summary = summarize_conditions(*conditions_in(fits, reference))
        show_summary(summary)
        tables.append(summary_columns(summary))
        if not math.isnan(summary.critical_difference):
            files["ranks.svg"] = summary.to_svg().encode()
    for sweep in sweeps.sweeps_in(fits[fits["study"].isin(PARAMETER_SWEEPS)]):
        for _, title, part in sweeps.charts_within(sweep.fits):
            metric = score_column(part)
            tables.append(findings.sweep_chart(sweeps.changes_in(part, metric), metric).table or [])
            show_table(", ".join(filter(None, [sweep.title, title])), tables[-1])
    for line in fits[fits["study"].isin(CONCLUSIONS)].to_dict("records"):
        click.echo(f"\n{line['title']}: {Conclusion.read(line['conclusion']).sentence}")
    for warning in filter(None, [unfinished_warning(fits), *summaries.failures(fits), summaries.release_warning(fits)]):
        click.echo(warning)
    if folder is None:
        return
    for number, table in enumerate(tables, start=1):
        stem = "table" if number == 1 else f"table-{number}"
        files |= {f"{stem}.csv": to_csv(table), f"{stem}.tex": to_latex(table)}
    files["report.html"] = report_html(fits, reference)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    click.echo(f"Wrote {', '.join(files)} in {folder}.")
