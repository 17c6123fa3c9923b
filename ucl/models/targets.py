"""The forms that y may take: ordinary labels, sets of labels, or a matrix with a column per class."""

import re
import warnings
from collections.abc import Collection, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from ucl._numerics.arrays import BoolArray
from ucl._numerics.inputs import as_indicator

_COLLECTIONS = (Set, list, tuple, np.ndarray)
_UNKNOWN = (-1, "-1")
"""How scikit-learn and `Dataset.y` mark an unknown label, among numbers and among names."""


@dataclass(frozen=True)
class Classes:
    """What the columns of a target's matrix stand for."""

    labels: np.ndarray
    """What `predict` returns for each: the labels themselves, or for a matrix the column numbers."""
    names: np.ndarray | None = None
    """A DataFrame's headings."""
    are_positions: bool = False
    """Whether `labels` merely number a matrix's columns."""

    def column_of(self, label: Any) -> int:
        known = (self.names if self.names is not None and isinstance(label, str) else self.labels).tolist()
        if label in known:
            return known.index(label)
        raise ValueError(f"The model has no class {label!r}. Choose from {_listed(self.labels.tolist())}.")


class Form(Enum):
    LABELS = auto()
    SETS = auto()
    MATRIX = auto()


def form_of(y: Any, is_multi_label: bool = False) -> Form:
    """A single column holds labels, except for a multi-label learner, to which it is a matrix of one class."""
    if _is_sets(y):
        return Form.SETS
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    return Form.MATRIX if len(shape) == 2 and (shape[1] > 1 or is_multi_label) else Form.LABELS


def read_target(y: Any, is_multi_label: bool = False) -> tuple[BoolArray, Classes]:
    """Return any form of y as an (n, L) matrix, and its classes. A row whose label is unknown gets every class."""
    matrix, classes = _read_as_given(y, is_multi_label)
    is_mark = np.array([label in _UNKNOWN for label in classes.labels.tolist()], dtype=bool)
    if is_multi_label or not is_mark.any() or _is_a_class(matrix, is_mark, classes.labels[~is_mark].tolist()):
        return matrix, classes
    if is_mark.all():
        raise ValueError("Every label in y is −1, which means unknown. Give some rows a label.")
    if classes.labels.tolist() == [-1, 0, 1]:
        message = "−1 in y is read as an unknown label. If −1, 0 and 1 are three classes, pass y + 1."
        warnings.warn(message, UserWarning, stacklevel=2)
    return matrix[:, ~is_mark] | matrix[:, is_mark], Classes(classes.labels[~is_mark])


def _is_a_class(matrix: BoolArray, is_mark: BoolArray, others: list[Any]) -> bool:
    """−1 is a class beside 1 alone, beside other negative numbers, and where it shares a set."""
    shares_a_set = (matrix[:, is_mark].any(axis=1) & matrix[:, ~is_mark].any(axis=1)).any()
    return bool(shares_a_set) or others in ([1], ["1"]) or any(re.match(r"-\d", str(label)) for label in others)


def is_labelled(y: Any, classes: np.ndarray) -> BoolArray:
    """Return which rows of y can be scored: all but those with −1, unless that is one of the fitted classes."""
    matrix, given = _read_as_given(y)
    is_mark = [label in _UNKNOWN and label not in classes.tolist() for label in given.labels.tolist()]
    if all(is_mark):
        raise ValueError("Every label in y is −1, which means unknown, so there is nothing to score.")
    return matrix[:, is_mark].sum(axis=1) == 0


def _read_as_given(y: Any, is_multi_label: bool = False) -> tuple[BoolArray, Classes]:
    form = form_of(y, is_multi_label)
    if form is Form.SETS:
        return _read_sets(y)
    if form is Form.MATRIX:
        matrix = as_indicator(y)
        names = y.columns.to_numpy(dtype=object) if isinstance(y, pd.DataFrame) else None
        return matrix, Classes(np.arange(matrix.shape[1]), names, are_positions=True)
    labels = _read_labels(y)
    classes = np.unique(labels)
    return labels[:, None] == classes, Classes(classes)


