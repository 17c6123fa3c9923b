"""Background work, one step at a time. A job's thread only waits: its fits run in the pool."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Generic, TypeVar

from ucl._runtime.environment import Cancelled, checkpoint
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.background.workplace import Workplace

T = TypeVar("T")
# Seconds. A job started during a drag will most likely be stale before this has passed.
_PAUSE_IN_A_DRAG = 0.3


class Job(Generic[T]):
    """Collects what `steps` yields. Pages read `results` while it grows."""

    def __init__(self, name: str, signature: Hashable, steps: Iterator[T], total: int, outlives_moves: bool) -> None:
        self.name, self.signature, self.total, self.outlives_moves = name, signature, total, outlives_moves
        self.results: list[T] = []
        self.progress: tuple[str, float] = ("", 0.0)
        self.error = ""
        self.is_finished = self.is_cancelled = False
        self._steps: Iterator[T] = steps

    @property
    def is_running(self) -> bool:
        return not (self.is_finished or self.is_cancelled)

    @property
    def is_complete(self) -> bool:
        return self.is_finished and not (self.is_cancelled or self.error)

    def cancel(self) -> None:
        if not self.is_finished:
            self.is_cancelled = True

    def run(self, workplace: Workplace, urgency: Urgency, delay: float = 0) -> None:
        time.sleep(delay)
        try:
            with workplace.working(urgency, self._observe):
                self._observe("", 0.0)
                for result in self._steps:
                    self.results.append(result)
                    self._observe("", 0.0)
        except Cancelled:
            self.is_cancelled = True
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("A background job failed.")
            self.error = str(error) or type(error).__name__
        finally:
            self.is_finished, self._steps = True, iter(())

    def _observe(self, stage: str, fraction: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.progress = (stage, fraction)


class JobBoard:
    """One visitor's jobs by name. They run on while the visitor changes page, and end with the visit."""

    def __init__(self) -> None:
        self.workplace = Workplace()
        self.is_dragging = False
        self._jobs: dict[str, Job[Any]] = {}

    def find(self, name: str, signature: Hashable) -> Job[Any] | None:
        job = self._jobs.get(name)
        return job if job is not None and job.signature == signature else None

    def ensure(
        self,
        name: str,
        signature: Hashable,
        steps: Callable[[], Iterator[T]],
        total: int,
        *,
        is_ready: Callable[[], bool] = lambda: False,
        outlives_moves: bool = False,
        urgency: Urgency = Urgency.JOB,
    ) -> Job[T]:
        """The job with this signature, started in place of any other of that name. A ready one is run at once."""
        job = self.find(name, signature)
        if job is None:
            # This raises if a newer move has overtaken the page being drawn, which must not replace that move's job.
            checkpoint(name)
            self.forget(name)
            job = self._jobs[name] = Job(name, signature, steps(), total, outlives_moves)
            if is_ready():
                job.run(self.workplace, Urgency.PAGE)
            else:
                delay = _PAUSE_IN_A_DRAG if self.is_dragging else 0
                threading.Thread(target=job.run, args=(self.workplace, urgency, delay), daemon=True, name=name).start()
        return job

    def forget(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.cancel()

    def discard(self, job: Job[Any]) -> None:
        """Let the next `ensure` start it again. The fits that it finished are still in the cache."""
        if self._jobs.get(job.name) is job:
            self.forget(job.name)

    def cancel_stale(self) -> None:
        for job in list(self._jobs.values()):
            if job.is_running and not job.outlives_moves:
                self.discard(job)

    def pause(self) -> None:
        """While the visitor is away. Her next page starts them again."""
        for job in list(self._jobs.values()):
            if job.is_running:
                self.discard(job)

    def clear(self) -> None:
        for name in list(self._jobs):
            self.forget(name)
        self.workplace.clear()
