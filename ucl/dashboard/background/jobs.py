"""Background work, one step at a time. Steps take turns, give way to pages being drawn, and stop when stale."""

import logging
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from ucl._runtime.cache import StageCache
from ucl._runtime.context import Cancelled, checkpoint, working_with

T = TypeVar("T")

CACHE = StageCache(768 * 2**20)
"""Shared by all visitors. A key is a digest of the content, so only someone who has the data can find its results."""

# Seconds. A step gives up its turn after this long, so that a long fit can't starve other jobs. It also waits no longer
# than this for pages to be drawn, so that a busy class can't starve it.
_PATIENCE = 1.0
# Seconds that a new job waits. The browser is usually on the same machine, and needs the cores to paint the move first.
_HEAD_START = 0.25
_turn = threading.Semaphore()
_quiet = threading.Condition()
_pages_being_drawn = 0


@contextmanager
def drawing_page() -> Iterator[None]:
    global _pages_being_drawn
    with _quiet:
        _pages_being_drawn += 1
    try:
        yield
    finally:
        with _quiet:
            _pages_being_drawn -= 1
            _quiet.notify_all()


class Job(Generic[T]):
    """Collects what `steps` yields. Pages read `results` while it grows."""

    def __init__(self, name: str, signature: Hashable, steps: Iterator[T], total: int, outlives_moves: bool) -> None:
        self.name, self.signature, self.total, self.outlives_moves = name, signature, total, outlives_moves
        self.results: list[T] = []
        self.progress: tuple[str, float] = ("", 0.0)
        self.error = ""
        self.is_finished = self.is_cancelled = False
        self._steps: Iterator[T] = steps
        self._held_turn: list[float] = []
        """When the turn was taken, while it is held. A list, since `pop` is atomic."""

    @property
    def is_running(self) -> bool:
        return not (self.is_finished or self.is_cancelled)

    @property
    def is_complete(self) -> bool:
        return self.is_finished and not (self.is_cancelled or self.error)

    def cancel(self) -> None:
        if not self.is_finished:
            self.is_cancelled = True

    def run(self, takes_turns: bool = True) -> None:
        try:
            with working_with(CACHE, self._observe):
                while self._step(takes_turns):
                    time.sleep(0)  # lets a waiting job take the turn
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("A background job failed.")
            self.error = str(error) or type(error).__name__
        finally:
            self.is_finished, self._steps = True, iter(())

    def _step(self, takes_turns: bool) -> bool:
        try:
            if takes_turns:
                self._wait_for_turn()
            self._observe(*self.progress)
            self.results.append(next(self._steps))
        except StopIteration:
            return False
        finally:
            self._give_up_turn()
        return True

    def _wait_for_turn(self) -> None:
        if not self.results:
            time.sleep(_HEAD_START)
        _turn.acquire()
        with _quiet:
            _quiet.wait_for(lambda: not _pages_being_drawn or self.is_cancelled, _PATIENCE)
        self._held_turn.append(time.monotonic())

    def _give_up_turn(self) -> None:
        try:
            self._held_turn.pop()  # only one of a fit's threads succeeds
        except IndexError:
            return
        _turn.release()

    def _observe(self, stage: str, fraction: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.progress = (stage, fraction)
        if any(time.monotonic() - since > _PATIENCE for since in self._held_turn[:]):
            self._give_up_turn()


class JobBoard:
    """One visitor's jobs by name. They run on while the visitor changes page, and end with the visit."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job[Any]] = {}
        weakref.finalize(self, _cancel_all, self._jobs)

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
    ) -> Job[T]:
        """The job with this signature, started in place of any other of that name. A ready one is run at once."""
        job = self.find(name, signature)
        if job is None:
            # This raises if a newer move has overtaken the page being drawn, which must not replace that move's job.
            checkpoint(name)
            self.forget(name)
            job = self._jobs[name] = Job(name, signature, steps(), total, outlives_moves)
            if is_ready():
                job.run(takes_turns=False)
            else:
                threading.Thread(target=job.run, daemon=True, name=f"job {name}").start()
        return job

    def forget(self, name: str) -> None:
        if job := self._jobs.pop(name, None):
            job.cancel()

    def discard(self, job: Job[Any]) -> None:
        """Let the next `ensure` start it again. The fits that it finished are still in the cache."""
        if self._jobs.get(job.name) is job:
            self.forget(job.name)

    def cancel_stale(self) -> None:
        for job in [job for job in self._jobs.values() if job.is_running and not job.outlives_moves]:
            self.discard(job)


def _cancel_all(jobs: dict[str, Job[Any]]) -> None:
    for job in jobs.values():
        job.cancel()
