"""Euclidean distances and the kernels on them, by matrix multiplication."""

from typing import NamedTuple, TypeAlias

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from ucl._numerics.arrays import FloatArray, IntArray, Rows
from ucl._runtime.threads import map_threads, row_blocks


class Ruler(NamedTuple):
    """Where rows are measured from, and in what unit. Moving and scaling them first makes float32 safe on any data."""

    origin: FloatArray | None
    unit: float

    @classmethod
    def around(cls, rows: FloatArray) -> "Ruler":
        """Rows of an ordinary size that lie around zero are left as they are, which saves a pass over them."""
        centre, mean_square = column_means(rows), float(np.vdot(rows, rows)) / len(rows)
        if not 1e-12 < mean_square < 1e12:
            return cls(centre, float(np.abs(rows).max()) or 1.0)
        return cls(centre if 2 * centre.dot(centre) > mean_square else None, 1.0)


class Points:
    """Dense rows x, each stored as (x, ‖x‖², 1)."""

    def __init__(self, lifted: FloatArray, ruler: Ruler) -> None:
        self.lifted, self.ruler = lifted, ruler

    @classmethod
    def of(cls, rows: FloatArray, dtype: type, ruler: Ruler | None = None) -> "Points":
        origin, unit = ruler = ruler or Ruler.around(rows)
        moved = rows if origin is None else rows - origin
        lifted: FloatArray = np.empty((len(rows), rows.shape[1] + 2), dtype)
        coordinates = lifted[:, :-2]
        coordinates[:] = moved if unit == 1 else moved / unit
        lifted[:, -2], lifted[:, -1] = np.vecdot(coordinates, coordinates), 1
        return cls(lifted, ruler)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.lifted), self.lifted.shape[1] - 2

    def __getitem__(self, rows: IntArray | slice) -> "Points":
        return Points(self.lifted[rows], self.ruler)


Measurable: TypeAlias = "Rows | Points"
"""What distances are measured between. Where both sides are `Points`, they must have the same ruler."""


def as_points(rows: Measurable, dtype: type) -> Measurable:
    """Turn dense rows into `Points`, which pays if they are measured against more than once."""
    return Points.of(rows, dtype) if isinstance(rows, np.ndarray) else rows


def partners(lifted: FloatArray, factor: float = 1.0) -> FloatArray:
    """Turn (x, ‖x‖², 1) into `factor` · (−2x, 1, ‖x‖²), whose product with (y, ‖y‖², 1) is `factor` · ‖x − y‖²."""
    turned = lifted * (-2 * factor)
    turned[..., -2], turned[..., -1] = factor, factor * lifted[..., -2]
    return turned


def column_means(rows: FloatArray) -> FloatArray:
    """As a product, which on narrow matrices is several times as fast as `mean`."""
    return np.ones(len(rows), rows.dtype).dot(rows) / len(rows)


def squared_distances(A: Measurable, B: Measurable, dtype: type = np.float64, unit: float = 1.0) -> FloatArray:
    """Squared distances between rows, in multiples of `unit`: (A.shape[0], B.shape[0])."""
    squared = _scaled_squares(A, B, dtype, unit)
    return np.abs(squared, out=squared)


def _scaled_squares(A: Measurable, B: Measurable, dtype: type, unit: float, sign: int = 1) -> FloatArray:
    """Return `sign` times the squared distances. Rounding can leave a value on the wrong side of 0."""
    if not _are_dense(A, B):
        return (sign * euclidean_distances(A, B, squared=True) / unit**2).astype(dtype, copy=False)
    left, right = _on_one_ruler(A, B, dtype)
    return left.lifted @ partners(right.lifted, sign * (right.ruler.unit / float(unit)) ** 2).T


def _on_one_ruler(A: FloatArray | Points, B: FloatArray | Points, dtype: type) -> tuple[Points, Points]:
    if not isinstance(B, Points):
        points = Points.of(B, dtype, A.ruler if isinstance(A, Points) else None)
        A, B = points if A is B else A, points
    return A if isinstance(A, Points) else Points.of(A, dtype, B.ruler), B


def distances(A: Measurable, B: Measurable, dtype: type = np.float64) -> FloatArray:
    unit = 1.0
    if _are_dense(A, B):
        A, B = _on_one_ruler(A, B, dtype)
        unit = B.ruler.unit  # in any other unit, the squares might not fit in float32
    found = squared_distances(A, B, dtype, unit)
    np.sqrt(found, out=found)
    return found if unit == 1 else found * unit


def _are_dense(A: Measurable, B: Measurable) -> bool:
    return isinstance(A, np.ndarray | Points) and isinstance(B, np.ndarray | Points)


def gaussian_kernel(A: Measurable, B: Measurable, bandwidth: float, dtype: type = np.float64) -> FloatArray:
    exponent = _scaled_squares(A, B, dtype, bandwidth * 2**0.5, sign=-1)
    # Products of smaller float32 values are subnormal, which slows BLAS a hundredfold.
    exponent.clip(-30 if dtype is np.float32 else -np.inf, 0, out=exponent)
    return np.exp(exponent, out=exponent)


def laplacian_kernel(A: Measurable, B: Measurable, bandwidth: float, dtype: type = np.float64) -> FloatArray:
    """exp(−distance / 2·bandwidth). It has a peak where the Gaussian is flat, so the nearest rows count for more."""
    exponent = np.sqrt(squared_distances(A, B, dtype, 2 * bandwidth))
    np.minimum(exponent, 30, out=exponent)
    return np.exp(np.negative(exponent, out=exponent), out=exponent)


def mean_distance(X: Measurable, stage: str | None = None) -> float:
    """The mean over distinct pairs of rows, or 1 where all rows are alike. With a `stage`, it runs on threads."""
    points, n_rows = as_points(X, np.float64), X.shape[0]

    def sum_of_block(block: slice) -> float:
        """Sum the distances from each row of the block to the rows after it."""
        found = distances(points[block.start :], points[block])
        within = found[: found.shape[1]]
        return float(within.sum() - within.trace()) / 2 + float(found[len(within) :].sum())

    blocks = row_blocks(n_rows, 128)
    total = sum(map_threads(sum_of_block, blocks, stage=stage) if stage else map(sum_of_block, blocks))
    mean = total / max(n_rows * (n_rows - 1) / 2, 1)
    return mean if mean > _rounding_error(points) else 1.0


def _rounding_error(points: Measurable) -> float:
    """Return a distance that is so far below the values themselves that it can only come from their rounding."""
    if not isinstance(points, Points):
        return 1e-12 * float(abs(points).max())
    origin, precision = points.ruler.origin, float(np.finfo(points.lifted.dtype).eps)
    return 0.0 if origin is None else precision**0.75 * float(np.abs(origin).max())
