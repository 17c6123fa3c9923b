"""Rows in a form from which their squared distances are one matrix product."""

from typing import NamedTuple, TypeAlias

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray, Rows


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
