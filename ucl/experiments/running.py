"""From a study to its fits, in this process, in several, or on a Dask cluster. No other loop runs a study's fits."""

import json
import logging
import os
import pickle
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeAlias

import joblib
import numpy as np
from tqdm import tqdm

from ucl._runtime.environment import StageCache, cached, caching, digest, text_array, working_with
from ucl._runtime.local_modules import describe_error, pickle_with_source
from ucl._runtime.process import end_with
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results import TEST_KEY, Fit, Results, design_of, failures, in_order, record_of, this_release
from ucl.experiments.study import Study, Variant, is_timed, source_of, trial_of
from ucl.trials.costs import estimate_seconds
from ucl.trials.metrics import Metrics, mean_metrics
from ucl.trials.preparation import has_usual_candidates, is_generated, open_source, prepare
from ucl.trials.specs import CANDIDATE_SETTINGS, DataSpec, Splitting, fingerprints_of, has_user_code
from ucl.trials.trial import FoldResult, Trial
from ucl.trials.user_code import OF_ONE_CALL, plain

Executor: TypeAlias = int | str | None
"""This process, a number of processes, or the address of a Dask scheduler."""
Outcome: TypeAlias = FoldResult | str
"""A fit's result, or why it failed."""

# joblib takes a worker that grows by 300 MB for a leaking one, and replaces it with a warning.
_WORKER_CACHE = StageCache(128 * 2**20)
_PATIENCE_SECONDS = 15
"""How long a cluster may be without workers, or its scheduler silent."""
_MEASURED = ("metrics", "error", "chosen", "accuracy_by_block", "covering_by_block", "predicted")


class WorkersLost(ValueError):
    """The fits can't go on, through no fault of their own."""


class Call(NamedTuple):
    trial: Trial
    fold: int
    timed: bool


def _outcomes_of(calls: Sequence[Call], executor: Executor) -> Iterator[tuple[int, Outcome]]:
    """Yield each call's position and its outcome, in the order in which they finish."""
    if calls and isinstance(executor, str):
        return _on_cluster(calls, executor)
    if calls and joblib.effective_n_jobs(executor or 1) > 1:
        return _on_local_cores(calls, executor)
    return enumerate(_outcome(partial(call.trial.fold, call.fold, call.timed)) for call in calls)


def _outcome(fit: Callable[[], FoldResult]) -> Outcome:
    try:
        return fit()
    except Exception as error:  # one failed fit must not lose the others
        return describe_error(error)


def _on_local_cores(calls: Sequence[Call], n_jobs: Executor) -> Iterator[tuple[int, Outcome]]:
    trials = _pickled_trials(calls)
    delayed = (
        joblib.delayed(_in_a_worker)(position, trials[trial], [trial.source], fold, timed)
        for position, (trial, fold, timed) in enumerate(calls)
    )
    try:
        yield from joblib.Parallel(
            n_jobs, return_as="generator_unordered", initializer=end_with, initargs=(os.getpid(),)
        )(delayed)
    except BrokenProcessPool as error:
        raise WorkersLost("A worker process was killed, perhaps for lack of memory; fewer jobs need less.") from error


def _on_cluster(calls: Sequence[Call], address: str) -> Iterator[tuple[int, Outcome]]:
    trials = _pickled_trials(calls)
    with _connected(address) as client:
        _wait_for_a_worker(client, address)
        sources = {content_key(trial.source): trial.source for trial in trials}
        # As the result of a task, rather than scattered, a dataset survives the loss of a worker.
        sent = {key: client.submit(list, [source], pure=False) for key, source in sources.items()}
        finished: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        for position, (trial, fold, timed) in enumerate(calls):
            source = sent[content_key(trial.source)]
            future = client.submit(_in_a_worker, position, trials[trial], source, fold, timed, pure=False)
            future.add_done_callback(lambda done, position=position: finished.put((position, done)))
        for _ in calls:
            position, future = _next_finished(finished, client, address)
            if future.status == "error":  # it killed every worker that tried it
                yield position, describe_error(future.exception())
            else:
                yield _from_scheduler(partial(future.result, _PATIENCE_SECONDS), address)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError('A scheduler needs Dask. Install the extra with: pip install ".[dask]"') from error
    # Dask logs a traceback for every message that a lost scheduler misses.
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")]
    levels = [logger.level for logger in loggers]
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except OSError as error:
        raise WorkersLost(f"No Dask scheduler answers at {address}. Start one, or leave --scheduler out.") from error
    try:
        for logger in loggers:
            logger.setLevel(logging.CRITICAL + 1)
        yield client
    finally:
        with suppress(Exception):
            client.close(timeout=2)
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _next_finished(finished: SimpleQueue[tuple[int, Any]], client: Any, address: str) -> tuple[int, Any]:
    while True:
        with suppress(Empty):
            return finished.get(timeout=2)
        _wait_for_a_worker(client, address)