def match_target(y: Any, fitted: Classes, is_multi_label: bool = False) -> BoolArray:
    """y as an (n, L) matrix whose columns are the fitted classes, matched by name wherever both sides have names."""
    matrix, given = _read_as_given(y, is_multi_label)
    form = form_of(y, is_multi_label)
    if form is not Form.MATRIX:
        return _match_labels(matrix, given.labels.tolist(), fitted, is_single=form is Form.LABELS)
    if given.names is not None and (fitted.names is not None or not fitted.are_positions):
        headings, names = given.names.tolist(), (fitted.labels if fitted.names is None else fitted.names).tolist()
        if headings != names and _are_matched_by_name(headings, names, were_headings=fitted.names is not None):
            return _reordered(matrix, headings, names)
    if matrix.shape[1] != len(fitted.labels):
        raise ValueError(f"Expected y with {len(fitted.labels)} columns, one per class, but it has {matrix.shape[1]}.")
    return matrix


def _is_sets(y: Any) -> bool:
    """A list of equally long lists of numbers is a matrix; any other list of collections holds labels."""
    is_column_of_objects = getattr(y, "ndim", None) == 1 and y.dtype == object
    if not (is_column_of_objects or isinstance(y, list | tuple)):
        return False
    collections = [row for row in y if isinstance(row, _COLLECTIONS)]
    if not collections:
        return False
    if is_column_of_objects or len(collections) < len(y) or any(isinstance(row, Set) for row in collections):
        return True
    lengths = {len(row) for row in collections}
    return len(lengths) > 1 or (lengths != {1} and any(isinstance(label, str) for label in collections[0]))


def _read_sets(y: Any) -> tuple[BoolArray, Classes]:
    rows = [list(row) if isinstance(row, _COLLECTIONS) else [] if pd.isna(row) else [row] for row in y]
    for number, row in enumerate(rows):
        if len(row) > 2 and all(label in (0, 1) for label in row):
            raise ValueError(
                f"Row {number} of y looks like a row of 0 and 1, not a set. Stack such rows into a matrix."
            )
    try:
        labels = sorted({label for row in rows for label in row})
    except TypeError as error:
        raise ValueError("The sets in y mix kinds of label. Use only numbers, or only names.") from error
    return MultiLabelBinarizer(classes=labels).fit_transform(rows) > 0, Classes(np.array(labels))


def _read_labels(y: Any) -> np.ndarray:
    column = column_or_1d(np.asarray(y) if isinstance(y, np.matrix) else y, warn=True)
    if column.dtype == object and any(isinstance(label, str) for label in column):
        column = np.where(column == -1, "-1", column)
    labels = check_array(column, ensure_2d=False, dtype=None, input_name="y")
    check_classification_targets(labels)
    return labels


def _match_labels(matrix: BoolArray, labels: list[Any], fitted: Classes, is_single: bool) -> BoolArray:
    """Labels may be what `predict` returns, or the fitted DataFrame's headings."""
    known = fitted.labels.tolist()
    # Single labels are compared with `predict`'s column numbers, unless only the headings account for them all.
    headings = set() if fitted.names is None else set(fitted.names.tolist())
    may_be_headings = (
        not is_single or isinstance(labels[0], str) or (set(labels) <= headings and not set(labels) <= set(known))
    )
    if fitted.names is not None and may_be_headings and set(labels) & headings:
        known = fitted.names.tolist()
    if labels and isinstance(labels[0], str) != isinstance(known[0], str):
        raise ValueError(f"y holds {_listed(labels)}, but the model's classes are {_listed(known)}. Use those.")
    return _reordered(matrix, labels, known)


def _are_matched_by_name(headings: list[Any], names: list[Any], were_headings: bool) -> bool:
    given, fitted = set(headings), set(names)
    if len(given) == len(headings) and len(fitted) == len(names) and (given <= fitted or given >= fitted):
        return True
    if were_headings and given & fitted:
        raise ValueError(
            f"y has the columns {_listed(headings)}, but the model was fitted on {_listed(names)}. "
            "Give each class the same heading in both, once."
        )
    if were_headings:
        message = f"y has none of the fitted columns {_listed(names)}, so its columns are taken in their order."
        warnings.warn(message, UserWarning, stacklevel=4)
    return False


def _reordered(matrix: BoolArray, columns: list[Any], wanted: list[Any]) -> BoolArray:
    """A wanted column that the matrix lacks is all false."""
    position = {column: index for index, column in enumerate(columns)}
    absent = np.zeros(len(matrix), dtype=bool)
    return np.column_stack([matrix[:, position[name]] if name in position else absent for name in wanted])


def _listed(values: Collection[Any]) -> str:
    shown = ", ".join(map(repr, list(values)[:8]))
    return f"{shown}, …" if len(values) > 8 else shown
