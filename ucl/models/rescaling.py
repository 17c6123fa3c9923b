"""Bringing features of an extreme size, or extremely far from zero, to where an estimator can work with them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ucl._numerics.arrays import FloatArray, Rows


@dataclass(frozen=True)
class UsableRange:
    """The features that an estimator takes as they are. The defaults are limits of the arithmetic alone."""

    smallest_spread: float = 1e-30
    largest_spread: float = 1e30
    farthest_centre: float = 1e9
    """As a multiple of the spread."""


@dataclass(frozen=True)
class Rescaling:
    """x ↦ (x − origin) / unit. By default it changes nothing."""

    origin: FloatArray | None = None
    unit: float = 1.0

    @property
    def changes_anything(self) -> bool:
        return self.origin is not None or self.unit != 1

    def apply(self, X: Rows) -> Rows:
        moved = X if self.origin is None else _shifted(X, -self.origin)
        return moved if self.unit == 1 else moved / self.unit

    def undo(self, X: Rows) -> Rows:
        resized = X if self.unit == 1 else X * self.unit
        return resized if self.origin is None else _shifted(resized, self.origin)


def _shifted(X: Rows, offset: FloatArray) -> Rows:
    if isinstance(X, np.ndarray):
        return X + offset
    return X + sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(offset[None])


def find_rescaling(X: Rows, usable: UsableRange) -> Rescaling:
    """The spread is the root mean square distance from the centre.

    In sparse rows only the columns without a zero have a centre, so that centring leaves them sparse.
    """
    if isinstance(X, np.ndarray):
        is_full, others = np.ones(X.shape[1], dtype=bool), np.zeros(0)
        full = X
    else:
        is_full = np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
        full, others = X[:, is_full].toarray(), X.data[~is_full[X.indices]]
    # Measuring from the first row keeps a constant column at exactly zero, however large it is.
    offsets = full - full[0]
    largest = float(max(offsets.max(initial=0), -offsets.min(initial=0), np.abs(others).max(initial=0)))
    if largest == 0:
        return Rescaling()
    offsets /= largest  # so that squares neither overflow nor underflow
    others = others / largest
    mean = offsets.mean(axis=0)
    offsets -= mean
    centre = np.zeros(X.shape[1])
    centre[is_full] = full[0] + largest * mean
    # Not a dot product: that would wake BLAS's threads, which then spin on the other cores for 0.1 s.
    spread = largest * float(np.sqrt((np.einsum("ij,ij", offsets, offsets) + np.square(others).sum()) / X.shape[0]))

    # Distances between dense rows are centred as they are computed, and those between sparse rows are not.
    farthest = usable.farthest_centre if isinstance(X, np.ndarray) else min(usable.farthest_centre, 1e3)
    is_far = float(np.hypot.reduce(np.abs(centre))) > farthest * spread
    is_usable_size = usable.smallest_spread <= spread <= usable.largest_spread
    # Dividing by a power of two rounds nothing.
    return Rescaling(centre if is_far else None, 1.0 if is_usable_size else 2.0 ** np.floor(np.log2(spread)))
