"""Slow work that yields its results one by one, so that they can be shown as they come."""

import logging
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any, Generic, TypeVar

from ucl._runtime.environment import Cancelled, checkpoint, working_with

T = TypeVar("T")


class Urgency(IntEnum):
    PAGE = 0
    """A visitor is looking at the place where the result will appear."""
    JOB = 1
    SPARE = 2
    """The work runs only while the server has nothing else to do."""


class State(Enum):
    RUNNING = auto()
    COMPLETE = auto()
    FAILED = auto()
    STOPPED = auto()
    """The visitor cancelled the job, and may resume it."""


@dataclass(eq=False)
class Job(Generic[T]):
    name: str
    signature: Hashable
    """Equal for two jobs of one name exactly when they compute the same."""
    source: Iterator[T]
    total: int
    urgency: Urgency = Urgency.JOB
    outlives_moves: bool = False
    results: list[T] = field(default_factory=list)
    state: State = State.RUNNING
    error: str = ""
    progress: tuple[str, float] = ("", 0.0)
    """The stage that the next result is in, and the share of that stage that is done."""
    is_discarded: bool = False
    """Whether its board has dropped it. Whoever still wants its results must start another."""

    def run(self) -> None:
        try:
            with working_with(observer=self._observe):
                checkpoint("")
                for result in self.source:
                    self.results.append(result)
                    checkpoint("")
            self.state = State.COMPLETE
        except Cancelled:
            pass  # `stop` or the board has already recorded why
        except Exception as error:
            if not isinstance(error, ValueError):  # that kind is a refusal, worded for the visitor
                logging.getLogger(__name__).exception("The background job %r failed.", self.name)
            self.error, self.state = str(error) or type(error).__name__, State.FAILED
        finally:
            self.source = iter(())

    def stop(self) -> None:
        if self.state is State.RUNNING:
            self.state = State.STOPPED

    def _observe(self, stage: str, fraction: float) -> bool:
        self.progress = (stage, fraction)
        return self.is_discarded or self.state is State.STOPPED


class JobBoard:
    """One owner's jobs, by name. By default a job runs to its end as it is started; the dashboard uses threads."""

    def __init__(self, launch: Callable[[Job[Any]], None] = Job.run) -> None:
        self.approved: dict[str, Hashable] = {}
        """For each costly job's name, the signature under which the owner let it run."""
        self._launch = launch
        self._jobs: dict[str, Job[Any]] = {}

    def named(self, name: str) -> Job[Any] | None:
        return self._jobs.get(name)

    def find(self, name: str, signature: Hashable) -> Job[Any] | None:
        job = self._jobs.get(name)
        return job if job is not None and job.signature == signature else None

    def ensure(self, job: Job[T], is_instant: bool = False) -> Job[T]:
        """Return the job of this name and signature, starting `job` in place of any other of that name.

        An instant job, such as one whose fits are all cached, has ended when this returns.
        """
        if found := self.find(job.name, job.signature):
            return found
        self.forget(job.name)
        self._jobs[job.name] = job
        if is_instant:
            job.run()
        else:
            self._launch(job)
        return job

    def forget(self, name: str) -> None:
        """Drop the job, so that `ensure` starts it again. The fits that it finished are still in the cache."""
        if job := self._jobs.pop(name, None):
            job.is_discarded = True

    def forget_all(self, is_unwanted: Callable[[Job[Any]], bool] = lambda _: True) -> None:
        for job in filter(is_unwanted, list(self._jobs.values())):
            self.forget(job.name)
