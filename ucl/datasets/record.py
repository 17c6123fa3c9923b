"""The record that every source of data produces."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.environment import digest, text_array
from ucl._runtime.lazy import lazy
from ucl.datasets.errors import DatasetError

if TYPE_CHECKING:
    from ucl.datasets.readers.reading import Reading

UNKNOWN = -1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Dataset:
    """Rows, with whatever is known of their labels.

    Treat it as read-only; `dataclasses.replace` makes a changed copy.

    Parameters
    ----------
    name : str
        What tables call it.
    X : ndarray of shape (n_samples, n_features)
        The features. NaN marks a missing value. Votes may come without features, and X then has no columns.
    class_names : tuple of str
        One name for each class.
    candidates : ndarray of shape (n_samples, n_classes), default=None
        True where a class is a candidate of a row.
    y : ndarray of shape (n_samples,), default=None
        Each row's true class, by its number; −1 where it is unknown.
    label_sets : ndarray of shape (n_samples, n_classes), default=None
        For multi-label data only: true where a row has a label.
    folds : ndarray of shape (n_samples,), default=None
        Each row's test fold; −1 for a row that is only trained on. It suits `PredefinedSplit`.
    feature_names : tuple of str, default=()
        One name for each feature, or none.
    row_names : tuple of str, default=()
        One name for each row, or none.
    roles : dict of str to str, optional
        The role that each column or variable of the file was given.
    notes : tuple of str, default=()
        What the reader inferred, repaired or found odd.
    votes : ndarray of shape (n_samples, n_classes), default=None
        How many people chose each class for a row.
    answers : object, default=None
        Who voted for what, for `Jury.fit`. Its arrays `rows`, `annotators` and `labels` have an entry for each vote,
        and `annotators` are places in its `annotator_names`. ``answers[train]`` takes some rows.
    images : ndarray of shape (n_samples, height, width) or (n_samples, height, width, 3), default=None
        What each row looks like.
    train_size : int, default=None
        If set, experiments train on this many rows, drawn by the seed, and test on all the others. Otherwise they
        cross-validate.
    is_scaled : bool, default=False
        Whether the features are ready to use, so that automatic preprocessing leaves them alone.
    texts : tuple of str, default=()
        What each row says, or none.
    reading : object, default=None
        The reader's own record of how it read the file. Its contents may change.

    References
    ----------
    docs/data.md describes how files become datasets.

    Examples
    --------
    >>> import numpy as np
    >>> from ucl.datasets import Dataset
    >>> Dataset(name="birds", X=np.ones((3, 4)), y=np.array([0, 1, -1]), class_names=("owl", "hawk"))
    Dataset('birds': 3 rows, 4 features, 2 classes)
    """

    name: str
    X: FloatArray
    class_names: tuple[str, ...]
    candidates: BoolArray | None = None
    y: IntArray | None = None
    label_sets: BoolArray | None = None
    folds: IntArray | None = None
    feature_names: tuple[str, ...] = ()
    row_names: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    votes: IntArray | None = None
    answers: Answers | None = None
    images: np.ndarray | None = None
    train_size: int | None = None
    is_scaled: bool = False
    texts: tuple[str, ...] = ()
    reading: "Reading | None" = None

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {len(self.X)} rows, {self.X.shape[1]} features, {len(self.class_names)} classes)"
        )

    @lazy
    def _key(self) -> str:
        values = [getattr(self, part.name) for part in fields(self)]
        values += vars(self.answers).values() if isinstance(self.answers, Answers) else []
        return digest(*(value if isinstance(value, np.ndarray) else text_array(repr(value)) for value in values))


def content_key(data: Dataset) -> str:
    """Covers every field, since cached copies of a dataset carry its headings and notes as well as its numbers."""
    return data._key


def derived(data: Dataset, source: Dataset, change: np.ndarray) -> Dataset:
    """Spare the digest of a large X: `data` follows from `source` and `change` alone."""
    vars(data)["_key"] = digest(text_array(content_key(source)), change)
    return data


def candidates_of(data: Dataset) -> BoolArray:
    """For data that is known to have them."""
    assert data.candidates is not None
    return data.candidates


def classes_by_size(labels: IntArray) -> IntArray:
    """Return the classes that have rows, the largest first."""
    classes, sizes = np.unique(labels[labels != UNKNOWN], return_counts=True)
    return classes[np.argsort(-sizes, kind="stable")]


def has_features(data: Dataset) -> bool:
    return data.X.shape[1] > 0


def require_features(data: Dataset) -> None:
    if not has_features(data):
        raise DatasetError(
            f"{data.name} has votes but no features, and this needs features. Add columns that describe the items. "
            "Votes alone can be resolved on the Results page, or with `ucl disambiguate`."
        )


def take_rows(data: Dataset, rows: IntArray) -> Dataset:
    """Some rows, which keep their names or, failing those, their numbers in the whole."""
    by_row = ("X", "candidates", "y", "label_sets", "folds", "votes", "answers", "images")
    arrays = {name: getattr(data, name) for name in by_row}
    taken = {name: array[rows] for name, array in arrays.items() if array is not None}
    names = tuple(row_name(data, row) for row in rows)
    texts = tuple(data.texts[row] for row in rows) if data.texts else ()
    return replace(data, **taken, row_names=names, texts=texts, train_size=None, reading=None)


def bare(data: Dataset) -> Dataset:
    """Without what only a page shows."""
    return replace(data, images=None, row_names=(), texts=(), feature_names=(), roles={}, notes=(), reading=None)


def row_name(data: Dataset, row: int) -> str:
    return data.row_names[row] if data.row_names else f"row {row + 1}"


def n_measurements(data: Dataset) -> int:
    """Return how many of the first features are the file's own values, and were not made by a model."""
    encoding = data.reading.encoding if data.reading else None
    return data.X.shape[1] - (sum(encoding.learned.values()) if encoding else 0)


def later_question(data: Dataset) -> str:
    return data.reading.later_question if data.reading else ""


def summary(data: Dataset) -> str:
    parts = [counted(len(data.X), "row"), counted(data.X.shape[1], "feature"), counted(len(data.class_names), "class")]
    if data.candidates is not None:
        parts.append(f"{data.candidates.sum(axis=1).mean():.2f} candidates a row")
    if data.votes is not None:
        parts.append(f"{data.votes.sum(axis=1).mean():.1f} votes a row")
    if data.answers is not None:
        parts.append(counted(len(data.answers.annotator_names), "annotator"))
    if data.label_sets is not None:
        parts.append(f"{data.label_sets.sum(axis=1).mean():.2f} labels a row (multi-label)")
    elif data.y is None:
        parts.append("no true labels")
    elif (data.y == UNKNOWN).any():
        parts.append(f"true labels for {counted((data.y != UNKNOWN).sum(), 'row')}")
    return ", ".join(parts)


def rows_in_file(data: Dataset) -> IntArray:
    """Each row's number among its file's rows of data, from 1. An item has that of its first vote."""
    items = data.reading.item_of_row if data.reading else None
    return 1 + (np.arange(len(data.X)) if items is None else np.unique(items, return_index=True)[1])
