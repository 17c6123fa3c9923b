"""Independent pieces of a fit run on threads, with BLAS held to one thread each.

One BLAS thread also fixes the order of sums, so a seed gives the same result on any number of cores.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache
from typing import TypeVar

import joblib
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks for libraries)
from threadpoolctl import ThreadpoolController

from ucl._runtime.context import checkpoint

T = TypeVar("T")
R = TypeVar("R")

# Each thread holds one class's matrices, so this bounds memory too.
_MAX_THREADS = 8
_helpers = ThreadPoolExecutor(_MAX_THREADS - 1, thread_name_prefix="ucl")
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _n_threads() -> int:
    # Process pools and Dask announce a worker's share of the machine through OMP_NUM_THREADS.
    allowed = [pool["num_threads"] for pool in thread_pools().select(user_api="openmp").info()]
    return min(joblib.cpu_count(), _MAX_THREADS, *allowed)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide, so only the last of several concurrent fits lifts it."""
    global _holders
    with _lock:
        if _holders == 0:
            _limit.enter_context(thread_pools().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()


def map_threads(function: Callable[[T], R], items: Sequence[T], *, stage: str, parallel: bool = True) -> list[R]:
    """Map in order, passing a checkpoint before each item.

    The caller works through the items and idle helpers join in, so a fit never queues behind another visitor's.
    """
    results: dict[int, R] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        try:
            for index in waiting:
                checkpoint(stage, index / len(items))
                results[index] = function(items[index])
        finally:
            deque(waiting, maxlen=0)  # after an error, leave nothing for the others

    n_helpers = min(_n_threads(), len(items)) - 1 if parallel else 0
    with single_threaded_blas():
        helpers = [_helpers.submit(copy_context().run, work) for _ in range(n_helpers)]
        try:
            work()
        finally:
            for helper in [helper for helper in helpers if not helper.cancel()]:
                helper.result()
    return [results[index] for index in range(len(items))]


def row_blocks(n_rows: int, size: int = 2048) -> list[slice]:
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]
