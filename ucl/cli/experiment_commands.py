"""Commands that cross-validate into a result file: evaluate, sweep and reproduce."""

from pathlib import Path
from typing import Any

import click

from ucl._parameters import PARAMETERS
from ucl.cli.options import (
    OUTPUT,
    is_reference,
    live_method_option,
    model_options,
    open_all,
    reading_options,
    running_options,
    seed_option,
    settings_from,
    value_type,
)
from ucl.experiments.paper.reproduction import PAPER_DATASETS, PARTS, paper_runs
from ucl.experiments.setup.methods import METHODS, PAPERS_METHOD, Method
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import UserCode, UserMethod, UserStrategy
from ucl.experiments.studies import designs
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy

_output_option = click.option(
    "-o", "--output", type=OUTPUT, default="ucl-results.jsonl", help="The result file; resumed if it exists."
)
_PARAMETER_NAMES = (
    {name.replace("_", "-"): name for name in PARAMETERS} | {name: name for name in PARAMETERS} | {"k": "n_neighbors"}
)


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "-m",
    "--method",
    "methods",
    multiple=True,
    default=[PAPERS_METHOD.name],
    help=f"One of {', '.join(METHODS)} or all; or your own estimator or rule as MODULE:NAME. Repeatable.",
)
@click.option("--papers-setup", is_flag=True, help="Give unit rows to UCL alone, as the paper does.")
@click.option("--ablation", is_flag=True, help="Compare the partition strategies instead of methods.")
@_output_option
@model_options
@reading_options
@running_options
def evaluate(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    papers_setup: bool,
    ablation: bool,
    output: Path,
    **options: Any,
) -> None:
    """Cross-validate methods on the same folds of built-in datasets or files."""
    from ucl.cli.running import finish, run_plans, show_table
    from ucl.experiments.results import summaries
    from ucl.experiments.studies.tasks import Plan
    from ucl.export import reports

    chosen = _read_methods(methods)
    plans = []
    for data in open_all(datasets, options):
        settings = settings_from(options).with_changes(dataset=data.name)
        runs = (
            _ablation(settings, chosen, data.y is not None)
            if ablation
            else designs.comparison(settings, chosen, papers_setup)
        )
        plans.append(Plan(runs, data))
    fits = run_plans(plans, output, options)
    for dataset, part in fits.groupby("dataset", sort=False):
        metric = summaries.score_column(part)
        if ablation:
            table = summaries.against(part, PAPERS_STRATEGY.name)
            show_table(str(dataset), reports.ablation_table(table, metric, PAPERS_STRATEGY.title))
            click.echo(summaries.ablation_verdict(table))
        else:
            first = plans[0].runs[0]
            show_table(
                str(dataset), reports.comparison_table(summaries.against(part, first.variant), metric, first.title)
            )
    finish(fits, output)


def _read_methods(names: tuple[str, ...]) -> list[str | Method | Strategy]:
    """In the order given, since the first is the reference."""
    from ucl.experiments.setup.user_modules import load_user_code

    chosen: dict[str, str | Method | Strategy] = {}
    for name in names:
        if is_reference(name):
            code = load_user_code([name])
            chosen |= {method.name: method for method in code.methods} | {rule.name: rule for rule in code.strategies}
        elif name.lower() in METHODS:
            chosen[name.lower()] = name.lower()
        elif name != "all":
            raise click.UsageError(
                f"No method is called {name!r}. Choose from {', '.join(METHODS)} or all, "
                "or name your own as MODULE:NAME."
            )
    if "all" in names:
        chosen = {name: name for name in METHODS} | chosen
    return list(chosen.values())


def _ablation(settings: Settings, chosen: list[str | Method | Strategy], has_truth: bool) -> list[designs.Run]:
    built_in = [name for name in chosen if isinstance(name, str)] or [PAPERS_METHOD.name]
    if len(built_in) > 1 or not METHODS[built_in[0]].partitions:
        raise click.UsageError("--ablation needs one method that partitions, such as ucl or ucl-plus.")
    rules = {rule.name: rule for rule in (*chosen, settings.partition) if isinstance(rule, UserStrategy)}
    user_code = UserCode(tuple(method for method in chosen if isinstance(method, UserMethod)), tuple(rules.values()))
    return designs.ablation(settings.with_changes(method=built_in[0]), has_truth, user_code)


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option(
    "--vary", multiple=True, required=True, metavar="NAME[=V1,V2,…]", help="A parameter to sweep. Twice for a grid."
)
@_output_option
@live_method_option
@model_options
@reading_options
@running_options
def sweep(datasets: tuple[str, ...], vary: tuple[str, ...], output: Path, **options: Any) -> None:
    """Cross-validate UCL along one parameter, or on a grid of two."""
    from ucl.cli.running import finish, run_plans, show_table
    from ucl.experiments.results import summaries
    from ucl.experiments.studies.tasks import Plan
    from ucl.export import reports

    chosen = dict(map(_parse_vary, vary))
    if len(chosen) != len(vary) or len(vary) > 2:
        raise click.UsageError("Give --vary once, or twice for two different parameters.")
    plans = []
    for data in open_all(datasets, options):
        settings = settings_from(options).with_changes(dataset=data.name)
        usual = {name: designs.sweep_values(name, settings, data) for name in chosen}
        if not all(usual.values()):
            raise click.UsageError(
                f"{data.name} has its own candidates, so p, r and ε can't vary. Sweep another parameter."
            )
        values = {name: chosen[name] or usual[name] for name in chosen}
        plans.append(Plan(designs.grid(settings, values), data))
    fits = run_plans(plans, output, options)
    show_table("Mean ± deviation over the folds", reports.sweep_table(fits, summaries.score_column(fits)))
    finish(fits, output)


def _parse_vary(text: str) -> tuple[str, list[float]]:
    name, _, values = text.partition("=")
    if name not in _PARAMETER_NAMES:
        raise click.UsageError(f"{name!r} can't be swept. Choose from {', '.join(PARAMETERS)}.")
    name = _PARAMETER_NAMES[name]
    return name, [value_type(name).convert(value, None, None) for value in values.split(",") if value]


@click.command()
@click.argument("datasets", nargs=-1)
@click.option(
    "--part",
    "parts",
    multiple=True,
    type=click.Choice(PARTS),
    help="Repeatable.  [default: all]",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="ucl-reproduction",
    help="The folder to write.",
)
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
    sources = open_all(datasets, options)
    plans = [
        Plan(paper_runs(settings_from(options).with_changes(dataset=data.name), data, parts or PARTS), data)
        for data in sources
    ]
    fits = run_plans(plans, output / "results.jsonl", options)
    for table in write_paper(fits, [data.name for data in sources if data.candidates is None], output):
        show_table(table.title, table.content)
    finish(fits, output / "results.jsonl")


COMMANDS = (evaluate, sweep, reproduce)
