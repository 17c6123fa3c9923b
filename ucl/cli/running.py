"""Running a command's studies into its result file, and printing what they find."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from tqdm import tqdm

from ucl._runtime.environment import caching
from ucl.cli.progress import announce, ticking
from ucl.experiments.executors import WorkersLost
from ucl.experiments.finding import Finding
from ucl.experiments.fits import Fit
from ucl.experiments.result_file import ResultFile
from ucl.experiments.results import Results, failures
from ucl.experiments.running import fits_of, results_of, seconds_for, tasks_of
from ucl.experiments.study import Study
from ucl.experiments.summary import describe_ranks, ranks_of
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
