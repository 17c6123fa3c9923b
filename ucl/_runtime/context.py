"""What surrounds a fit without changing its result: a cache to go through and an observer that may cancel it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from ucl._runtime.cache import Cache, Key

T = TypeVar("T")
Observer = Callable[[str, float], None]

_cache: ContextVar[Cache | None] = ContextVar("cache", default=None)
_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


class Cancelled(BaseException):
    """Raised by an observer to stop a fit. Not an `Exception`, so that no error handler records it as a failure."""


@contextmanager
def working_with(cache: Cache | None = None, observer: Observer | None = None) -> Iterator[None]:
    cache_token, observer_token = _cache.set(cache), _observer.set(observer)
    try:
        yield
    finally:
        _cache.reset(cache_token)
        _observer.reset(observer_token)


def with_cache(cache: Cache | None) -> AbstractContextManager[None]:
    return working_with(cache, _observer.get())


def without_cache(condition: bool = True) -> AbstractContextManager[None]:
    return with_cache(None if condition else _cache.get())


def cached(key: Key, compute: Callable[[], T]) -> T:
    cache = _cache.get()
    return compute() if cache is None else cache.get(key, compute)


def has_cache() -> bool:
    return _cache.get() is not None


def is_cached(key: Key) -> bool:
    cache = _cache.get()
    return cache is not None and key in cache


def checkpoint(stage: str, fraction: float = 0.0) -> None:
    """Tell the observer how far `stage` has come."""
    observer = _observer.get()
    if observer is not None:
        observer(stage, fraction)
