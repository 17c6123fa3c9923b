"""Repeating a live study under further seeds, for as long as that is cheap and can still narrow its intervals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.setup.preparation import Splitting, prepare, splitting_of
from ucl.experiments.studies.tasks import Plan, Task, plan_tasks

# Folds that come with the data test the same rows under any seed, so repeating them says little.
_MOST_REPEATS = {Splitting.DRAWS: 2, Splitting.FOLDS: 3, Splitting.GIVEN_FOLDS: 1}
_FEWEST_DRAWS = 5


class Step(NamedTuple):
    repeat: int
    fold: int
    plan: int
    """The position of its plan."""
    task: Task


def seconds_for(plan: Plan) -> float:
    """One repeat."""
    data = prepare(plan.source, plan.runs[0].settings) if plan.runs else plan.source
    return sum(run.settings.n_folds * estimate_seconds(run.settings, data) for run in plan.runs)


def can_be_repeated(plans: Sequence[Plan]) -> bool:
    return any(splitting_of(plan.source) is not Splitting.GIVEN_FOLDS for plan in plans)


def usual_repeats(plans: Sequence[Plan], budget_seconds: float) -> float:
    """As many as fit the budget, and at least one. Unlike folds, draws can stop part of the way through."""
    splittings = {splitting_of(plan.source) for plan in plans}
    most = max(_MOST_REPEATS[splitting] for splitting in splittings)
    affordable = min(math.floor(budget_seconds / max(sum(map(seconds_for, plans)), 1e-9)), most)
    if affordable or splittings != {Splitting.DRAWS}:
        return max(affordable, 1)
    return min(_FEWEST_DRAWS / min(run.settings.n_folds for plan in plans for run in plan.runs), 1)


def repeated_steps(plans: Sequence[Plan], repeats: float) -> list[Step]:
    """Repeat by repeat and fold by fold, so that a whole picture appears early and then sharpens."""
    steps = []
    for position, (runs, source) in enumerate(plans):
        for repeat in range(1 if splitting_of(source) is Splitting.GIVEN_FOLDS else math.ceil(repeats)):
            reseeded = [replace(run, settings=replace(run.settings, seed=run.settings.seed + repeat)) for run in runs]
            for task in plan_tasks([Plan(reseeded, source)]):
                if task.fold < round((repeats - repeat) * task.n_splits):
                    steps.append(Step(repeat, task.fold, position, task))
    return sorted(steps, key=lambda step: (step.repeat, step.fold))
