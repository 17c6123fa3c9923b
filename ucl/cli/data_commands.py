"""Commands on one dataset: inspect and disambiguate."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ucl.cli.options import (
    FILE,
    OUTPUT,
    live_method_option,
    model_options,
    open_data,
    reading_options,
    settings_for,
)
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS


@click.command()
@click.argument("file")
@reading_options
def inspect(file: str, **options: Any) -> None:
    """Show how a file is read: its size, its columns' roles, and anything odd."""
    from ucl.datasets.description import describe

    for line in describe(open_data(file, options)):
        click.echo(line)


@click.command()
@click.argument("file")
@click.option("-o", "--output", type=OUTPUT, required=True, help="The CSV file to write.")
@click.option("--predict", type=FILE, help="Write predictions for this file's rows instead.")
@live_method_option
@model_options
@reading_options
def disambiguate(file: str, output: Path, predict: Path | None, **options: Any) -> None:
    """Write each row's resolved label, confidence and runner-up, least certain first."""
    from ucl._formats.files import write_atomically
    from ucl._formats.tables import to_csv
    from ucl.cli.progress import announce, showing_stages
    from ucl.datasets.catalog import CATALOG
    from ucl.datasets.readers.dispatch import read_new_rows
    from ucl.experiments.resolving import resolution, tables
    from ucl.experiments.resolving.problem import describe, problem_of

    if output.resolve() in (Path(file).resolve(), predict and predict.resolve()):
        raise click.UsageError("The output would replace an input. Choose another name.")
    if not output.parent.is_dir():
        raise click.UsageError(f"The folder {output.parent} does not exist. Make it, or choose another.")
    *ignored, seed = options["seeds"]
    if ignored:
        click.echo(f"This command makes one fit, so it uses only the last seed, {seed}.", err=True)
    data = open_data(file, options, seed)
    problem = problem_of(data, settings_for(data, options, seed), file.lower() in CATALOG or _asks_for_candidates())
    new_rows = read_new_rows(predict, data) if predict else None
    seconds = problem.trial.seconds if new_rows is None else resolution.seconds_to_predict(problem)
    announce(f"Fitting {len(data.X):,} rows", seconds, "nothing is then written")
    with showing_stages():
        if new_rows is None:
            result = resolution.resolve(problem)
            table = tables.resolved_table(problem, result.probabilities)
        else:
            result = resolution.predict(problem, new_rows.X)
            table = tables.predicted_table(new_rows, result.probabilities)
    write_atomically(output, to_csv(table))
    for note in (*data.notes, describe(problem), *result.notes):
        click.echo(note, err=True)
    click.echo(f"Wrote {len(table):,} rows to {output}.")


def _asks_for_candidates() -> bool:
    source_of = click.get_current_context().get_parameter_source
    return any(source_of(name) is ParameterSource.COMMANDLINE for name in CANDIDATE_SETTINGS)


COMMANDS = (inspect, disambiguate)
