"""Running tasks in this process, in several, or on a Dask cluster."""

import pickle
from collections.abc import Iterator, Sequence

import joblib

from ucl._runtime.cache import StageCache
from ucl._runtime.context import working_with
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results.records import Measurement
from ucl.experiments.setup.local_modules import pickle_with_source
from ucl.experiments.studies.tasks import Task, failure, run_task

CACHE_BYTES = 512 * 2**20
_WORKER_CACHE = StageCache(CACHE_BYTES)


def measure_all(tasks: Sequence[Task], n_jobs: int, scheduler: str | None = None) -> Iterator[tuple[int, Measurement]]:
    """Yield each task's position and its measurement, in the order in which they finish."""
    if not tasks:
        return iter(())
    if scheduler:
        return _on_cluster(tasks, scheduler)
    return _in_this_process(tasks) if joblib.effective_n_jobs(n_jobs) == 1 else _on_local_cores(tasks, n_jobs)


def _in_this_process(tasks: Sequence[Task]) -> Iterator[tuple[int, Measurement]]:
    cache = StageCache(CACHE_BYTES)
    for position, task in enumerate(tasks):
        with working_with(cache):
            outcome = run_task(task)
        yield position, outcome.record.measured


def _on_local_cores(tasks: Sequence[Task], n_jobs: int) -> Iterator[tuple[int, Measurement]]:
    runs = _pickled_runs(tasks)
    calls = (
        joblib.delayed(_measure)(position, runs[position], [task.source], task.fold)
        for position, task in enumerate(tasks)
    )
    return joblib.Parallel(n_jobs, return_as="generator_unordered")(calls)


def _on_cluster(tasks: Sequence[Task], address: str) -> Iterator[tuple[int, Measurement]]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('A scheduler needs Dask. Install the extra with: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at {address}. Start one, or leave --scheduler out.") from error
    with client:
        runs = _pickled_runs(tasks)
        sources = {content_key(task.source): task.source for task in tasks}
        # As the result of a task, rather than scattered, a dataset survives the loss of a worker.
        sent: dict[str, object] = {key: client.submit(list, [source], pure=False) for key, source in sources.items()}
        positions = {
            client.submit(
                _measure, position, runs[position], sent[content_key(task.source)], task.fold, pure=False
            ): position
            for position, task in enumerate(tasks)
        }
        for future in as_completed(positions, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:  # a worker died on this task
                yield positions[future], failure(error)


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
    with working_with(_WORKER_CACHE):
        return position, run_task(Task(run, source[0], fold)).record.measured
