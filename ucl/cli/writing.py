"""The folders that `ucl report` and `ucl reproduce` write."""

from collections.abc import Sequence
from pathlib import Path

import click
import plotly.graph_objects as go

from ucl._formats.files import write_atomically
from ucl._formats.tables import to_csv, to_terminal
from ucl.experiments import paper
from ucl.experiments.analyses import finding_of
from ucl.experiments.finding import lasting_caveats
from ucl.experiments.results import Results
from ucl.experiments.summary import ranks_of
from ucl.experiments.wide_table import latex_of
from ucl.figures.converting import Part, as_plotly
from ucl.figures.printing import drawing_as_figure, for_print, write_figures
from ucl.panels.experiments.report import report_html


def write_report(studies: Sequence[Results], folder: Path, image_format: str | None) -> None:
    findings, files = list(map(finding_of, studies)), {"report.html": report_html(studies)}
    for number, (finding, name) in enumerate(((each, name) for each in findings for name in each.tables), start=1):
        stem = "table" if number == 1 else f"table-{number}"
        files |= {f"{stem}.csv": to_csv(finding.tables[name], finding.caption), f"{stem}.tex": latex_of(finding, name)}
    exhibits = [(exhibit, lasting_caveats(finding)) for finding in findings for exhibit in finding.exhibits]
    charts = {
        "figure" if number == 1 else f"figure-{number}": for_print(
            as_plotly("", [Part(each.figure)], 70 + each.height, caveats=caveats)
        )
        for number, (each, caveats) in enumerate(exhibits if image_format else (), start=1)
    }
    if ranks := next(filter(None, map(ranks_of, findings)), None):
        files["ranks.svg"] = ranks.to_svg().encode()
        charts |= {"ranks": drawing_as_figure(ranks.to_svg())} if image_format == "pdf" else {}
    _write(folder, files, charts, image_format)


def write_paper(studies: dict[str, Results], folder: Path, image_format: str | None) -> None:
    """Write and print the paper's tables, and write its figures. `studies` are by the names of their files."""
    findings, files = {name: finding_of(results) for name, results in studies.items()}, dict[str, bytes]()
    caveats = list(dict.fromkeys(caveat for finding in findings.values() for caveat in finding.caveats))
    for title, columns, latex in paper.paper_tables(findings):
        files |= {f"{_stem(title)}.csv": to_csv(columns, " ".join(caveats)), f"{_stem(title)}.tex": latex.encode()}
        click.echo(f"\n{title}\n{to_terminal(columns)}")
    click.echo("\n".join(caveats))
    if figures := dict(paper.paper_figures(findings)):
        plots = [each.to_html(full_html=False, include_plotlyjs=not at) for at, each in enumerate(figures.values())]
        files["figures.html"] = "".join(
            ['<!doctype html><meta charset="utf-8"><title>Figures</title>', *plots]
        ).encode()
    _write(
        folder,
        files,
        {_stem(title): for_print(each, title == "Figure 1") for title, each in figures.items()},
        image_format,
    )


def _stem(title: str) -> str:
    return title.lower().replace(" ", "-")


def _write(folder: Path, files: dict[str, bytes], figures: dict[str, go.Figure], image_format: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    images = {folder / f"{stem}.{image_format}": figure for stem, figure in figures.items() if image_format}
    if images:
        write_figures(images)
    click.echo(f"Wrote {', '.join([*files, *(path.name for path in images)])} in {folder}.")
