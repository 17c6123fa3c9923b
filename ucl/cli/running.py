"""Running an experiment command's fits into its result file, and reporting on them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from ucl._formats.tables import Columns, to_terminal
from ucl.cli.progress import announce, ticking
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import split_by
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.records import to_table
from ucl.experiments.results.result_file import ResultFile
from ucl.experiments.results.summary import Summary, summarize_conditions
from ucl.experiments.results.wording import papers_test_note, ranking_verdict
from ucl.experiments.setup.axes import describe_axis
from ucl.experiments.setup.costs import cost_warnings, estimate_seconds
from ucl.experiments.studies.batch import run_batch
from ucl.experiments.studies.tasks import Plan, plan_tasks
from ucl.experiments.studies.workers import WorkersLost
from ucl.export import reports


def run_plans(plans: Sequence[Plan], output: Path, options: dict[str, Any]) -> pd.DataFrame:
    tasks = plan_tasks(plans)
    if not tasks:
        raise click.UsageError(
            "That leaves nothing to run. Check that τl stays at or below τh, and that the parts suit the data."
        )
    warnings = [warning for runs, data in plans for warning in cost_warnings([run.settings for run in runs], data)]
    for warning in dict.fromkeys(warnings):
        click.echo(warning, err=True)
    seconds = sum(estimate_seconds(task.run.settings, task.source) for task in tasks)
    announce(f"Running all {len(tasks):,} fits", seconds, "the same command then resumes")
    records = run_batch(tasks, ResultFile(output), options["jobs"] or -1, options["scheduler"])
    try:
        with ticking(tqdm(records, total=len(tasks), unit="fit", mininterval=1)) as bar:
            finished = list(bar)
    except WorkersLost as error:
        remedy = f"The finished fits are saved in {output}, and a rerun of this command resumes from them."
        raise click.ClickException(f"{error} {remedy}") from error
    # Fits finish in any order; reports follow the plan's.
    datasets, variants = [plan.source.name for plan in plans], [task.run.variant for task in tasks]
    finished.sort(key=lambda record: (datasets.index(record.settings.dataset), variants.index(record.variant)))
    return to_table(finished)


def show_table(title: str, table: Columns) -> None:
    click.echo(f"\n{title}\n{to_terminal(table)}")


def show_changes(fits: pd.DataFrame, reference: str, report: Callable[[pd.DataFrame, str, str], Columns]) -> None:
    """One dataset gets `report`'s table and a verdict. Several get one table, with corrected p-values and ranks."""
    if fits["dataset"].nunique() > 1:
        show_summary(summarize_conditions(split_by(fits, ["dataset"]), reference))
        return
    table, title = summaries.against(fits, reference), summaries.titles_of(fits, "variant")[reference]
    show_table(fits["dataset"].iloc[0], report(table, score_column(fits), title))
    if len(table) > 1:
        click.echo(" ".join(filter(None, [ranking_verdict(table, title), papers_test_note(table)])))


def show_summary(summary: Summary) -> None:
    click.echo(f"\n{summary!r}")


def show_sweep(fits: pd.DataFrame, names: list[str], current: dict[str, list[Any]]) -> None:
    """`current` holds each dataset's reference values."""
    metric = score_column(fits)
    parts = [
        summaries.sweep_changes(part, names, current[str(name)], metric)
        for name, part in fits.groupby("dataset", sort=False)
    ]
    axes = [describe_axis(name, fits["method"].iloc[0]) for name in names]
    show_table("Paired changes", reports.sweep_table(pd.concat(parts, ignore_index=True), axes, metric))


def finish(fits: pd.DataFrame, output: Path) -> None:
    for caveat in filter(None, [*summaries.caveats(fits), summaries.release_warning(fits)]):
        click.echo(caveat)
    click.echo(f"Results are in {output}; the dashboard's experiment pages open it.")
    if failed := summaries.failures(fits):
        remedy = "The other fits are saved. Run the command again to retry these."
        raise click.ClickException("\n".join([*failed, remedy]))
