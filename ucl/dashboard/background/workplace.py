"""Where computations go: the shared cache or a visitor's own corner of it, and the shared workers."""

import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from ucl._runtime.environment import Observer, PrivateCache, StageCache, working_with
from ucl._runtime.jobs import Job, JobBoard, Urgency
from ucl.dashboard.background import budget
from ucl.dashboard.background.workers import Workers
from ucl.embedding.layout_store import Layouts
from ucl.paths import cache_directory

CACHE = StageCache(budget.CACHE_BYTES)
WORKERS = Workers()


class Workplace:
    def __init__(self) -> None:
        self.is_private = False
        """Set once the visitor has brought data of her own. From then on, all that she computes goes when she does."""
        self._own_cache = PrivateCache(CACHE)

    def working(self, urgency: Urgency, observer: Observer | None = None) -> AbstractContextManager[None]:
        runner = partial(WORKERS.run, visitor=id(self), urgency=urgency, is_private=self.is_private)
        return working_with(cache=self._own_cache if self.is_private else CACHE, observer=observer, runner=runner)

    def launch(self, job: Job[Any], delay: float = 0, on_end: Callable[[], None] = lambda: None) -> None:
        """Run the job on a thread of its own, which mostly waits for the workers."""

        def run() -> None:
            time.sleep(delay)
            with self.working(job.urgency):
                job.run()
            on_end()

        threading.Thread(target=run, daemon=True, name=job.name).start()

    def clear(self) -> None:
        if self.is_private:
            self._own_cache.clear()
            WORKERS.forget(id(self))


# The layouts queue as one more visitor would, so they take one lane for long work, and are made one at a time.
LAYOUTS = Layouts(cache_directory() / "layouts", JobBoard(Workplace().launch))
