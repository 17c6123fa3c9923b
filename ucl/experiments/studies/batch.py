"""Running many cells on all local cores or on a Dask cluster, resuming from a result file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import joblib

from ucl._runtime.cache import StageCache
from ucl._runtime.context import working_with
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results.result_file import ResultFile
from ucl.experiments.studies.designs import Run
from ucl.experiments.studies.tasks import Cell, Record, compute
from ucl.experiments.trials.metrics import METRICS

_PROCESS_CACHE = StageCache(512 * 2**20)


def run_batch(
    cells: Sequence[Cell], file: ResultFile, jobs: int = -1, scheduler: str | None = None
) -> Iterator[Record]:
    """Yield every cell's record: first those that the file has, then the others as they finish and are written."""
    by_key: dict[str, list[Cell]] = defaultdict(list)
    with working_with(_PROCESS_CACHE):
        for cell in cells:
            by_key[cell.key].append(cell)
    finished = {record.get("key"): record for record in file.records if not record["error"]}
    written = {_identity(record) for record in file.records if not record["error"]}

    def settle(key: str, measured: Record) -> Iterator[Record]:
        for cell in by_key[key]:
            record = cell.record({name: measured.get(name) for name in (*METRICS, "error")}) | {"key": key}
            if _identity(record) not in written:
                file.append(record)
            yield record

    for key in by_key:
        if key in finished:
            yield from settle(key, finished[key])
    todo = {key: same[0] for key, same in by_key.items() if key not in finished}
    if todo:
        for key, measured in _on_cluster(todo, scheduler) if scheduler else _on_local_cores(todo, jobs):
            yield from settle(key, measured)


def _identity(record: Record) -> frozenset:
    return frozenset((name, str(value)) for name, value in record.items() if name not in METRICS)


def _measure(key: str, run: Run, source: Dataset, fold: int) -> tuple[str, Record]:
    with working_with(_PROCESS_CACHE):
        return key, compute(Cell(run, source, fold)).measured


def _on_local_cores(cells: dict[str, Cell], jobs: int) -> Iterator[tuple[str, Record]]:
    tasks = (joblib.delayed(_measure)(key, cell.run, cell.source, cell.fold) for key, cell in cells.items())
    return joblib.Parallel(jobs, return_as="generator_unordered")(tasks)


def _on_cluster(cells: dict[str, Cell], address: str) -> Iterator[tuple[str, Record]]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('A scheduler needs Dask. Install the extra with: pip install ".[dask]"') from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at {address}. Start one, or leave --scheduler out.") from error
    with client:
        sources = {content_key(cell.source): cell.source for cell in cells.values()}
        # As a task's result, rather than scattered, a dataset survives the loss of a worker.
        shared: dict[str, object] = {key: client.submit(list, [source], pure=False) for key, source in sources.items()}
        futures = {
            client.submit(_measure_shared, key, cell.run, shared[content_key(cell.source)], cell.fold, pure=False): key
            for key, cell in cells.items()
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:  # a worker that died on this cell
                yield futures[future], {"error": f"{type(error).__name__}: {error}"}


def _measure_shared(key: str, run: Run, source: list[Dataset], fold: int) -> tuple[str, Record]:
    return _measure(key, run, source[0], fold)
