"""Independent pieces of a fit run on threads, with BLAS held to one thread each.

One BLAS thread also fixes the order of sums, so a seed gives the same result on any number of cores.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import copy_context
from functools import cache
from typing import TypeVar

import joblib
import sklearn.cluster  # noqa: F401  (loads BLAS and OpenMP before the controller looks for them)
from threadpoolctl import OpenBLASController, ThreadpoolController

from ucl._runtime.environment import checkpoint, environment, working_with

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds one class's matrices, so this limit also bounds memory.
_MAX_THREADS = 8
_helpers = ThreadPoolExecutor(_MAX_THREADS - 1, thread_name_prefix="ucl")
_lock = threading.Lock()
_holders = 0
_restore: Callable[[], None]
_blas_allowance = _MAX_THREADS
"""The BLAS threads that the process had before `single_threaded_blas` took them."""


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


_count_cores = cache(joblib.cpu_count)


def _allowance(user_api: str) -> int:
    return min((pool["num_threads"] for pool in thread_pools().select(user_api=user_api).info()), default=_MAX_THREADS)


def _n_threads() -> int:
    """Read afresh each time: `threadpool_limits`, process pools and Dask all set the libraries' limits."""
    n_jobs = environment().n_jobs or -1
    wanted = n_jobs if n_jobs > 0 else max(_count_cores() + 1 + n_jobs, 1)
    return min(wanted, _MAX_THREADS, _blas_allowance, _allowance("openmp"))


@cache
def _blas_pools(is_per_thread: bool) -> ThreadpoolController:
    """Return the libraries whose limit holds for one thread, or those whose limit holds for the whole process."""
    pools = thread_pools().select(user_api="blas")
    paths = [
        pool["filepath"]
        for pool in pools.info()
        if is_per_thread == (pool["internal_api"] == "mkl" or pool.get("threading_layer") == "openmp")
    ]
    return pools.select(filepath=paths)


@contextmanager
def _controlling_openblas() -> Iterator[None]:
    """threadpoolctl ignores every thread but the one that last set a limit, which may not be the one to lift it."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Most libraries' limit is process-wide, so only the last of several concurrent fits lifts it."""
    global _holders, _blas_allowance, _restore
    with _lock:
        if _holders == 0:
            _blas_allowance = _allowance("blas")
            with _controlling_openblas():
                _restore = _blas_pools(is_per_thread=False).limit(limits=1).restore_original_limits
        _holders += 1
    try:
        with _blas_pools(is_per_thread=True).limit(limits=1):
            yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                with _controlling_openblas():
                    _restore()


def single_threaded_openmp() -> AbstractContextManager[object]:
    """For scikit-learn's searches and k-means, whose ties and sums would depend on the number of cores."""
    return thread_pools().select(user_api="openmp").limit(limits=1)


@contextmanager
def fitting_threads(n_jobs: int | None) -> Iterator[None]:
    """Hold BLAS to one thread, and `map_threads` to `n_jobs`: None or −1 for all cores, −2 for all but one."""
    with working_with(n_jobs=n_jobs), single_threaded_blas():
        yield


def map_threads(function: Callable[[T], R], items: Sequence[T], *, stage: str | None, parallel: bool = True) -> list[R]:
    """Map in order, passing a checkpoint of `stage`, if there is one, before each item.

    The caller works through the items and idle helpers join in, so a fit never queues behind another visitor's.
    """
    results: dict[int, R] = {}
    waiting = iter(range(len(items)))

    @single_threaded_blas()
    def work() -> None:
        try:
            for index in waiting:
                if stage:
                    checkpoint(stage, index / len(items))
                results[index] = function(items[index])
        finally:
            deque(waiting, maxlen=0)  # after an error, leave nothing for the others

    with single_threaded_blas():
        n_helpers = min(_n_threads(), len(items)) - 1 if parallel else 0
        helpers = [_helpers.submit(copy_context().run, work) for _ in range(n_helpers)]
        try:
            work()
        finally:
            for helper in [helper for helper in helpers if not helper.cancel()]:
                helper.result()
    return [results[index] for index in range(len(items))]


def row_blocks(n_rows: int, size: int = 2048) -> list[slice]:
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
