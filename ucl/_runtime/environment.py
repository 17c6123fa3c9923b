"""What surrounds a fit without changing its result: its cache, its observer, its threads and its worker processes.

These are the project's only implicit arguments. They can't be passed down, because they must cross scikit-learn's
`fit(X, y)`, its pipelines and users' own estimators. joblib's `parallel_config` works the same way.
"""

import hashlib
import math
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

WAITING = "waiting for a free worker"
"""The stage that work reports while it is in the queue."""
Key = tuple[Hashable, ...]

_ENTRY_OVERHEAD = 1024
# Entries for small data are so small that the limit in bytes alone would let stale ones pile up for an hour.
_MAX_ENTRIES = 20_000
T = TypeVar("T")
CACHE_BYTES = 512 * 2**20
Observer = Callable[[str, float], bool | None]
"""A callback that is told a fit's stage and the share of it that is done. It returns True to stop the fit."""


@dataclass(frozen=True)
class Work(Generic[T]):
    """The call `function(data, *arguments)`, with estimates of its time and memory."""

    function: Callable[..., T]
    data: Any
    arguments: tuple[Any, ...]
    seconds: float
    n_bytes: int
    data_key: str = ""
    """If given, a worker may keep `data` under this key, so that it is sent only once."""
    has_user_code: bool = False
    reads_a_file: bool = False
    """A small file can unpack to any size, so the estimates of such work can't be trusted."""
    library: str = ""
    """A module that is slow to load. Work that names one runs in a worker that is kept for that module."""
    most_seconds: float = math.inf
    """A worker that takes longer over it is stopped."""

    def run_here(self) -> T:
        return self.function(self.data, *self.arguments)


def digest(*arrays: Any) -> str:
    """Identify arrays, dense or in CSR form, by their whole content."""
    state = hashlib.sha256()
    for array in arrays:
        if array is None:
            state.update(b"none")
        elif hasattr(array, "indptr"):
            state.update(f"{array.shape}{digest(array.data, array.indices, array.indptr)}".encode())
        else:
            state.update(f"{array.dtype}{array.shape}".encode())
            state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()[:32]


def text_array(text: str) -> np.ndarray:
    """Text in the form that `digest` takes."""
    return np.frombuffer(text.encode(), dtype=np.uint8)


class StageCache:
    """Least-recently-used results. A key starts with its stage's name, under which `computed` counts the misses."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.n_bytes = 0
        self.computed: Counter[Hashable] = Counter()
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def get(self, key: Key, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        # Outside the lock: nobody waits on a computation that its owner may pause or cancel.
        value = compute()
        size = _freeze(value, set()) + _ENTRY_OVERHEAD
        with self._lock:
            self.computed[key[0]] += 1
            if key not in self._entries and size <= self.max_bytes:
                self._entries[key] = (value, size)
                self.n_bytes += size
                while self.n_bytes > self.max_bytes or len(self._entries) > _MAX_ENTRIES:
                    self.n_bytes -= self._entries.popitem(last=False)[1][1]
        return value

    def forget(self, is_unwanted: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in list(filter(is_unwanted, self._entries)):
                self.n_bytes -= self._entries.pop(key)[1]


class PrivateCache:
    """One owner's corner of a shared cache. It counts against the same limit, and can be emptied by itself."""

    def __init__(self, shared: StageCache) -> None:
        self._shared, self._owner = shared, object()

    def __contains__(self, key: Key) -> bool:
        return (*key, self._owner) in self._shared

    def get(self, key: Key, compute: Callable[[], T]) -> T:
        return self._shared.get((*key, self._owner), compute)

    def clear(self) -> None:
        self._shared.forget(lambda key: key[-1] is self._owner)


Cache = StageCache | PrivateCache


def _freeze(value: object, seen: set[int]) -> int:
    """Make the arrays inside `value` read-only, since visitors share them, and count its bytes."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        return 128 + value.nbytes
    if isinstance(value, dict):
        parts = list(value.values())
    elif isinstance(value, list | tuple):
        parts = list(value)
    elif hasattr(value, "__dict__") and not callable(value):
        parts = [vars(value)]
    else:
        parts = []
    return sys.getsizeof(value) + sum(_freeze(part, seen) for part in parts)


class Cancelled(BaseException):
    """Raised in place of a result by work that its observer stopped.

    It is no `Exception`, so that no error handler records it as a failed fit.
    """


@dataclass(frozen=True)
class Environment:
    cache: Cache | None = None
    observer: Observer | None = None
    runner: Callable[[Work[Any]], Any] = Work.run_here
    n_jobs: int | None = None


_environment: ContextVar[Environment] = ContextVar("environment")
_DEFAULT = Environment()


def environment() -> Environment:
    return _environment.get(_DEFAULT)


@contextmanager
def working_with(**changes: Any) -> Iterator[None]:
    """Change fields of the `Environment` for the code within."""
    token = _environment.set(replace(environment(), **changes))
    try:
        yield
    finally:
        _environment.reset(token)


def caching() -> AbstractContextManager[None]:
    """Let the fits within share their stages, through the cache in force or else a new one."""
    return working_with(cache=environment().cache or StageCache(CACHE_BYTES))


def cached(key: Key, compute: Callable[[], T]) -> T:
    cache = environment().cache
    return compute() if cache is None else cache.get(key, compute)


def has_cache() -> bool:
    return environment().cache is not None


def key_part(*arrays: Any) -> str:
    """Return what identifies the arrays in a cache key. With no cache in force, their content is not even read."""
    return digest(*arrays) if has_cache() else ""


def is_cached(key: Key) -> bool:
    cache = environment().cache
    return cache is not None and key in cache


def checkpoint(stage: str, fraction: float = 0.0) -> None:
    """Tell the observer how far `stage` has come, and raise `Cancelled` if it asks to stop."""
    observer = environment().observer
    if observer is not None and observer(stage, fraction):
        raise Cancelled


def offload(work: Work[T]) -> T:
    """Return the work's result, from a worker process if the environment has any."""
    return environment().runner(work)
