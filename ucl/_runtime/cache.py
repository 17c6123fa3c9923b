"""A thread-safe cache of stage results, bounded in bytes."""

import hashlib
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
Key = tuple[Hashable, ...]

_ENTRY_OVERHEAD = 1024
# Entries for small data are so small that the limit in bytes alone would let stale ones pile up for an hour.
_MAX_ENTRIES = 20_000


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
