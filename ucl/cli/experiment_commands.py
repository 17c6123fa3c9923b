"""Commands that cross-validate into a result file, and the one that reports on it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ucl._parameters import EPSILON, EQUAL_PROTOTYPES, SLIDERS
from ucl.cli.methods import ablation_runs, read_methods, read_values
from ucl.cli.options import (
    FILE,
    FOLDER,
    OUTPUT,
    model_options,
    open_all,
    read_partition,
    reading_options,
    running_options,
    seed_option,
    value_type,
)
from ucl.experiments.setup import axes, designs
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD
from ucl.experiments.setup.methods import build_model
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.reproduction import PAPER_DATASETS, PARTS, paper_runs
from ucl.stages.strategies import STRATEGIES

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

_METHOD_HELP = f"One of {', '.join(METHODS)}; or your own estimator or rule as MODULE:NAME."
_output_option = click.option(
    "-o", "--output", type=OUTPUT, default="ucl-results.jsonl", help="The result file; resumed if it exists."
)
_reference_option = click.option(
    "--reference", metavar="NAME", help="The method or strategy that changes are measured from.  [default: the first]"
)


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "-m", "--method", "methods", multiple=True, default=[PAPERS_METHOD.name], help=f"{_METHOD_HELP} Repeatable, or all."
)
@click.option("--papers-setup", is_flag=True, help="Give unit rows to UCL alone, as the paper does.")
@click.option("--ablation", is_flag=True, help="Compare the partition strategies instead of methods.")
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(list(STRATEGIES)),
    help="With --ablation: one to run beside P/U/N. Repeatable.  [default: all]",
)
@click.option("--equal-prototypes", is_flag=True, help=f"With --ablation. {EQUAL_PROTOTYPES.explanation}")
@click.option("--tune", is_flag=True, help="Choose each method's main arguments within each fold, without true labels.")
@click.option("--tune-over", multiple=True, metavar="NAME=V1,V2,…", help="Tune these arguments instead. Repeatable.")
@_reference_option
@_output_option
@model_options
@reading_options
@running_options
def evaluate(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    papers_setup: bool,
    ablation: bool,
    strategies: tuple[str, ...],
    tune: bool,
    tune_over: tuple[str, ...],
    reference: str | None,
    output: Path,
    **options: Any,
) -> None:
    """Test methods on the same rows of built-in datasets or files."""
    from ucl.cli.running import finish, run_plans, show_changes
    from ucl.experiments.studies.tasks import Plan
    from ucl.export.reports import ablation_table, comparison_table

    if (tune or tune_over) if ablation else (options["equal_prototypes"] or strategies):
        raise click.UsageError(
            "--equal-prototypes goes with --ablation, as --strategy does, and tuning goes without it. Leave one out."
        )
    tuning = tuple((name, tuple(values)) for name, values in map(read_values, tune_over))
    if not all(values for _, values in tuning):
        raise click.UsageError("--tune-over takes NAME=V1,V2,…. Give it the values to try.")
    chosen, plans = read_methods(methods), []
    for settings, data in open_all(datasets, options):
        if ablation:
            runs = ablation_runs(settings, chosen, strategies, has_truth=data.y is not None)
        else:
            runs = designs.comparison(settings.with_changes(tuning=tuning), chosen, papers_setup, tune=tune)
        plans.append(Plan(runs, data))
    variant = _find_reference(reference, [run.variant for run in plans[0].runs])
    if reference:
        plans = [Plan([replace(run, reference=(variant,)) for run in runs], data) for runs, data in plans]
    fits = run_plans(plans, output, options)
    show_changes(fits, variant, ablation_table if ablation else comparison_table)
    finish(fits, output)


def _find_reference(name: str | None, variants: list[str]) -> str:
    """A tuned method, or UCL with a user's rule, may be named as it was after -m."""
    if name is None or name in variants:
        return name or variants[0]
    matches = [variant for variant in variants if name.lower() in variant.lower().split("+")]
    if not matches:
        raise click.UsageError(f"The reference {name!r} is not being run. Choose from {', '.join(variants)}.")
    return matches[0]


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "--vary", multiple=True, required=True, metavar="NAME[=V1,V2,…]", help="A parameter to sweep. Twice for a grid."
)
@click.option("-m", "--method", "method_name", default=PAPERS_METHOD.name, help=_METHOD_HELP)
@_output_option
@model_options
@reading_options
@running_options
def sweep(datasets: tuple[str, ...], vary: tuple[str, ...], method_name: str, output: Path, **options: Any) -> None:
    """Test a method along one parameter, or on a grid of two."""
    from ucl.cli.running import finish, run_plans, show_sweep
    from ucl.experiments.studies.tasks import Plan

    given, chosen = dict(map(read_values, vary)), read_methods([method_name])
    if len(given) != len(vary) or len(vary) > 2:
        raise click.UsageError("Give --vary once, or twice for two different parameters.")
    if len(chosen) != 1:
        raise click.UsageError("A sweep is of one method. Name just one.")
    if EPSILON.name in given:
        options["r"] = options["r"] or 1  # ε goes with one false candidate, whatever the dataset usually has
    plans, current, warnings = [], {}, []
    for settings, data in open_all(datasets, options):
        settings = designs.comparison(settings, chosen)[0].settings
        given = {axes.in_full(settings, name): listed for name, listed in given.items()}
        values = {name: _values_to_sweep(name, listed, settings, data) for name, listed in given.items()}
        try:
            axes.check_sweep(settings, values, data)
        except ValueError as error:
            raise click.UsageError(str(error)) from error
        current[data.name] = [axes.current_value(settings, name, data) for name in values]
        plans.append(Plan(designs.sweep(settings, values, data), data))
        warnings.append(designs.left_out(settings, values, data))
    for warning in filter(None, dict.fromkeys(warnings)):
        click.echo(warning, err=True)
    fits = run_plans(plans, output, options)
    show_sweep(fits, list(given), current)
    finish(fits, output)


