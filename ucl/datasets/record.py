"""The record that every source of data produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.cache import digest
from ucl._runtime.lazy import lazy

UNKNOWN = -1


class DatasetError(ValueError):
    """Data that can't be used. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.roles: Mapping[str, str] = {}
        """What had been inferred about the columns, so that a user can correct it."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    name: str
    X: FloatArray
    """(n, d); NaN marks a missing value."""
    class_names: tuple[str, ...]
    candidates: BoolArray | None = None
    """(n, L)."""
    y: IntArray | None = None
    """(n,) class indices; −1 where the true label is unknown."""
    label_sets: BoolArray | None = None
    """(n, L), for multi-label data only."""
    folds: IntArray | None = None
    """(n,) each row's test fold; −1 for a row that is only ever trained on."""
    feature_names: tuple[str, ...] = ()
    row_names: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    """The role that each column or variable of the file was given."""
    notes: tuple[str, ...] = ()
    """What the reader inferred, repaired or found odd."""

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {len(self.X)} rows, {self.X.shape[1]} features, {len(self.class_names)} classes)"
        )

    @lazy
    def _key(self) -> str:
        names = np.frombuffer(repr((self.name, self.class_names, self.row_names)).encode(), dtype=np.uint8)
        return digest(self.X, self.candidates, self.y, self.label_sets, self.folds, names)


def content_key(data: Dataset) -> str:
    return data._key


def take_rows(data: Dataset, rows: IntArray) -> Dataset:
    """Some rows, which keep their names or, failing those, their numbers in the whole."""
    arrays = {name: getattr(data, name) for name in ("X", "candidates", "y", "label_sets", "folds")}
    taken = {name: array[rows] for name, array in arrays.items() if array is not None}
    return replace(data, **taken, row_names=tuple(row_name(data, row) for row in rows))


def row_name(data: Dataset, row: int) -> str:
    return data.row_names[row] if data.row_names else f"row {row + 1}"


def summary(data: Dataset) -> str:
    parts = [f"{len(data.X):,} rows", f"{data.X.shape[1]:,} features", f"{len(data.class_names):,} classes"]
    if data.candidates is not None:
        parts.append(f"{data.candidates.sum(axis=1).mean():.2f} candidates a row")
    if data.label_sets is not None:
        parts.append(f"{data.label_sets.sum(axis=1).mean():.2f} labels a row (multi-label)")
    elif data.y is None:
        parts.append("no true labels")
    elif (data.y == UNKNOWN).any():
        parts.append(f"true labels for {(data.y != UNKNOWN).sum():,} rows")
    return ", ".join(parts)
