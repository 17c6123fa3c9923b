"""Running a command's studies into its result file, printing what they find, and writing their tables and figures."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import plotly.graph_objects as go
from click.core import ParameterSource
from tqdm import tqdm

from ucl._formats.files import write_atomically
from ucl._formats.tables import to_csv, to_terminal
from ucl._runtime.environment import caching
from ucl.cli.progress import announce, ticking
from ucl.experiments import paper
from ucl.experiments.analyses import finding_of
from ucl.experiments.finding import Finding, lasting_caveats
from ucl.experiments.result_file import ResultFile
from ucl.experiments.results import Fit, Results, failures
from ucl.experiments.running import WorkersLost, fits_of, results_of, seconds_for, tasks_of
from ucl.experiments.study import Study
from ucl.experiments.summary import describe_ranks, latex_of, ranks_of
from ucl.figures.converting import Part, as_plotly, drawing_as_figure, for_print, write_figures
from ucl.panels.experiments.result_files import report_html
from ucl.trials.user_code import plain

_CHANGING_NO_RESULT = ("output", "jobs", "scheduler", "figures")


def run_studies(studies: Sequence[Study], output: Path, options: dict[str, Any]) -> list[Results]:
    """Run the fits that the file lacks, and add each to it as it finishes."""
    studies = [replace(study, origin=[_as_typed()]) for study in studies]
    with caching():
        of_study = list(map(tasks_of, studies))
        owners = [number for number, tasks in enumerate(of_study) for _ in tasks]
        announce(f"Running all {len(owners):,} fits", sum(map(seconds_for, studies)), "the same command then resumes")
        file, begun = ResultFile(output), [results_of(*pair, []) for pair in zip(studies, of_study, strict=True)]
        executor, done = options["scheduler"] or options["jobs"] or -1, [list[Fit]() for _ in studies]
        fits = fits_of([task for tasks in of_study for task in tasks], executor, file.known)
        try:
            with ticking(tqdm(fits, total=len(owners), unit="fit", mininterval=1)) as bar:
                for position, fit in bar:
                    file.append(begun[owners[position]], fit)
                    done[owners[position]].append(fit)
        except WorkersLost as error:
            remedy = f"The finished fits are saved in {output}, and a rerun of this command resumes from them."
            raise click.ClickException(f"{error} {remedy}") from error
    return list(map(results_of, studies, of_study, done))


def _as_typed() -> str:
    """Return the running command. Files go by their names alone, since a result file is sent to others."""
    context = click.get_current_context()
    words = ["ucl", str(context.info_name)]
    for option in context.command.params:
        name, given = str(option.name), context.params[str(option.name)]
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE and name not in _CHANGING_NO_RESULT:
            for value in given if isinstance(given, tuple | list) else [given]:
                flag = (
                    []
                    if isinstance(option, click.Argument)
                    else [(option.secondary_opts if value is False else option.opts)[0]]
                )
                text = str(value if isinstance(value, Path) else plain(value))
                is_file = isinstance(value, Path) or name in ("datasets", "methods")
                words += flag if isinstance(value, bool) else [*flag, Path(text).name if is_file else text]
    return shlex.join(words)


def show(finding: Finding) -> None:
    ranks = ranks_of(finding)
    click.echo("\n".join(["", repr(finding), *([describe_ranks(ranks)] if ranks else [])]))


def finish(studies: Sequence[Results], output: Path) -> None:
    click.echo(f"\nResults are in {output}; the dashboard's experiment pages open it.")
    if failed := list(dict.fromkeys(failure for results in studies for failure in failures(results))):
        raise click.ClickException(
            "\n".join([*failed, "The other fits are saved. Run the command again to retry these."])
        )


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
