"""Commands on one dataset: inspect and disambiguate."""

from pathlib import Path
from typing import Any

import click

from ucl.cli.options import (
    FILE,
    OUTPUT,
    live_method_option,
    model_options,
    open_data,
    reading_options,
    settings_for,
)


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
    from ucl.datasets.readers.dispatch import read_new_rows
    from ucl.experiments.trials.resolution import predict_rows, resolve_labels
    from ucl.experiments.trials.trial import Trial

    if output.resolve() in (Path(file).resolve(), predict and predict.resolve()):
        raise click.UsageError("The output would replace an input. Choose another name.")
    if not output.parent.is_dir():
        raise click.UsageError(f"The folder {output.parent} does not exist. Make it, or choose another.")
    *ignored, seed = options["seeds"]
    if ignored:
        click.echo(f"This command makes one fit, so it uses only the last seed, {seed}.", err=True)
    data = open_data(file, options, seed)
    trial = Trial(data, settings_for(data, options, seed)).undrawn()
    new_rows = read_new_rows(predict, trial.source) if predict else None
    announce(f"Fitting {len(data.X):,} rows", trial.seconds, "nothing is then written")
    with showing_stages():
        table = resolve_labels(trial) if new_rows is None else predict_rows(trial, new_rows)
    write_atomically(output, to_csv(table))
    notes = list(trial.source.notes)
    if trial.source.candidates is None:
        notes.append("The file has no candidates, so they were made from its labels by p, r, ε and η.")
    for note in (*notes, *trial.model.notes_):
        click.echo(note, err=True)
    click.echo(f"Wrote {len(table):,} rows to {output}.")


COMMANDS = (inspect, disambiguate)
