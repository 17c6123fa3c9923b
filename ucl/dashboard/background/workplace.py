"""Where one visitor's computations go: the shared cache or her own corner of it, and the shared pool."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ucl._runtime.cache import PrivateCache, StageCache
from ucl._runtime.environment import Observer, working_with
from ucl.dashboard.background import budget
from ucl.dashboard.background.pool import Pool
from ucl.dashboard.background.turns import Urgency

CACHE = StageCache(budget.CACHE_BYTES)
POOL = Pool()


class Workplace:
    def __init__(self) -> None:
        self.is_private = False
        """Set once the visitor has brought data of her own. From then on, all that she computes goes when she does."""
        self._own_cache = PrivateCache(CACHE)

    @contextmanager
    def working(self, urgency: Urgency, observer: Observer | None = None) -> Iterator[None]:
        runner = partial(POOL.run, visitor=id(self), urgency=urgency, is_private=self.is_private)
        with working_with(cache=self._own_cache if self.is_private else CACHE, observer=observer, runner=runner):
            yield

    def clear(self) -> None:
        if self.is_private:
            self._own_cache.clear()
            POOL.forget(id(self))
