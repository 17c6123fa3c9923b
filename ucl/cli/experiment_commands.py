"""Commands that cross-validate into a result file: evaluate, sweep and reproduce."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ucl._parameters import PARAMETERS
from ucl.cli.options import (
    OUTPUT,
    live_method_option,
    model_options,
    open_all,
    reading_options,
    running_options,
    seed_option,
    settings_from,
    value_type,
)

if TYPE_CHECKING:
    import pandas as pd

    from ucl.datasets.record import Dataset
    from ucl.experiments.studies.designs import Run

_output_option = click.option(
    "-o", "--output", type=OUTPUT, default="ucl-results.jsonl", help="The result file; resumed if it exists."
)
_PARAMETER_NAMES = (
    {name.replace("_", "-"): name for name in PARAMETERS} | {name: name for name in PARAMETERS} | {"k": "n_neighbors"}
)


def _run(plans: list[tuple[list["Run"], "Dataset"]], output: Path, options: dict[str, Any]) -> "pd.DataFrame":
    from tqdm import tqdm

    from ucl.experiments.results.result_file import ResultFile
    from ucl.experiments.setup.methods import costly_runs
    from ucl.experiments.studies.batch import run_batch
    from ucl.experiments.studies.tasks import plan_cells, tidy

    cells = [cell for plan in plans for cell in plan_cells(*plan)]
    if not cells:
        raise click.UsageError(
            "That leaves nothing to run. Check that τl stays at or below τh, and that the parts suit the data."
        )
    for warning in dict.fromkeys(
        warning for runs, data in plans for warning in costly_runs([run.settings for run in runs], data)
    ):
        click.echo(warning, err=True)
    records = run_batch(cells, ResultFile(output), options["jobs"] or -1, options["scheduler"])
    table = tidy(tqdm(records, total=len(cells), unit="fit"))
    # Cells finish in any order; reports follow the plan's.
    for column, order in (("variant", [c.run.variant for c in cells]), ("dataset", [data.name for _, data in plans])):
        table = table.sort_values(column, key=lambda own, order=order: own.map(order.index), kind="stable")
    return table


def _finish(cells: "pd.DataFrame", output: Path) -> None:
    from ucl.experiments.results.summaries import caveats, failures

    for caveat in caveats(cells):
        click.echo(caveat)
    click.echo(f"Results are in {output}; the dashboard's experiment pages open it.")
    if failed := failures(cells):
        raise click.ClickException(
            "\n".join([*failed, "The other fits are saved. Run the command again to retry these."])
        )


def _show(title: str, table: "pd.DataFrame") -> None:
    from ucl.export.tables import format_cell

    click.echo(f"\n{title}\n{table.astype(object).map(format_cell).to_string(index=False)}")


@click.command()
@click.argument("datasets", nargs=-1, required=True)
@click.option("-m", "--method", "methods", multiple=True, default=["ucl"], help="Repeatable, or 'all'.")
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
    from ucl.experiments.results import summaries
    from ucl.experiments.setup.methods import METHODS
    from ucl.experiments.studies import designs
    from ucl.export import reports

    names = list(METHODS) if "all" in methods else list(dict.fromkeys(name.lower() for name in methods))
    if unknown := set(names) - set(METHODS):
        raise click.UsageError(f"No method is called {unknown.pop()!r}. Choose from {', '.join(METHODS)} or all.")
    if ablation and not (len(names) == 1 and METHODS[names[0]].is_ucl):
        raise click.UsageError("--ablation needs one method that partitions, such as ucl or ucl-plus.")
    plans = []
    for data in open_all(datasets, options):
        settings = settings_from(options).with_changes(dataset=data.name, method=names[0])
        plans.append(
            (
                designs.ablation(settings, data.y is not None)
                if ablation
                else designs.comparison(settings, names, papers_setup),
                data,
            )
        )
    cells = _run(plans, output, options)
    reference = designs.STRATEGY_TITLES["pun"] if ablation else plans[0][0][0].variant
    for name, own in cells.groupby("dataset", sort=False):
        table, report = (
            summaries.against(own, reference),
            reports.ablation_table if ablation else reports.comparison_table,
        )
        _show(str(name), report(table, summaries.score_column(own), reference))
        if ablation:
            click.echo(summaries.ablation_verdict(table))
    _finish(cells, output)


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
    from ucl.experiments.results import summaries
    from ucl.experiments.studies import designs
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
        plans.append((designs.grid(settings, values), data))
    cells = _run(plans, output, options)
    _show("Mean ± deviation over the folds", reports.sweep_table(cells, summaries.score_column(cells)))
    _finish(cells, output)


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
    type=click.Choice(["tables", "figure1", "figure2", "figure3"]),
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
    from ucl.datasets.catalog import CATALOG
    from ucl.experiments.paper.reproduction import PAPER_DATASETS, PARTS, paper_runs

    if not datasets:
        datasets = tuple(name for name in PAPER_DATASETS if not CATALOG[name].missing)
        if absent := [name for name in PAPER_DATASETS if name not in datasets]:
            click.echo(f"Not on this machine: {', '.join(absent)}. Name a dataset to download it.", err=True)
    sources = open_all(datasets, options)
    plans = [
        (paper_runs(settings_from(options).with_changes(dataset=data.name), data, parts or PARTS), data)
        for data in sources
    ]
    cells = _run(plans, output / "results.jsonl", options)
    for title, table in write_paper(cells, [data.name for data in sources if data.candidates is None], output).items():
        _show(title, table)
    _finish(cells, output / "results.jsonl")


COMMANDS = (evaluate, sweep, reproduce)
