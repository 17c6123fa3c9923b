"""Running many tasks into a result file, and resuming from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ucl._runtime.cache import StageCache
from ucl._runtime.environment import working_with
from ucl.experiments.results.records import FitRecord, Measurement
from ucl.experiments.results.result_file import ResultFile, place_of
from ucl.experiments.studies.tasks import Task
from ucl.experiments.studies.workers import CACHE_BYTES, measure_all


def run_batch(
    tasks: Sequence[Task], file: ResultFile, n_jobs: int = -1, scheduler: str | None = None
) -> Iterator[FitRecord]:
    """Yield every task's record: first those that the file has, then the others as they finish and are written."""
    by_key: dict[str, list[Task]] = defaultdict(list)
    with working_with(cache=StageCache(CACHE_BYTES)):
        for task in tasks:
            by_key[task.key].append(task)
    succeeded = [record for record in file.records if not record.measured.error]
    stored = {record.key: record.measured for record in succeeded}
    written = {(place_of(record), record.key) for record in succeeded}

    def records_for(key: str, measured: Measurement) -> Iterator[FitRecord]:
        """Tasks of different studies may share one fit, and each gets its line."""
        for task in by_key[key]:
            record = task.record(measured, key)
            if (place_of(record), key) not in written:
                file.append(record)
            yield record

    missing = [key for key in by_key if key not in stored]
    for key in by_key:
        if key in stored:
            yield from records_for(key, stored[key])
    for position, measured in measure_all([by_key[key][0] for key in missing], n_jobs, scheduler):
        yield from records_for(missing[position], measured)
