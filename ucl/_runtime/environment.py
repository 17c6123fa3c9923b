"""What surrounds a fit without changing its result: its cache, its observer, its threads and its worker processes.

These are the project's only implicit arguments. They can't be passed down, because they must cross scikit-learn's
`fit(X, y)`, its pipelines and users' own estimators. joblib's `parallel_config` works the same way.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ucl._runtime.cache import Cache, Key, StageCache, digest
from ucl._runtime.work import Work

T = TypeVar("T")
CACHE_BYTES = 512 * 2**20
Observer = Callable[[str, float], bool | None]
"""A callback that is told a fit's stage and the share of it that is done. It returns True to stop the fit."""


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
