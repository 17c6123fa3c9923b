"""Where fits run: in this process, in several, or on a Dask cluster."""

import logging
import os
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeAlias

import joblib

from ucl._runtime.cache import StageCache
from ucl._runtime.environment import working_with
from ucl._runtime.lifetime import end_with
from ucl._runtime.local_modules import describe_error, pickle_with_source
from ucl.datasets.record import Dataset, content_key
from ucl.trials.specs import has_user_code
from ucl.trials.trial import FoldResult, Trial

Executor: TypeAlias = int | str | None
"""This process, a number of processes, or the address of a Dask scheduler."""
Outcome: TypeAlias = FoldResult | str
"""A fit's result, or why it failed."""

# joblib takes a worker that grows by 300 MB for a leaking one, and replaces it with a warning.
_WORKER_CACHE = StageCache(128 * 2**20)
_PATIENCE_SECONDS = 15
"""How long a cluster may be without workers, or its scheduler silent."""


class WorkersLost(ValueError):
    """The fits can't go on, through no fault of their own."""


class Call(NamedTuple):
    trial: Trial
    fold: int
    timed: bool


def outcomes_of(calls: Sequence[Call], executor: Executor) -> Iterator[tuple[int, Outcome]]:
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