def _values_to_sweep(name: str, listed: list[Any], settings: Settings, data: "Dataset") -> list[Any]:
    usual = axes.axes_for(settings, data)
    if axes.is_argument(settings, name):
        model = build_model(settings, data)
        try:
            build_model(axes.with_values(settings, {name: listed[0] if listed else None}), data)
        except ValueError as error:
            known = [*usual, *(model.get_params() if hasattr(model, "get_params") else vars(model))]
            raise click.UsageError(
                f"{name!r} can't be swept. Choose from {', '.join(dict.fromkeys(known))}."
            ) from error
    elif name == axes.PARTITION:
        listed = [read_partition(None, None, str(value)) for value in listed]
    elif name in SLIDERS:
        listed = [value_type(name).convert(str(value), None, None) for value in listed]
    if not listed and name not in usual and name not in SLIDERS:
        raise click.UsageError(f"There are no usual values for {name}. List some, as in --vary {name}=1,2.")
    return listed or axes.usual_values(settings, name, data)


@click.command()
@click.argument("file", type=FILE)
@_reference_option
@click.option("-o", "--output", type=FOLDER, help="A folder for report.html, and the tables as CSV and LaTeX.")
def report(file: Path, reference: str | None, output: Path | None) -> None:
    """Summarise a result file as tables with corrected intervals, and as one page to send to others."""
    from ucl.cli.reporting import report_on
    from ucl.experiments.results.result_file import read_fits

    fits = read_fits(file)
    if fits.empty:
        raise click.ClickException(f"{file.name} has no fits yet. Run its command again.")
    variants = fits.loc[fits["study"].isin([*designs.COMPARISONS, designs.Study.ABLATION]), "variant"].unique().tolist()
    if reference and not variants:
        raise click.UsageError(
            "The file has no comparison or ablation, so there is nothing to choose from. Leave --reference out."
        )
    report_on(fits, reference and _find_reference(reference, variants), output)


@click.command()
@click.argument("datasets", nargs=-1)
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Repeatable.  [default: all]")
@click.option("-o", "--output", type=FOLDER, default="ucl-reproduction", help="The folder to write.")
@seed_option
@running_options
def reproduce(datasets: tuple[str, ...], parts: tuple[str, ...], output: Path, **options: Any) -> None:
    """Rerun the paper's Tables 2, 5 and 6 and Figures 1–3, by default on its datasets that are on this machine."""
    from ucl.cli.paper import write_paper
    from ucl.cli.running import finish, run_plans, show_table
    from ucl.datasets.catalog import CATALOG
    from ucl.experiments.studies.tasks import Plan

    if not datasets:
        datasets = tuple(name for name in PAPER_DATASETS if not CATALOG[name].missing)
        if absent := [name for name in PAPER_DATASETS if name not in datasets]:
            click.echo(f"Not on this machine: {', '.join(absent)}. Name a dataset to download it.", err=True)
    plans = [Plan(paper_runs(settings, data, parts or PARTS), data) for settings, data in open_all(datasets, options)]
    fits = run_plans(plans, output / "results.jsonl", options)
    for table in write_paper(fits, [data.name for _, data in plans if data.candidates is None], output):
        show_table(table.title, table.content)
    finish(fits, output / "results.jsonl")


COMMANDS = (evaluate, sweep, report, reproduce)
