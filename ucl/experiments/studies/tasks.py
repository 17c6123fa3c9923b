"""The unit of work of every experiment: one run on one fold."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ucl._runtime.cache import digest, text_array
from ucl._runtime.environment import cached
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results.records import FitRecord, Measurement
from ucl.experiments.results.release import this_release
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.local_modules import describe_error
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.trial import Trial


class Plan(NamedTuple):
    """Runs on one dataset, which share their folds."""

    runs: Sequence[Run]
    source: Dataset


@dataclass(frozen=True)
class Task:
    run: Run
    source: Dataset
    fold: int
    splitting: Splitting
    n_splits: int
    train_share: float

    @property
    def key(self) -> str:
        """Equal for tasks that compute the same, whichever study they belong to.

        Result files hold it, so a change to how it is made would make them run their fits again.
        """
        trial = Trial(self.source, self.run.settings)
        data, test_rows = trial.pool, trial.folds[self.fold][1]
        data_key = cached(("key in a result file", content_key(data)), lambda: _lasting_key(data))
        parts = ("fold", data_key, trial.preprocessing, trial.model_key, digest(test_rows), self.run.timed)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def record(self, measured: Measurement, key: str = "") -> FitRecord:
        run = self.run
        return FitRecord(
            run.study,
            run.variant,
            run.title,
            run.settings.by_name(),
            self.fold,
            measured,
            self.splitting,
            self.n_splits,
            key,
            self.train_share,
            run.reference,
        )


def _lasting_key(data: Dataset) -> str:
    names = text_array(repr((data.name, data.class_names, data.row_names)))
    return digest(data.X, data.candidates, data.y, data.label_sets, data.folds, names)


def plan_tasks(plans: Iterable[Plan]) -> list[Task]:
    """Fold by fold, so that a whole curve appears early and then sharpens, and neighbours share their stages."""
    tasks = []
    for runs, source in plans:
        if runs:
            trial = Trial(source, runs[0].settings)
            n_splits = len(trial.folds)
            # A sweep of the training size gives each run a share of its own.
            of_size = {size: trial.with_settings(train_size=size).train_share for size in _train_sizes(runs)}
            tasks += [
                Task(run, source, fold, trial.splitting, n_splits, of_size[run.settings.train_size])
                for fold in range(n_splits)
                for run in runs
            ]
    return sorted(tasks, key=lambda task: task.fold)


def _train_sizes(runs: Sequence[Run]) -> set[int]:
    return {run.settings.train_size for run in runs}


def evaluate(run: Run, source: Dataset, fold: int) -> Measurement:
    try:
        result = Trial(source, run.settings).fold(fold, run.timed)
    except Exception as error:  # one failed fit must not lose the others
        return failure(error)
    return Measurement(result.metrics, "", this_release(), result.accuracy_by_block, result.covering_by_block)


def run_task(task: Task) -> FitRecord:
    return task.record(evaluate(task.run, task.source, task.fold))


def failure(error: Exception) -> Measurement:
    return Measurement(Metrics(), describe_error(error), this_release())
