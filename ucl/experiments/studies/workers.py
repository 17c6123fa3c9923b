"""Running tasks in this process, in several, or on a Dask cluster."""

import logging
import os
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import joblib

from ucl._runtime.cache import StageCache
from ucl._runtime.environment import environment, working_with
from ucl._runtime.lifetime import end_with
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results.records import Measurement
from ucl.experiments.setup.local_modules import pickle_with_source
from ucl.experiments.studies.tasks import Task, evaluate, failure

CACHE_BYTES = 512 * 2**20
# joblib takes a worker that grows by 300 MB for a leaking one, and replaces it with a warning.
_WORKER_CACHE = StageCache(128 * 2**20)
_PATIENCE_SECONDS = 15
"""How long a cluster may be without workers, or its scheduler silent."""


class WorkersLost(ValueError):
    """The fits can't go on, through no fault of their own."""


def measure_all(tasks: Sequence[Task], n_jobs: int, scheduler: str | None = None) -> Iterator[tuple[int, Measurement]]:
    """Yield each task's position and its measurement, in the order in which they finish."""
    if not tasks:
        return iter(())
    if scheduler:
        return _on_cluster(tasks, scheduler)
    return _in_this_process(tasks) if joblib.effective_n_jobs(n_jobs) == 1 else _on_local_cores(tasks, n_jobs)


def _in_this_process(tasks: Sequence[Task]) -> Iterator[tuple[int, Measurement]]:
    cache = environment().cache or StageCache(CACHE_BYTES)
    for position, task in enumerate(tasks):
        with working_with(cache=cache):
            measured = evaluate(task.run, task.source, task.fold)
        yield position, measured


def _on_local_cores(tasks: Sequence[Task], n_jobs: int) -> Iterator[tuple[int, Measurement]]:
    runs = _pickled_runs(tasks)
    calls = (
        joblib.delayed(_measure)(position, runs[position], [task.source], task.fold)
        for position, task in enumerate(tasks)
    )
    try:
        yield from joblib.Parallel(
            n_jobs, return_as="generator_unordered", initializer=end_with, initargs=(os.getpid(),)
        )(calls)
    except BrokenProcessPool as error:
        raise WorkersLost("A worker process was killed, perhaps for lack of memory; fewer jobs need less.") from error


def _on_cluster(tasks: Sequence[Task], address: str) -> Iterator[tuple[int, Measurement]]:
    runs = _pickled_runs(tasks)
    with _connected(address) as client:
        _wait_for_a_worker(client, address)
        sources = {content_key(task.source): task.source for task in tasks}
        # As the result of a task, rather than scattered, a dataset survives the loss of a worker.
        sent = {key: client.submit(list, [source], pure=False) for key, source in sources.items()}
        finished: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        for position, task in enumerate(tasks):
            future = client.submit(
                _measure, position, runs[position], sent[content_key(task.source)], task.fold, pure=False
            )
            future.add_done_callback(lambda done, position=position: finished.put((position, done)))
        for _ in tasks:
            position, future = _next_finished(finished, client, address)
            if future.status == "error":  # it killed every worker that tried it
                yield position, failure(future.exception())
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


def _pickled_runs(tasks: Sequence[Task]) -> list[bytes]:
    """Each task's run. The folds of a run share one pickle."""
    runs = {id(task.run): task.run for task in tasks}
    pickles = {
        identity: pickle.dumps(run) if run.settings == run.settings.by_name() else pickle_with_source(run)
        for identity, run in runs.items()
    }
    return [pickles[id(task.run)] for task in tasks]


def _measure(position: int, pickled_run: bytes, source: list[Dataset], fold: int) -> tuple[int, Measurement]:
    """The dataset comes in a list, as Dask holds it."""
    try:
        run = pickle.loads(pickled_run)
    except Exception as error:  # such as a library that the user's code imports and this worker lacks
        return position, failure(error)
    with working_with(cache=_WORKER_CACHE):
        return position, evaluate(run, source[0], fold)
