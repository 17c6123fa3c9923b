"""Commands on one dataset: inspect and disambiguate."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ucl._parameters import STAGE_PARAMETERS
from ucl.cli.options import (
    OUTPUT,
    live_method_option,
    model_options,
    new_rows_options,
    open_data,
    read_options,
    reading_options,
    settings_for,
)
from ucl.trials.methods import PAPERS_METHOD, RESOLVER
from ucl.trials.specs import CANDIDATE_SETTINGS

if TYPE_CHECKING:
    from ucl.review.resolution import Problem

_OPTIONS_OF_UCL = (*STAGE_PARAMETERS, "partition", "clustering", "disambiguator", "classifier")


@click.command()
@click.argument("file")
@reading_options
def inspect(file: str, **options: Any) -> None:
    """Show how a file is read: its size, its columns' roles, and anything odd."""
    from ucl.datasets.description import describe

    for line in describe(open_data(file, options)):
        click.echo(line)


@click.command()
@click.argument("file", type=click.Path(exists=True))
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
@reading_options
def explore(file: str, no_browser: bool, **options: Any) -> None:
    """Open the dashboard on a file, or on a folder with a subfolder of pictures or texts for each class."""
    from ucl import _exploring

    with _exploring.explore(file, browser=not no_browser, **read_options(options).as_arguments()) as running:
        click.echo(f"The dashboard is at {running.url}\nCtrl+C stops it.")
        running.wait()


@click.command()
@click.argument("file")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The file to write: CSV, unless --own-table.")
@click.option(
    "--own-table",
    is_flag=True,
    help="Write FILE itself, in its order and format, with label, confidence, runner-up and checked mark added.",
)
@new_rows_options
@live_method_option
@model_options
@reading_options
def disambiguate(file: str, output: Path, own_table: bool, predict: Path | None, **options: Any) -> None:
    """Write each row's resolved label, confidence and runner-up, least certain first."""
    from ucl._formats.files import write_atomically
    from ucl.datasets.catalog import CATALOG
    from ucl.review.resolution import describe, problem_of

    is_built_in = file.lower() in CATALOG
    if own_table and (is_built_in or predict):
        raise click.UsageError("--own-table adds to a file of yours. Give one, and leave --predict out.")
    _check_output(output, [Path(file), predict, options["groups"]])
    *ignored, seed = options["seeds"]
    if ignored:
        click.echo(f"This command makes one fit, so it uses only the last seed, {seed}.", err=True)
    data = open_data(file, options, seed)
    if own_table and data.reading and not data.reading.takes_columns:
        raise click.UsageError(f"{data.name} has no row for each item to add to. Leave --own-table out.")
    options["method"] = options["method"] or (PAPERS_METHOD if _is_any_given(_OPTIONS_OF_UCL) else RESOLVER).name
    problem = problem_of(data, settings_for(data, options, seed), is_built_in or _is_any_given(CANDIDATE_SETTINGS))
    for note in (*data.notes, describe(problem)):
        click.echo(note, err=True)
    if predict:
        content, n_rows = _predictions(problem, predict, options)
    else:
        content, n_rows = _resolved_labels(problem, Path(file) if own_table else None), len(data.X)
    write_atomically(output, content)
    click.echo(f"Wrote {n_rows:,} rows to {output}.", err=not output.is_file())


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    from ucl.datasets.catalog import own_files

    if output.is_file() and any(path and path.is_file() and path.samefile(output) for path in (*inputs, *own_files())):
        raise click.UsageError("The output would replace an input, or a built-in dataset's file. Choose another name.")
    if not output.parent.is_dir():
        raise click.UsageError(f"The folder {output.parent} does not exist. Make it, or choose another.")


@contextmanager
def _fitting(problem: "Problem", seconds: float) -> Iterator[None]:
    from ucl.cli.progress import announce, showing_stages

    announce(f"Fitting {len(problem.known):,} rows", seconds, "nothing is then written")
    with showing_stages():
        yield


def _resolved_labels(problem: "Problem", own_file: Path | None) -> bytes:
    from ucl._formats.tables import to_csv
    from ucl.datasets.writers.dispatch import OwnFile, with_added
    from ucl.review import tables
    from ucl.review.assessment import assess, what_confidence_means

    data = problem.source
    with _fitting(problem, problem.trial.seconds):
        assessment = assess(problem, data.reading.checks if data.reading else {})
    for note in assessment.resolution.notes:
        click.echo(note, err=True)
    click.echo(what_confidence_means(assessment), err=True)
    if left := assessment.remaining:
        click.echo(
            f"About {left.likely:,} labels are still wrong (95% interval {left.low:,} to {left.high:,}).", err=True
        )
    if own_file is None or data.reading is None:
        return to_csv(tables.resolved_table(assessment))
    own = OwnFile(own_file.name, own_file.read_bytes(), data.reading, data.class_names)
    return with_added(own, tables.added_cells(assessment))


def _predictions(problem: "Problem", path: Path, options: dict[str, Any]) -> tuple[bytes, int]:
    from ucl._formats.tables import to_csv
    from ucl.datasets.readers.dispatch import read_new_rows
    from ucl.datasets.readers.options import Question
    from ucl.review import resolution, tables

    data = problem.source
    try:
        rows = read_new_rows(path, data, read_options(options, "predict_"))
    except Question as question:
        raise click.ClickException(f"Can't use {path.name}. {question.reason} Set --predict-decimal.") from question
    for note in rows.notes:
        click.echo(f"{rows.name}: {note}", err=True)
    informed = problem.after(data.reading.checks if data.reading else {})
    with _fitting(informed, resolution.seconds_to_predict(informed)):
        result = resolution.predict(informed, rows.X)
    for note in result.notes:
        click.echo(note, err=True)
    return to_csv(tables.predicted_table(rows, result.probabilities)), len(rows.X)


def _is_any_given(names: Iterable[str]) -> bool:
    source_of = click.get_current_context().get_parameter_source
    return any(source_of(name) is ParameterSource.COMMANDLINE for name in names)


COMMANDS = (explore, inspect, disambiguate)
