"""Running an experiment command's fits into its result file, and reporting on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from ucl.experiments.results import summaries
from ucl.experiments.results.records import to_table
from ucl.experiments.results.result_file import ResultFile
from ucl.experiments.setup.costs import cost_warnings
from ucl.experiments.studies.batch import run_batch
from ucl.experiments.studies.tasks import Plan, plan_tasks
from ucl.export.tables import format_cell


def run_plans(plans: Sequence[Plan], output: Path, options: dict[str, Any]) -> pd.DataFrame:
    tasks = [task for plan in plans for task in plan_tasks(*plan)]
    if not tasks:
        raise click.UsageError(
            "That leaves nothing to run. Check that τl stays at or below τh, and that the parts suit the data."
        )
    warnings = [warning for runs, data in plans for warning in cost_warnings([run.settings for run in runs], data)]
    for warning in dict.fromkeys(warnings):
        click.echo(warning, err=True)
    records = run_batch(tasks, ResultFile(output), options["jobs"] or -1, options["scheduler"])
    finished = list(tqdm(records, total=len(tasks), unit="fit"))
    # Fits finish in any order; reports follow the plan's.
    datasets, variants = [plan.source.name for plan in plans], [task.run.variant for task in tasks]
    finished.sort(key=lambda record: (datasets.index(record.settings.dataset), variants.index(record.variant)))
    return to_table(finished)


def show_table(title: str, table: pd.DataFrame) -> None:
    click.echo(f"\n{title}\n{table.astype(object).map(format_cell).to_string(index=False)}")


def finish(fits: pd.DataFrame, output: Path) -> None:
    for caveat in filter(None, [*summaries.caveats(fits), summaries.release_warning(fits)]):
        click.echo(caveat)
    click.echo(f"Results are in {output}; the dashboard's experiment pages open it.")
    if failed := summaries.failures(fits):
        remedy = "The other fits are saved. Run the command again to retry these."
        raise click.ClickException("\n".join([*failed, remedy]))
