"""Work that may run in another process. It does wherever someone has offered one, as the dashboard does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Work(Generic[T]):
    """The call `function(data, *arguments)`, with what it is likely to take."""

    function: Callable[..., T]
    data: Any
    arguments: tuple[Any, ...]
    seconds: float
    n_bytes: int
    data_key: str = ""
    """If given, a process may keep `data` under it, so that it is sent only once."""
    has_user_code: bool = False
    reads_a_file: bool = False
    """A small file can unpack to any size, so the estimates can't be trusted."""

    def run_here(self) -> T:
        return self.function(self.data, *self.arguments)


Runner = Callable[[Work[Any]], Any]
_runner: ContextVar[Runner] = ContextVar("runner", default=Work.run_here)


@contextmanager
def offloading_to(runner: Runner) -> Iterator[None]:
    token = _runner.set(runner)
    try:
        yield
    finally:
        _runner.reset(token)


def offload(work: Work[T]) -> T:
    return _runner.get()(work)