def _wait_for_a_worker(client: Any, address: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _from_scheduler(
        lambda: client.sync(client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS), address
    ):
        if time.monotonic() > deadline:
            raise WorkersLost(f"The Dask scheduler at {address} has no workers. Start some with: dask worker {address}")
        time.sleep(0.5)


def _from_scheduler(ask: Callable[[], Any], address: str) -> Any:
    try:
        return ask()
    except Exception as error:  # Dask reports a lost scheduler by several types
        raise WorkersLost(f"The Dask scheduler at {address} was lost. Start it again.") from error


def _pickled_trials(calls: Sequence[Call]) -> dict[Trial, bytes]:
    """Return the way to make each trial again on its dataset, which is sent apart."""
    return {
        trial: (pickle_with_source if has_user_code(trial.data_spec, trial.model_spec) else pickle.dumps)(
            trial.remake()
        )
        for trial in dict.fromkeys(call.trial for call in calls)
    }


def _in_a_worker(position: int, pickled: bytes, source: list[Dataset], fold: int, timed: bool) -> tuple[int, Outcome]:
    """The dataset comes in a list, as Dask holds it. Unpickling fails if the worker lacks a user's library."""
    with working_with(cache=_WORKER_CACHE):
        return position, _outcome(lambda: pickle.loads(pickled)(source[0]).fold(fold, timed))


class Task(NamedTuple):
    fit: Fit
    """It has no scores yet."""
    call: Call


def run(study: Study, executor: Executor = None) -> Results:
    """Fit each of a study's variants on each of its splits.

    Parameters
    ----------
    study : Study
        What to fit.
    executor : int or str, default=None
        Where the fits run: None for this process; a number of processes, or −1 for one on each core; or the address of
        a Dask scheduler. The scores are the same.

    Returns
    -------
    Results
        The fits. One that failed has its cause under `error`.

    Raises
    ------
    ValueError
        If every fit fails.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, run
    >>> run(Study([Variant("UCL", DataSpec("iris"), ModelSpec())], splits=Splits(n_folds=3)))
    <Results of 1 variant: 3 of 3 fits>
    """

    @cache
    def opened(source: Dataset | str, train_size: int) -> Dataset | None:
        """Read a file only once, and copy the user's arrays, which the cache would freeze."""
        return None if is_generated(source) else open_source(source, DataSpec(train_size=train_size), 0)

    variants = [
        replace(each, source=opened(each.source or each.data.dataset, each.data.train_size)) for each in study.variants
    ]
    return run_to_the_end(replace(study, variants=variants), executor)


def run_to_the_end(study: Study, executor: Executor) -> Results:
    with caching():
        tasks = tasks_of(study)
        finishing = tqdm(fits_of(tasks, executor), total=len(tasks), unit="fit", mininterval=1, delay=3, leave=False)
        results = results_of(study, tasks, [fit for _, fit in finishing])
    if all(fit.error for fit in results.fits):
        raise ValueError("\n".join(["Every fit failed.", *failures(results)]))
    return results


def tasks_of(study: Study) -> list[Task]:
    """Order the fits seed by seed and fold by fold, so that a whole picture appears early and then sharpens."""
    planned: list[Task] = []
    for seed in study.splits.seeds:
        tasks: list[Task] = []
        for position, variant in enumerate(study.variants):
            if variant.only_split is None:
                trial = trial_of(variant, study.splits, seed)
                tasks += _tasks(position, trial, range(len(trial.folds))[: study.splits.limit], is_timed(study))
        planned += sorted(tasks, key=lambda task: task.fit.fold)
    for position, variant in enumerate(study.variants):
        if variant.only_split is not None:
            seed, fold = variant.only_split
            planned += _tasks(position, trial_of(variant, study.splits, seed), [fold], is_timed(study))
    return planned


def _tasks(position: int, trial: Trial, folds: Iterable[int], timed: bool) -> Iterator[Task]:
    source, spec = trial.source, trial.data_spec
    made = {name: plain(getattr(spec, name)) for name in CANDIDATE_SETTINGS}
    made["r"] = min(spec.r, len(source.class_names) - 1)
    if not has_usual_candidates(spec, source):
        made = {"candidate_maker": made["candidate_maker"] if source.candidates is None else ""}
    of_rows = cached(("rows", content_key(source)), lambda: digest(source.X, source.y, source.candidates)[:8])
    model, imbalance = _model_text(trial), DataSpec.imbalance if source.y is None else spec.imbalance
    for fold in folds:
        (train, test), n_splits = trial.whole_folds[fold], len(trial.folds)
        size, of_test = len(train) if trial.splitting is Splitting.DRAWS else 0, digest(test)
        rows = {"train_size": size, "imbalance": imbalance, TEST_KEY: f"{of_rows}-{of_test[:8]}"}
        conditions, of_split = tuple((made | rows).items()), digest(*trial.folds[fold])
        key = (
            "" if OF_ONE_CALL in model else _digest_of(this_release(), content_key(trial.pool), model, of_split, timed)
        )
        splits = (trial.splitting.value, n_splits, trial.split_seed, len(trial.whole_folds[0][0]) / len(trial.pool.X))
        yield Task(Fit(position, trial.seed, fold, *splits, conditions, key), Call(trial, fold, timed))


def _model_text(trial: Trial) -> str:
    model = trial.model_spec
    parameters = [(path, plain(value)) for path, value in model.parameters]
    tuning = [(name, list(map(plain, tried))) for name, tried in model.tuning]
    others = (model.equal_prototypes, model.select_by, model.tunes_in_turn, trial.preprocessing, trial.seed)
    return repr((model.method.name, parameters, tuning, fingerprints_of(model), others))


def _digest_of(*parts: Any) -> str:
    return digest(text_array(json.dumps(parts)))


def fits_of(
    tasks: Sequence[Task], executor: Executor = None, known: Mapping[str, Fit] | None = None
) -> Iterator[tuple[int, Fit]]:
    """Yield each task's position and its fit, as they finish. Equal tasks share one, and a `known` key needs none."""
    waiting: dict[Hashable, list[int]] = {}
    for position, (fit, call) in enumerate(tasks):
        if known and fit.key in known:
            yield position, replace(fit, **{name: getattr(known[fit.key], name) for name in _MEASURED})
        else:
            waiting.setdefault(call.trial.fold_key(call.fold, call.timed), []).append(position)
    equal = list(waiting.values())
    for number, outcome in _outcomes_of([tasks[positions[0]].call for positions in equal], executor):
        for position in equal[number]:
            yield position, _finished(tasks[position].fit, outcome)


def _finished(fit: Fit, outcome: Outcome) -> Fit:
    if isinstance(outcome, str):
        return replace(fit, error=outcome)
    measured = {name: getattr(outcome, name) for name in _MEASURED if name != "error"}
    measured["predicted"] = outcome.predicted.astype(np.min_scalar_type(outcome.predicted.max()))
    return replace(fit, **measured)


def results_of(study: Study, tasks: Sequence[Task], fits: Iterable[Fit]) -> Results:
    """`fits` are those of the study's `tasks` that have finished."""
    identity = _digest_of(design_of(study), list(map(record_of, study.variants)), [task.fit.key for task in tasks])
    return Results(study, in_order(study, fits), len(tasks), release=this_release(), identity=identity[:12])


def mean_scores(trials: Sequence[Trial], limit: int | None = None) -> list[Metrics]:
    """Cross-validate trials of one dataset and seed, on all their splits or the first few. A failure is raised."""
    variants = [Variant(str(at), each.data_spec, each.model_spec, source=each.source) for at, each in enumerate(trials)]
    fits = [fit for _, fit in fits_of(tasks_of(Study(variants, splits=replace(trials[0].splits, limit=limit))))]
    if error := next((fit.error for fit in fits if fit.error), ""):
        raise ValueError(error)
    return [mean_metrics([fit.metrics for fit in fits if fit.variant == at]) for at in range(len(trials))]


def seconds_for(study: Study) -> float:
    """Estimate the time of all the study's fits. Variants that are equal share theirs."""
    splits, total = study.splits, 0.0
    for variant in {(each.data, each.model, each.only_split): each for each in study.variants}.values():
        pool = prepare(source_of(variant, splits), variant.data, splits.seeds[0])
        n_fits = 1 if variant.only_split else len(splits.seeds) * (splits.limit or splits.n_folds)
        total += n_fits * estimate_seconds(variant.model, pool, variant.data.train_size)
    return total
