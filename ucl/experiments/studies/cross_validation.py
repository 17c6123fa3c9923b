"""Cross-validation one fit at a time, repeated under further seeds while that is cheap and narrows the intervals."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ucl.experiments.results.records import FitRecord
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.methods import name_of, title_of
from ucl.experiments.setup.preparation import Splitting, prepare, splitting_of
from ucl.experiments.studies.tasks import Plan, Task, plan_tasks, run_task
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.trial import Trial

# Folds that come with the data test the same rows under any seed, so repeating them says little.
_MOST_REPEATS = {Splitting.DRAWS: 2, Splitting.FOLDS: 3, Splitting.GIVEN_FOLDS: 1}
_FEWEST_DRAWS = 5


class PlannedFit(NamedTuple):
    repeat: int
    fold: int
    plan: int
    """The position of its plan."""
    task: Task


class Fit(NamedTuple):
    planned: PlannedFit
    record: FitRecord


def plan_of(trial: Trial) -> Plan:
    """Return the plan that cross-validates this one trial."""
    return Plan([Run(Study.COMPARE, name_of(trial.settings), title_of(trial.settings), trial.settings)], trial.source)


def seconds_for(plan: Plan) -> float:
    """Estimate the time of one repeat. Runs with equal settings share their fits."""
    data = prepare(plan.source, plan.runs[0].settings) if plan.runs else plan.source
    return sum(each.n_folds * estimate_seconds(each, data) for each in dict.fromkeys(run.settings for run in plan.runs))


def can_be_repeated(plans: Sequence[Plan]) -> bool:
    return any(splitting_of(plan.source) is not Splitting.GIVEN_FOLDS for plan in plans)


def usual_repeats(plans: Sequence[Plan], budget_seconds: float) -> int:
    """Return as many repeats as fit the budget, and at least one."""
    most = max(_MOST_REPEATS[splitting_of(plan.source)] for plan in plans)
    return max(min(math.floor(budget_seconds / max(sum(map(seconds_for, plans)), 1e-9)), most), 1)


def seconds_to_a_verdict(plans: Sequence[Plan]) -> float:
    """Estimate the time until the results are worth reading: one repeat, or where rows are drawn, a few draws."""
    n_splits = min((run.settings.n_folds for plan in plans for run in plan.runs), default=1)
    are_drawn = all(splitting_of(plan.source) is Splitting.DRAWS for plan in plans)
    return sum(map(seconds_for, plans)) * (min(_FEWEST_DRAWS / n_splits, 1) if are_drawn else 1)


def plan_fits(plans: Sequence[Plan], repeats: float) -> list[PlannedFit]:
    """Order the fits repeat by repeat and fold by fold, so that a whole picture appears early and then sharpens."""
    fits = []
    for position, (runs, source) in enumerate(plans):
        for repeat in range(1 if splitting_of(source) is Splitting.GIVEN_FOLDS else math.ceil(repeats)):
            reseeded = [replace(run, settings=replace(run.settings, seed=run.settings.seed + repeat)) for run in runs]
            for task in plan_tasks([Plan(reseeded, source)]):
                if task.fold < round((repeats - repeat) * task.n_splits):
                    fits.append(PlannedFit(repeat, task.fold, position, task))
    return sorted(fits, key=lambda fit: (fit.repeat, fit.fold))


def cross_validate(fits: Iterable[PlannedFit]) -> Iterator[Fit]:
    """Run the fits in order. One that fails has its error in its record."""
    for planned in fits:
        yield Fit(planned, run_task(planned.task))


def metrics_by_split(trial: Trial, n_splits: int | None = None) -> list[Metrics]:
    """Cross-validate one trial, on all its folds or draws or on the first few. A failed fit raises `ValueError`."""
    measured = [fit.record.measured for fit in cross_validate(plan_fits([plan_of(trial)], 1)[:n_splits])]
    if error := next((each.error for each in measured if each.error), ""):
        raise ValueError(error)
    return [each.metrics for each in measured]
