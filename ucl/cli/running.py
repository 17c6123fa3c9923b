"""Running a command's studies into its result file, and printing and writing what they find."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from tqdm import tqdm

from ucl._formats.files import write_atomically
from ucl._formats.tables import to_csv, to_latex, to_terminal
from ucl.cli.progress import announce, ticking
from ucl.experiments import paper
from ucl.experiments.analyses import finding_of
from ucl.experiments.executors import WorkersLost, caching
from ucl.experiments.finding import Finding
from ucl.experiments.fits import Fit
from ucl.experiments.result_file import ResultFile
from ucl.experiments.results import Results, failures, measure_of
from ucl.experiments.running import fits_of, results_of, seconds_for, tasks_of
from ucl.experiments.study import Study, caveats_of
from ucl.experiments.summary import describe_ranks, ranks_of
from ucl.figures.experiments import mean_bars, mean_curves
from ucl.figures.serialize import to_html
from ucl.trials.user_code import plain

_CHANGING_NO_RESULT = ("output", "jobs", "scheduler")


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
                is_file = isinstance(value, Path) or name in ("datasets", "methods", "method_name")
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


def write_report(studies: Sequence[Results], folder: Path) -> None:
    from ucl.panels.experiments.report import report_html  # here, since no other command needs the panels

    findings, files = list(map(finding_of, studies)), {"report.html": report_html(studies)}
    tables = [(columns, finding.caption) for finding in findings for columns in finding.tables.values()]
    for number, (columns, caption) in enumerate(tables, start=1):
        stem = "table" if number == 1 else f"table-{number}"
        files |= {f"{stem}.csv": to_csv(columns, caption), f"{stem}.tex": to_latex(columns, about=caption)}
    if ranks := next(filter(None, map(ranks_of, findings)), None):
        files["ranks.svg"] = ranks.to_svg().encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    click.echo(f"Wrote {', '.join(files)} in {folder}.")


def write_paper(studies: dict[str, Results], folder: Path) -> None:
    """Write and print the paper's tables, and write its figures. `studies` are by the names of their files."""
    tables = {name: finding_of(results).table for name, results in studies.items()}
    caveats = list(dict.fromkeys(caveat for results in studies.values() for caveat in caveats_of(results.study)))
    for stem, title, columns in paper.paper_tables(tables):
        write_atomically(folder / f"{stem}.csv", to_csv(columns, " ".join(caveats)))
        write_atomically(folder / f"{stem}.tex", to_latex(columns, about=" ".join(caveats)))
        click.echo(f"\n{title}\n{to_terminal(columns)}")
    for name, results in studies.items():
        if name.startswith("figure"):
            table, axes, measure = tables[name], results.study.axes, measure_of(results)
            figure = mean_curves(table, axes[0], measure) if axes else mean_bars(table, measure)
            title = " ".join([f"{name.replace('-', ' ', 2).capitalize()}.", *caveats_of(results.study)])
            write_atomically(folder / f"{name}.html", to_html(figure, title).encode())
    click.echo("\n".join(caveats))
