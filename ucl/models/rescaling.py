"""Bringing features of an extreme size, or extremely far from zero, to where an estimator can work with them."""

from dataclasses import dataclass

import numpy as np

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
        moved = X if self.origin is None else X - self.origin
        return moved if self.unit == 1 else moved / self.unit

    def undo(self, X: Rows) -> Rows:
        resized = X if self.unit == 1 else X * self.unit
        return resized if self.origin is None else resized + self.origin


def find_rescaling(X: Rows, usable: UsableRange) -> Rescaling:
    """The spread is the root mean square distance from the centre. Sparse rows are measured from zero."""
    # Measuring from the first row keeps a constant column at exactly zero, however large it is.
    offsets = X - X[0] if isinstance(X, np.ndarray) else X.data
    largest = max(offsets.max(initial=0), -offsets.min(initial=0))
    if largest == 0:
        return Rescaling()
    offsets = offsets / largest  # so that squares neither overflow nor underflow
    centre = None
    if isinstance(X, np.ndarray):
        mean = offsets.mean(axis=0)
        offsets -= mean
        centre = X[0] + largest * mean
    spread = float(largest) * float(np.sqrt(np.vdot(offsets, offsets) / X.shape[0]))

    is_far = centre is not None and float(np.hypot.reduce(np.abs(centre))) > usable.farthest_centre * spread
    is_usable_size = usable.smallest_spread <= spread <= usable.largest_spread
    # Dividing by a power of two rounds nothing.
    return Rescaling(centre if is_far else None, 1.0 if is_usable_size else 2.0 ** np.floor(np.log2(spread)))
