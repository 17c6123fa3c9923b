"""A call that can be sent to a worker process."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")
WAITING = "waiting for a free worker"
"""The stage that work reports while it is in the queue."""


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
