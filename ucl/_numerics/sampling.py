"""Taking a part of the rows."""

import math
from functools import lru_cache

import numpy as np

from ucl._numerics.arrays import IntArray


def sample_rows(n_rows: int, size: int, seed: int) -> IntArray:
    """At most `size` distinct row numbers, in order."""
    if n_rows <= size:
        return np.arange(n_rows)
    return _drawn_rows(n_rows, size, seed).copy()


@lru_cache(maxsize=256)
def _drawn_rows(n_rows: int, size: int, seed: int) -> IntArray:
    """Every class of every fit asks for much the same."""
    return np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))


def ceil_share(ratio: float, size: int) -> int:
    """⌈ratio · size⌉ without float noise: 0.14 · 50 is 7, not 8."""
    return max(math.ceil(round(ratio * size, 9)), min(size, 1))
