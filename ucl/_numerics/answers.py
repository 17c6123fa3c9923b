"""Who voted for what."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucl._numerics.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    """One entry for each vote. It stands for an items × annotators table, and is indexed by rows like one.

    An annotator who chose several classes for an item has an entry for each.
    """

    rows: IntArray
    annotators: IntArray
    labels: IntArray
    annotator_names: tuple[str, ...]
    n_rows: int

    @classmethod
    def from_table(cls, table: ArrayLike) -> "Answers":
        """Read an items × annotators table of class numbers, with −1 or NaN for no answer."""
        try:
            cells = np.asarray(table)
            cells = cells if cells.dtype.kind in "iuf" else cells.astype(float)
        except (TypeError, ValueError) as error:
            raise ValueError("answers must hold class numbers, with −1 for no answer.") from error
        if cells.ndim != 2:
            raise ValueError(f"answers has the shape {cells.shape}. Give a row for each item, a column per annotator.")
        rows, annotators = np.nonzero((cells != -1) & ~np.isnan(cells))
        labels = cells[rows, annotators]
        if not (np.isfinite(labels) & (labels >= 0) & (labels == labels.round())).all():
            raise ValueError("answers must hold class numbers from 0, with −1 for no answer.")
        names = getattr(table, "columns", [f"annotator {number + 1}" for number in range(cells.shape[1])])
        return cls(rows, annotators, labels.astype(int), tuple(map(str, names)), len(cells))

    def __repr__(self) -> str:
        return f"Answers({len(self.rows)} votes by {len(self.annotator_names)} annotators on {self.n_rows} rows)"

    def __len__(self) -> int:
        return self.n_rows

    @property
    def shape(self) -> tuple[int, int]:
        return self.n_rows, len(self.annotator_names)

    def __getitem__(self, key: Any) -> "Answers":
        """Return the answers on some rows, which are numbered anew. This lets scikit-learn split them into folds."""
        taken = np.atleast_1d(np.arange(self.n_rows)[key])
        per_row = np.bincount(self.rows, minlength=self.n_rows)
        sizes, starts = per_row[taken], (np.cumsum(per_row) - per_row)[taken]
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        kept = np.argsort(self.rows, kind="stable")[places]
        rows = np.repeat(np.arange(len(taken)), sizes)
        return replace(self, rows=rows, annotators=self.annotators[kept], labels=self.labels[kept], n_rows=len(taken))

    def counts(self, n_classes: int, weights: FloatArray | None = None) -> np.ndarray:
        """Return how many votes each row has for each class."""
        return np.bincount(self.rows * n_classes + self.labels, weights, self.n_rows * n_classes).reshape(-1, n_classes)

    def weights(self) -> FloatArray:
        """Return each vote's share of its annotator's answer, which is less than 1 if she chose several classes."""
        pairs = self.rows * len(self.annotator_names) + self.annotators
        _, pair_of_vote, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        return 1 / sizes[pair_of_vote]
