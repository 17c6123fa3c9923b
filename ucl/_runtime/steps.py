"""Looking inside a fit: run it as far as one of its steps, and keep what each step returned.

The dashboard draws UCL's stages this way, without chaining them a second time or waiting for the later ones.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
Step = Callable[..., Any]


class StepResults:
    """What the steps of one fit returned, up to and including `last`."""

    def __init__(self, last: Callable[..., Any]) -> None:
        self._last = last
        self._results: dict[Callable[..., Any], Any] = {}

    def of(self, step: Callable[..., T]) -> T:
        return self._results[step]

    def record(self, step: Callable[..., T], result: T) -> None:
        self._results[step] = result
        if step is self._last:
            raise _FarEnough


class _FarEnough(BaseException):
    """Not an `Exception`, so that no error handler within the fit catches it."""


_recording: ContextVar[StepResults | None] = ContextVar("recording", default=None)


def step(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a function as a step whose result `run_until` keeps."""

    @wraps(function)
    def recorded(*arguments: P.args, **keywords: P.kwargs) -> T:
        results = _recording.get()
        # A user's rule may call steps itself, and those calls are not the fit's.
        token = _recording.set(None)
        try:
            result = function(*arguments, **keywords)
        finally:
            _recording.reset(token)
        if results is not None:
            results.record(recorded, result)
        return result

    return recorded


def run_until(last: Callable[..., Any], fit: Callable[[], object]) -> StepResults:
    results = StepResults(last)
    token = _recording.set(results)
    try:
        with suppress(_FarEnough):
            fit()
    finally:
        _recording.reset(token)
    return results
